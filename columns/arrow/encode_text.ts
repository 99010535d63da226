import { isPresent } from "../bitmap.ts";
import type { TextData } from "../column_data.ts";
import { showValue } from "../show_value.ts";
import { entryAt } from "../text/encodings.ts";
import { takeTexts, textAt, type Texts, textSize } from "../text/texts.ts";
import { findSurrogate } from "../text/utf8.ts";

/** Arrow's UTF-8 layout: text `i` is `bytes[offsets[i], offsets[i + 1])`, from 0. */
export interface Utf8Runs {
  readonly offsets: Int32Array;
  readonly bytes: Uint8Array;
}

const MAX_BYTES = 2 ** 31 - 1;

function checkSize(size: number): void {
  if (size <= MAX_BYTES) return;
  throw new RangeError("Cannot convert text to Arrow: it is over 2 GiB. Take a slice at a time");
}

/** The first entry that holds half of a surrogate pair, which UTF-8 cannot spell. */
export function firstIllFormed(texts: Texts): string | undefined {
  const { bytes, offsets } = texts;
  const at = findSurrogate(bytes.subarray(0, offsets[offsets.length - 1]), offsets[0]);
  return at < 0 ? undefined : textAt(texts, offsets.findIndex((start) => start > at) - 1);
}

/** It shares the storage of `texts` where it can. */
export function runsOfTexts(texts: Texts): Utf8Runs {
  const broken = firstIllFormed(texts);
  if (broken !== undefined) {
    throw new RangeError(`Cannot encode ${showValue(broken)} as UTF-8: it has half a character`);
  }
  return runsOfBytes(texts);
}

/** The same for bytes that need not be UTF-8. */
export function runsOfBytes(texts: Texts): Utf8Runs {
  checkSize(textSize(texts));
  const { bytes, offsets } = texts, [first] = offsets;
  return {
    bytes: bytes.subarray(first, offsets[offsets.length - 1]),
    offsets: first === 0 && offsets instanceof Int32Array
      ? offsets
      : new Int32Array(offsets.length).map((_, i) => offsets[i] - first),
  };
}

/** The text of each row, with none for a missing one. */
export function textsOfRows(data: TextData): Texts {
  const { length, validity, texts } = data, entries = new Int32Array(length);
  let size = 0;
  for (let row = 0; row < length; row++) {
    const entry = entries[row] = isPresent(validity, row) ? entryAt(data, row) : -1;
    if (entry >= 0) size += texts.offsets[entry + 1] - texts.offsets[entry];
  }
  checkSize(size);
  return data.codes === null && size === textSize(texts) ? texts : takeTexts(texts, entries);
}
