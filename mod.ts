/**
 * Data frames with missing values and tagged unions, queried on the GPU.
 *
 * @example
 * ```ts
 * import { count, fromColumns } from "lacuna";
 *
 * const birds = fromColumns({ species: ["Adelie", "Gentoo", "Adelie"], mass: [3750, 5000, null] });
 * const summary = await birds
 *   .groupBy("species")
 *   .aggregate((c) => ({ n: count(), mass: c.mass.mean() }))
 *   .collect();
 * console.log(summary);
 * ```
 *
 * @module
 */

export type { DataType } from "./columns/types.ts";
export { across, coalesce, meanOf, pick, sumOf } from "./frame/across.ts";
export { Column, column, GpuColumn } from "./frame/column.ts";
export { fromArrow, fromColumns, fromRows } from "./frame/create.ts";
export {
  type CsvOptions,
  readCsv,
  readExcel,
  scanCsv,
  writeCsv,
  type WriteCsvOptions,
} from "./frame/csv.ts";
export { DataFrame, GpuFrame } from "./frame/data_frame.ts";
export { Expr } from "./frame/expr.ts";
export {
  readArrow,
  readJson,
  readParquet,
  scanParquet,
  writeArrow,
  writeJson,
  writeParquet,
} from "./frame/files.ts";
export { type Frame, Query } from "./frame/frame.ts";
export {
  corr,
  count,
  cov,
  greatest,
  least,
  lit,
  makeDate,
  makeTimestamp,
  rowNumber,
  struct,
  tagged,
} from "./frame/functions.ts";
export { type Gpu, gpu, wgsl } from "./frame/gpu.ts";
export type { Grouped } from "./frame/grouped.ts";
export type { CollectOptions, EngineChoice } from "./frame/options.ts";
export { desc } from "./frame/order.ts";
export { range } from "./frame/range.ts";
export { type Cluster, spark } from "./frame/spark.ts";
export type { Columns } from "./frame/types/rows.ts";
export { when } from "./frame/when.ts";
export type { Target } from "./io/sink.ts";
export type { Source } from "./io/source.ts";
