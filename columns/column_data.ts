import type { Bitmap } from "./bitmap.ts";
import type { Texts } from "./text/texts.ts";
import {
  type FixedType,
  isTextType,
  type ListType,
  type ScalarType,
  type StructType,
  type TextType,
  type UnionType,
} from "./types.ts";

/** The array that stores each fixed-width type. A `bool` takes one byte, 0 or 1. */
export const ARRAY_OF = {
  bool: Uint8Array,
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  int: BigInt64Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
  f32: Float32Array,
  f64: Float64Array,
  date: Int32Array,
  timestamp: BigInt64Array,
  duration: BigInt64Array,
  time: BigInt64Array,
} as const satisfies Record<FixedType, unknown>;

/** The array for values of `type`, or for the codes of text. */
export function arrayOf(type: ScalarType): typeof ARRAY_OF[FixedType] {
  return isTextType(type) ? Int32Array : ARRAY_OF[type];
}

export type NumberArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float32Array
  | Float64Array;
export type BigArray = BigInt64Array | BigUint64Array;
export type FixedArray = NumberArray | BigArray;

/** Arrays hold exactly `length` entries. What they hold at a missing row is arbitrary. */
interface ColumnBase {
  readonly length: number;
  readonly validity: Bitmap | null;
}

export interface FixedData extends ColumnBase {
  readonly kind: "fixed";
  readonly type: FixedType;
  readonly values: FixedArray;
}

export interface TextData extends ColumnBase {
  readonly kind: "text";
  readonly type: TextType;
  readonly texts: Texts;
  /**
   * The entry of each row: a dictionary if the texts are distinct, and otherwise a selection. Some
   * entries may be unused. With `null` the text is plain: row `i` is entry `i`, and there are no more.
   */
  readonly codes: Int32Array | null;
}

/** Where the struct is missing, so is each field. */
export interface StructData extends ColumnBase {
  readonly kind: "struct";
  readonly type: StructType;
  readonly fields: readonly ColumnData[];
}

/** A dense union: a present row is `members[tags[i]]` at `offsets[i]`, which is present too. */
export interface UnionData extends ColumnBase {
  readonly kind: "union";
  readonly type: UnionType;
  readonly tags: Int8Array;
  readonly offsets: Int32Array;
  readonly members: readonly ColumnData[];
}

/**
 * `elements` has exactly those of the rows, in order. A missing list has none, or if the type has a
 * size, that many missing ones.
 */
export interface ListData extends ColumnBase {
  readonly kind: "list";
  readonly type: ListType;
  /** For lists with no size: row `i` starts at element `offsets[i] - offsets[0]`. One more ends it. */
  readonly offsets?: Int32Array;
  readonly elements: ColumnData;
}

/** An immutable column in host memory. */
export type ColumnData = FixedData | TextData | StructData | UnionData | ListData;

/** Named columns of `rowCount` rows each, in order. */
export interface Table {
  readonly rowCount: number;
  readonly columns: ReadonlyMap<string, ColumnData>;
}

/**
 * One scalar as plans and engines see it: a bigint for `i64`, `u64` and what counts microseconds, a
 * boolean for `bool`, a string for what is kept as text, and a number for `int`, `date` and the rest.
 */
export type Scalar = number | bigint | boolean | string;

// 64-bit values as pairs of 32-bit words, low word first, so that loops allocate no bigint.

const WORD = 2 ** 32;

/** The storage of an array of 4- or 8-byte values, as words. */
export function wordsOf(values: FixedArray): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, values.byteLength / 4);
}

/** The storage of an array, as bytes. */
export function bytesOf(values: ArrayBufferView): Uint8Array {
  return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}

/** The signed 64-bit value at `row`. It is exact if, and only if, the result is a safe integer. */
export function integerAt(words: Int32Array, row: number): number {
  return words[2 * row + 1] * WORD + (words[2 * row] >>> 0);
}

/** Stores a safe integer as the 64-bit value at `row`. */
export function setInteger(words: Int32Array, row: number, value: number): void {
  words[2 * row] = value;
  words[2 * row + 1] = Math.floor(value / WORD);
}
