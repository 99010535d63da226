import { type Bitmap, isPresent } from "../../columns/bitmap.ts";
import type { ColumnData, TextData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { rankTexts } from "../../columns/text/sort.ts";
import { textComparison } from "../keys/best_rows.ts";
import { comparable, isLess } from "../keys/comparable.ts";
import type { Groups, Ids } from "../keys/groups.ts";
import { isCheapToRank } from "../keys/words.ts";
import { forEachBlock } from "../numbers.ts";

// Aggregates that give one of their values, by its row; -1 for a group that has none.

/** The first or the last present row of each group. */
export function endRows(
  validity: Bitmap | null,
  { ids, count }: Groups,
  last: boolean,
): Int32Array {
  const rows = new Int32Array(count).fill(-1);
  for (let i = 0, found = 0; i < ids.length && found < count; i++) {
    const row = last ? ids.length - 1 - i : i;
    if (rows[ids[row]] >= 0 || !isPresent(validity, row)) continue;
    rows[ids[row]] = row;
    found++;
  }
  return rows;
}

/** A row with each group's least or greatest value. */
export function extremeRows(data: ColumnData, groups: Groups, greatest: boolean): Int32Array {
  const { ids, count } = groups;
  const rows = new Int32Array(count).fill(-1);
  if (!isCheapToRank(data)) {
    const compare = textComparison(data as TextData, greatest);
    for (let row = 0; row < ids.length; row++) {
      if (rows[ids[row]] < 0 || compare(row, rows[ids[row]]) < 0) rows[ids[row]] = row;
    }
    return rows;
  }
  if (data.kind === "text" && data.codes !== null) {
    const ranks = rankTexts(data.texts).map((rank) => greatest ? ~rank : rank);
    pickLeast(ids, data.codes, ranks, data.validity, rows);
    return rows;
  }
  const best = new Float64Array(count);
  forEachBlock(comparable(data), ({ values, present }, from) => {
    for (let i = 0; i < values.length; i++) {
      const group = ids[from + i];
      const better = greatest ? isLess(best[group], values[i]) : isLess(values[i], best[group]);
      if (!better && rows[group] >= 0 || present !== null && present[i] === 0) continue;
      best[group] = values[i];
      rows[group] = from + i;
    }
  });
  return rows;
}

const pickLeast = hot((
  ids: Ids,
  codes: Int32Array,
  ranks: Int32Array,
  validity: Bitmap | null,
  rows: Int32Array,
): void => {
  const best = new Int32Array(rows.length).fill(2 ** 31 - 1);
  for (let row = 0; row < codes.length; row++) {
    // Only a missing row has a code that is no entry's.
    const code = codes[row], group = ids[row];
    if (code >>> 0 >= ranks.length || ranks[code] >= best[group]) continue;
    if (!isPresent(validity, row)) continue;
    best[group] = ranks[code];
    rows[group] = row;
  }
});
