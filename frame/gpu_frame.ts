import type { DeviceTable } from "../plan/engine.ts";
import type { Schema } from "../plan/plan.ts";
import { scanNode } from "../plan/verbs/nodes.ts";
import { fieldOf, schemaOfDeviceTable } from "../plan/verbs/schema.ts";
import { counted } from "./display/grid.ts";
import { describeSchema } from "./display/text.ts";
import { Frame, planOf } from "./frame.ts";
import { GpuColumn } from "./gpu_column.ts";
import { disposeTable, isDisposed } from "./lifetime.ts";
import type { NameOf } from "./types/rows.ts";
import type { AnyRow } from "./types/values.ts";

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
