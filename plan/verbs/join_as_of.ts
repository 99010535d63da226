import { quote } from "../../columns/show_value.ts";
import { formatType, isNumber, MICROS_PER_DAY } from "../../columns/types.ts";
import { columnExpr, type Expr, literalExpr } from "../expr.ts";
import type { Named, Plan } from "../plan.ts";
import { aggregateExpr } from "../typing/aggregates.ts";
import {
  argumentError,
  checkChoice,
  checkFlag,
  checkOptions,
  checkText,
  checkWhole,
} from "../typing/arguments.ts";
import { caseExpr, ifElse, test } from "../typing/build.ts";
import { checkUnit, microsOf, microsPer, MONTHS } from "../typing/clock.ts";
import { compare } from "../typing/compare.ts";
import { unify } from "../typing/convert.ts";
import { plus } from "../typing/durations.ts";
import { WITH_CLOCK } from "../typing/families.ts";
import { isBlank, isTemporal, literalOf } from "../typing/literals.ts";
import { isPresent } from "../typing/logic.ts";
import { arithmetic } from "../typing/numbers.ts";
import { fill } from "../typing/windows.ts";
import { comparableKeys, keyPairs, rightValues, widened } from "./join.ts";
import { numbered, passing, type Side, stacked } from "./join_where.ts";
import { aggregateNode, keepFields, projectNode } from "./nodes.ts";
import { checkKey, indexOf, namer, passThrough, valueOf } from "./schema.ts";

// Both frames are put in one order, and the right rows' numbers are filled into the left rows.

const ACTION = "use joinAsOf";
const OPTIONS = ["on", "by", "direction", "tolerance", "suffix", "keepKeys"] as const;
const DIRECTIONS = ["backward", "forward", "nearest"] as const;
const NO_ROW = literalExpr(null, "int");

/** How far `later` is from `earlier`. Equal infinities are no way apart. */
function distance(later: Expr, earlier: Expr): Expr {
  const [a, b] = [later, earlier].map((at) => isNumber(at.type) ? at : microsOf(at));
  const gap = arithmetic("sub", a, b);
  return gap.type === "f64" ? ifElse(test("eq", a, b), literalExpr(0, "f64"), gap) : gap;
}

/** Whether the right row at `found`, on the side of `at` that `sign` gives, is near enough. */
function isWithin(tolerance: unknown, at: Expr, found: Expr, sign: -1 | 1): Expr {
  const gap = sign < 0 ? distance(at, found) : distance(found, at);
  if (typeof tolerance === "number" || typeof tolerance === "bigint") {
    if (!(tolerance >= 0)) {
      throw new RangeError(`Cannot ${ACTION}: the tolerance must be 0 or more, not ${tolerance}`);
    }
    if (isNumber(at.type)) return compare("le", gap, literalOf(ACTION, tolerance));
    const micros = Math.round(Number(tolerance) * 1000);
    if (at.type === "date" && micros > 0 && micros < MICROS_PER_DAY) {
      throw new RangeError(
        `Cannot ${ACTION}: a tolerance of ${tolerance} counts milliseconds, and the keys are ` +
          `dates. Write [${tolerance}, "day"]`,
      );
    }
    return compare("le", gap, literalOf(ACTION, micros));
  }
  if (isNumber(at.type)) throw argumentError(ACTION, "tolerance as a number, like on", tolerance);
  if (!Array.isArray(tolerance) || tolerance.length !== 2) {
    throw argumentError(ACTION, 'tolerance as milliseconds, or such as [5, "minute"]', tolerance);
  }
  const count = checkWhole(ACTION, "the tolerance's count", tolerance[0], 0, 2 ** 53 - 1);
  const unit = checkUnit(ACTION, tolerance[1]);
  if (!MONTHS[unit]) return compare("le", gap, literalOf(ACTION, count * Number(microsPer(unit))));
  if (!isTemporal(at.type)) {
    throw new TypeError(`Cannot ${ACTION}: a ${unit} has no fixed length, and on is not a date`);
  }
  const limit = plus(ACTION, at, literalExpr(sign * count, "int"), unit);
  return compare(sign < 0 ? "ge" : "le", found, limit);
}

export function joinRowsAsOf(left: Plan, right: Plan, given: unknown): Plan {
  const options = checkOptions(ACTION, given, OPTIONS), { tolerance, by = [] } = options;
  const direction = checkChoice(ACTION, "direction", options.direction ?? "backward", DIRECTIONS);
  const suffix = checkText(ACTION, "the suffix", options.suffix ?? "_right");
  const keepKeys = checkFlag(ACTION, "keepKeys", options.keepKeys ?? false);
  const [on, extra] = keyPairs(left, right, options.on);
  if (extra) throw new TypeError(`Cannot ${ACTION}: on takes one column. Give the others as by`);
  on.forEach((field) => checkKey(field, ACTION));
  const pairs = Array.isArray(by) && by.length === 0 ? [] : keyPairs(left, right, by, "by");
  const { type } = unify(ACTION, on.map(valueOf))[0];
  const [at, rightAt] = on.map((field) => widened(valueOf(field), type, field.name));
  const measures = (direction === "nearest" || tolerance !== undefined) && !isBlank(at);
  if (measures && !isNumber(type) && !WITH_CLOCK.has(type) && type !== "duration") {
    throw new TypeError(
      `Cannot ${ACTION}: ${quote(on[0].name)} is ${formatType(type)}, which has no distances for ` +
        `"nearest" or a tolerance. Use cast or parseTimestamp first`,
    );
  }

  const dropped = keepKeys ? [] : on[0].name === on[1].name ? [...pairs, on] : pairs;
  const values = rightValues(left, right, dropped, suffix);
  const shown = [...left.schema, ...projectNode(right, values).schema];
  const fresh = namer((name) => indexOf(shown).has(name) || indexOf(right.schema).has(name));
  const named = (stem: string, expr: Expr): Named<Expr> => ({ name: fresh(stem), expr });
  const read = ({ name, expr }: Named<Expr>): Expr => columnExpr(name, expr.type);
  const keys = pairs.map(comparableKeys), row = fresh("row"), number = columnExpr(row, "int");
  const rights = numbered(right, row);
  const placed = [rightAt, ...keys.map(([, key]) => key)].map((key) => named("key", key));
  const [place, ...rightKeys] = placed.map(read);
  let candidates = passing(
    projectNode(rights, [...placed, { name: row, expr: number }]),
    placed.map(read).map(isPresent),
  );
  if (direction === "nearest") {
    // Of right rows in one place it takes the last, from whichever side it comes.
    const last = { name: row, expr: aggregateExpr("max", "int", [number]) };
    candidates = aggregateNode(candidates, placed.map(({ name }) => name), [last], false);
  }

  const signs = direction === "nearest"
    ? [-1, 1] as const
    : [direction === "forward" ? 1 : -1] as const;
  const found = signs.map((sign) => ({
    sign,
    row: named("row", number),
    at: named("at", place),
  }));
  const own: Side = { plan: left, keys: keys.map(([key]) => key) };
  const filled = stacked(own, { plan: candidates, keys: rightKeys }, {
    at: [at, place],
    otherFirst: direction !== "forward",
    marks: [number, place],
    windows: (marks, order) =>
      found.flatMap(({ sign, row, at }) =>
        [row, at].map(({ name }, i) => ({
          name,
          expr: fill(sign < 0 ? "fillForward" : "fillBackward", marks[i], order),
        }))
      ),
  }, fresh);

  const [first, second] = found.map((of) =>
    tolerance === undefined || !measures
      ? read(of.row)
      : ifElse(isWithin(tolerance, at, read(of.at), of.sign), read(of.row), NO_ROW)
  );
  const branches = [{ test: test("isMissing", at), value: NO_ROW as Expr }];
  if (second && measures) {
    const [before, after] = found.map((of) => read(of.at));
    const isNearer = test("le", distance(after, at), distance(at, before));
    const takesLater = test(
      "or",
      test("isMissing", first),
      test("and", isPresent(second), isNearer),
    );
    branches.push({ test: takesLater, value: second });
  }
  const match = named("match", caseExpr(branches, first));
  const sides = {
    left: projectNode(filled, [...left.schema.map(passThrough), match]),
    right: projectNode(rights, [...values, { name: row, expr: number }]),
  };
  const joined: Plan = Object.freeze({
    kind: "join",
    schema: [...sides.left.schema, ...sides.right.schema],
    ...sides,
    how: "left",
    leftKeys: [match.name],
    rightKeys: [row],
  });
  return keepFields(joined, shown);
}
