import { type Selection, selectNames } from "../io/selection.ts";
import { argumentError, checkOptions, checkText } from "../plan/typing/arguments.ts";
import type { SparkEngine } from "../spark/mod.ts";
import type { RemoteTable } from "../spark/sources/remote_table.ts";
import type { Choice } from "../spark/sources/typed_table.ts";
import type { Query } from "./frame.ts";
import { queryOfSource, selectionOf } from "./internal.ts";
import { openCsv } from "./spark_csv.ts";

// Opens the sources of a cluster as queries.

function textsOf(action: string, what: string, given: unknown): string[] {
  const texts = [given].flat().map((text) => checkText(action, what, text));
  if (texts.length === 0) throw argumentError(action, `at least ${what}`, given);
  return texts;
}

function labelOf([first, ...others]: readonly string[]): string {
  return others.length === 0 ? first : `${first} and ${others.length} more`;
}

function choiceOf(label: string, selection: Selection): Choice {
  return (names) =>
    new Map(selectNames(names, selection, label).map((name) => [name, selection.types.get(name)]));
}

function typedChoice(label: string, options: unknown): Choice {
  const action = `read ${label}`;
  checkOptions(action, options, ["columns", "types"]);
  return choiceOf(label, selectionOf(action, options ?? {}));
}

function queryOf<Row>(engine: SparkEngine, label: string, handle: RemoteTable): Query<Row> {
  return queryOfSource({ kind: "remote", engine, label, handle }, handle.schema);
}

export async function scanParquet<Row>(
  engine: SparkEngine,
  given: unknown,
  options: unknown,
): Promise<Query<Row>> {
  const paths = textsOf("scan Parquet", "a path", given), label = labelOf(paths);
  return queryOf(engine, label, await engine.parquet(label, paths, typedChoice(label, options)));
}

export async function scanCsv<Row>(
  engine: SparkEngine,
  given: unknown,
  options: unknown,
): Promise<Query<Row>> {
  const paths = textsOf("scan CSV", "a path", given), label = labelOf(paths);
  return queryOf(engine, label, await openCsv(engine, label, paths, options));
}

export async function scanTable<Row>(
  engine: SparkEngine,
  name: unknown,
  options: unknown,
): Promise<Query<Row>> {
  const parts = typeof name === "string"
    ? name.split(".")
    : textsOf("open a table", "a name", name);
  const label = `table ${parts.join(".")}`;
  return queryOf(engine, label, await engine.table(label, parts, typedChoice(label, options)));
}
