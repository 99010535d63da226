import type { Bitmap } from "../../columns/bitmap.ts";
import type { ColumnData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { isDictionary } from "../../columns/text/encodings.ts";
import { textCount } from "../../columns/text/texts.ts";
import { rangeOf } from "./digits.ts";
import { groupRows, type Groups, type Ids } from "./groups.ts";

/**
 * As {@link groupRows}, but a lone key with a small range numbers its own groups, if possible with
 * no copy. Groups are then in no order, and those that no row has have a first row of -1.
 */
export function groupLoosely(keys: readonly ColumnData[], rowCount: number): Groups {
  const [key] = keys;
  const words = key?.kind === "text"
    ? isDictionary(key) && key.codes
    : key?.kind === "fixed" && key.values;
  if (keys.length !== 1 || !(words instanceof Int32Array) || rowCount === 0) {
    return groupRows(keys, rowCount);
  }
  const [least, greatest] = key.kind === "text" ? [0, textCount(key.texts) - 1] : rangeOf(words);
  const span = greatest - least + 1;
  if (span > rowCount / 4) return groupRows(keys, rowCount);
  if (key.validity !== null) {
    const ids = span < 256 ? new Uint8Array(rowCount) : new Int32Array(rowCount);
    const firstRows = new Int32Array(span + 1).fill(-1);
    numberRows(words, least, key.validity, ids, firstRows);
    return { count: span + 1, ids, firstRows };
  }
  if (least < 0 || least > span + 4096) return groupRows(keys, rowCount);
  const firstRows = new Int32Array(greatest + 1).fill(-1);
  for (let row = 0, unseen = span; row < rowCount && unseen > 0; row++) {
    if (firstRows[words[row]] >= 0) continue;
    firstRows[words[row]] = row;
    unseen--;
  }
  return { count: greatest + 1, ids: words, firstRows };
}

/** Missing rows make the last group. */
const numberRows = hot((
  words: Int32Array,
  least: number,
  { bytes, offset }: Bitmap,
  ids: Ids,
  firstRows: Int32Array,
): void => {
  const last = firstRows.length - 1;
  for (let row = 0; row < words.length; row++) {
    const mask = -(bytes[offset + row >>> 3] >> (offset + row & 7) & 1);
    const id = words[row] - least & mask | last & ~mask;
    ids[row] = id;
    if (firstRows[id] < 0) firstRows[id] = row;
  }
});
