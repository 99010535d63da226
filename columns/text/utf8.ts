import { host } from "../../platform/host.ts";
import type { Texts } from "./texts.ts";

// Text is UTF-8. A lone surrogate takes the three bytes of its number (WTF-8), so any JavaScript
// string comes back as it went in, and the order of bytes is that of code points.

const encoder = new TextEncoder();
const lenient = new TextDecoder("utf-8", { ignoreBOM: true });
/** Under these lengths, a loop costs less than a call into the runtime. */
const SHORT_TO_ENCODE = 64, SHORT_TO_DECODE = 8;

/** Writes `text` at `at`, where there is room for 3 bytes a unit, and returns where it ends. */
export function writeText(text: string, bytes: Uint8Array, at: number): number {
  if (text.length > SHORT_TO_ENCODE && text.isWellFormed()) {
    return at + encoder.encodeInto(text, bytes.subarray(at, at + 3 * text.length)).written;
  }
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    if (unit < 0x80) {
      bytes[at++] = unit;
    } else {
      const point = text.codePointAt(i)!;
      if (point > 0xffff) i++;
      at = writePoint(point, bytes, at);
    }
  }
  return at;
}

/** Writes one code point at `at`, and returns where it ends. */
export function writePoint(point: number, bytes: Uint8Array, at: number): number {
  const more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  bytes[at++] = more === 0 ? point : 0xff80 >> more | point >> 6 * more;
  for (let i = more - 1; i >= 0; i--) bytes[at++] = 0x80 | point >> 6 * i & 63;
  return at;
}

/** How many bytes the character that starts with `lead` has. */
export function pointSize(lead: number): number {
  return lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
}

/** The code point that starts at `at`. */
export function pointAt(bytes: Uint8Array, at: number): number {
  const lead = bytes[at];
  if (lead < 0x80) return lead;
  const second = bytes[at + 1] & 63;
  if (lead < 0xe0) return (lead & 31) << 6 | second;
  const middle = second << 6 | bytes[at + 2] & 63;
  return lead < 0xf0
    ? (lead & 15) << 12 | middle
    : (lead & 7) << 18 | middle << 6 | bytes[at + 3] & 63;
}

/** The bytes of one string. */
export function encodeText(text: string): Uint8Array {
  const bytes = new Uint8Array(3 * text.length);
  return bytes.subarray(0, writeText(text, bytes, 0));
}

/** `bytes[from, to)` as a string. */
export function decodeText(bytes: Uint8Array, from = 0, to: number = bytes.length): string {
  let text = "";
  if (to - from <= SHORT_TO_DECODE) {
    for (; from < to; from += pointSize(bytes[from])) {
      text += String.fromCodePoint(pointAt(bytes, from));
    }
    return text;
  }
  const run = host.decodable(bytes.subarray(from, to)), whole = lenient.decode(run);
  if (whole.length === run.length && !whole.includes("\ufffd")) return whole;
  let start = 0;
  for (let at; (at = findSurrogate(run, start)) >= 0; start = at + 3) {
    text += lenient.decode(run.subarray(start, at)) + String.fromCharCode(pointAt(run, at));
  }
  return start === 0 ? whole : text + lenient.decode(run.subarray(start));
}

/** The length of `bytes[from, to)` as a JavaScript string. */
export function countUnits(bytes: DataView, from: number, to: number): number {
  let count = 0;
  while (from < to) {
    const step = from + 4 <= to && (bytes.getInt32(from, true) & 0x80808080) === 0
      ? 0
      : pointSize(bytes.getUint8(from));
    count += step === 0 ? 4 : step === 4 ? 2 : 1;
    from += step || 4;
  }
  return count;
}

/** Where the first lone surrogate at or after `from` starts, or -1. */
export function findSurrogate(bytes: Uint8Array, from = 0): number {
  let at = bytes.indexOf(0xed, from);
  while (at >= 0 && bytes[at + 1] < 0xa0) at = bytes.indexOf(0xed, at + 3);
  return at;
}

/** A view that reads `bytes` a word at a time, from any position. */
export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Copies `length` bytes between views. */
export function copyBytes(
  source: DataView,
  from: number,
  length: number,
  target: DataView,
  at: number,
): void {
  if (length > 256) {
    new Uint8Array(target.buffer, target.byteOffset + at, length)
      .set(new Uint8Array(source.buffer, source.byteOffset + from, length));
  } else if (length >= 4) {
    const last = length - 4;
    for (let i = 0; i < last; i += 4) {
      target.setInt32(at + i, source.getInt32(from + i, true), true);
    }
    target.setInt32(at + last, source.getInt32(from + last, true), true);
  } else {
    for (let i = 0; i < length; i++) target.setUint8(at + i, source.getUint8(from + i));
  }
}

/** Whether two runs of `length` bytes are the same. */
export function sameBytes(a: DataView, x: number, b: DataView, y: number, length: number): boolean {
  if (length < 4) {
    for (let i = 0; i < length; i++) if (a.getUint8(x + i) !== b.getUint8(y + i)) return false;
    return true;
  }
  const last = length - 4;
  for (let i = 0; i < last; i += 4) {
    if (a.getInt32(x + i, true) !== b.getInt32(y + i, true)) return false;
  }
  return a.getInt32(x + last, true) === b.getInt32(y + last, true);
}

/** Negative if `a[x, xEnd)` sorts before `b[y, yEnd)`, zero if they are equal. */
export function compareBytes(
  a: DataView,
  x: number,
  xEnd: number,
  b: DataView,
  y: number,
  yEnd: number,
): number {
  const shared = Math.min(xEnd - x, yEnd - y);
  let i = 0;
  while (i + 4 <= shared && a.getInt32(x + i, true) === b.getInt32(y + i, true)) i += 4;
  for (; i < shared; i++) {
    const difference = a.getUint8(x + i) - b.getUint8(y + i);
    if (difference !== 0) return difference;
  }
  return xEnd - x - (yEnd - y);
}

const strict = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const CHUNK_BYTES = 2 ** 16;
let kept: Int32Array | undefined;

/**
 * A chunk without the middles of its runs of ASCII, which cannot make it invalid. The decoder is quick
 * on ASCII alone, and one other character slows it down for the whole chunk.
 */
function withoutAsciiRuns(chunk: Uint8Array): Uint8Array {
  const words = kept ??= new Int32Array(CHUNK_BYTES / 4 + 4), view = viewOf(chunk);
  const whole = chunk.length & ~7;
  let count = 0;
  for (let at = 0, before = 0; at < whole; at += 8) {
    const low = view.getInt32(at, true), high = view.getInt32(at + 4, true);
    if ((before | low | high) & 0x80808080) {
      words[count++] = low;
      words[count++] = high;
    }
    before = high;
  }
  const bytes = new Uint8Array(words.buffer, 0, 4 * count + chunk.length - whole);
  bytes.set(chunk.subarray(whole), 4 * count);
  return bytes;
}

/** Whether every entry is UTF-8 with no lone surrogate, as text from outside must be. */
export function isUtf8({ bytes, offsets }: Pick<Texts, "bytes" | "offsets">): boolean {
  const end = offsets[offsets.length - 1];
  const splits = (at: number): boolean => at < end && (bytes[at] & 0xc0) === 0x80;
  let ascii = true;
  try {
    for (let from = offsets[0], to; from < end; from = to) {
      to = Math.min(end, from + CHUNK_BYTES);
      for (let i = 0; i < 3 && splits(to); i++) to++;
      const whole = bytes.subarray(from, to);
      const chunk: Uint8Array = ascii ? host.decodable(whole) : withoutAsciiRuns(whole);
      if (strict.decode(chunk).length < chunk.length) ascii = false;
    }
  } catch (error) {
    if (error instanceof TypeError) return false;
    throw error;
  }
  for (let i = 1; !ascii && i < offsets.length; i++) if (splits(offsets[i])) return false;
  return true;
}
