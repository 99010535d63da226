import type { FixedData } from "../../columns/column_data.ts";
import { callExpr, type ColumnExpr, type Expr, nodesOf } from "../../plan/expr.ts";
import { canThrow } from "../../plan/semantics/can_throw.ts";
import { Evaluator } from "../expressions/evaluate.ts";
import { bothPresent, type Numbers, presenceOf } from "../numbers.ts";
import { keepPresent } from "../rows.ts";
import { scratch } from "../scratch.ts";
import type { Batch } from "./batch.ts";
import type { Sink } from "./drive.ts";
import type { Scope, Slot } from "./pipeline.ts";
import { intersect, type Range, rangeOfTest } from "./ranges.ts";
import { selectAtLeast, selectBetween, selectLess, selectTrue, selectWords } from "./select.ts";

/** The positions in a batch that pass. */
type Test = (batch: Batch) => Int32Array;

/** Tests the operands of the outermost `and`s one by one, each on the rows that are left. */
export function filter(predicate: Expr, scope: Scope, next: Sink): Sink {
  const ranges = new Map<string, Range>(), others: Expr[] = [];
  for (const part of canThrow(predicate) ? [predicate] : testsOf(predicate)) {
    const range = rangeOfTest(part);
    if (range === undefined) others.push(part);
    else ranges.set(range.name, intersect(range, ranges.get(range.name) ?? range));
  }
  const tests = [
    ...Array.from(ranges.values(), (range) => rangeTest(range, scope.get(range.name)!)),
    ...inOrderOfCost(others).map((expr) => pairTest(expr, scope) ?? generalTest(expr, scope)),
  ];
  return (batch) => {
    for (const test of tests) {
      const kept = test(batch);
      if (kept.length === 0) return;
      if (kept.length < batch.length) batch = batch.select(kept);
    }
    next(batch);
  };
}

/** More tests than this are computed together, which bounds the depth of a batch's selections. */
const MOST_TESTS = 16;

/** The operands of the outermost calls of `op`. */
function operandsOfAll(op: "and" | "or", predicate: Expr): Expr[] {
  const parts = new Set<Expr>(), pending = [predicate];
  for (let expr; (expr = pending.pop()) !== undefined;) {
    const room = parts.size + pending.length < MOST_TESTS;
    if (room && expr.kind === "call" && expr.op === op && expr.args[0] !== expr.args[1]) {
      pending.push(expr.args[1], expr.args[0]);
    } else parts.add(expr);
  }
  return [...parts];
}

/** What every branch of an `or` asks is tested before it, which leaves it fewer rows. */
function testsOf(predicate: Expr): Set<Expr> {
  const parts = operandsOfAll("and", predicate);
  const implied = parts.filter((part) => part.kind === "call" && part.op === "or").flatMap((part) =>
    operandsOfAll("or", part).map((branch) => operandsOfAll("and", branch))
      .reduce((common, own) => common.filter((test) => own.includes(test)))
  );
  return new Set([...implied.slice(0, MOST_TESTS), ...parts]);
}

/** Tests of text come last. Tests that share a computed text stay together, so it is made once. */
function inOrderOfCost(tests: readonly Expr[]): Expr[] {
  const textsIn = (test: Expr): Expr[] =>
    [...nodesOf([test])].filter((node) => node.type === "string");
  const merged: Expr[] = [];
  for (const test of tests) {
    const made = textsIn(test).filter((node) => node.kind === "call");
    const at = merged.findIndex((other) =>
      textsIn(other).some((node) => made.includes(node as never))
    );
    if (at < 0) merged.push(test);
    else merged[at] = callExpr("and", "bool", [merged[at], test]);
  }
  return merged.sort((a, b) => +(textsIn(a).length > 0) - +(textsIn(b).length > 0));
}

function generalTest(expr: Expr, scope: Scope): Test {
  const evaluator = new Evaluator([expr]);
  return (batch) => {
    const [vector] = evaluator.run(batch.length, (name) => batch.vector(scope.get(name)!));
    const { values, present } = vector as Numbers, kept = scratch(Int32Array, batch.length);
    return keepPresent(kept, selectTrue(values, kept), present);
  };
}

function holdsWords({ data }: Slot): boolean {
  return typeof data !== "number" && data.kind === "fixed" && data.values instanceof Int32Array;
}

/** A test of the order of two columns of 32 bits, such as dates. */
function pairTest(expr: Expr, scope: Scope): Test | undefined {
  if (expr.kind !== "call" || !["lt", "le", "gt", "ge"].includes(expr.op)) return undefined;
  if (!expr.args.every((arg) => arg.kind === "column" && holdsWords(scope.get(arg.name)!))) {
    return undefined;
  }
  const slots = expr.args.map((arg) => scope.get((arg as ColumnExpr).name)!);
  if (expr.op === "gt" || expr.op === "le") slots.reverse();
  const negated = +(expr.op === "le" || expr.op === "ge");
  return (batch) => {
    const [a, b] = slots.map((slot) => batch.column(slot) as FixedData), { length } = batch;
    const kept = scratch(Int32Array, length),
      count = selectLess(a.values as Int32Array, b.values as Int32Array, negated, kept);
    return keepPresent(
      kept,
      count,
      bothPresent(presenceOf(a.validity, length), presenceOf(b.validity, length)),
    );
  };
}

function rangeTest({ least, greatest, nan }: Range, slot: Slot): Test {
  const low = Math.max(Math.ceil(least), -(2 ** 31));
  const high = Math.min(Math.floor(greatest), 2 ** 31 - 1);
  if (holdsWords(slot) && low <= high) {
    return (batch) => {
      const { values, validity, length } = batch.column(slot) as FixedData,
        kept = scratch(Int32Array, length);
      const count = selectWords(values as Int32Array, low | 0, high - low | 0, kept);
      return keepPresent(kept, count, presenceOf(validity, length));
    };
  }
  return (batch) => {
    const { values, present } = batch.vector(slot) as Numbers,
      kept = scratch(Int32Array, batch.length);
    const count = nan
      ? selectAtLeast(values, least, kept)
      : selectBetween(values, least, greatest, kept);
    return keepPresent(kept, count, present);
  };
}
