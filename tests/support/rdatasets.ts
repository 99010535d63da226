import { existsSync } from "node:fs";
import { join } from "node:path";
import { count, type DataFrame, type Frame, type Query, readCsv } from "../../mod.ts";
import type { ExpectedColumn } from "./compare.ts";

/** Keeps the rows with `where` above `above`, and groups them by `key`. */
export interface Grouped {
  readonly where: string;
  readonly above: number;
  readonly key: string;
  readonly value: string;
  readonly rows: readonly (readonly unknown[])[];
}

export interface ColumnFacts {
  readonly kind: "number" | "string" | "bool";
  readonly missing: number;
  readonly sum?: number;
  readonly min?: number;
  readonly max?: number;
  readonly distinct?: number;
}

export interface Dataset {
  readonly rows: number;
  readonly width: number;
  readonly columns: Readonly<Record<string, ColumnFacts>>;
  readonly grouped: Grouped | null;
}

/** Files of the Rdatasets collection with an `expected.json`. They are not part of the project. */
export const FOLDER: string = Deno.env.get("LACUNA_RDATASETS") ??
  join(import.meta.dirname!, "../../../shared/rdatasets");

/** What each file holds, by its path within the folder; nothing if the folder is not there. */
export const DATASETS: Readonly<Record<string, Dataset>> = existsSync(FOLDER)
  ? JSON.parse(Deno.readTextFileSync(join(FOLDER, "expected.json")))
  : {};

export const NOT_UTF8 = "openintro/nyc.csv";

export function readDataset(file: string): Promise<DataFrame> {
  return readCsv(join(FOLDER, file), file === NOT_UTF8 ? { encoding: "windows-1252" } : {});
}

export function groupedQuery(frame: Frame, { where, above, key, value }: Grouped): Query {
  return frame.filter((c) => c[where].gt(above)).groupBy(key)
    .aggregate((c) => ({ " rows": count(), " count": c[value].count(), " sum": c[value].sum() }));
}

export function groupedAnswer({ key, rows }: Grouped): ExpectedColumn[] {
  return [key, " rows", " count", " sum"]
    .map((name, i) => ({ name, values: rows.map((row) => row[i]) }));
}
