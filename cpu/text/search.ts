import { compareBytes, sameBytes } from "../../columns/text/utf8.ts";
import type { Spans } from "./spans.ts";

// Tests of text, which write a number for each row.

/** Gives where a part first lies from a place on, or -1. The places must ascend. */
export type Finder = (from: number) => number;

/** What `simd_search.ts` adds: a finder of 1 to 64 bytes in `text` up to `to`. Only one works at a time. */
export const LOADED: {
  finderOf?: (text: Uint8Array, to: number, part: Uint8Array) => Finder | undefined;
} = {};

/** Where `part[start, start + size)` first lies in `text[from, to)`, or -1. It is not empty. */
export function find(
  text: DataView,
  from: number,
  to: number,
  part: DataView,
  start: number,
  size: number,
): number {
  // Four places at a time are tested for the first and the last byte.
  const first = Math.imul(part.getUint8(start), 0x01010101), gap = size - 1;
  const last = Math.imul(part.getUint8(start + gap), 0x01010101);
  const end = to - gap, wordEnd = Math.min(end, text.byteLength - gap - 3);
  let at = from;
  for (; at < wordEnd; at += 4) {
    const differ = text.getInt32(at, true) ^ first | text.getInt32(at + gap, true) ^ last;
    let zeros = (differ - 0x01010101 | 0) & ~differ & 0x80808080;
    for (; zeros !== 0; zeros &= zeros - 1) {
      const place = at + (31 - Math.clz32(zeros & -zeros) >> 3);
      if (place < end && sameBytes(text, place, part, start, size)) return place;
    }
  }
  for (; at < end; at++) if (sameBytes(text, at, part, start, size)) return at;
  return -1;
}

export function contains(out: Float64Array, { view, starts, ends }: Spans, part: Spans): void {
  for (let row = 0; row < out.length; row++) {
    const start = part.starts[row], size = part.ends[row] - start;
    out[row] = +(size === 0 || find(view, starts[row], ends[row], part.view, start, size) >= 0);
  }
}

/** As {@link contains}, for one part and rows that lie end to end, which are searched as one. */
export function containsInRun(out: Float64Array, text: Spans, part: Spans): void {
  const { bytes, view, starts, ends } = text;
  const start = part.starts[0], size = part.ends[0] - start, end = ends[out.length - 1];
  out.fill(+(size === 0));
  if (size === 0) return;
  const next = LOADED.finderOf?.(bytes, end, part.bytes.subarray(start, start + size)) ??
    ((from: number): number => find(view, from, end, part.view, start, size));
  for (let at = starts[0], row = 0; (at = next(at)) >= 0;) {
    while (ends[row] <= at) row++;
    // A later match in the row would run past its end too.
    out[row] = +(at + size <= ends[row]);
    at = ends[row];
  }
}

export function startsWith(out: Float64Array, { view, starts, ends }: Spans, part: Spans): void {
  for (let row = 0; row < out.length; row++) {
    const start = part.starts[row], size = part.ends[row] - start;
    out[row] =
      +(size <= ends[row] - starts[row] && sameBytes(view, starts[row], part.view, start, size));
  }
}

export function endsWith(out: Float64Array, { view, starts, ends }: Spans, part: Spans): void {
  for (let row = 0; row < out.length; row++) {
    const start = part.starts[row], size = part.ends[row] - start, at = ends[row] - size;
    out[row] = +(at >= starts[row] && sameBytes(view, at, part.view, start, size));
  }
}

export function equal(out: Float64Array, { view, starts, ends }: Spans, b: Spans): void {
  for (let row = 0; row < out.length; row++) {
    const start = b.starts[row], size = b.ends[row] - start;
    out[row] =
      +(size === ends[row] - starts[row] && sameBytes(view, starts[row], b.view, start, size));
  }
}

/** Negative where `a` sorts first, and zero where they are equal. */
export function compare(out: Float64Array, a: Spans, b: Spans): void {
  for (let row = 0; row < out.length; row++) {
    out[row] = compareBytes(a.view, a.starts[row], a.ends[row], b.view, b.starts[row], b.ends[row]);
  }
}

/** The number of code points: that of the bytes, less those that continue one. */
export function countPoints(out: Float64Array, { view, starts, ends }: Spans): void {
  for (let row = 0; row < out.length; row++) {
    const to = ends[row];
    let at = starts[row], count = to - at;
    for (; at + 4 <= to; at += 4) {
      const word = view.getInt32(at, true);
      count -= Math.imul((word & ~(word << 1)) >>> 7 & 0x01010101, 0x01010101) >>> 24;
    }
    for (; at < to; at++) count -= +((view.getUint8(at) & 0xc0) === 0x80);
    out[row] = count;
  }
}
