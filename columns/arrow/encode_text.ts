import { isPresent } from "../bitmap.ts";
import type { TextData } from "../column_data.ts";
import { showValue } from "../show_value.ts";

/** Arrow's UTF-8 layout: text `i` is `bytes[offsets[i], offsets[i + 1])`. */
export interface Utf8Runs {
  readonly offsets: Int32Array;
  readonly bytes: Uint8Array;
}

const MAX_BYTES = 2 ** 31 - 1;
const encoder = new TextEncoder();

/** The same text with no unused entry in its dictionary. If there was none, it is `data`. */
export function withoutUnusedEntries(data: TextData): TextData {
  const { length, validity } = data;
  const renumbered = new Int32Array(data.dictionary.length), dictionary: string[] = [];
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row)) continue;
    renumbered[data.codes[row]] ||= dictionary.push(data.dictionary[data.codes[row]]);
  }
  if (dictionary.length === data.dictionary.length) return data;
  const codes = new Int32Array(length);
  for (let row = 0; row < length; row++) {
    if (isPresent(validity, row)) codes[row] = renumbered[data.codes[row]] - 1;
  }
  return { ...data, codes, dictionary };
}

function checkSize(size: number): number {
  if (size <= MAX_BYTES) return size;
  throw new RangeError("Cannot convert text to Arrow: it is over 2 GiB. Take a slice at a time");
}

export function runsOfTexts(texts: readonly string[]): Utf8Runs {
  const offsets = new Int32Array(texts.length + 1);
  let bytes = new Uint8Array(64), end = 0;
  texts.forEach((text, i) => {
    const most = end + 3 * text.length;
    if (most > bytes.length) bytes = new Uint8Array(bytes.buffer.transfer(2 * most));
    let ascii = 0;
    for (let unit; ascii < text.length && (unit = text.charCodeAt(ascii)) < 0x80; ascii++) {
      bytes[end + ascii] = unit;
    }
    if (ascii < text.length && !text.isWellFormed()) {
      throw new RangeError(`Cannot encode ${showValue(text)} as UTF-8: it has half a character`);
    }
    end += ascii === text.length ? ascii : encoder.encodeInto(text, bytes.subarray(end)).written;
    offsets[i + 1] = checkSize(end);
  });
  return { offsets, bytes: new Uint8Array(bytes.buffer.transfer(end)) };
}

/** The text of each row, with none for a missing one. */
export function runsOfRows(data: TextData): Utf8Runs {
  const { length, validity, codes, dictionary } = withoutUnusedEntries(data);
  const { offsets: starts, bytes: entries } = runsOfTexts(dictionary);
  const offsets = new Int32Array(length + 1);
  let end = 0;
  for (let row = 0; row < length; row++) {
    if (isPresent(validity, row)) end += starts[codes[row] + 1] - starts[codes[row]];
    offsets[row + 1] = end;
  }
  const bytes = new Uint8Array(checkSize(end));
  for (let row = 0; row < length; row++) {
    for (let to = offsets[row], from = starts[codes[row]]; to < offsets[row + 1];) {
      bytes[to++] = entries[from++];
    }
  }
  return { offsets, bytes };
}
