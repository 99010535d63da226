import {
  bytesOf,
  type ColumnData,
  type FixedArray,
  type Table,
} from "../../columns/column_data.ts";
import { selectColumns } from "../../cpu/rows.ts";
import type { TemporaryFile } from "../../platform/temporary_file.ts";
import { detach } from "../batches.ts";

/** Some rows, in host memory or in a file. */
export interface Page {
  readonly rowCount: number;
  readonly size: number;
  read(columns: readonly string[]): Table;
}

export function memoryPage(table: Table, size: number): Page {
  return { rowCount: table.rowCount, size, read: (columns) => selectColumns(table, columns) };
}

/** Where an array lies in a file. */
class Extent {
  constructor(
    readonly array: new (length: number) => FixedArray,
    readonly length: number,
    readonly position: number,
  ) {}
}

/** A column or a part of one, with `convert` of each array or extent in its place. */
function mapArrays<From>(part: unknown, convert: (array: From) => unknown): unknown {
  if (ArrayBuffer.isView(part) || part instanceof Extent) return convert(part as From);
  if (Array.isArray(part)) return part.map((each) => mapArrays(each, convert));
  if (typeof part !== "object" || part === null) return part;
  const mapped: Record<string, unknown> = { ...part }, { validity, length } = part as ColumnData;
  // The bitmap of a slice runs on to the end of its table.
  if (validity && ArrayBuffer.isView(validity.bytes)) {
    const bytes = validity.bytes.subarray(0, Math.ceil((validity.offset + length) / 8));
    mapped.validity = { ...validity, bytes };
  }
  for (const key in mapped) if (key !== "type") mapped[key] = mapArrays(mapped[key], convert);
  return mapped;
}

/** Writes the arrays of `table` as they are. The rest of each column is small, and stays here. */
export function filePage(file: TemporaryFile, table: Table, size: number): Page {
  const write = (array: FixedArray): Extent =>
    new Extent(array.constructor as Extent["array"], array.length, file.append(bytesOf(array)));
  const outlines = new Map<string, unknown>();
  for (const [name, data] of detach(table).columns) outlines.set(name, mapArrays(data, write));
  return pageOfOutlines(file, outlines, table.rowCount, size);
}

/** Apart from `filePage`, so that its closures cannot keep the table alive. */
function pageOfOutlines(
  file: TemporaryFile,
  outlines: ReadonlyMap<string, unknown>,
  rowCount: number,
  size: number,
): Page {
  const load = ({ array, length, position }: Extent): FixedArray => {
    const values = new array(length);
    file.read(position, bytesOf(values));
    return values;
  };
  const column = (name: string): [string, ColumnData] => [
    name,
    mapArrays(outlines.get(name), load) as ColumnData,
  ];
  return { rowCount, size, read: (names) => ({ rowCount, columns: new Map(names.map(column)) }) };
}
