import type { CollectOptions } from "./options.ts";
import type { ColumnTypes, RowOfSchema, RowSchema, WithTypes } from "./types/values.ts";

/** What to read from a Parquet, Arrow or JSON file. */
export interface FileOptions<Schema = RowSchema, Types = ColumnTypes> {
  /** Only these columns, in this order. The others may be of any type. */
  readonly columns?: readonly string[];
  /** The types to read some columns as. */
  readonly types?: Types;
  /** A `z.object()` that picks the columns, types them and checks their values. */
  readonly schema?: Schema;
}

/** How to read Parquet. */
export interface ReadParquetOptions<Schema = RowSchema, Types = ColumnTypes>
  extends FileOptions<Schema, Types> {
  /** `"number"` reads 64-bit integers as `int`, unless `types` names the column. */
  readonly integers?: "bigint" | "number";
}

/** How to read Arrow IPC. */
export interface ReadArrowOptions<Schema = RowSchema, Types = ColumnTypes>
  extends ReadParquetOptions<Schema, Types> {
  /** Told of a stream that has no end marker. `console.warn` by default. */
  readonly onWarning?: (message: string) => void;
}

/** How to read JSON. */
export interface ReadJsonOptions<Schema = RowSchema, Types = ColumnTypes>
  extends FileOptions<Schema, Types> {
  /** Takes a lone object, or none, as rows. By default, whether the name ends in `.jsonl` or `.ndjson`. */
  readonly lines?: boolean;
}

/** How to write Parquet. */
export interface WriteParquetOptions extends CollectOptions {
  /** `"snappy"` by default. */
  readonly compression?: "none" | "snappy" | "gzip" | "zstd";
  /** The most rows in a row group: 262,144 by default. */
  readonly rowGroupSize?: number;
}

/** How to write Arrow IPC. */
export interface WriteArrowOptions extends CollectOptions {
  /** `"file"` by default, and `"stream"` for a name that ends in `.arrows`. */
  readonly format?: "file" | "stream";
}

/** How to write JSON. */
export interface WriteJsonOptions extends CollectOptions {
  /** A row on each line, with no array round them. By default, whether the name ends in `.jsonl` or `.ndjson`. */
  readonly lines?: boolean;
}

/** The row that a reader gives: the one asserted, or else what its options describe. */
export type FileRow<Row, Schema, Types> = WithTypes<
  Schema extends RowSchema ? RowOfSchema<Schema> : Row,
  Types
>;
