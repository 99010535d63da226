/** Functions that count characters, or give a part of each text with no copy. */

import { allocateVector, zeroedVector } from "../storage/vector.ts";
import { operandSizes } from "./copy.ts";
import { PRESENT, type TextFunction } from "./function.ts";
import { markCharacters, MARKS, marksOf } from "./marks.ts";
import { piecesOf, runPieces, wholeEntries } from "./pieces.ts";
import { narrowTexts } from "./rewrite.ts";
import { markOccurrences } from "./search.ts";
import { refuseLong } from "./splice.ts";

const LENGTH = /* wgsl */ `${MARKS}

fn each(p: Piece) { lengths[p.slot] = marks_before(p.end) - marks_before(p.start); }`;

/** Defines `nth_mark(p, n)`: the place of an entry's mark number `n`, or past the last its end. */
const NTH_MARK = /* wgsl */ `${MARKS}

fn mark_count(p: Piece) -> u32 { return marks_before(p.end) - marks_before(p.start); }

fn nth_mark(p: Piece, n: u32) -> u32 {
  if (n >= mark_count(p)) { return p.end; }
  return mark_place(marks_before(p.start) + n, p.start, p.end);
}`;

const SUBSTRING = /* wgsl */ `${NTH_MARK}

fn each(p: Piece) {
  let a = u32(max(starts[p.slot], 0));
  let b = select(u32(max(ends[p.slot], 0)), 0xffffffffu, args.to_end != 0u);
  keep(p, nth_mark(p, min(a, b)), nth_mark(p, max(a, b)));
}`;

const NOT_SPACE = /* wgsl */ `
fn is_wanted(at: u32) -> bool { return space_size(at, at + 3u) == 0u; }`;

const TRIM = /* wgsl */ `${NTH_MARK}

fn each(p: Piece) {
  if (mark_count(p) == 0u) { return; }
  let last = nth_mark(p, mark_count(p) - 1u);
  keep(p, nth_mark(p, 0u), last + point_size(text_byte(last)));
}`;

// An empty separator has a mark before each character, so the part before the first does not count.
const SPLIT_PART = /* wgsl */ `${NTH_MARK}

fn each(p: Piece) {
  let size = sizes[p.slot];
  let skipped = u32(size == 0u);
  let parts = mark_count(p) + 1u - skipped;
  let index = indices[p.slot];
  let part = bitcast<u32>(index) + select(0u, parts, index < 0);
  if (part >= parts) { return; }
  var start = p.start;
  if (part + skipped > 0u) { start = nth_mark(p, part + skipped - 1u) + size; }
  keep(p, start, nth_mark(p, part + skipped));
  states[p.slot] = ${PRESENT}u;
}`;

export const length: TextFunction = async (job, _, cases) => {
  const { chunks } = await cases.subject(), values = allocateVector(job, cases.count);
  for (const chunk of chunks) {
    const mark = job.mark();
    runPieces(job, wholeEntries(chunk), {
      label: "count characters",
      code: LENGTH,
      ...marksOf(markCharacters(job, chunk)),
      vectors: { lengths: { vector: values, access: "write" } },
    });
    job.freeSince(mark);
  }
  return { values };
};

export const substring: TextFunction = async (job, { args }, cases) => {
  const starts = { vector: cases.position(1), element: "i32" };
  const ends = args.length > 2 ? { vector: cases.position(2), element: "i32" } : starts;
  const values = await narrowTexts(job, await cases.subject(), ({ chunk }) => {
    const { params, buffers } = marksOf(markCharacters(job, chunk));
    return {
      label: "take substrings",
      code: SUBSTRING,
      params: { ...params, to_end: +(ends === starts) },
      buffers,
      vectors: { starts, ends },
    };
  });
  return { values };
};

export const trim: TextFunction = async (job, _, cases) => {
  const values = await narrowTexts(job, await cases.subject(), ({ chunk }) => {
    const marks = markCharacters(job, chunk, { code: NOT_SPACE });
    return { label: "trim text", code: TRIM, ...marksOf(marks) };
  });
  return { values };
};

export const splitPart: TextFunction = async (job, _, cases) => {
  const separator = await cases.text(1), refusal = refuseLong(separator);
  if (refusal) return refusal;
  const states = zeroedVector(job, cases.count);
  const vectors = {
    sizes: { vector: operandSizes(job, separator, cases.count) },
    indices: { vector: cases.position(2), element: "i32" },
    states: { vector: states, access: "write" },
  } as const;
  const values = await narrowTexts(job, await cases.subject(), async ({ chunk }) => {
    const marks = await markOccurrences(job, piecesOf(job, chunk), separator);
    return { label: "split text", code: SPLIT_PART, ...marksOf(marks), vectors };
  });
  return { values, states };
};
