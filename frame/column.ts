import type { Vector } from "apache-arrow";
import { countMissing } from "../columns/bitmap.ts";
import type { ColumnData, FixedArray, Table } from "../columns/column_data.ts";
import { columnOfValues } from "../columns/from_values.ts";
import { relabel } from "../columns/logical.ts";
import { escapeControls } from "../columns/show_value.ts";
import { sliceColumn } from "../columns/take.ts";
import { valueAt, valuesOf } from "../columns/to_values.ts";
import { type DataType, formatType, type NumberType } from "../columns/types.ts";
import {
  flattenColumn,
  flattenedType,
  reinterpretColumn,
  reinterpretedType,
  reshapeColumn,
  reshapedType,
} from "../columns/views.ts";
import type { DeviceColumn } from "../plan/engine.ts";
import { sliceRange } from "../plan/plan.ts";
import { checkWhole } from "../plan/typing/arguments.ts";
import { scanNode } from "../plan/verbs/nodes.ts";
import { schemaOfTable } from "../plan/verbs/schema.ts";
import { counted } from "./display/grid.ts";
import { tableHtml } from "./display/html.ts";
import { tableText } from "./display/text.ts";
import { whileInUse } from "./lifetime.ts";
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
    const table = this.#table(), plan = scanNode({ kind: "host", table }, schemaOfTable(table));
    const { columns } = await whileInUse(
      plan,
      async () => (await import("./execute.ts")).holdPlan(plan, options),
    );
    return new GpuColumn(columns.get("value")!, this.type);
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

let unwrapOnDevice: (column: GpuColumn, action: string) => DeviceColumn;

/**
 * One reference to a column of values `T` in GPU memory. Each view is another reference to the same
 * storage, which is freed when the last is disposed.
 *
 * @example
 * ```ts
 * import { column, type GpuColumn } from "lacuna";
 *
 * using whole: GpuColumn = await column([1, null, 3]).toGpu();
 * using tail = whole.slice(1);
 * console.log(await tail.toHost());
 * ```
 */
export class GpuColumn<T = AnyRow> {
  readonly #column: DeviceColumn;
  readonly #type: DataType;
  #disposed = false;

  /** Columns come from `toGpu`, from a `GpuFrame` and from views. */
  constructor(column: DeviceColumn, type: DataType) {
    this.#column = column;
    this.#type = type;
  }

  /** The number of values, missing ones included. */
  get length(): number {
    return this.#column.length;
  }

  /** The type of the values. */
  get type(): DataType {
    return this.#type;
  }

  /** A copy in host memory. */
  async toHost(): Promise<Column<T>> {
    // A reference of its own lets the caller dispose this one while the download runs.
    using held = new GpuColumn(this.#live("download").slice(0, this.length), this.type);
    return new Column(relabel(await held.#column.download(), this.type));
  }

  /** A copy on the same device, with storage of its own. */
  copy(): GpuColumn<T> {
    return new GpuColumn(this.#live("copy").copy(), this.type);
  }

  /** A view of the values from `start` up to `end`. Negative positions count from the end. */
  slice(start: number, end: number = Infinity): GpuColumn<T> {
    return new GpuColumn(
      this.#live("slice").slice(...viewRange(this.length, start, end)),
      this.type,
    );
  }

  /** A view as lists of `size` values. */
  reshape(size: number): GpuColumn<T[]> {
    const column = this.#live("reshape");
    const type = reshapedType(this.type, this.length, size);
    return new GpuColumn(column.reshape(size), type);
  }

  /** A view of the elements of its lists, end to end. */
  flatten(): GpuColumn<ElementOf<T>> {
    const column = this.#live("flatten");
    const type = flattenedType(this.type);
    return new GpuColumn(column.flatten(), type);
  }

  /** A view of the same bits as another type of number of equal width. */
  reinterpret<To extends NumberType>(type: To): GpuColumn<ValueOfType<To> | Missing<T>> {
    const column = this.#live("reinterpret");
    const to = reinterpretedType(this.type, type);
    if (to === this.type) return new GpuColumn(column.slice(0, this.length), to);
    return new GpuColumn(column.reinterpret(to), to);
  }

  /** Gives up this reference. Doing so again does nothing. */
  dispose(): void {
    if (!this.#disposed) this.#column.dispose();
    this.#disposed = true;
  }

  /** Disposes it at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** What `console.log` prints. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    const state = this.#disposed ? "disposed" : counted(this.length, "value");
    return `GpuColumn (${state}): ${escapeControls(formatType(this.type))}`;
  }

  #live(action: string): DeviceColumn {
    if (this.#disposed) throw new TypeError(`Cannot ${action}: the GpuColumn has been disposed`);
    return this.#column;
  }

  static {
    unwrapOnDevice = (column, action) => column.#live(action);
  }
}

/** The reference that `column` holds, which stays its own. */
export function deviceColumnOf(column: GpuColumn, action: string): DeviceColumn {
  return unwrapOnDevice(column, action);
}
