import assert from "node:assert/strict";
import type { Table } from "../../columns/column_data.ts";
import { concatTables } from "../../columns/concat.ts";
import { deviceOf } from "../../frame/gpu.ts";
import type { GpuEngine } from "../../gpu/engine.ts";
import type { EncodedCsv, Surveyor } from "../../io/csv/encoded.ts";
import { scanFiles } from "../../io/csv/scan.ts";
import type { CsvOptions } from "../../mod.ts";
import { type BatchSource, CapacityError } from "../../plan/engine.ts";
import { withTypes } from "../../plan/storage.ts";
import { bytesOf, scalarsOf } from "../io/csv_support.ts";
import { scratch } from "../io/files_support.ts";
import { testGpus } from "../support/engines.ts";
import { runs } from "../support/random.ts";
import { damagedBytes, randomCsv } from "./csv_files.ts";
import { RandomBits } from "./numbers_harness.ts";
import { pick } from "./spellings.ts";

const requestOf = ({ schema }: BatchSource) => ({
  columns: schema.map((it) => it.name),
  filters: [],
});

/** All that a user could see of a scan. */
async function outcome(
  path: string,
  options: CsvOptions,
  read: (source: BatchSource) => Promise<Table[]>,
  surveyor?: Surveyor,
) {
  const seen: Record<string, unknown> = {};
  const onWarning = (message: string) => seen.warning = message;
  try {
    const source = await scanFiles([path], { ...options, onWarning }, undefined, surveyor);
    Object.assign(seen, { schema: source.schema, rows: source.estimatedRows });
    const tables = await read(source);
    seen.values = tables.length === 0 ? [] : scalarsOf(concatTables(tables));
  } catch (error) {
    seen.error = String(error);
  }
  return seen;
}

const onHost = (source: BatchSource) => Array.fromAsync(source.batches(requestOf(source)));

/** Reads on the device, and counts how often it needs the host. */
class DeviceReader {
  stretches = 0;
  refusals = 0;

  constructor(readonly engine: GpuEngine, readonly batchBytes: number) {}

  readonly surveyor: Surveyor = (survey) =>
    this.engine.surveyCsv(
      { ...survey, onHost: (stretch) => (this.stretches++, survey.onHost(stretch)) },
      { batchBytes: this.batchBytes, keptBytes: 2 * this.batchBytes },
    );

  readonly read = async (source: BatchSource): Promise<Table[]> => {
    const encoded = await source.encoded!(requestOf(source)) as EncodedCsv, tables: Table[] = [];
    const counted: EncodedCsv = {
      ...encoded,
      onHost: (stretch) => (this.stretches++, encoded.onHost(stretch)),
    };
    try {
      if (encoded.format === undefined) throw new CapacityError();
      for await (const batch of this.engine.decode(counted, { batchBytes: this.batchBytes })) {
        const columns = new Map();
        for (const [name, column] of batch.columns) {
          columns.set(name, await column.download());
          column.dispose();
        }
        tables.push(withTypes({ rowCount: batch.rowCount, columns }, source.schema));
      }
      return tables;
    } catch (error) {
      if (!(error instanceof CapacityError)) throw error;
      this.refusals++;
      return await onHost(source);
    }
  };
}

async function compare(
  engine: GpuEngine,
  seed: number,
  rows: number,
  sizes: number[],
  damage: boolean,
) {
  using files = scratch();
  const random = new RandomBits(seed), path = files.path("random.csv");
  const { text, options } = randomCsv(random, 1 + random.below(rows));
  // More spaces than the device looks back over.
  const spaced = random.below(5) === 0 ? text.replaceAll(" ", " ".repeat(70)) : text;
  const bytes = damage ? damagedBytes(random, bytesOf(spaced)) : bytesOf(text);
  Deno.writeFileSync(path, bytes);
  const expected = await outcome(path, options, onHost);
  const device = new DeviceReader(engine, pick(random, sizes));
  const about = `seed ${seed}: ${
    JSON.stringify([text.slice(0, 2000), options, device.batchBytes])
  }`;
  assert.deepEqual(await outcome(path, options, device.read, device.surveyor), expected, about);
  return { failed: "error" in expected, device, about, size: bytes.length };
}

testGpus(
  "the device reads random CSV as the host does, and without its help",
  async (gpu, profile) => {
    let unaided = 0;
    for (let i = 0; i < runs(40); i++) {
      const seed = 2 * i + +(profile === "native"), rows = i % 40 === 0 ? 12_000 : 60;
      const { failed, device, about } = await compare(deviceOf(gpu), seed, rows, [2 ** 24], false);
      if (failed || device.refusals > 0) continue;
      // Only a window's overlap, which follows the length of the first rows, can be too short.
      assert.equal(device.stretches, 0, about);
      unaided++;
    }
    assert.ok(unaided > runs(40) / 2, `${unaided}`);
  },
);

testGpus("windows may end anywhere, and damage gives the host's error", async (gpu, profile) => {
  let failures = 0;
  for (let i = 0; i < runs(40); i++) {
    const seed = 1e6 + 2 * i + +(profile === "native");
    failures += +(await compare(deviceOf(gpu), seed, 50, [64, 150, 400, 4096], i % 3 > 0)).failed;
  }
  assert.ok(failures > runs(40) / 10 && failures < runs(40) * 0.8, `${failures}`);
});
