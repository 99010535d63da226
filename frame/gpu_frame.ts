import { relabel } from "../columns/logical.ts";
import { escapeControls } from "../columns/show_value.ts";
import { type DataType, formatType, type NumberType } from "../columns/types.ts";
import { flattenedType, reinterpretedType, reshapedType } from "../columns/views.ts";
import type { DeviceColumn, DeviceTable } from "../plan/engine.ts";
import type { Schema } from "../plan/plan.ts";
import { scanNode } from "../plan/verbs/nodes.ts";
import { fieldOf, schemaOfDeviceTable } from "../plan/verbs/schema.ts";
import { Column, viewRange } from "./column.ts";
import { counted } from "./display/grid.ts";
import { describeSchema } from "./display/text.ts";
import { Frame, planOf } from "./frame.ts";
import { disposeTable, isDisposed } from "./lifetime.ts";
import type { NameOf } from "./types/rows.ts";
import type { AnyRow, ElementOf, Missing, ValueOfType } from "./types/values.ts";

/**
 * Immutable columns in GPU memory, which queries read without an upload.
 *
 * @example
 * ```ts
 * import { fromColumns, type GpuFrame } from "lacuna";
 *
 * using resident: GpuFrame = await fromColumns({ x: [1, null, 3] }).toGpu();
 * console.log(await resident.aggregate((c) => ({ total: c.x.sum() })).collect());
 * ```
 */
export class GpuFrame<in out Row = AnyRow> extends Frame<Row> {
  readonly #table: DeviceTable;

  /** Frames come from `toGpu`, and from `fromColumns` of columns on the GPU. */
  constructor(table: DeviceTable, types: Schema) {
    super(scanNode({ kind: "device", table }, schemaOfDeviceTable(table, types)));
    this.#table = table;
  }

  /** The number of rows. */
  get rowCount(): number {
    return this.#table.rowCount;
  }

  /** A new reference to one column. It outlives the frame, so dispose it too. */
  column<Name extends NameOf<Row>>(name: Name): GpuColumn<Row[Name]> {
    const field = fieldOf(planOf(this, "take a column").schema, name);
    return new GpuColumn(this.#table.columns.get(field.name)!.slice(0, this.rowCount), field.type);
  }

  /** Frees the memory, once running queries have ended and no view shares it. */
  dispose(): void {
    disposeTable(this.#table);
  }

  /** Disposes it at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Its size, and the names and types of its columns. */
  override toString(): string {
    if (isDisposed(this.#table)) return "GpuFrame (disposed)";
    return describeSchema(`GpuFrame (${counted(this.rowCount, "row")})`, planOf(this).schema);
  }
}

let unwrap: (column: GpuColumn, action: string) => DeviceColumn;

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
    unwrap = (column, action) => column.#live(action);
  }
}

/** The reference that `column` holds, which stays its own. */
export function deviceColumnOf(column: GpuColumn, action: string): DeviceColumn {
  return unwrap(column, action);
}
