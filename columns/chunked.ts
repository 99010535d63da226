import type { ColumnData, FixedArray, FixedData, Table } from "./column_data.ts";
import { concatColumns, concatValidity } from "./concat.ts";

// Joins columns with as little copying as can be. Fresh memory costs several times the copy itself.

const chunks = new WeakMap<ColumnData, readonly FixedArray[]>();

/** The values of `data` end to end, without joining them if they still lie apart. */
export function chunksOf(data: FixedData): readonly FixedArray[] {
  return chunks.get(data) ?? [data.values];
}

/** The same values, where arrays that follow each other in one buffer have become one. */
function coalesced(arrays: readonly FixedArray[]): FixedArray[] {
  const joined: FixedArray[] = [];
  for (const array of arrays) {
    const last = joined.at(-1);
    if (last?.buffer === array.buffer && last.byteOffset + last.byteLength === array.byteOffset) {
      const Type = last.constructor as Int32ArrayConstructor;
      joined[joined.length - 1] = new Type(
        last.buffer,
        last.byteOffset,
        last.length + array.length,
      );
    } else joined.push(array);
  }
  return joined;
}

function chainColumns(all: readonly ColumnData[]): ColumnData {
  const parts = all.filter(({ length }) => length > 0) as FixedData[];
  if (parts.length < 2 || parts[0].kind !== "fixed") return concatColumns(all);
  const { kind, type } = parts[0], arrays = coalesced(parts.flatMap(chunksOf));
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const data = { kind, type, length, validity: concatValidity(parts, length), values: arrays[0] };
  return arrays.length === 1 ? data : deferred(data, arrays);
}

function deferred(data: FixedData, arrays: readonly FixedArray[]): FixedData {
  const set = (value: FixedArray): void => {
    chunks.delete(data);
    Object.defineProperty(data, "values", { value, writable: true });
  };
  const get = (): FixedArray => {
    const parts = chunks.get(data)!;
    const values = new (parts[0].constructor as Int32ArrayConstructor)(data.length);
    let at = 0;
    for (const part of parts) {
      values.set(part as Int32Array, at);
      at += part.length;
    }
    set(values);
    return values;
  };
  chunks.set(data, arrays);
  return Object.defineProperty(data, "values", { get, set });
}

/** As `concatTables`, but numbers are copied only once their `values` are read, and an upload reads none. */
export function chainTables(parts: readonly Table[]): Table {
  const columns = new Map<string, ColumnData>();
  for (const name of parts[0].columns.keys()) {
    columns.set(name, chainColumns(parts.map((part) => part.columns.get(name)!)));
  }
  return { rowCount: parts.reduce((sum, part) => sum + part.rowCount, 0), columns };
}
