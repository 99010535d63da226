import type { Vector } from "apache-arrow";
import { countMissing } from "../columns/bitmap.ts";
import type { ColumnData, FixedArray, Table } from "../columns/column_data.ts";
import { columnOfValues } from "../columns/from_values.ts";
import { sliceColumn } from "../columns/take.ts";
import { valueAt, valuesOf } from "../columns/to_values.ts";
import type { DataType, NumberType } from "../columns/types.ts";
import { flattenColumn, reinterpretColumn, reshapeColumn } from "../columns/views.ts";
import { sliceRange } from "../plan/plan.ts";
import { checkWhole } from "../plan/typing/arguments.ts";
import { tableHtml } from "./display/html.ts";
import { tableText } from "./display/text.ts";
import type { GpuColumn } from "./gpu_frame.ts";
import type { CollectOptions } from "./options.ts";
import type { AnyRow, ElementOf, InputOfType, Missing, ValueOfType } from "./types/values.ts";

let unwrap: (column: Column) => ColumnData;

/**
 * An immutable column of values `T` in host memory.
 *
 * @example
 * ```ts
 * import { type Column, column } from "lacuna";
 *
 * const numbers: Column<number | null> = column([1, null, 3, 4], "i8");
 * console.log(numbers.missingCount, numbers.reshape(2).toArray());
 * ```
 */
export class Column<T = AnyRow> {
  readonly #data: ColumnData;

  /** Columns come from {@link column} and from frames. */
  constructor(data: ColumnData) {
    this.#data = data;
  }

  /** The number of values, missing ones included. */
  get length(): number {
    return this.#data.length;
  }

  /** The type of the values. */
  get type(): DataType {
    return this.#data.type;
  }

  /** The number of missing values. */
  get missingCount(): number {
    return countMissing(this.#data.validity, this.length);
  }

  /** One value, or `undefined` past either end. A negative index counts from the end. */
  at(index: number): T | undefined {
    checkWhole("read a value", "the index", index, -Infinity, Infinity);
    const row = index < 0 ? index + this.length : index;
    return row >= 0 && row < this.length ? valueAt(this.#data, row) as T : undefined;
  }

  /** Every value, in a new array. */
  toArray(): T[] {
    return valuesOf(this.#data) as T[];
  }

  /** Each value, made when it is asked for. */
  *[Symbol.iterator](): IterableIterator<T> {
    for (let row = 0; row < this.length; row++) yield valueAt(this.#data, row) as T;
  }

  /** An `apache-arrow` vector, over the same storage where the layouts agree. */
  async toArrow(): Promise<Vector> {
    return (await import("../columns/arrow/to_arrow.ts")).arrowOfColumn(this.#data);
  }

  /** A copy in GPU memory, kept until it is disposed. */
  async toGpu(options?: CollectOptions): Promise<GpuColumn<T>> {
    const { DataFrame } = await import("./data_frame.ts");
    using frame = await new DataFrame(this.#table()).toGpu(options);
    return frame.column("value");
  }

  /** A view of the values from `start` up to `end`. Negative positions count from the end. */
  slice(start: number, end: number = Infinity): Column<T> {
    return new Column(sliceColumn(this.#data, ...viewRange(this.length, start, end)));
  }

  /** A view as lists of `size` values. */
  reshape(size: number): Column<T[]> {
    return new Column(reshapeColumn(this.#data, size));
  }

  /** A view of the elements of its lists, end to end. */
  flatten(): Column<ElementOf<T>> {
    return new Column(flattenColumn(this.#data));
  }

  /** A view of the same bits as another type of number of equal width. */
  reinterpret<To extends NumberType>(type: To): Column<ValueOfType<To> | Missing<T>> {
    return new Column(reinterpretColumn(this.#data, type));
  }

  #table(): Table {
    return { rowCount: this.length, columns: new Map([["value", this.#data]]) };
  }

  /** Its type and its first and last values. */
  toString(): string {
    return tableText("Column", this.#table());
  }

  /** What `console.log` prints. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  /** What a notebook shows. */
  [Symbol.for("Jupyter.display")](): Record<string, string> {
    return { "text/plain": this.toString(), "text/html": tableHtml("Column", this.#table()) };
  }

  static {
    unwrap = (column) => column.#data;
  }
}

/** What a column of a frame in host memory can be made from. */
export type HostValues = readonly unknown[] | FixedArray | Uint8ClampedArray | Column;

export function hostData(name: string, values: unknown): ColumnData {
  if (values instanceof Column) return unwrap(values);
  return columnOfValues(values as ArrayLike<unknown>, undefined, name);
}

export function dataOf(column: Column): ColumnData {
  return unwrap(column);
}

/**
 * A column of `values`, of the given type or one that follows from them. `null` is missing. A typed
 * array of that type is adopted, not copied, so do not change it afterwards.
 *
 * @example
 * ```ts
 * import { column } from "lacuna";
 *
 * const Reading = { union: { Value: "f64", Code: "string" } } as const;
 * console.log(column([{ tag: "Value", value: 12.5 }, { tag: "Code", value: "<0.1" }], Reading));
 * ```
 */
export function column<const Type extends DataType = DataType>(
  values: ArrayLike<InputOfType<NoInfer<Type>>> | FixedArray,
  type?: Type,
): Column<ValueOfType<Type> | null> {
  return new Column(columnOfValues(values, type));
}

/** The rows that `slice(start, end)` picks out of `length`. */
export function viewRange(length: number, start: unknown, end: unknown): [number, number] {
  return sliceRange(
    length,
    checkWhole("slice", "the start", start, -Infinity, Infinity),
    checkWhole("slice", "the end", end, -Infinity, Infinity),
  );
}
