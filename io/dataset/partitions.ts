import type { ColumnData, Scalar } from "../../columns/column_data.ts";
import { parseScalar } from "../../columns/parse_scalar.ts";
import { columnOfScalars } from "../../columns/scalars.ts";
import { quote } from "../../columns/show_value.ts";
import { takeColumn } from "../../columns/take.ts";
import { type DataType, formatType, isScalar, type ScalarType } from "../../columns/types.ts";
import type { Expr } from "../../plan/expr.ts";
import type { Field } from "../../plan/plan.ts";
import { labelOf } from "../source.ts";
import type { DataFile } from "./files.ts";
import { type Bounds, mayPass } from "./skip.ts";

/** How Hive, and DuckDB before it followed Hive, name the folder of a missing value. */
const MISSING = new Set(["__HIVE_DEFAULT_PARTITION__", "NULL"]);
const CANDIDATES = ["bool", "i32", "int", "i64", "f64", "date", "timestamp"] as const;
/** `month=01` is a number, but `zip=01234` is a code. */
const PADDED = /^0\d\d/;

/** The columns that folders such as `year=2024` give the files of a data set. */
export class Partitions {
  /** In order of first appearance. A file that lacks a key has a missing value for it. */
  readonly fields: readonly Field[];
  readonly #columns = new Map<string, { type: ScalarType; values: (Scalar | null)[] }>();

  /** `types` is the reader's option. Methods take a file's position in `files`. */
  constructor(files: readonly DataFile[], types: ReadonlyMap<string, DataType>) {
    const texts = new Map<string, (string | null)[]>();
    files.forEach(({ folders }, file) => {
      for (const folder of folders) {
        const at = folder.indexOf("=");
        if (at < 1) continue;
        const name = unescaped(folder.slice(0, at)), text = folder.slice(at + 1);
        if (!texts.has(name)) texts.set(name, files.map(() => null));
        texts.get(name)![file] = MISSING.has(text) ? null : unescaped(text);
      }
    });
    for (const [name, column] of texts) {
      const type = types.get(name) ?? typeOf(column);
      const values = column.map((text, file) => {
        if (text === null) return null;
        const value = isScalar(type) ? parseScalar(text, type) : undefined;
        if (value !== undefined) return value;
        throw new TypeError(
          `Cannot scan ${labelOf(files[file].path)}: its folder gives ${quote(name)} the value ` +
            `${quote(text)}, which is not ${formatType(type)}`,
        );
      });
      this.#columns.set(name, { type: type as ScalarType, values });
    }
    this.fields = Array.from(this.#columns, ([name, { type }]) => ({ name, type }));
  }

  has(name: string): boolean {
    return this.#columns.has(name);
  }

  /** The value that every row of `file` has. */
  valueOf(name: string, file: number): Scalar | null {
    return this.#columns.get(name)!.values[file];
  }

  /** That value, `length` times. */
  columnOf(name: string, file: number, length: number): ColumnData {
    const { type, values } = this.#columns.get(name)!;
    return takeColumn(columnOfScalars([values[file]], type), new Int32Array(length));
  }

  /** Nothing is known of a column that is no partition. */
  boundsOf(name: string, file: number): Bounds | undefined {
    const value = this.#columns.get(name)?.values[file];
    if (value === undefined) return undefined;
    const range = value === null ? undefined : [value, value] as const;
    return { mayBeMissing: value === null, mayBePresent: value !== null, mayBeNaN: false, range };
  }

  /** False only if no row of `file` can pass all of `filters`. */
  mayPass(file: number, filters: readonly Expr[]): boolean {
    return filters.every((test) => mayPass(test, (name) => this.boundsOf(name, file)));
  }
}

/** Writers escape with `%`, but a folder named by hand may hold a bare one. */
function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The first type that reads every text and keeps different ones apart. */
function typeOf(column: readonly (string | null)[]): ScalarType {
  const texts = [...new Set(column)].filter((text) => text !== null);
  if (texts.length === 0) return "string";
  return CANDIDATES.find((type) => {
    const values = new Set(
      texts.map((text) => readsAs(text, type) ? parseScalar(text, type) : undefined),
    );
    return !values.has(undefined) && values.size === texts.length;
  }) ?? "string";
}

/** Identifiers such as `1e5` and `1.10` stay text. */
function readsAs(text: string, type: ScalarType): boolean {
  if (type === "f64") return [text, text.replace(/\.0$/, "")].includes(String(Number(text)));
  if (type === "i32" || type === "int" || type === "i64") {
    return /^-?\d+$/.test(text) && !PADDED.test(text);
  }
  return true;
}
