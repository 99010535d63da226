import type { Table as ArrowTable } from "apache-arrow";
import type { Table } from "../columns/column_data.ts";
import { quote } from "../columns/show_value.ts";
import { recordReader } from "../columns/to_values.ts";
import type { DeviceTable } from "../plan/engine.ts";
import type { Schema } from "../plan/plan.ts";
import { entriesOf } from "../plan/typing/arguments.ts";
import { scanNode } from "../plan/verbs/nodes.ts";
import { fieldOf, schemaOfDeviceTable, schemaOfTable } from "../plan/verbs/schema.ts";
import { Column, GpuColumn, hostData, type HostValues } from "./column.ts";
import { counted, type DisplayOptions } from "./display/grid.ts";
import { tableHtml } from "./display/html.ts";
import { describeSchema, tableText } from "./display/text.ts";
import { Frame, planOf, type Results } from "./frame.ts";
import { disposeTable, isDisposed } from "./lifetime.ts";
import type { Extended, NameOf } from "./types/rows.ts";
import type { AnyRow } from "./types/values.ts";

/**
 * Immutable columns in host memory.
 *
 * @example
 * ```ts
 * import { type DataFrame, fromRows } from "lacuna";
 *
 * type Pet = { name: string; age: number | null };
 * const pets: DataFrame<Pet> = fromRows<Pet>([{ name: "Rex", age: 4 }, { name: "Tib", age: null }]);
 * for (const pet of pets) console.log(pet.name, pet.age);
 * ```
 */
export class DataFrame<in out Row = AnyRow> extends Frame<Row> {
  readonly #table: Table;

  /** Frames come from functions such as `readCsv` and `fromRows`, and from `collect`. */
  constructor(table: Table) {
    super(scanNode({ kind: "host", table }, schemaOfTable(table)), RESULTS);
    this.#table = table;
  }

  /** The number of rows. */
  get rowCount(): number {
    return this.#table.rowCount;
  }

  /** One column, over the same storage. */
  column<Name extends NameOf<Row>>(name: Name): Column<Row[Name]> {
    return new Column(this.#table.columns.get(fieldOf(planOf(this).schema, name).name)!);
  }

  /**
   * The frame with arrays or `Column`s added, or in the place of its own of the same name.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [1, 2] });
   * console.log(data.withColumns({ label: ["one", "two"] }));
   * ```
   */
  withColumns<Given extends { readonly [name: string]: HostValues }>(
    given: Given,
  ): DataFrame<Extended<Row, Given>> {
    const action = "add columns", columns = new Map(this.#table.columns);
    let rowCount = columns.size > 0 ? this.rowCount : undefined;
    for (const [name, values] of entriesOf(action, "{ name: values }", given)) {
      const data = hostData(name, values);
      if (data.length !== (rowCount ??= data.length)) {
        throw new RangeError(
          `Cannot ${action}: ${
            quote(name)
          } has ${data.length} values and the frame has ${rowCount} rows`,
        );
      }
      columns.set(name, data);
    }
    return new DataFrame({ rowCount: rowCount ?? this.rowCount, columns });
  }

  /** Every row as a new object. */
  toRows(): Row[] {
    const read = this.#reader(), rows = new Array<Row>(this.rowCount);
    for (let row = 0; row < rows.length; row++) rows[row] = read(row);
    return rows;
  }

  /** Each row as a new object, made when it is asked for. */
  *[Symbol.iterator](): IterableIterator<Row> {
    const read = this.#reader();
    for (let row = 0; row < this.rowCount; row++) yield read(row);
  }

  #reader(): (row: number) => Row {
    const { columns } = this.#table;
    return recordReader([...columns.keys()], [...columns.values()]) as (row: number) => Row;
  }

  /** An `apache-arrow` table, over the same storage where the layouts agree. */
  async toArrow(): Promise<ArrowTable> {
    return (await import("../columns/arrow/to_arrow.ts")).arrowOfTable(this.#table);
  }

  /** An aligned table with the type of each column, as `console.log` prints it. */
  override toString(options?: DisplayOptions): string {
    return tableText("DataFrame", this.#table, options);
  }

  /** What a notebook shows. */
  [Symbol.for("Jupyter.display")](): Record<string, string> {
    return { "text/plain": this.toString(), "text/html": tableHtml("DataFrame", this.#table) };
  }
}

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
    super(scanNode({ kind: "device", table }, schemaOfDeviceTable(table, types)), RESULTS);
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

/** What queries give. */
export const RESULTS: Results = {
  onHost: (table) => new DataFrame(table),
  onDevice: (table, types) => new GpuFrame(table, types),
};
