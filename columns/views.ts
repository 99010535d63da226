import { isPresent } from "./bitmap.ts";
import { checkType } from "./check_type.ts";
import {
  ARRAY_OF,
  type ColumnData,
  type FixedData,
  integerAt,
  type ListData,
  wordsOf,
} from "./column_data.ts";
import {
  type DataType,
  formatType,
  isList,
  isNumber,
  type ListType,
  type NumberType,
} from "./types.ts";

/** The type of `length` values of `type` taken `size` at a time. Throws if they do not divide. */
export function reshapedType(type: DataType, length: number, size: number): ListType {
  if (!Number.isInteger(size) || size < 1 || length % size !== 0) {
    throw new RangeError(
      `Cannot reshape into lists of ${String(size)}: the size must be a positive whole number ` +
        `that divides the column's length, ${length}`,
    );
  }
  return checkType({ list: type, size }) as ListType;
}

/** The type of the elements of `type`. Throws if it is not a list. */
export function flattenedType(type: DataType): DataType {
  if (isList(type)) return type.list;
  throw new TypeError(`Cannot flatten: the column is ${formatType(type)}, not a list`);
}

/** `to`, if both types are numbers of one width. Otherwise it throws. */
export function reinterpretedType(from: DataType, to: DataType): NumberType {
  const action = `Cannot reinterpret ${formatType(from)} as ${formatType(checkType(to))}`;
  if (!isNumber(from) || !isNumber(to)) throw new TypeError(`${action}: both must be numbers`);
  const [before, after] = [from, to].map((type) => ARRAY_OF[type].BYTES_PER_ELEMENT * 8);
  if (before !== after) {
    throw new TypeError(`${action}: their widths are ${before} and ${after} bits`);
  }
  return to;
}

/** Lists of `size` consecutive values, over the same storage. */
export function reshapeColumn(data: ColumnData, size: number): ColumnData {
  const type = reshapedType(data.type, data.length, size);
  return { kind: "list", type, length: data.length / size, validity: null, elements: data };
}

/** The elements of a list column, end to end. A missing one of fixed size gives missing ones. */
export function flattenColumn(data: ColumnData): ColumnData {
  flattenedType(data.type);
  return (data as ListData).elements;
}

/** The same bits as another type of number, over the same storage. */
export function reinterpretColumn(data: ColumnData, to: DataType): ColumnData {
  const type = reinterpretedType(data.type, to);
  const { length, validity, values: { buffer, byteOffset } } = data as FixedData;
  const values = new ARRAY_OF[type](buffer as ArrayBuffer, byteOffset, length);
  const result: FixedData = { kind: "fixed", type, length, validity, values };
  const row = type === "int" ? firstUnsafeRow(result) : -1;
  if (row >= 0) {
    throw new RangeError(
      `Cannot reinterpret ${formatType(data.type)} as int: row ${row} would be ${values[row]}, ` +
        `which is not a safe integer`,
    );
  }
  return result;
}

/** The first present row of signed 64-bit storage that is not a safe integer, or -1. */
export function firstUnsafeRow({ values, validity, length }: FixedData): number {
  const words = wordsOf(values);
  for (let row = 0; row < length; row++) {
    const unsafe = Math.abs(integerAt(words, row)) > Number.MAX_SAFE_INTEGER;
    if (unsafe && isPresent(validity, row)) return row;
  }
  return -1;
}
