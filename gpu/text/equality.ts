/** Finds equal texts by their hashes, and checks every match against the bytes. */

import { computeVector } from "../passes/run_pass.ts";
import { HASH_MIX, type HashKeys, matchRows } from "../primitives/hash.ts";
import { Selection } from "../primitives/selection.ts";
import { isClear } from "../runtime/guards.ts";
import type { Job } from "../runtime/job.ts";
import type { DeviceTexts } from "../storage/device_texts.ts";
import { blocksOfVectors, type Vector, zeroedVector } from "../storage/vector.ts";
import { compareTexts } from "./compare.ts";
import { runText } from "./pieces.ts";

/** A number for each distinct text of a list, from 0. */
export interface Numbering {
  readonly count: number;
  /** The number of each entry. */
  readonly numbers: Vector;
  /** An entry that has each number. */
  readonly samples: Vector;
}

// Pieces add their hashes, so their order does not matter. Each starts from its place in the entry.
const HASH = /* wgsl */ `${HASH_MIX}

fn each(p: Piece) {
  var a = hash_mix(args.seed ^ (p.lo - p.start));
  var b = hash_mix(a + p.hi - p.lo);
  for (var cursor = text_cursor(p.lo); cursor.x < p.hi;) {
    let mask = low_bytes(p.hi - cursor.x);
    a = hash_mix(a ^ (text_next(&cursor) & mask));
    b = hash_mix(b + a);
  }
  atomicAdd(&low[p.slot], a ^ (p.hi - p.lo));
  atomicAdd(&high[p.slot], b);
}`;

/** Two texts share 64 bits of hash so rarely that only a faulty device could do it this often. */
const MOST_SEEDS = 4;

function hashTexts(job: Job, texts: DeviceTexts, seed: number): HashKeys {
  const { count } = texts, words = [zeroedVector(job, count), zeroedVector(job, count)];
  const [low, high] = words.map((vector) => ({ vector, access: "atomic" }) as const);
  runText(job, texts, { label: "hash text", code: HASH, params: { seed }, vectors: { low, high } });
  return { count, words };
}

/** As `matchRows`, for the entries of `build` and of `probe`. */
export async function matchTexts(
  job: Job,
  build: DeviceTexts,
  probe?: DeviceTexts,
): Promise<Vector[]> {
  const lists = probe ? [build, probe] : [build];
  for (let tries = 0; tries < MOST_SEEDS; tries++) {
    const mark = job.mark(), seed = Math.random() * 2 ** 32;
    const [built, probing] = lists.map((texts) => hashTexts(job, texts, seed));
    const matches = matchRows(job, built, probing).filter((vector) => vector !== undefined);
    let sound = true;
    for (const [i, texts] of lists.entries()) {
      const { anyDiffers } = compareTexts(job, texts, { texts: build, codes: matches[i] });
      sound &&= await isClear(job, anyDiffers, true);
    }
    job.freeSince(mark, sound ? blocksOfVectors(matches) : []);
    if (sound) return matches;
  }
  throw new Error("Cannot compare text on the GPU: different texts keep getting equal hashes");
}

/** Numbers the distinct texts in no particular order. */
export async function numberTexts(job: Job, texts: DeviceTexts): Promise<Numbering> {
  const mark = job.mark(), [matches] = await matchTexts(job, texts);
  const distinct = new Selection(job, "find a row of each key", texts.count, (pass) => {
    return `${pass.read(matches)} == row`;
  });
  const numbers = computeVector(job, "number the keys", texts.count, (pass) => {
    return distinct.before(pass, pass.read(matches));
  });
  const count = await distinct.count(), samples = distinct.indices(count);
  job.freeSince(mark, blocksOfVectors([numbers, samples]));
  return { count, numbers, samples };
}
