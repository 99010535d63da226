/** Finds the places where one text occurs in another. */

import { readExact } from "../runtime/guards.ts";
import type { Job } from "../runtime/job.ts";
import { longestOf } from "../storage/device_texts.ts";
import { whole, zeroedVector } from "../storage/vector.ts";
import type { TextFunction } from "./function.ts";
import { blankMarks, countMarks, type Marks, marksOf } from "./marks.ts";
import { type Operand, type Pieces, piecesOf, runPieces, type TextKernel } from "./pieces.ts";

/** Words that a thread compares before it saves its place, well under llvmpipe's limit on loops. */
const TURNS = 16_384;
/** How far past its piece a thread follows occurrences that overlap. */
const REACH = 8192;

// The first word of progress is set while work is left. Then each piece has the bytes that it has
// passed and those that match so far.
const SEARCH = /* wgsl */ `
fn each(p: Piece) {
  let size = other_span.y - other_span.x;
  if (size > p.end - p.start) { return; }
  if (size == 0u) { found_empty(p); return; }
  var stop = min(p.hi, p.end - size + 1u);
  let mask = low_bytes(size);
  let head = other_word(other_span.x) & mask;
  let saved = 1u + 2u * p.index;
  var at = p.lo;
  var matched = 0u;
  if (args.resumes != 0u) {
    at += atomicLoad(&progress[saved]);
    matched = atomicLoad(&progress[saved + 1u]);
  }
  var turns = 0u;
  var low = text[at >> 2u];
  for (var word = at >> 2u; 4u * word < stop; word++) {
    let high = text[word + 1u];
    let heads = vec4u(low, (low >> 8u) | (high << 24u), (low >> 16u) | (high << 16u), (low >> 24u) | (high << 8u));
    let hits = (heads & vec4u(mask)) == vec4u(head);
    low = high;
    if (!any(hits)) { continue; }
    for (var left = dot(vec4u(hits), vec4u(1u, 2u, 4u, 8u)); left != 0u; left &= left - 1u) {
      let place = 4u * word + firstTrailingBit(left);
      if (place < at || place >= stop) { continue; }
      matched = max(matched, 4u);
      for (; matched < size; matched += 4u) {
        let differ = text_word(place + matched) ^ other_word(other_span.x + matched);
        if ((differ & low_bytes(size - matched)) != 0u) { break; }
        turns++;
        if (turns > ${TURNS}u) {
          atomicStore(&progress[saved], place - p.lo);
          atomicStore(&progress[saved + 1u], matched);
          atomicStore(&progress[0], 1u);
          return;
        }
      }
      if (matched >= size && found(p, place)) { stop = 0u; }
      matched = 0u;
    }
  }
  if (args.resumes != 0u) { atomicStore(&progress[saved], p.hi - p.lo + 4u); }
}`;

// `found` says whether the search of this piece is over.
const FLAG = /* wgsl */ `
fn found_empty(p: Piece) { atomicStore(&flags[p.slot], 1u); }

fn found(p: Piece, at: u32) -> bool {
  found_empty(p);
  return true;
}`;

const MARK = /* wgsl */ `
fn found_empty(p: Piece) {
  for (var at = p.lo; at < p.hi; at++) { if (starts_point(text_byte(at))) { found(p, at); } }
}

fn found(p: Piece, at: u32) -> bool {
  atomicOr(&marks[at >> 5u], 1u << (at & 31u));
  return false;
}`;

// A mark that no earlier one overlaps is sure to stay, so it may clear those that it overlaps. That
// holds whatever other threads have done so far.
const CHOOSE = /* wgsl */ `
fn bits_of(word: u32, lo: u32, hi: u32) -> u32 {
  let first = max(lo, 32u * word) - 32u * word;
  return insertBits(0u, 0xffffffffu, first, min(hi - 32u * word, 32u) - first);
}

fn first_mark(lo: u32, hi: u32) -> u32 {
  for (var word = lo >> 5u; 32u * word < hi && lo < hi; word++) {
    let bits = atomicLoad(&marks[word]) & bits_of(word, lo, hi);
    if (bits != 0u) { return 32u * word + firstTrailingBit(bits); }
  }
  return hi;
}

fn each(p: Piece) {
  let size = other_span.y - other_span.x;
  if (size == 0u || (args.resumes != 0u && atomicLoad(&progress[1u + p.index]) != 0u)) { return; }
  var at = first_mark(p.lo, p.hi);
  if (at < p.hi && first_mark(at - min(size - 1u, at - p.start), at) < at) {
    atomicStore(&progress[0], 1u);
    return;
  }
  for (var limit = p.hi; at < limit; at = first_mark(at + size, limit)) {
    for (var word = at >> 5u; 32u * word < at + size; word++) {
      let overlapped = bits_of(word, at + 1u, at + size);
      if ((atomicAnd(&marks[word], ~overlapped) & overlapped) != 0u) {
        limit = max(p.hi, min(min(at + 2u * size, p.hi + ${REACH}u), p.end));
      }
      atomicOr(&marks[2u * args.mark_words + word], bits_of(word, at, at + size));
    }
  }
  if (args.resumes != 0u) { atomicStore(&progress[1u + p.index], 1u); }
}`;

/** Runs a kernel until it leaves no work, with `words` of progress for each piece if it `resumes`. */
async function runToEnd(
  job: Job,
  pieces: Pieces,
  kernel: TextKernel,
  words: number,
  resumes: boolean,
): Promise<void> {
  const mark = job.mark();
  const progress = whole(zeroedVector(job, 1 + (resumes ? words * pieces.count : 0)));
  const unfinished = { ...progress, bytes: 4 };
  do {
    if (resumes) job.runtime.recorder.clear(unfinished);
    runPieces(job, pieces, {
      ...kernel,
      params: { ...kernel.params, resumes: +resumes },
      buffers: { ...kernel.buffers, progress: { region: progress, access: "atomic" } },
    });
  } while (resumes && (await readExact(job, unfinished))[0] !== 0);
  job.freeSince(mark);
}

function search(job: Job, pieces: Pieces, kernel: TextKernel & { other: Operand }): Promise<void> {
  const places = Math.min(pieces.size, pieces.chunk.longest);
  const resumes = places * longestOf(kernel.other.texts) > 4 * TURNS;
  return runToEnd(job, pieces, { ...kernel, code: kernel.code + SEARCH }, 2, resumes);
}

export const contains: TextFunction = async (job, _, cases) => {
  const { chunks } = await cases.subject(), other = await cases.text(1);
  const values = zeroedVector(job, cases.count);
  const vectors = { flags: { vector: values, access: "atomic" } } as const;
  for (const chunk of chunks) {
    const mark = job.mark();
    await search(job, piecesOf(job, chunk), { label: "search text", code: FLAG, vectors, other });
    job.freeSince(mark);
  }
  return { values };
};

/**
 * Marks where `other` starts in each entry, taking occurrences from the left so that none overlap.
 * The caller's words have a bit for each byte that they cover. Empty text starts at each character.
 */
export async function markOccurrences(job: Job, pieces: Pieces, other: Operand): Promise<Marks> {
  const marks = blankMarks(job, pieces.chunk), use = { ...marksOf(marks, "atomic"), other };
  await search(job, pieces, { label: "mark occurrences", code: MARK, ...use });
  const choose = { label: "drop overlapping occurrences", code: CHOOSE, ...use };
  await runToEnd(job, pieces, choose, 1, pieces.records !== undefined);
  countMarks(job, marks);
  return marks;
}
