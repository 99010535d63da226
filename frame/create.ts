import type { RecordBatch, Table as ArrowTable } from "apache-arrow";
import { tableOfArrow } from "../columns/arrow/from_arrow.ts";
import type { ColumnData } from "../columns/column_data.ts";
import { columnOfValues } from "../columns/from_values.ts";
import { fieldValues } from "../columns/place.ts";
import { isRecord, quote } from "../columns/show_value.ts";
import { checkTable, typesOfSchema } from "../columns/zod.ts";
import type { DeviceColumn } from "../plan/engine.ts";
import { MAX_SPARSE_CELLS } from "../plan/limits.ts";
import { argumentError, entriesOf } from "../plan/typing/arguments.ts";
import { deviceColumnOf, GpuColumn, hostData, type HostValues } from "./column.ts";
import { DataFrame, GpuFrame } from "./data_frame.ts";
import type { RowOfColumns } from "./types/rows.ts";
import type { AnyRow, RowOfSchema, RowSchema } from "./types/values.ts";

const ACTION = "make a frame";

function namesInRows(rows: readonly object[]): Set<string> {
  const names = new Set<string>();
  for (const row of rows) {
    for (const name of Object.keys(row)) names.add(name);
    if (names.size * rows.length <= MAX_SPARSE_CELLS) continue;
    throw new RangeError(
      `Cannot ${ACTION}: ${rows.length} rows with ${names.size} or more names between them make ` +
        `over ${MAX_SPARSE_CELLS} cells. Use fromColumns, or keep each name as a value`,
    );
  }
  return names;
}

/**
 * A frame of row objects that a zod schema checks and types. Other properties are left out.
 *
 * @example
 * ```ts
 * import { fromRows } from "lacuna";
 * import { z } from "zod";
 *
 * const Pet = z.object({ name: z.string(), age: z.int32().nullable() });
 * console.log(fromRows([{ name: "Rex", age: 4 }, { name: "Tib", age: null }], Pet));
 * ```
 */
export function fromRows<Schema extends RowSchema>(
  rows: Iterable<object>,
  schema: Schema,
): DataFrame<RowOfSchema<Schema>>;
/**
 * A frame of row objects, whose types follow from their values. An absent property is missing.
 *
 * @example
 * ```ts
 * import { fromRows } from "lacuna";
 *
 * console.log(fromRows([{ name: "Rex", age: 4 }, { name: "Tib" }]));
 * ```
 */
export function fromRows<Row extends object = AnyRow>(rows: Iterable<NoInfer<Row>>): DataFrame<Row>;
export function fromRows(given: Iterable<object>, schema?: RowSchema): DataFrame {
  if (typeof given !== "object" || given === null || !(Symbol.iterator in given)) {
    throw argumentError(ACTION, "an array of rows", given);
  }
  const rows: readonly object[] = Array.isArray(given) ? given : [...given];
  const bad = rows.findIndex((row) => !isRecord(row));
  if (bad >= 0) throw argumentError(ACTION, `row ${bad} to be an object`, rows[bad]);
  const types = schema === undefined ? undefined : typesOfSchema(schema);
  const columns = new Map<string, ColumnData>();
  for (const name of types?.keys() ?? namesInRows(rows)) {
    columns.set(name, columnOfValues(fieldValues(rows, name), types?.get(name), name));
  }
  const table = { rowCount: rows.length, columns };
  if (schema !== undefined) checkTable(table, schema);
  return new DataFrame(table);
}

function commonLength(columns: ReadonlyMap<string, { readonly length: number }>): number {
  const [first] = columns;
  for (const [name, { length }] of columns) {
    if (length === first[1].length) continue;
    throw new RangeError(
      `Cannot ${ACTION}: ${quote(first[0])} has ${first[1].length} values and ` +
        `${quote(name)} has ${length}`,
    );
  }
  return first?.[1].length ?? 0;
}

function fromGpuColumns(entries: readonly [string, unknown][]): GpuFrame {
  const given = new Map<string, DeviceColumn>();
  for (const [name, values] of entries) {
    if (!(values instanceof GpuColumn)) {
      throw new TypeError(
        `Cannot ${ACTION}: ${quote(name)} is on the host and other columns are on the ` +
          `GPU. Move it with toGpu(), or them with toHost()`,
      );
    }
    given.set(name, deviceColumnOf(values, ACTION));
  }
  const [engine, other] = new Set(given.values().map((column) => column.engine));
  if (other !== undefined) throw new TypeError(`Cannot ${ACTION}: its columns are on two devices`);
  const rowCount = commonLength(given);
  const columns = new Map(Array.from(given, ([name, column]) => [name, column.slice(0, rowCount)]));
  const types = entries.map(([name, values]) => ({ name, type: (values as GpuColumn).type }));
  return new GpuFrame({ engine, rowCount, columns }, types);
}

/**
 * A frame of arrays, typed arrays or columns of one length. Typed arrays are adopted, not copied.
 *
 * @example
 * ```ts
 * import { column, fromColumns } from "lacuna";
 *
 * console.log(fromColumns({ a: ["x", null], b: new Float32Array(2), c: column([1, 2], "u8") }));
 * ```
 */
export function fromColumns<Given extends { readonly [name: string]: HostValues }>(
  columns: Given,
): DataFrame<RowOfColumns<Given>>;
/**
 * A frame on the GPU that shares the storage of `columns`. Dispose it as well as them.
 *
 * @example
 * ```ts
 * import { column, fromColumns } from "lacuna";
 *
 * using prices = await column([10, 12, 11]).toGpu();
 * using before = prices.slice(0, -1), after = prices.slice(1);
 * using steps = fromColumns({ before, after });
 * console.log(await steps.derive((c) => ({ change: c.after.sub(c.before) })).collect());
 * ```
 */
export function fromColumns<Given extends { readonly [name: string]: GpuColumn }>(
  columns: Given,
): GpuFrame<RowOfColumns<Given>>;
export function fromColumns(given: object): DataFrame | GpuFrame {
  const entries = entriesOf(ACTION, "{ name: values }", given);
  if (entries.some(([, values]) => values instanceof GpuColumn)) return fromGpuColumns(entries);
  const columns = new Map(entries.map(([name, values]) => [name, hostData(name, values)]));
  return new DataFrame({ rowCount: commonLength(columns), columns });
}

/**
 * A frame of an `apache-arrow` table, over the same storage where the layouts agree.
 *
 * @example
 * ```ts
 * import { tableFromArrays } from "apache-arrow";
 * import { fromArrow } from "lacuna";
 *
 * console.log(fromArrow(tableFromArrays({ x: new Int32Array([1, 2]) })));
 * ```
 */
export function fromArrow<Row = AnyRow>(table: ArrowTable | RecordBatch): DataFrame<Row> {
  return new DataFrame(tableOfArrow(table));
}
