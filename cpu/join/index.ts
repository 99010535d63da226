import type { ColumnData } from "../../columns/column_data.ts";
import { findHashed, groupHashed, type HashTable } from "../keys/hash_table.ts";
import { runsOf } from "../keys/groups.ts";
import { type RankedSet, rankedSetOf, rankMembers, selectMembers } from "../keys/ranked_set.ts";
import { selectWords } from "../pipeline/select.ts";
import { inverseOf, isIdentity, keepPresent, markedRows, pick } from "../rows.ts";
import { scratch } from "../scratch.ts";
import { type KeyLayout, layOut, packKeys } from "./keys.ts";

/** The rows of one side of a join by their keys. Keys with a missing part are left out. */
export interface JoinIndex {
  /** `null` if there are no rows. */
  readonly layout: KeyLayout | null;
  /** Numbers the distinct keys. */
  readonly keys: RankedSet | HashTable;
  /** The rows, by key and then in order; `null` if each row is the number of its key. */
  readonly rows: Int32Array | null;
  /** Where each key's rows start; `null` if no key repeats. */
  readonly starts: Int32Array | null;
  /** The most rows that one key has. */
  readonly longest: number;
}

/** A set takes two bits for each value in its range, and a hash table about this many for a row. */
const BITS_PER_ROW = 256, CACHED_RANGE = 2 ** 23;

/**
 * With `listsRows` false, it can only tell whether a key is there. A range of keys up to
 * `lookUps` is cheap beside the look-ups themselves.
 */
export function buildIndex(
  columns: readonly ColumnData[],
  lookUps: number,
  listsRows = true,
): JoinIndex {
  const none = { rows: null, starts: null, longest: 1 };
  if (columns[0].length === 0) {
    return { ...none, layout: null, keys: rankedSetOf(new Int32Array(0), 0) };
  }
  const [layout, { digits: all, base, usable }] = layOut(columns);
  const kept = usable?.includes(0) ? markedRows(usable) : null;
  const digits = kept ? all.map((words) => pick(words, kept)) : all, { length } = digits[0];
  const [size] = layout.sizes,
    affordable = Math.max(BITS_PER_ROW / 2 * length, Math.min(CACHED_RANGE, 16 * lookUps));
  let keys: RankedSet | HashTable, ids: Int32Array;
  if (digits.length === 1 && size <= Math.min(affordable, 2 ** 31 - 64)) {
    keys = rankedSetOf(digits[0], size, base);
    if (!listsRows) return { ...none, layout, keys };
    rankMembers(keys, ids = digits[0].slice(), base);
  } else {
    ({ table: keys, ids } = groupHashed(digits));
    if (!listsRows) return { ...none, layout, keys };
  }
  if (keys.count === length) return { ...none, layout, keys, rows: rowsOfKeys(ids, kept) };
  const { rows, starts } = runsOf(ids, keys.count);
  let longest = 0;
  for (let key = 0; key < keys.count; key++) {
    longest = Math.max(longest, starts[key + 1] - starts[key]);
  }
  return { layout, keys, rows: kept ? pick(kept, rows, rows) : rows, starts, longest };
}

function rowsOfKeys(ids: Int32Array, kept: Int32Array | null): Int32Array | null {
  if (isIdentity(ids)) return kept;
  const rows = inverseOf(ids);
  return kept ? pick(kept, rows, rows) : rows;
}

/** The positions in a batch whose keys are in an index, and if asked for, the numbers of those keys. */
export function matchKeys(
  { layout, keys }: JoinIndex,
  columns: readonly ColumnData[],
  numbered: boolean,
): [positions: Int32Array, ids: Int32Array] {
  const kept = scratch(Int32Array, columns[0].length), none = kept.subarray(0, 0);
  if (layout === null) return [none, none];
  const { digits, base, usable } = packKeys(layout, columns);
  if ("bits" in keys) {
    const positions = keepPresent(kept, selectMembers(keys, digits[0], base, kept), usable);
    if (!numbered) return [positions, none];
    const ids = pick(digits[0], positions, scratch(Int32Array, positions.length));
    rankMembers(keys, ids, base);
    return [positions, ids];
  }
  const ids = findHashed(keys, digits);
  const positions = keepPresent(kept, selectWords(ids, 0, 2 ** 31 - 1, kept), usable);
  return [positions, pick(ids, positions, scratch(Int32Array, positions.length))];
}
