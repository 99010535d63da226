/**
 * Sorts texts in rounds. Entries that are still tied form a run. Each is compared with its run's
 * middle entry, and is then radix-sorted by where it first differs from that and by its next bytes.
 * So a shared prefix of any length takes one round, and no round needs two chunks at once but the
 * comparison.
 */

import { bitLength } from "../../plan/meaning/exact.ts";
import { type KernelBuffer, runKernel } from "../passes/kernel.ts";
import { computePlane } from "../passes/run_pass.ts";
import { gatherPlane, picksOf } from "../primitives/gather.ts";
import { prefixSums } from "../primitives/scan.ts";
import { sortedOrder } from "../primitives/sort.ts";
import { asWords, type Job } from "../runtime/job.ts";
import { type DeviceTexts, longestOf } from "../storage/device_texts.ts";
import {
  allocatePlane,
  blocksOfPlanes,
  NO_ROW,
  type Plane,
  regionsOf,
  whole,
} from "../storage/plane.ts";
import { compareTexts } from "./compare.ts";
import type { Numbering } from "./equality.ts";
import { runPieces, wholeEntries } from "./pieces.ts";

/** The entries that are still tied, run after run. */
interface Ties {
  readonly count: number;
  readonly runs: number;
  readonly entries: Plane;
  /** Each one's place in the final order, and the number of its run. */
  readonly places: Plane;
  readonly runNumbers: Plane;
  /** Where each run starts among them, and then their count. */
  readonly starts: Plane;
}

const KEY_BYTES = 7;

const PIVOTS = /* wgsl */ `
fn run(i: u32) {
  let own = run_numbers[i];
  pivots[entries[i]] = entries[(starts[own] + starts[own + 1u]) >> 1u];
}`;

// Those less than the pivot come first, the earliest difference first; the greater ones mirror that.
// The last byte of a key counts the bytes left, up to one more than the key holds.
const KEYS = /* wgsl */ `
fn big_endian(word: u32) -> u32 {
  return (word << 24u) | ((word << 8u) & 0xff0000u) | ((word >> 8u) & 0xff00u) | (word >> 24u);
}

fn each(p: Piece) {
  if (pivots[p.slot] == ${NO_ROW}) { return; }
  let found = ~differences[p.slot];
  var side = args.longest + 1u;
  var key = vec2u();
  if (found != 0xffffffffu) {
    let place = found >> 1u;
    let left = p.end - p.start - place;
    side = select(2u * side - place, place, (found & 1u) != 0u);
    key.y = big_endian(text_word(p.start + place) & low_bytes(left));
    let rest = text_word(p.start + place + 4u) & low_bytes(clamp(left, 4u, ${KEY_BYTES}u) - 4u);
    key.x = big_endian(rest) | min(left, ${KEY_BYTES + 1}u);
  }
  sides[p.slot] = side;
  keys[p.slot] = key;
}`;

const PACK = /* wgsl */ `
fn run(i: u32) {
  let key = keys[entries[i]];
  word0[i] = key.x;
  word1[i] = key.y;
  word2[i] = sides[entries[i]] | ((run_numbers[i] << 1u) << (args.side_bits - 1u));
  word3[i] = run_numbers[i] >> (32u - args.side_bits);
}`;

// Gives each sorted entry two flags: whether it starts a run, and whether it is still tied.
const SPLIT = /* wgsl */ `
fn same_key(i: u32, j: u32) -> bool {
  if (j >= args.count || run_numbers[i] != run_numbers[j]) { return false; }
  let a = order[i];
  let b = order[j];
  return word0[a] == word0[b] && word1[a] == word1[b] && word2[a] == word2[b];
}

fn run(i: u32) {
  let follows = same_key(i, i - 1u);
  let tied = (word0[order[i]] & 255u) > ${KEY_BYTES}u && (follows || same_key(i, i + 1u));
  flags[i] = u32(!follows) | (u32(tied) << 1u);
}`;

const PLACE = /* wgsl */ `
fn run(i: u32) {
  sorted[places[i]] = entries[i];
  heads[places[i]] = flags[i] & 1u;
  tied_before[i] = flags[i] >> 1u;
  runs_before[i] = u32(flags[i] == 3u);
}`;

const KEEP_TIED = /* wgsl */ `
fn run(i: u32) {
  let at = tied_before[i];
  if (tied_before[i + 1u] == at) { return; }
  let own = runs_before[i + 1u] - 1u;
  new_entries[at] = entries[i];
  new_places[at] = places[i];
  new_runs[at] = own;
  if (runs_before[i] == own) { new_starts[own] = at; }
  if (at + 1u == args.tied) { new_starts[own + 1u] = args.tied; }
}`;

const NUMBER = /* wgsl */ `
fn run(place: u32) {
  let own = heads_before[place + 1u] - 1u;
  numbers[sorted[place]] = own;
  if (heads_before[place] == own) { samples[own] = sorted[place]; }
}`;

type Planes = Readonly<Record<string, Plane>>;

function run(
  job: Job,
  code: string,
  count: number,
  { params, reads, writes }: { params?: Record<string, number>; reads: Planes; writes: Planes },
): void {
  const buffers: Record<string, KernelBuffer> = {};
  for (const [name, plane] of Object.entries({ ...reads, ...writes })) {
    const element = plane.width === 8 ? "vec2u" : "u32";
    buffers[name] = { region: whole(plane), access: name in writes ? "write" : "read", element };
  }
  runKernel(job, { label: "sort text", code, params, buffers }, count);
}

async function lastWords(job: Job, planes: readonly Plane[], row: number): Promise<number[]> {
  const words = await job.read(planes.map((plane) => regionsOf(plane, row, row + 1)));
  return words.map((bytes) => asWords(bytes)[0]);
}

/** The words of each tied entry's key for this round, lowest first, and the bits in use. */
function keysOf(job: Job, texts: DeviceTexts, ties: Ties): { words: Plane[]; bits: number } {
  const { count, entries, runNumbers: run_numbers, starts } = ties, longest = longestOf(texts);
  const words = Array.from({ length: 4 }, () => allocatePlane(job, count)), mark = job.mark();
  const pivots = computePlane(job, "mark gaps", texts.count, () => NO_ROW);
  run(job, PIVOTS, count, { reads: { entries, run_numbers, starts }, writes: { pivots } });
  const { differences } = compareTexts(job, texts, { texts, codes: pivots });
  const sides = allocatePlane(job, texts.count), keys = allocatePlane(job, texts.count, 8);
  for (const chunk of texts.chunks) {
    runPieces(job, wholeEntries(chunk), {
      label: "sort text",
      code: KEYS,
      params: { longest },
      planes: {
        pivots: { plane: pivots },
        differences: { plane: differences },
        sides: { plane: sides, access: "write" },
        keys: { plane: keys, access: "write", element: "vec2u" },
      },
    });
  }
  const side_bits = bitLength(BigInt(2 * longest + 2)), [word0, word1, word2, word3] = words;
  run(job, PACK, count, {
    params: { side_bits },
    reads: { entries, run_numbers, sides, keys },
    writes: { word0, word1, word2, word3 },
  });
  job.freeSince(mark);
  return { words, bits: 64 + side_bits + bitLength(BigInt(ties.runs - 1)) };
}

/** Sorts each run further, records the order so far in `sorted` and `heads`, and gives the new runs. */
async function refine(
  job: Job,
  texts: DeviceTexts,
  ties: Ties,
  outputs: { sorted: Plane; heads: Plane },
): Promise<Ties> {
  const { count, places, runNumbers: run_numbers } = ties, keys = keysOf(job, texts, ties);
  const order = sortedOrder(job, { count, ...keys }), [word0, word1, word2] = keys.words;
  const entries = gatherPlane(job, ties.entries, picksOf(order, count));
  const [flags, tied_before, runs_before] = [0, 1, 1].map((spare) => {
    return allocatePlane(job, count + spare);
  });
  run(job, SPLIT, count, {
    params: { count },
    reads: { order, run_numbers, word0, word1, word2 },
    writes: { flags },
  });
  run(job, PLACE, count, {
    reads: { entries, places, flags },
    writes: { ...outputs, tied_before, runs_before },
  });
  prefixSums(job, tied_before, count + 1);
  prefixSums(job, runs_before, count + 1);
  const [tied, runs] = await lastWords(job, [tied_before, runs_before], count);
  const [new_entries, new_places, new_runs, new_starts] = [tied, tied, tied, runs + 1].map((rows) =>
    allocatePlane(job, rows)
  );
  run(job, KEEP_TIED, tied > 0 ? count : 0, {
    params: { tied },
    reads: { entries, places, tied_before, runs_before },
    writes: { new_entries, new_places, new_runs, new_starts },
  });
  const next = { entries: new_entries, places: new_places, runNumbers: new_runs };
  return { count: tied, runs, starts: new_starts, ...next };
}

/** Numbers the distinct texts in the order of their code points. */
export async function rankTexts(job: Job, texts: DeviceTexts): Promise<Numbering> {
  const { count } = texts, start = job.mark();
  const sorted = allocatePlane(job, count),
    heads = allocatePlane(job, count + 1),
    mark = job.mark();
  const times = (factor: number, rows: number): Plane =>
    computePlane(job, "number the rows", rows, (pass) => `row * ${pass.param(factor)}`);
  const all = times(1, count), runNumbers = times(0, count), starts = times(count, 2);
  let ties: Ties = { count, runs: 1, entries: all, places: all, runNumbers, starts };
  while (ties.count > 0) {
    ties = await refine(job, texts, ties, { sorted, heads });
    job.freeSince(mark, blocksOfPlanes([ties.entries, ties.places, ties.runNumbers, ties.starts]));
  }
  prefixSums(job, heads, count + 1);
  const [distinct] = await lastWords(job, [heads], count);
  const numbers = allocatePlane(job, count), samples = allocatePlane(job, distinct);
  run(job, NUMBER, count, { reads: { sorted, heads_before: heads }, writes: { numbers, samples } });
  job.freeSince(start, blocksOfPlanes([numbers, samples]));
  return { count: distinct, numbers, samples };
}
