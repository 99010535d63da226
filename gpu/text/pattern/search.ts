// Kernels that run a finder over the pieces of a chunk.

import type { Finder } from "../../../plan/pattern/tables.ts";
import type { Job } from "../../runtime/job.ts";
import type { DeviceTexts, TextChunk } from "../../storage/device_texts.ts";
import { type Pieces, piecesOf, runPieces, type TextKernel } from "../pieces.ts";
import { type Loaded, MOST_PIECE_BYTES, walkWithSlots } from "./automaton.ts";
import { CUT_SCAN, CUT_SLOTS, CUT_WALK, CUT_WORD, statesAtCuts } from "./cuts.ts";

/** What a thread's loops may take in all on llvmpipe, less some for its own work. */
const SOFTWARE_TURNS = 50_000;
const LEAST_PIECE_BYTES = 32;

const SEARCH = /* wgsl */ `${CUT_WORD}

var<private> piece: Piece;

fn search(p: Piece) {
  piece = p;
  let cut = p.lo / args.piece_bytes;
  var state = args.walk_start;
  if (p.lo != p.start) {
    state = cuts[cut_word(cut, ${CUT_WALK}u)];
    for (var i = 0u; i < args.slots; i++) { slots[i] = cuts[cut_word(cut, ${CUT_SLOTS}u + i)]; }
  }
  var after = args.scan_start;
  if (p.hi != p.end) { after = cuts[cut_word(cut + 1u, ${CUT_SCAN}u)]; }
  walk(state, after, p.lo, p.hi, p.hi == p.end);
}`;

/**
 * The size of pieces for a kernel whose `matched` takes so many loop turns, or `undefined` if none is
 * small enough. Two matches can end at one position.
 */
export function pieceBytesOf(job: Job, { mostOrders }: Finder, turns: number): number | undefined {
  if (!job.capabilities.software) return MOST_PIECE_BYTES;
  const size = 2 ** Math.floor(Math.log2(SOFTWARE_TURNS / (16 + mostOrders + 3 * turns)));
  return size < LEAST_PIECE_BYTES ? undefined : Math.min(size, MOST_PIECE_BYTES);
}

/**
 * Gives `kernel` the function `search(p)`, which calls its `matched(at)` for each match that ends in
 * `piece`. That may read `took_part(i)` and `group_span(i)`. Takes two bindings.
 */
export function searching(
  job: Job,
  pieces: Pieces,
  loaded: Loaded<Finder>,
  kernel: TextKernel,
): TextKernel {
  const cuts = statesAtCuts(job, pieces, loaded);
  return {
    ...kernel,
    code: walkWithSlots(loaded.automaton) + SEARCH + kernel.code,
    params: { ...loaded.params, ...kernel.params },
    buffers: { tables: { region: loaded.tables }, cuts: { region: cuts }, ...kernel.buffers },
  };
}

/**
 * Runs a finder of first matches over a chunk. The kernel defines `found()`, which runs once for an
 * entry that has a match, outside all loops.
 */
export function searchChunk(
  job: Job,
  chunk: TextChunk,
  loaded: Loaded<Finder>,
  kernel: TextKernel,
): void {
  const mark = job.mark(), pieces = piecesOf(job, chunk, pieceBytesOf(job, loaded.automaton, 0)!);
  const code = /* wgsl */ `${kernel.code}

var<private> has_match: bool;

fn matched(at: u32) { has_match = true; }

fn each(p: Piece) {
  search(p);
  if (has_match) { found(); }
}`;
  runPieces(job, pieces, searching(job, pieces, loaded, { ...kernel, code }));
  job.freeSince(mark);
}

export function searchTexts(
  job: Job,
  { chunks }: DeviceTexts,
  loaded: Loaded<Finder>,
  kernel: TextKernel,
): void {
  for (const chunk of chunks) searchChunk(job, chunk, loaded, kernel);
}
