import type { TextsBuilder } from "../../columns/text/texts.ts";
import { copyBytes, pointAt, pointSize } from "../../columns/text/utf8.ts";
import { find } from "./search.ts";
import type { Spans } from "./spans.ts";

// Functions that add a text to `out` for each row.

function isSpace(point: number): boolean {
  if (point < 0xa0) return point === 32 || point >= 9 && point <= 13;
  return String.fromCodePoint(point).trim() === "";
}

export function trim(out: TextsBuilder, { bytes, view, starts, ends }: Spans): void {
  for (let row = 0; row < starts.length; row++) {
    let from = starts[row], to = ends[row];
    while (from < to && isSpace(pointAt(bytes, from))) from += pointSize(bytes[from]);
    while (from < to) {
      let last = to - 1;
      while ((bytes[last] & 0xc0) === 0x80) last--;
      if (!isSpace(pointAt(bytes, last))) break;
      to = last;
    }
    out.add(view, from, to);
  }
}

/** The position `count` code points after `at`, or `to` if that comes first. */
function advance(bytes: Uint8Array, at: number, to: number, count: number): number {
  if (count >= to - at) return to;
  for (; count > 0 && at < to; count--) at += pointSize(bytes[at]);
  return at;
}

export function substring(
  out: TextsBuilder,
  { bytes, view, starts, ends }: Spans,
  firsts: Float64Array,
  lasts: Float64Array | undefined,
): void {
  for (let row = 0; row < starts.length; row++) {
    const a = Math.max(0, firsts[row]),
      b = lasts === undefined ? Infinity : Math.max(0, lasts[row]);
    const from = advance(bytes, starts[row], ends[row], Math.min(a, b));
    out.add(view, from, advance(bytes, from, ends[row], Math.abs(b - a)));
  }
}

/** Clears `present` where there is no such part. An empty separator falls between code points. */
export function splitPart(
  out: TextsBuilder,
  { bytes, view, starts, ends }: Spans,
  separator: Spans,
  indices: Float64Array,
  present: Uint8Array,
): void {
  for (let row = 0; row < starts.length; row++) {
    const start = separator.starts[row], size = separator.ends[row] - start, end = ends[row];
    let from = starts[row], to = end, left = indices[row];
    // Separators may overlap, so those that count are found from the start.
    if (left < 0) {
      if (size === 0) {
        for (let at = from; at < end; at += pointSize(bytes[at])) left++;
      } else {
        for (let at = from; (at = find(view, at, end, separator.view, start, size)) >= 0; left++) {
          at += size;
        }
        left++;
      }
    }
    if (size === 0) {
      from = advance(bytes, from, end, left);
      to = advance(bytes, from, end, 1);
      if (from < end && left > 0) left = 0;
      else if (from === end) left = -1;
    } else {
      while ((to = find(view, from, end, separator.view, start, size)) >= 0 && left > 0) {
        from = to + size;
        left--;
      }
      if (to < 0) to = end;
    }
    if (left !== 0) present[row] = 0;
    out.add(view, from, left === 0 ? to : from);
  }
}

/** Writes `source[from, to)` after the `size` bytes that the open entry has, and gives its new size. */
function append(
  out: TextsBuilder,
  size: number,
  source: DataView,
  from: number,
  to: number,
): number {
  out.reserve(size + to - from);
  copyBytes(source, from, to - from, out.view, out.end + size);
  return size + to - from;
}

export function concat(out: TextsBuilder, a: Spans, b: Spans): void {
  for (let row = 0; row < a.starts.length; row++) {
    const size = append(out, 0, a.view, a.starts[row], a.ends[row]);
    out.close(out.end + append(out, size, b.view, b.starts[row], b.ends[row]));
  }
}

/** Empty text is found at both ends and between code points. */
export function replace(out: TextsBuilder, text: Spans, found: Spans, by: Spans): void {
  const { bytes, view, starts, ends } = text;
  for (let row = 0; row < starts.length; row++) {
    const start = found.starts[row], length = found.ends[row] - start, end = ends[row];
    let from = starts[row], size = 0;
    if (length === 0) size = append(out, 0, by.view, by.starts[row], by.ends[row]);
    while (from < end) {
      const at = length === 0
        ? from + pointSize(bytes[from])
        : find(view, from, end, found.view, start, length);
      if (at < 0) break;
      size = append(out, append(out, size, view, from, at), by.view, by.starts[row], by.ends[row]);
      from = at + length;
    }
    out.close(out.end + append(out, size, view, from, end));
  }
}
