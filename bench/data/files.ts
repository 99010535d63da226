import { join } from "node:path";
import { codesSql, type ColumnSpec, type TableSpec } from "./generate.ts";

/** A file that DuckDB writes once, and that every contender then reads. */
export interface FileSpec {
  /** It ends in `.csv` or `.parquet`, and differs between files whose rows differ. */
  readonly name: string;
  /** The files that `setup` and `query` read, each as a view named by its key. */
  readonly reads?: FileSpecs;
  /** Statements to run before `query`. */
  readonly setup?: string;
  readonly query: string;
}

export type FileSpecs = Readonly<Record<string, FileSpec>>;

export function pathsOf(files: FileSpecs, folder: string): [table: string, path: string][] {
  return Object.entries(files).map(([table, { name }]) => [table, join(folder, name)]);
}

export function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** Makes the table `numbers` of `i` from 0. One thread reads a `range`, but all of them a table. */
export function numbersSql(rows: number | string): string {
  return `create or replace table numbers as select range as i from range(${rows});`;
}

/** SQL for a uniform whole number from `low` to `high`, which `key` and `seed` fix. */
export function uniformSql(key: string, seed: number, low: number, high: number): string {
  return `(${low} + (hash((${key})::bigint * 1024 + ${seed}) % ${high - low + 1})::int)`;
}

/** SQL for one of `texts`, picked uniformly. */
export function oneOfSql(key: string, seed: number, texts: readonly string[]): string {
  return `[${texts.map(quoted)}][${uniformSql(key, seed, 1, texts.length)}]`;
}

/** SQL for a code as its column's text. */
export function labelSql({ name, digits = 0 }: ColumnSpec): string {
  return `'id' || lpad(${name}::varchar, ${digits}, '0')`;
}

/** A generated table of numbers and text as a file. */
export function tableFile(stem: string, { rows, columns }: TableSpec, format: string): FileSpec {
  const values = columns.map((spec) => {
    const { name, type } = spec;
    return `${
      type === "i32" ? name : type === "f64" ? `${name} / 1e6` : labelSql(spec)
    } as ${name}`;
  });
  return {
    name: `${stem}-${rows}.${format}`,
    setup: numbersSql(rows),
    query: `select ${values} from (${codesSql(columns, "select i::ubigint as i from numbers")})`,
  };
}
