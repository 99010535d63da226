import assert from "node:assert/strict";
import type { CollectOptions, Columns, DataType, Expr, Frame } from "../../mod.ts";

type Engine = CollectOptions["engine"];

/** An expression, its value on each row, and perhaps its type. */
type Case = readonly [expr: Expr, values: readonly unknown[], type?: DataType];

/** The result of a query, column by column. */
export async function columnsOf(frame: Frame, engine: Engine): Promise<Record<string, unknown[]>> {
  const result = await frame.collect({ engine });
  assert.deepEqual(result.types, frame.types);
  return Object.fromEntries(
    result.columnNames.map((name) => [name, result.column(name).toArray()]),
  );
}

/** Checks a query's values, and the order of its columns. */
export async function assertColumns(
  frame: Frame,
  engine: Engine,
  expected: Record<string, unknown[]>,
): Promise<void> {
  assert.deepEqual(await columnsOf(frame, engine), expected);
  assert.deepEqual(frame.columnNames, Object.keys(expected));
}

/** Checks many expressions in one query, since each query compiles shaders of its own. */
export async function assertCases(
  verb: (callback: (c: Columns) => Record<string, Expr>) => Frame,
  engine: Engine,
  build: (c: Columns) => Record<string, Case>,
): Promise<void> {
  let cases: [string, Case][] = [];
  const query = verb((c) => {
    cases = Object.entries(build(c));
    return Object.fromEntries(cases.map(([name, [expr]]) => [name, expr]));
  });
  const found = await columnsOf(query, engine), { types } = query;
  assert.deepEqual(
    Object.fromEntries(cases.map(([name]) => [name, [found[name], types[name]]])),
    Object.fromEntries(
      cases.map(([name, [, values, type]]) => [name, [values, type ?? types[name]]]),
    ),
  );
}

export function assertDerives(
  frame: Frame,
  engine: Engine,
  build: (c: Columns) => Record<string, Case>,
): Promise<void> {
  return assertCases((callback) => frame.derive(callback), engine, build);
}

/** ISO text as `Date` values, in UTC. */
export function dates(...texts: (string | null)[]): (Date | null)[] {
  return texts.map((text) =>
    text === null ? null : new Date(text.includes("T") ? `${text}Z` : text)
  );
}
