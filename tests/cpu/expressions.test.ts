import { deepStrictEqual, equal, throws } from "node:assert/strict";
import type { Scalar } from "../../columns/column_data.ts";
import { holdsLogical } from "../../columns/logical.ts";
import type { ScalarType } from "../../columns/types.ts";
import { callExpr, type CallOptions, columnExpr, literalExpr } from "../../plan/expr.ts";
import { attemptOf } from "../../plan/semantics/mod.ts";
import type { Op } from "../../plan/operators.ts";
import { ifElse } from "../../plan/typing/build.ts";
import { SCALAR_TYPES } from "../support/arbitrary_columns.ts";
import { awkwardColumn, edgesOf, evaluate, scalarsOf, tableOf } from "./support.ts";

const STORAGE_TYPES = SCALAR_TYPES.filter((type) => !holdsLogical(type));

// The loops over doubles must agree with the scalar rules, which work in bigints.

function check(op: Op, type: ScalarType, operands: ScalarType[], options?: CallOptions): void {
  const call = callExpr(op, type, operands.map((of, i) => columnExpr(`c${i}`, of)), options);
  const attempt = attemptOf(call), label = `${op}(${operands}): ${type}`;
  const tableFor = (rows: (Scalar | null)[][]) =>
    tableOf(operands.map((of, i) => awkwardColumn(rows.map((row) => row[i]), of)));
  for (const wide of [false, true]) {
    const rows = operands.reduce<(Scalar | null)[][]>(
      (heads, of) => heads.flatMap((head) => [null, ...edgesOf(of, wide)].map((x) => [...head, x])),
      [[]],
    );
    const isNarrow = (x: unknown) => typeof x !== "bigint" || Number.isSafeInteger(Number(x));
    const sound = rows.filter((row) => attempt(...row) !== undefined);
    for (const some of [sound, sound.filter((row) => isNarrow(attempt(...row)))]) {
      const [found] = evaluate([call], tableFor(some));
      deepStrictEqual(scalarsOf(found), some.map((row) => attempt(...row)), label);
    }
    for (const row of rows.filter((row) => attempt(...row) === undefined)) {
      throws(
        () => evaluate([call], tableFor([row])),
        /^RangeError: Cannot compute/,
        `${label} ${row}`,
      );
    }
    // Where the call is a branch that failing rows do not take, they throw nothing.
    const table = tableFor(rows);
    const taken = awkwardColumn(rows.map((row) => attempt(...row) !== undefined), "bool");
    const [guarded] = evaluate(
      [ifElse(columnExpr("taken", "bool"), call, literalExpr(null, type))],
      {
        ...table,
        columns: new Map([...table.columns, ["taken", taken]]),
      },
    );
    deepStrictEqual(scalarsOf(guarded), rows.map((row) => attempt(...row) ?? null), label);
  }
}

Deno.test("comparisons and logic follow their scalar rules", () => {
  for (const type of STORAGE_TYPES) {
    for (const op of ["eq", "ne", "lt", "le", "gt", "ge"] as const) check(op, "bool", [type, type]);
    check("isMissing", "bool", [type]);
    check("isIn", "bool", [type], { values: edgesOf(type).filter((_, i) => i % 3 === 0) });
  }
  check("and", "bool", ["bool", "bool"]);
  check("or", "bool", ["bool", "bool"]);
  check("not", "bool", ["bool"]);
});

Deno.test("arithmetic follows its scalar rules", () => {
  for (const type of ["int", "i64", "u64", "f64"] as const) {
    for (const op of ["add", "sub", "mul", "intDiv", "mod"] as const) check(op, type, [type, type]);
    for (const op of ["neg", "abs"] as const) check(op, type, [type]);
  }
  for (const op of ["div", "pow"] as const) check(op, "f64", ["f64", "f64"]);
  for (const op of ["sqrt", "exp", "log", "sin", "cos", "floor", "ceil", "round"] as const) {
    check(op, "f64", ["f64"]);
  }
  check("isNaN", "bool", ["f64"]);
});

Deno.test("bit operations follow their scalar rules", () => {
  for (const op of ["bitAnd", "bitOr", "bitXor", "shiftLeft", "shiftRight"] as const) {
    for (const left of ["i32", "u32", "int", "i64", "u64"] as const) {
      for (const right of ["i8", "u32", "i64"] as const) check(op, left, [left, right]);
    }
  }
});

Deno.test("casts and dates follow their scalar rules", () => {
  const numbers = STORAGE_TYPES.filter((type) => type !== "string");
  for (const from of numbers) {
    for (const to of numbers) {
      check("cast", to, [from]);
      check("cast", to, [from], { invalid: "missing" });
    }
    check("format", "string", [from]);
  }
  for (const op of ["year", "month", "day"] as const) check(op, "i32", ["i32"]);
  check("makeDate", "i32", ["i32", "i32", "i32"]);
});

Deno.test("a column may hold wide integers in some blocks only", () => {
  const values = Array.from(
    { length: 30_000 },
    (_, row) => row === 20_000 ? 2n ** 60n + 1n : row > 9000 && row % 7 === 0 ? null : BigInt(row),
  );
  const next = callExpr("add", "i64", [columnExpr("c0", "i64"), literalExpr(1n, "i64")]);
  const [found] = evaluate([next], tableOf([awkwardColumn(values, "i64")]));
  deepStrictEqual(scalarsOf(found), values.map((x) => x === null ? null : x + 1n));
});

Deno.test("a text operator runs once for each distinct text", () => {
  const texts = Array.from({ length: 50_000 }, (_, row) => row % 9 === 0 ? null : `t${row % 40}`);
  const data = awkwardColumn(texts, "string");
  if (data.kind !== "text") throw new TypeError("Cannot count reads: the column is not text");
  const pattern = /1$/;
  const matches = callExpr("extract", "string", [columnExpr("c0", "string")], {
    pattern,
    index: 0,
  });
  const { exec } = RegExp.prototype;
  let runs = 0;
  RegExp.prototype.exec = function (text) {
    runs += +(this.source === pattern.source);
    return exec.call(this, text);
  };
  try {
    const [found] = evaluate([matches], tableOf([data]));
    deepStrictEqual(scalarsOf(found), texts.map((text) => text?.endsWith("1") ? "1" : null));
  } finally {
    RegExp.prototype.exec = exec;
  }
  equal(runs <= 41, true, `${runs} runs`);
});
