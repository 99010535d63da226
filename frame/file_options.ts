import { checkType } from "../columns/check_type.ts";
import { typesOfSchema } from "../columns/zod.ts";
import type { Selection } from "../io/selection.ts";
import {
  argumentError,
  checkChoice,
  checkOptions,
  checkText,
  entriesOf,
} from "../plan/typing/arguments.ts";
import type { CollectOptions } from "./options.ts";
import type { AnyRow, ColumnTypes, RowOfSchema, RowSchema, WithTypes } from "./types/values.ts";

/** The names of {@link CollectOptions}, which writers take too. */
export const RUN_OPTIONS = [
  "engine",
  "signal",
  "onProgress",
  "hostMemoryLimit",
  "threads",
] as const;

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

/** Checks a reader's options, of which `others` are its own. */
export function selectionOf(action: string, options: AnyRow, others: string[] = []): Selection {
  const { columns, types, schema, integers = "bigint" } = checkOptions(action, options, [
    "columns",
    "types",
    "schema",
    ...others,
  ]);
  const chosen = schema === undefined ? new Map() : typesOfSchema(schema);
  if (columns !== undefined && !Array.isArray(columns)) {
    throw argumentError(action, "columns as an array of names", columns);
  }
  const names = columns?.map((name) => checkText(action, "a column's name", name)) ??
    (schema === undefined ? undefined : [...chosen.keys()]);
  const wanted = names && new Set(names);
  for (const name of chosen.keys()) if (!wanted!.has(name)) chosen.delete(name);
  for (const [name, type] of entriesOf(action, "types as { name: type }", types ?? {})) {
    chosen.set(name, checkType(type));
  }
  return {
    columns: wanted && [...wanted],
    types: chosen,
    integers: checkChoice(action, "integers", integers, ["bigint", "number"] as const),
  };
}
