/**
 * Sorts texts in rounds. Entries that are still tied form a run. Each is compared with its run's
 * middle entry, and is then radix-sorted by where it first differs from that and by its next bytes.
 * So a shared prefix of any length takes one round, and no round needs two chunks at once but the
 * comparison.
 */

import { bitLength } from "../../plan/semantics/exact.ts";
import { type KernelBuffer, runKernel } from "../passes/kernel.ts";
import { computeVector } from "../passes/run_pass.ts";
import { gatherVector, picksOf } from "../primitives/gather.ts";
import { prefixSums } from "../primitives/scan.ts";
import { sortedOrder } from "../primitives/sort.ts";
import { readExact } from "../runtime/guards.ts";
import type { Job } from "../runtime/job.ts";
import { type DeviceTexts, longestOf, type TextChunk } from "../storage/device_texts.ts";
import {
  allocateVector,
  blocksOfVectors,
  NO_ROW,
  regionsOf,
  type Vector,
  whole,
  zeroedVector,
} from "../storage/vector.ts";
import {
  COMPARE_PAIRS,
  KEEP_TIED,
  KEYS,
  NUMBER,
  PACK,
  PIVOTS,
  PLACE,
  PLACE_FEW,
  SPLIT,
} from "../wgsl/text_order.ts";
import { compareTexts } from "./compare.ts";
import type { Numbering } from "./equality.ts";
import { PIECE_BYTES, runPieces, wholeEntries } from "./pieces.ts";

/** The entry at each place, and 1 where its text differs from the one before. */
interface Order {
  readonly sorted: Vector;
  readonly heads: Vector;
}

/** The entries that are still tied, run after run. */
interface Ties {
  readonly count: number;
  readonly runs: number;
  readonly entries: Vector;
  /** Each one's place in the final order, and the number of its run. */
  readonly places: Vector;
  readonly runNumbers: Vector;
  /** Where each run starts among them, and then their count. */
  readonly starts: Vector;
}

/** Up to this many short entries, comparing every pair takes less time than the passes of a round. */
export function fewToRank({ capabilities }: Job): number {
  return capabilities.software ? 512 : 8192;
}

type Vectors = Readonly<Record<string, Vector>>;

function run(
  job: Job,
  code: string,
  count: number,
  { params, reads, writes }: { params?: Record<string, number>; reads: Vectors; writes: Vectors },
): void {
  const buffers: Record<string, KernelBuffer> = {};
  for (const [name, vector] of Object.entries({ ...reads, ...writes })) {
    const element = vector.width === 8 ? "vec2u" : "u32";
    buffers[name] = { region: whole(vector), access: name in writes ? "write" : "read", element };
  }
  runKernel(job, { label: "sort text", code, params, buffers }, count);
}

function lastWords(job: Job, vectors: readonly Vector[], row: number): Promise<Uint32Array> {
  return readExact(job, ...vectors.flatMap((vector) => regionsOf(vector, row, row + 1)));
}

/** The words of each tied entry's key for this round, lowest first, and the bits in use. */
function keysOf(job: Job, texts: DeviceTexts, ties: Ties): { words: Vector[]; bits: number } {
  const { count, entries, runNumbers: run_numbers, starts } = ties, longest = longestOf(texts);
  const words = Array.from({ length: 4 }, () => allocateVector(job, count)), mark = job.mark();
  const pivots = computeVector(job, "mark gaps", texts.count, () => NO_ROW);
  run(job, PIVOTS, count, { reads: { entries, run_numbers, starts }, writes: { pivots } });
  const { differences } = compareTexts(job, texts, { texts, codes: pivots });
  const sides = allocateVector(job, texts.count), keys = allocateVector(job, texts.count, 8);
  for (const chunk of texts.chunks) {
    runPieces(job, wholeEntries(chunk), {
      label: "sort text",
      code: KEYS,
      params: { longest },
      vectors: {
        pivots: { vector: pivots },
        differences: { vector: differences },
        sides: { vector: sides, access: "write" },
        keys: { vector: keys, access: "write", element: "vec2u" },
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

/** Sorts each run further, records the order so far, and gives the new runs. */
async function refine(
  job: Job,
  texts: DeviceTexts,
  ties: Ties,
  outputs: Order,
): Promise<Ties> {
  const { count, places, runNumbers: run_numbers } = ties, keys = keysOf(job, texts, ties);
  const order = sortedOrder(job, { count, ...keys }), [word0, word1, word2] = keys.words;
  const entries = gatherVector(job, ties.entries, picksOf(order, count));
  const [flags, tied_before, runs_before] = [0, 1, 1].map((spare) => {
    return allocateVector(job, count + spare);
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
    allocateVector(job, rows)
  );
  run(job, KEEP_TIED, tied > 0 ? count : 0, {
    params: { tied },
    reads: { entries, places, tied_before, runs_before },
    writes: { new_entries, new_places, new_runs, new_starts },
  });
  const next = { entries: new_entries, places: new_places, runNumbers: new_runs };
  return { count: tied, runs, starts: new_starts, ...next };
}

function sortFew(job: Job, { count, bytes, spans, stride, base }: TextChunk, outputs: Order): void {
  const counts = zeroedVector(job, count);
  runKernel(job, {
    label: "compare every pair of texts",
    code: COMPARE_PAIRS,
    params: { count, stride, base },
    buffers: {
      text: { region: bytes },
      spans: { region: spans },
      counts: { region: whole(counts), access: "atomic" },
    },
  }, count * count);
  run(job, PLACE_FEW, count, { reads: { counts }, writes: { ...outputs } });
}

async function sortMany(job: Job, texts: DeviceTexts, outputs: Order): Promise<void> {
  const { count } = texts, mark = job.mark();
  const times = (factor: number, rows: number): Vector =>
    computeVector(job, "number the rows", rows, (pass) => `row * ${pass.param(factor)}`);
  const all = times(1, count), runNumbers = times(0, count), starts = times(count, 2);
  let ties: Ties = { count, runs: 1, entries: all, places: all, runNumbers, starts };
  while (ties.count > 0) {
    ties = await refine(job, texts, ties, outputs);
    job.freeSince(mark, blocksOfVectors([ties.entries, ties.places, ties.runNumbers, ties.starts]));
  }
}

/** Numbers the distinct texts in the order of their code points. */
export async function rankTexts(job: Job, texts: DeviceTexts): Promise<Numbering> {
  const { count, chunks } = texts, start = job.mark();
  const sorted = allocateVector(job, count), heads = allocateVector(job, count + 1);
  const isFew = count <= fewToRank(job) && chunks.length === 1 && chunks[0].longest <= PIECE_BYTES;
  if (isFew) sortFew(job, chunks[0], { sorted, heads });
  else await sortMany(job, texts, { sorted, heads });
  prefixSums(job, heads, count + 1);
  const [distinct] = await lastWords(job, [heads], count);
  const numbers = allocateVector(job, count), samples = allocateVector(job, distinct);
  run(job, NUMBER, count, { reads: { sorted, heads_before: heads }, writes: { numbers, samples } });
  job.freeSince(start, blocksOfVectors([numbers, samples]));
  return { count: distinct, numbers, samples };
}
