import type { Data, Field } from "apache-arrow";
import { ID } from "../columns/arrow/arrow_types.ts";
import { ColumnReader, type Origin } from "../columns/arrow/from_arrow.ts";
import { type ColumnData, setInteger, wordsOf } from "../columns/column_data.ts";

/** An index of evenly spaced numbers, which pandas keeps in a file's metadata and in no column. */
export interface RangeIndex {
  readonly name: string;
  readonly start: number;
  readonly step: number;
  /** It is of no use unless this is the file's count of rows, which another program may have changed. */
  readonly length: number;
}

/** The file's range index, if it has a name. Without one it only numbers the rows. */
export function rangeIndexOf(
  metadata: ReadonlyMap<string, string>,
  names: readonly string[],
): RangeIndex | undefined {
  const text = metadata.get("pandas");
  if (text === undefined) return undefined;
  try {
    const [{ kind, name, start, stop, step }] = JSON.parse(text).index_columns;
    const fits = [start, stop, step].every(Number.isSafeInteger);
    if (kind !== "range" || name === null || names.includes(String(name)) || !fits) {
      return undefined;
    }
    return {
      name: String(name),
      start,
      step,
      length: Math.max(0, Math.ceil((stop - start) / step)),
    };
  } catch {
    return undefined;
  }
}

/** Rows `[from, to)` of the index, which read as a stored index of 64 bits would. */
export function indexColumn(
  { name, start, step }: RangeIndex,
  from: number,
  to: number,
  origin: Origin,
): ColumnData {
  const values = new BigInt64Array(to - from), words = wordsOf(values);
  for (let row = from; row < to; row++) setInteger(words, row - from, start + row * step);
  const type = { typeId: ID.int, isSigned: true, bitWidth: 64, toString: () => "Int64" };
  const reader = new ColumnReader({ name, type, metadata: new Map() } as unknown as Field, origin);
  reader.add({ values, length: values.length } as Data);
  return reader.finish();
}
