import { deepStrictEqual, ok, rejects } from "node:assert";
import type { Scalar } from "../../columns/column_data.ts";
import { columnOfScalars, scalarAt } from "../../columns/scalars.ts";
import {
  INTEGER_RANGE,
  type IntegerType,
  isInteger,
  type ScalarType,
} from "../../columns/types.ts";
import { type CallExpr, columnExpr, type Expr, literalExpr } from "../../plan/expr.ts";
import { attemptOf, failureOf } from "../../plan/semantics/mod.ts";
import type { Plan } from "../../plan/plan.ts";
import { printExpr } from "../../plan/print_expr.ts";
import { ifElse } from "../../plan/typing/build.ts";
import { projectNode, scanNode } from "../../plan/verbs/nodes.ts";
import { headRows } from "../../plan/verbs/rows.ts";
import type { SparkScalar } from "../../spark/lower/storage.ts";
import { SparkEngine } from "../../spark/mod.ts";
import { serverUrl } from "./server.ts";

// Sets Spark's value of a call against the operator's semantics, row by row.

type Value = Scalar | null;

/** A call of columns and literals, and the values of its columns, all combinations of which run. */
export interface Trial {
  readonly call: CallExpr;
  readonly values?: readonly (readonly Scalar[])[];
}

const FLOATS = [0, -0, 1, -1, 0.5, -0.5, 2.5, -7.5, 0.1, 0.49999999999999994, 255.9, 5e-324, 1e308]
  .concat(2 ** 31, 2 ** 52 - 0.5, 2 ** 53, 2 ** 63, -(2 ** 63), 2 ** 64, NaN, Infinity, -Infinity);

function integers(type: IntegerType): Scalar[] {
  const [least, greatest] = INTEGER_RANGE[type];
  const all = [least, greatest, greatest - 1n, 0n, 1n, -1n, 2n, -7n, 33n, 65n, 2n ** 40n + 1n];
  const inside = all.concat(2n ** 60n + 2n ** 36n + 1n).filter((x) => x >= least && x <= greatest);
  return type === "i64" || type === "u64" ? inside : inside.map(Number);
}

function edgesOf(type: ScalarType): readonly Scalar[] {
  if (isInteger(type)) return integers(type);
  return {
    bool: [true, false],
    f64: FLOATS,
    f32: FLOATS.map(Math.fround),
    date: [0, -1, 11_016, -141_428, -719_529, 2_932_897, 2 ** 31 - 1, -(2 ** 31)],
    timestamp: [0n, -1n, 1_000n, 1_000_100n, 951_782_400_120_000n, 2n ** 63n - 1n, -(2n ** 63n)],
    string: ["", "a", "A", "aXa", " a\u00a0\n", "ß", "ΟΔΟΣ İ", "😀a", "\uffff", "$1\\", "%", "."],
  }[type as Exclude<SparkScalar, IntegerType>];
}

export const operand = (type: ScalarType): Expr => columnExpr("", type);

function combinations({ call, values }: Trial): Value[][] {
  return call.args.reduce<Value[][]>((rows, arg, i) => {
    const choices = arg.kind === "literal"
      ? [arg.value]
      : [null, ...values?.[i] ?? edgesOf(arg.type as ScalarType)];
    return rows.flatMap((row) => choices.map((choice) => [...row, choice]));
  }, [[]]);
}

/** Spark would fold a projection of local rows, and not run the code that it generates for files. */
function planOf(inputs: Map<string, [ScalarType, Value[]]>, outputs: Expr[], rows: number): Plan {
  const columns = new Map(Array.from(inputs, ([name, [type, values]]) => {
    return [name, columnOfScalars(Array.from({ length: rows }, (_, i) => values[i] ?? null), type)];
  }));
  const schema = Array.from(inputs, ([name, [type]]) => ({ name, type }));
  const scan = scanNode({ kind: "host", table: { rowCount: rows, columns } }, schema);
  return projectNode(headRows(scan, rows), outputs.map((expr, i) => ({ name: `out${i}`, expr })));
}

/** `call` over columns that hold `rows`, which are added to `inputs` unless equal ones are there. */
function bind(
  call: CallExpr,
  rows: Value[][],
  inputs: Map<string, [ScalarType, Value[]]>,
): CallExpr {
  const args = call.args.map((arg, i) =>
    arg.kind === "literal" ? arg : column(arg.type as ScalarType, rows.map((row) => row[i]), inputs)
  );
  return { ...call, args };
}

function column(
  type: ScalarType,
  values: Value[],
  inputs: Map<string, [ScalarType, Value[]]>,
): Expr {
  const same = ([, [other, held]]: [string, [ScalarType, Value[]]]): boolean =>
    other === type && held.length === values.length &&
    held.every((x, i) => Object.is(x, values[i]));
  const name = inputs.entries().find(same)?.[0] ?? `in${inputs.size}`;
  inputs.set(name, [type, values]);
  return columnExpr(name, type);
}

const INEXACT = new Set(["pow", "exp", "log", "sin", "cos"]);

function agrees(call: CallExpr, actual: Value, expected: Value): boolean {
  if (Object.is(actual, expected)) return true;
  if (!INEXACT.has(call.op) || actual === null || !Number.isFinite(expected)) return false;
  return Math.abs(+String(actual) - +String(expected)) <= Math.abs(expected as number) * 2 ** -51;
}

/** One query for all the trials. A row that would throw lies in a branch that is not taken. */
async function checkValues(engine: SparkEngine, trials: readonly Trial[]): Promise<void> {
  const inputs = new Map<string, [ScalarType, Value[]]>();
  const cases = trials.map((trial) => {
    const rows = combinations(trial),
      call = bind(trial.call, rows, inputs),
      attempt = attemptOf(call);
    const expected = rows.map((row) => attempt(...row));
    if (!expected.includes(undefined)) return { rows, call, expected, expr: call };
    const fits = column("bool", expected.map((value) => value !== undefined), inputs);
    return { rows, call, expected, expr: ifElse(fits, call, literalExpr(null, call.type)) };
  });
  const length = Math.max(...cases.map(({ rows }) => rows.length));
  const { columns } = await engine.collect(planOf(inputs, cases.map(({ expr }) => expr), length));
  const wrong = cases.flatMap(({ rows, call, expected }, i) =>
    rows.map((operands, row) => ({
      call: `${printExpr(call)} of ${call.args.map(({ type }) => type)}`,
      operands,
      actual: scalarAt(columns.get(`out${i}`)!, row),
      expected: expected[row] ?? null,
    })).filter(({ actual, expected }) => !agrees(call, actual, expected)).slice(0, 2)
  );
  deepStrictEqual(wrong, []);
}

export function testValues(title: string, trials: readonly Trial[]): void {
  Deno.test(title, async () => {
    const engine = await SparkEngine.open(serverUrl());
    try {
      for (let i = 0; i < trials.length; i += 40) {
        await checkValues(engine, trials.slice(i, i + 40));
      }
    } finally {
      await engine.close();
    }
  });
}

/** The first row of each trial that must throw does, with the local engines' error. */
export function testFailures(title: string, trials: readonly Trial[]): void {
  Deno.test(title, async () => {
    const engine = await SparkEngine.open(serverUrl());
    try {
      for (const trial of trials) {
        const row = combinations(trial).find((row) => attemptOf(trial.call)(...row) === undefined);
        ok(row, `${printExpr(trial.call)} never throws`);
        const inputs = new Map(), call = bind(trial.call, [row], inputs);
        await rejects(engine.collect(planOf(inputs, [call], 1)), failureOf(call, row[0]));
      }
    } finally {
      await engine.close();
    }
  });
}
