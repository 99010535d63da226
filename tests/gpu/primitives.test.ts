import assert from "node:assert/strict";
import { bytesOf } from "../../columns/column_data.ts";
import { matchRows } from "../../gpu/primitives/hash.ts";
import { prefixSums } from "../../gpu/primitives/scan.ts";
import { Selection } from "../../gpu/primitives/selection.ts";
import { sortedOrder } from "../../gpu/primitives/sort.ts";
import { openDevice } from "../../gpu/runtime/device.ts";
import { asWords, type Job, runJob } from "../../gpu/runtime/job.ts";
import { openReadbacks } from "../../gpu/runtime/choose_readback.ts";
import { Runtime } from "../../gpu/runtime/runtime.ts";
import { allocateVector, regionsOf, type Vector } from "../../gpu/storage/vector.ts";
import { ENGINE_NAMES, testShared } from "../support/engines.ts";
import { Random, SEED } from "../support/random.ts";

/** Around a word of bits, a scan's tile, a sort's tile and a workgroup's run of tiles. */
const SIZES = [0, 1, 31, 32, 33, 1023, 1025, 1792, 2817, 30_001];
const runtimes = new Map<string, Runtime>();

function testPrimitive(title: string, test: (job: Job, random: Random) => Promise<void>) {
  for (const profile of ENGINE_NAMES.filter((name) => name !== "cpu")) {
    testShared(`${title} [${profile}]`, async () => {
      if (!runtimes.has(profile)) {
        const { device, capabilities } = await openDevice(profile);
        runtimes.set(
          profile,
          new Runtime(device, capabilities, {
            memoryLimit: Infinity,
            readbacks: await openReadbacks(device, "standard"),
          }),
        );
      }
      await runJob(runtimes.get(profile)!, { inputs: [] }, (job) => test(job, new Random(SEED)));
    });
  }
}

function put(job: Job, words: Uint32Array): Vector {
  const vector = allocateVector(job, words.length);
  job.runtime.recorder.write(vector.chunks[0], bytesOf(words));
  return vector;
}

async function get(job: Job, vector: Vector, count: number): Promise<Uint32Array> {
  return asWords((await job.read([regionsOf(vector, 0, count)]))[0]);
}

testPrimitive("prefix sums wrap, and span three levels of tiles", async (job, random) => {
  for (const length of [...SIZES, 1_100_000]) {
    const words = Uint32Array.from({ length }, () => random.word()), vector = put(job, words);
    prefixSums(job, vector, length);
    let sum = 0;
    assert.deepEqual(await get(job, vector, length), words.map((word) => (sum += word) - word));
  }
});

testPrimitive("a selection lists its rows in order", async (job, random) => {
  for (const length of SIZES) {
    for (const share of [0.01, 0.3, 1]) {
      const words = Uint32Array.from({ length }, () => +random.chance(share)),
        vector = put(job, words);
      const selection = new Selection(job, "test", length, (pass) => `${pass.read(vector)} != 0u`);
      const rows = Uint32Array.from(words.keys()).filter((row) => words[row] === 1),
        count = rows.length;
      assert.equal(await selection.count(), count);
      // All, a slice, and more than there are.
      for (const [from, to] of [[0, count], [count >> 2, count >> 1], [count >> 1, length]]) {
        const expected = Uint32Array.from({ length: to - from }, (_, i) => rows[from + i] ?? -1);
        assert.deepEqual(await get(job, selection.indices(to, from), to - from), expected);
      }
    }
  }
});

testPrimitive("the sort is stable over two words, however alike the keys", async (job, random) => {
  for (const count of SIZES) {
    const low = Uint32Array.from({ length: count }, () => random.chance(0.8) ? -1 : random.word());
    const high = Uint32Array.from({ length: count }, () => random.between(0, 300));
    const order = sortedOrder(job, { count, bits: 41, words: [put(job, low), put(job, high)] });
    const expected = Uint32Array.from(low.keys()).sort((a, b) =>
      high[a] - high[b] || low[a] - low[b] || a - b
    );
    assert.deepEqual(await get(job, order, count), expected);
  }
});

testPrimitive(
  "hashing matches exactly the equal keys, of more words than fit a pass",
  async (job, random) => {
    const count = 20_000;
    const sides = [0, 1].map(() =>
      Array.from(
        { length: 5 },
        () => Uint32Array.from({ length: count }, () => random.between(0, 7) << 29),
      )
    );
    const keyOf = (side: number, row: number) => sides[side].map((word) => word[row]).join();
    const [build, probe] = sides.map((words) => ({
      count,
      words: words.map((word) => put(job, word)),
    }));
    const [built, probed] = matchRows(job, build, probe), chosen = new Map<string, number>();
    (await get(job, built, count)).forEach((match, row) => {
      assert.equal(keyOf(0, match), keyOf(0, row));
      assert.equal(chosen.get(keyOf(0, row)) ?? match, match);
      chosen.set(keyOf(0, row), match);
    });
    (await get(job, probed!, count)).forEach((match, row) => {
      assert.equal(match, chosen.get(keyOf(1, row)) ?? 0xffffffff);
    });
  },
);
