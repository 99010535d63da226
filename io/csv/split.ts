// Finds where fields and records end. It reads four bytes at a time, so its input carries padding.

import type { Kernels } from "./simd/mod.ts";

export const QUOTE = 0x22, SPACE = 0x20, CR = 0x0d, LF = 0x0a;

/** The bytes that {@link seal} needs after the data. */
export const PADDING = 16;

export interface Dialect {
  readonly delimiter: number;
  readonly newline: number;
  readonly trim: boolean;
  /** Whether a quote may enclose a field. */
  readonly quote: boolean;
  /** Whether a record whose fields are all empty is passed over. */
  readonly skipEmpty: boolean;
}

/** `size` bytes of a file, then a newline and a quote that stop every search. */
export interface Sealed {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly size: number;
  /** Whether the file ends here. If not, the last record may be cut short. */
  readonly final: boolean;
}

export function seal(bytes: Uint8Array, size: number, final: boolean, newline: number): Sealed {
  bytes.fill(newline, size, size + PADDING);
  bytes[size + 1] = QUOTE;
  return { bytes, view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), size, final };
}

/** The top bit of the first byte of `word` that `pattern` repeats, and perhaps of later ones. */
function matches(word: number, pattern: number): number {
  const difference = word ^ pattern;
  return (difference - 0x01010101 | 0) & ~difference & (0x80808080 | 0);
}

function firstMatch(hits: number): number {
  return 31 - Math.clz32(hits & (0 - hits | 0)) >> 3;
}

export const UNCLOSED = -1, TEXT_AFTER_QUOTE = -2;

/**
 * Where to look for the end of the field at `at`: past its quoted text, if it has any. Adds the
 * place of both quotes to `escaped` if there are doubled quotes between them.
 */
export function skipQuoted(data: Sealed, at: number, dialect: Dialect, escaped: number[]): number {
  const { bytes, view } = data, { delimiter, newline } = dialect;
  if (dialect.trim && delimiter !== SPACE) { while (bytes[at] === SPACE) at++; }
  if (bytes[at] !== QUOTE || !dialect.quote) return at;
  const open = at;
  let doubled = false;
  for (at++;; at++) {
    let hits;
    while ((hits = matches(view.getInt32(at, true), QUOTE * 0x01010101)) === 0) at += 4;
    at += firstMatch(hits) + 1;
    if (at > data.size) return UNCLOSED;
    if (bytes[at] !== QUOTE) break;
    doubled = true;
  }
  if (doubled) escaped.push(open, at - 1);
  for (; bytes[at] !== delimiter && bytes[at] !== newline; at++) {
    if (bytes[at] !== SPACE && bytes[at] !== CR) return TEXT_AFTER_QUOTE;
  }
  return at;
}

/** Whole records. Field `i` of a row lies between `bounds[row * (width + 1) + i]` and the next. */
export interface Records {
  readonly rows: number;
  readonly bounds: Int32Array;
  /** Where the first record that was not taken begins. */
  readonly end: number;
  /** Whether that record is malformed. */
  readonly faulty: boolean;
  readonly escaped: readonly number[];
}

const IRREGULAR_ROWS = 32;

/**
 * Splits the records that begin in `[start, limit)`, reusing `bounds` if it is long enough. `kernels`
 * take the regular ones, if `data` and `bounds` are in their memory.
 */
export function splitRecords(
  data: Sealed,
  start: number,
  limit: number,
  dialect: Dialect,
  width: number,
  bounds: Int32Array,
  kernels?: Kernels,
): Records {
  const { bytes, view, size, final } = data, { newline, skipEmpty } = dialect;
  const delimiters = Math.imul(dialect.delimiter, 0x01010101);
  const newlines = Math.imul(newline, 0x01010101);
  const escaped: number[] = [];
  let rows = 0, end = start, faulty = false, nextTry = 0;
  while (end < limit) {
    if (bounds === kernels?.bounds && rows >= nextTry && !skipEmpty) {
      const [count, next] = kernels.split(end, limit, size, dialect, width, rows, escaped);
      rows += count;
      end = next;
      // Where no record is regular, the kernel would only start each in vain.
      nextTry = count === 0 ? rows + IRREGULAR_ROWS : 0;
      if (end >= limit) break;
    }
    if (skipEmpty) {
      const next = pastEmptyRecord(bytes, end, dialect);
      if (next > size && !final) break;
      if (next > 0) {
        end = next;
        continue;
      }
    }
    const first = rows * (width + 1), last = first + width;
    if (last >= bounds.length) bounds = enlarge(bounds, last + 1);
    let at = end | 0, slot = first | 0;
    bounds[slot] = at - 1;
    do {
      let word = view.getInt32(at, true), hits;
      if ((word & 0xff) === QUOTE || (word & 0xff) === SPACE) {
        at = skipQuoted(data, at, dialect, escaped) | 0;
        if (at < 0) break;
        word = view.getInt32(at, true);
      }
      while ((hits = matches(word, delimiters) | matches(word, newlines)) === 0) {
        word = view.getInt32(at = at + 4 | 0, true);
      }
      at = at + firstMatch(hits) | 0;
      bounds[++slot] = at;
    } while (bytes[at++] !== newline && slot < last);

    if (!final && (at === UNCLOSED || at > size)) break;
    if (at > 0 && slot === last && bytes[at - 1] === newline) {
      while (bytes[bounds[last] - 1] === CR && bounds[last] - 1 > bounds[last - 1]) bounds[last]--;
      rows++;
    } else if (at < 0 || !isBlank(bytes, end, at - 1) || bytes[at - 1] !== newline) {
      faulty = true;
      break;
    }
    end = at;
  }
  return { rows, bounds, end: Math.min(end, size), faulty, escaped };
}

/** Where the next record begins if all the fields at `at` are empty, and otherwise 0. */
export function pastEmptyRecord(bytes: Uint8Array, at: number, dialect: Dialect): number {
  for (let quotes = dialect.quote; bytes[at] !== dialect.newline; at++) {
    if (bytes[at] === dialect.delimiter) quotes = dialect.quote;
    else if (quotes && bytes[at] === QUOTE && bytes[at + 1] === QUOTE) {
      [at, quotes] = [at + 1, false];
    } else if (bytes[at] !== SPACE && bytes[at] !== CR) return 0;
  }
  return at + 1;
}

function enlarge(bounds: Int32Array, length: number): Int32Array {
  const larger = new Int32Array(Math.max(length, bounds.length * 2));
  larger.set(bounds);
  return larger;
}

function isBlank(bytes: Uint8Array, start: number, end: number): boolean {
  while (start < end && (bytes[start] === SPACE || bytes[start] === CR)) start++;
  return start === end;
}

/** Halves doubled quotes in place. The closing quote moves up, and spaces fill the gap. */
export function unescapeQuotes(bytes: Uint8Array, { escaped, end }: Records): void {
  for (let i = 0; i < escaped.length && escaped[i] < end; i += 2) {
    const close = escaped[i + 1];
    let to = escaped[i] + 1;
    for (let from = to; from <= close; from += bytes[to++] === QUOTE ? 2 : 1) {
      bytes[to] = bytes[from];
    }
    bytes.fill(SPACE, to, close + 1);
  }
}
