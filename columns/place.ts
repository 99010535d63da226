import { offsetsOfSizes, rowOfElement } from "./lists.ts";
import { isRecord, quote, showValue } from "./show_value.ts";

/** Where a run of nested values came from, for error messages. */
export interface Place {
  /** The column's name, if it has one. */
  readonly name: string | undefined;
  /** The fields and members that lead from the column to these values. */
  readonly path: readonly string[];
  /** The column's row that holds value number `index`. */
  rowOf(index: number): number;
}

/** The values of a column itself. */
export function placeOf(name: string | undefined): Place {
  return { name, path: [], rowOf: (index) => index };
}

/** A field of the values at `place`, or a member that the values numbered `rows` hold. */
export function partPlace(place: Place, part: string, rows?: ArrayLike<number>): Place {
  const rowOf = rows ? (index: number): number => place.rowOf(rows[index]) : place.rowOf;
  return { name: place.name, path: [...place.path, part], rowOf };
}

/** The elements of the lists at `place`. */
export function elementPlace(place: Place, offsets: Int32Array): Place {
  return { ...place, rowOf: (index) => place.rowOf(rowOfElement(offsets, index)) };
}

/** Says that value number `index` at `place` is `value`, and what is wrong with that. */
export function valueMessage(place: Place, index: number, value: unknown, problem: string): string {
  const column = place.name === undefined ? "the column" : `column ${quote(place.name)}`;
  const path = place.path.length === 0 ? "" : ` in ${place.path.join(".")}`;
  return `Cannot make ${column}: row ${place.rowOf(index)} has ${
    showValue(value)
  }${path}, ${problem}`;
}

/** Whether a user's value stands for a missing one. */
export function isAbsent(value: unknown): value is null | undefined {
  return value === null || value === undefined;
}

/** Property `name` of each record. What every object inherits, such as `constructor`, is absent. */
export function fieldValues(records: ArrayLike<unknown>, name: string): unknown[] {
  const inherited = name in Object.prototype;
  const values = new Array<unknown>(records.length);
  for (let i = 0; i < records.length; i++) {
    const record = records[i] as Record<string, unknown> | null | undefined;
    if (!isAbsent(record) && (!inherited || Object.hasOwn(record, name))) values[i] = record[name];
  }
  return values;
}

/** Whether `value` is a plain array or a typed one. */
export function isSequence(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView));
}

/** The elements of lists, end to end, as `ListData` has them, and where they came from. */
export function elementValues(
  lists: ArrayLike<unknown>,
  size: number | undefined,
  place: Place,
): { values: unknown[]; offsets: Int32Array; place: Place } {
  const offsets = offsetsOfSizes(lists.length, (i) => {
    const list = lists[i];
    if (isAbsent(list)) return size ?? 0;
    if (isSequence(list) && list.length === (size ?? list.length)) return list.length;
    throw new TypeError(valueMessage(place, i, list, `not a list${size ? ` of ${size}` : ""}`));
  });
  const values = new Array<unknown>(offsets[lists.length]);
  for (let i = 0; i < lists.length; i++) {
    const list = lists[i];
    if (!isSequence(list)) continue;
    for (let j = 0; j < list.length; j++) values[offsets[i] + j] = list[j];
  }
  return { values, offsets, place: elementPlace(place, offsets) };
}

/** Whether `value` is exactly `{ tag, value }`, with a present value. */
export function isTagged(value: unknown): value is { tag: string; value: unknown } {
  return isRecord(value) && typeof value.tag === "string" && !isAbsent(value.value) &&
    Object.keys(value).length === 2;
}
