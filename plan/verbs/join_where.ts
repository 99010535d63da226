/**
 * A join with a test. One side is sorted by the keys and by a value that the test bounds, so each
 * row of the other can match only one run of it. A `pair` node tests those runs.
 */

import { storageOf } from "../../columns/logical.ts";
import { isFactor, isFloat, isNumber, sameType } from "../../columns/types.ts";
import { callExpr, columnExpr, columnsOf, type Expr, nodesOf } from "../expr.ts";
import { inputsOf, type JoinNode, type Named, type Plan, withInputs } from "../plan.ts";
import { aggregateExpr } from "../typing/aggregates.ts";
import { balanced, operand, safeCast, test } from "../typing/build.ts";
import { intOp } from "../typing/clock.ts";
import { commonType, unify } from "../typing/convert.ts";
import { BOOLEAN } from "../typing/families.ts";
import { isBig, isConstant } from "../typing/literals.ts";
import { isPresent } from "../typing/logic.ts";
import { add, mul, sub } from "../typing/numbers.ts";
import { fill, rank, rowNumber } from "../typing/windows.ts";
import { deriveColumns } from "./columns.ts";
import { checkExprs, filterNode, keepFields, projectNode } from "./nodes.ts";
import { concatRows, sortRows } from "./rows.ts";
import { indexOf, passThrough } from "./schema.ts";

/** Gives names that no column has. */
type Fresh = (stem: string) => string;

/** Rows and their keys, which have the types of the other side's. */
export interface Side {
  readonly plan: Plan;
  readonly keys: readonly Expr[];
}

/** `value` of a sorted row must lie on one side of `limit` of the row that it is paired with. */
interface Bound {
  readonly value: Expr;
  readonly limit: Expr;
  readonly isUpper: boolean;
  readonly strict: boolean;
  /** The part of the test that this stands for exactly, if there is one. */
  readonly condition?: Expr;
}

const both = (a: Expr, b: Expr): Expr => test("and", a, b);

export function passing(plan: Plan, tests: readonly Expr[]): Plan {
  return tests.length === 0 ? plan : filterNode(plan, balanced(tests, both));
}

/** `plan` with its rows numbered. It may be run twice, so its groups may not come in any order. */
export function numbered(plan: Plan, name: string): Plan {
  const done = new Map<Plan, Plan>();
  function settled(given: Plan): Plan {
    if (!done.has(given)) {
      const node = withInputs(given, inputsOf(given).map(settled));
      const isFree = node.kind === "aggregate" && !node.ordered;
      done.set(given, isFree ? Object.freeze({ ...node, ordered: true }) : node);
    }
    return done.get(given)!;
  }
  return deriveColumns(settled(plan), [], [{ name, expr: rowNumber() }]);
}

/** How the rows of two sides are put in one order, within each key. */
interface Stacking {
  /** Where a row of each side lies. */
  readonly at?: readonly [own: Expr, other: Expr];
  /** Whether the other side's rows come first among equals. */
  readonly otherFirst: boolean;
  /** Values of the other side, which are never missing there. */
  readonly marks: readonly Expr[];
  readonly windows: (marks: Expr[], order: Expr[]) => Named<Expr>[];
}

/** The rows of `own` in their order, with windows over them and the rows of `other` together. */
export function stacked(own: Side, other: Side, how: Stacking, fresh: Fresh): Plan {
  const named = (stem: string) => (expr: Expr): Named<Expr> => ({ name: fresh(stem), expr });
  const read = ({ name, expr }: Named<Expr>): Expr => columnExpr(name, expr.type);
  const keys = own.keys.map(named("key")), at = how.at?.slice(0, 1).map(named("at")) ?? [];
  const marks = how.marks.map(named("mark")), ofOther = [...other.keys, how.at?.[1]];
  const shared = [...keys, ...at].map(({ name }, i) => ({ name, expr: ofOther[i]! }));
  const parts = [
    deriveColumns(own.plan, [], [...keys, ...at]),
    projectNode(other.plan, [...shared, ...marks]),
  ];
  const order = at.map(read)
    .map((by) => storageOf(by.type) === "string" ? rank("rank", by, undefined) : by);
  const added = how.windows(marks.map(read), order);
  const all = concatRows(how.otherFirst ? parts.reverse() : parts);
  const computed = deriveColumns(all, keys.map(({ name }) => name), added);
  return keepFields(filterNode(computed, test("isMissing", read(marks[0]))), [
    ...own.plan.schema,
    ...added.map(({ name }) => indexOf(computed.schema).get(name)!),
  ]);
}

/** The pairs within `bounds`, which share their value, that pass `tests`; or `keep`'s rows of them. */
function pairsWithin(
  [own, other]: readonly Side[],
  bounds: readonly Bound[],
  tests: readonly Expr[],
  fresh: Fresh,
  keep?: "left" | "right",
): Plan {
  const values = [...other.keys, ...bounds.slice(0, 1).map(({ value }) => value)];
  const by = values.map((expr) => ({ name: fresh("key"), expr, descending: false }));
  const columns = by.map(({ name, expr }) => columnExpr(name, expr.type)), place = fresh("place");
  const present = passing(deriveColumns(other.plan, [], by), columns.map(isPresent));
  const order = by.map(({ name }) => ({ name, descending: false }));
  const right = numbered(by.length > 0 ? sortRows(present, order) : present, place);
  const sorted = { plan: right, keys: columns.slice(0, other.keys.length) };

  let plan = passing(own.plan, bounds.map(({ limit }) => isPresent(limit)));
  const ends = [fresh("first"), fresh("last")];
  for (const bound of bounds.length > 0 ? bounds : [undefined]) {
    // An end with no bound is that of the key's rows.
    const windows: Stacking["windows"] = ([mark], order) =>
      ends.flatMap((name, i) => {
        const limiting = bounds.find(({ isUpper }) => isUpper === (i === 1));
        if (!limiting) return { name, expr: aggregateExpr(i ? "max" : "min", "int", [mark]) };
        if (limiting !== bound) return [];
        return { name, expr: fill(i ? "fillForward" : "fillBackward", mark, order) };
      });
    plan = stacked({ plan, keys: own.keys }, sorted, {
      at: bound && [bound.limit, columns.at(-1)!],
      otherFirst: bound?.isUpper !== bound?.strict,
      marks: [columnExpr(place, "int")],
      windows,
    }, fresh);
  }
  const [first, last] = ends.map((name) => columnExpr(name, "int"));
  const reaching = filterNode(plan, test("le", first, last));
  if (keep === "left" && tests.length === 0) return reaching;
  const start = fresh("start"), end = fresh("end");
  const left = deriveColumns(reaching, [], [
    { name: start, expr: callExpr("cast", "i32", [first]) },
    { name: end, expr: callExpr("cast", "i32", [intOp("add", last, 1)]) },
  ]);
  const schema = keep ? { left, right }[keep].schema : [...left.schema, ...right.schema];
  const where = tests.length > 0 ? balanced(tests, both) : undefined;
  return Object.freeze({ kind: "pair", schema, left, right, start, end, where, keep });
}

function conditionsIn(root: Expr): Expr[] {
  const parts = new Set([root]),
    isAnd = (of: Expr): boolean => of.kind === "call" && of.op === "and";
  for (const part of parts) {
    if (isAnd(part) && "args" in part) part.args.forEach((a) => parts.add(a));
  }
  return [...parts].filter((part) => !isAnd(part));
}

/** `false` is always safe: the join then treats the two as the ends of an interval. */
function isSame(a: Expr, b: Expr): boolean {
  if (!sameType(a.type, b.type)) return false;
  const [x, y] = [a, b].map(uncast);
  // These types hold each of a narrower number's values, however many casts it takes.
  const isExact = isNumber(x.type) && !isBig(x.type) &&
    ["int", "i64", "f64"].includes(a.type as string);
  if (isExact && (x !== a || y !== b)) return isSame(x, y);
  if (a.kind === "column") return b.kind === "column" && a.name === b.name;
  if (a.kind === "literal") return b.kind === "literal" && Object.is(a.value, b.value);
  return a === b || a.kind === "call" && b.kind === "call" && a.op === b.op &&
      [a, b].every(({ options }) => Object.keys(options).every((key) => key === "implicit")) &&
      a.args.length === b.args.length && a.args.every((arg, i) => isSame(arg, b.args[i]));
}

function uncast(expr: Expr): Expr {
  const isWidened = expr.kind === "call" && expr.op === "cast" && expr.options.implicit;
  return isWidened ? uncast(expr.args[0]) : expr;
}

/** The left operand and the right one, if each reads its own side alone, and whether they swapped. */
type Opposed = (operands: readonly Expr[]) => [Expr, Expr, boolean] | undefined;

/** What a condition says of a value of the right side. */
function boundsIn(condition: Expr, opposed: Opposed): Bound[] {
  if (condition.kind !== "call" || !["lt", "le", "gt", "ge"].includes(condition.op)) return [];
  const { op, args } = condition, isLess = op[0] === "l", sides = opposed(args);
  if (sides) {
    const [limit, value, swapped] = sides;
    return [{ value, limit, isUpper: isLess === swapped, strict: op[1] === "t", condition }];
  }
  // `a.sub(b).abs().lt(d)` gives bounds that are wide enough for any rounding, and is still tested.
  const size = uncast(args[+!isLess]), most = args[+isLess];
  const gap = size.kind === "call" && size.op === "abs" && uncast(size.args[0]);
  const ends = gap && gap.kind === "call" && gap.op === "sub" && opposed(gap.args);
  if (!ends || !isConstant(most) || !Number.isFinite(Number(most.value))) return [];
  const [centre, value] = [safeCast(ends[0], "f64"), safeCast(ends[1], "f64")];
  const reach = Math.abs(Number(most.value)) * (1 + 2 ** -48);
  const slack = add(mul(callExpr("abs", "f64", [centre]), 2 ** -48), reach);
  return [sub(centre, slack), add(centre, slack)]
    .map((limit, i) => ({ value, limit, isUpper: i === 1, strict: false }));
}

const mirrored = (of: Bound): Bound => ({
  ...of,
  value: of.limit,
  limit: of.value,
  isUpper: !of.isUpper,
});

/** Whether the values of both keep their order in one type. */
function areComparable({ value: { type: a } }: Bound, { value: { type: b } }: Bound): boolean {
  const type = commonType(a, b);
  if (type === undefined || isFactor(a) || isFactor(b)) return sameType(a, b);
  return !(isNumber(type) && isFloat(type) && (isBig(a) || isBig(b)));
}

/** A lower and an upper bound, in one type if there is one. */
function alike(low: Bound, high: Bound): Bound[] {
  if (!areComparable(low, high)) return [low, high];
  const [a, b, c, d] = unify("join", [low.value, low.limit, high.value, high.limit]);
  return [{ ...low, value: a, limit: b }, { ...high, value: c, limit: d }];
}

/** Ways to find pairs, of which each finds other ones. A swapped one sorts the left side. */
function searchesFor(bounds: readonly Bound[]): { bounds: Bound[]; swapped: boolean }[] {
  const ranges = bounds.filter(({ isUpper }) => !isUpper)
    .flatMap((low) => bounds.filter(({ isUpper }) => isUpper).map((high) => alike(low, high)))
    .filter(([low, high]) => sameType(low.value.type, high.value.type));
  const ofRight = ranges.find(([low, high]) => isSame(low.value, high.value));
  if (ofRight) return [{ bounds: ofRight, swapped: false }];
  const ofLeft = ranges.find(([low, high]) => isSame(low.limit, high.limit));
  if (ofLeft) return [{ bounds: ofLeft.map(mirrored), swapped: true }];
  if (ranges.length === 0) return [{ bounds: bounds.slice(0, 1), swapped: false }];
  // Two intervals overlap where the right starts within the left, or else the left within the right.
  const [[low, high]] = ranges, rightStart = high.value, leftStart = low.limit;
  const isLater: Bound = { value: rightStart, limit: leftStart, isUpper: false, strict: false };
  const isEarlier: Bound = { ...isLater, isUpper: true, strict: true };
  return [
    { bounds: [high, isLater], swapped: false },
    { bounds: [low, isEarlier].map(mirrored), swapped: true },
  ];
}

function checkTest({ left, right }: JoinNode, given: Expr): Expr {
  checkExprs("join", [...left.schema, ...right.schema], [given]);
  for (const node of nodesOf([given])) {
    if (node.kind === "aggregate" || node.kind === "window" || "fn" in node && !node.fn.copyable) {
      throw new TypeError(
        "Cannot join: where sees one pair of rows at a time, so it cannot hold an aggregate, a " +
          "window or a function of whole columns. Derive that on its frame first",
      );
    }
  }
  return operand("join", BOOLEAN, given);
}

/** At least the columns of `join`, for the pairs that have equal keys and also pass `where`. */
export function joinWhere(join: JoinNode, where: Expr, fresh: Fresh): Plan {
  const { how } = join, inputs = [join.left, join.right], rows = [fresh("row"), fresh("row")];
  const isOf = (side: number, expr: Expr): boolean =>
    columnsOf([expr]).values().every((name) => indexOf(inputs[side].schema).has(name));
  const opposed: Opposed = ([a, b]) =>
    isOf(0, a) && isOf(1, b) ? [a, b, false] : isOf(1, a) && isOf(0, b) ? [b, a, true] : undefined;
  const keys = [join.leftKeys, join.rightKeys].map((names, side) =>
    names.map((name) => passThrough(indexOf(inputs[side].schema).get(name)!).expr)
  );
  const ofOneSide: Expr[][] = [[], []], ofBoth: Expr[] = [];
  for (const condition of conditionsIn(checkTest(join, where))) {
    const side = [0, 1].find((side) => isOf(side, condition));
    const equal = condition.kind === "call" && condition.op === "eq" && opposed(condition.args);
    if (side !== undefined) ofOneSide[side].push(condition);
    else if (equal) keys.forEach((own, side) => own.push(equal[side] as Expr));
    else ofBoth.push(condition);
  }

  const all = inputs.map((input, side) => numbered(input, rows[side]));
  const sides = all.map((plan, side) => ({
    plan: passing(plan, ofOneSide[side]),
    keys: keys[side],
  }));
  const onlyFilters = how === "semi" || how === "anti";
  const shown = onlyFilters ? all[0].schema : [...all[0].schema, ...all[1].schema];
  const searches = searchesFor(ofBoth.flatMap((condition) => boundsIn(condition, opposed)));
  const pairs = concatRows(searches.map(({ bounds, swapped }) => {
    const tests = ofBoth.filter((of) => bounds.every(({ condition }) => condition !== of));
    const keep = !onlyFilters ? undefined : swapped ? "right" : "left";
    const found = pairsWithin(swapped ? sides.toReversed() : sides, bounds, tests, fresh, keep);
    return keepFields(found, shown);
  }));

  const rowsOf = (side: number, how: "semi" | "anti"): Plan => {
    const left = all[side], name = fresh("matched");
    const right = projectNode(pairs, [{ name, expr: columnExpr(rows[side], "int") }]);
    const on = { leftKeys: [rows[side]], rightKeys: [name] };
    return Object.freeze({ kind: "join", schema: left.schema, left, right, how, ...on });
  };
  if (onlyFilters) return rowsOf(0, how);
  const unmatched = ["left", "right"]
    .flatMap((kind, side) => how === kind || how === "full" ? rowsOf(side, "anti") : []);
  const order = rows.map((name) => ({ name, descending: false }));
  return sortRows(concatRows([pairs, ...unmatched]), order);
}
