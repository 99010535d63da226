import { isPresent } from "./bitmap.ts";
import type { ListData } from "./column_data.ts";
import { hot } from "./hot.ts";

/** Elements are the rows of a column, which are numbered in 32 signed bits. */
const MAX_ELEMENTS = 2 ** 31 - 1;

export function checkElements(count: number): void {
  if (count <= MAX_ELEMENTS) return;
  const [found, most] = [count, MAX_ELEMENTS].map((n) => n.toLocaleString("en-US"));
  throw new RangeError(
    `Cannot make the lists: they would have ${found} elements, and a column holds at most ${most}`,
  );
}

/** The first element of `row`, which may be the row count. */
export function listStart({ offsets, type }: ListData, row: number): number {
  return offsets ? offsets[row] - offsets[0] : row * type.size!;
}

/** The offsets of `count` lists, from 0. */
export function offsetsOfSizes(count: number, sizeOf: (row: number) => number): Int32Array {
  const offsets = new Int32Array(count + 1);
  let end = 0;
  for (let row = 0; row < count; row++) offsets[row + 1] = end += sizeOf(row);
  checkElements(end);
  return offsets;
}

/** The row that holds element number `index`. */
export function rowOfElement(offsets: Int32Array, index: number): number {
  return offsets.findLastIndex((offset) => offset - offsets[0] <= index);
}

/** The row that holds each element. */
export const ownersOf = hot((offsets: Int32Array): Int32Array => {
  const base = offsets[0], owners = new Int32Array(offsets[offsets.length - 1] - base);
  for (let row = 0, at = 0; at < owners.length; row++) {
    for (const end = offsets[row + 1] - base; at < end; at++) owners[at] = row;
  }
  return owners;
});

/** The offsets of some rows' lists, and which elements they hold. Row -1 holds none. */
export const takeLists = hot(
  (from: Int32Array, rows: Int32Array): { offsets: Int32Array; elements: Int32Array } => {
    const offsets = new Int32Array(rows.length + 1), base = from[0];
    let end = 0;
    for (let i = 0; i < rows.length; i++) {
      if (rows[i] >= 0) end += from[rows[i] + 1] - from[rows[i]];
      offsets[i + 1] = end;
    }
    checkElements(end);
    const elements = new Int32Array(end);
    for (let i = 0, at = 0; i < rows.length; i++) {
      if (rows[i] < 0) continue;
      const shift = from[rows[i]] - base - at;
      for (const stop = offsets[i + 1]; at < stop; at++) elements[at] = at + shift;
    }
    return { offsets, elements };
  },
);

/** The offsets of all `parts`, end to end. */
export function concatOffsets(parts: readonly ListData[], length: number): Int32Array {
  checkElements(parts.reduce((sum, part) => sum + part.elements.length, 0));
  const joined = new Int32Array(length + 1);
  let count = 0;
  for (const part of parts) {
    const ends = part.offsets!, shift = joined[count] - ends[0];
    for (let i = 1; i < ends.length; i++) joined[++count] = ends[i] + shift;
  }
  return joined;
}

/** The offsets of any lists, from 0. */
export function offsetsFromZero(data: ListData): Int32Array {
  if (data.offsets?.[0] === 0) return data.offsets;
  return new Int32Array(data.length + 1).map((_, row) => listStart(data, row));
}

/** Each row's number, or -1 where it is missing. */
export function presentRows(
  { length, validity }: Pick<ListData, "length" | "validity">,
): Int32Array {
  return new Int32Array(length).map((_, row) => isPresent(validity, row) ? row : -1);
}
