import { quote } from "../../columns/show_value.ts";
import { type DataType, isFloat, isList, isNumber } from "../../columns/types.ts";
import { callExpr, columnExpr, type Expr, literalExpr } from "../expr.ts";
import type { Field, JoinKind, JoinNode, Named, Plan } from "../plan.ts";
import { checkChoice, checkFlag, checkOptions, checkText, entriesOf } from "../typing/arguments.ts";
import { ifElse, safeCast, test, unless } from "../typing/build.ts";
import { compare } from "../typing/compare.ts";
import { convert, unifiedType, unify } from "../typing/convert.ts";
import { isBig } from "../typing/literals.ts";
import { listKey } from "../typing/nested.ts";
import { joinWhere } from "./join_where.ts";
import { projectNode } from "./nodes.ts";
import { checkKey, fieldOf, indexOf, namer, passThrough, valueOf } from "./schema.ts";

const KINDS = ["inner", "left", "right", "full", "semi", "anti", "cross"] as const;
const OPTIONS = ["on", "where", "how", "suffix", "keepKeys", "relationship"] as const;
const RELATIONSHIPS = ["many-to-one", "one-to-one"] as const;

type KeyPair = readonly [left: Field, right: Field];

/** Runs a `where` callback, given the name under which it is to read each right column. */
type ReadTest = (callback: unknown, nameOf: (name: string) => string) => Expr;

export function keyPairs(left: Plan, right: Plan, on: unknown, option = "on"): KeyPair[] {
  const listed = typeof on === "string" ? [on] : on;
  const names = Array.isArray(listed)
    ? [...new Set(listed)].map((name) => [name, name])
    : entriesOf("join", `${option} as a name, an array of names or { left: "right" }`, on);
  if (names.length === 0) throw new TypeError(`Cannot join: ${option} names no column`);
  return names.map(([a, b]) => [
    checkKey(fieldOf(left.schema, a, "join on the left frame"), "join", true),
    checkKey(fieldOf(right.schema, b, "join on the right frame"), "join", true),
  ]);
}

/** A number as a 64-bit integer, or missing where none equals it, so that it matches nothing. */
function exactly(expr: Expr, type: "i64" | "u64"): Expr {
  if (expr.type === type) return expr;
  const cast = callExpr("cast", type, [expr], { invalid: "missing" });
  if (!isFloat(expr.type)) return cast;
  const float = safeCast(expr, "f64");
  const whole = test("eq", float, callExpr("floor", "f64", [float]));
  return ifElse(whole, cast, literalExpr(null, type));
}

/** Both keys in one type, in which they are equal exactly when their values are. */
export function comparableKeys(pair: KeyPair): Expr[] {
  const keys = pair.map(valueOf);
  const big = keys.map(({ type }) => type).find(isBig);
  if (big && keys.every(({ type }) => isNumber(type))) return keys.map((key) => exactly(key, big));
  return unify("join", keys).map((key) => isList(key.type) ? listKey(key) : key);
}

/** A key as `type`. One that this would round throws, since two keys could become one. */
export function widened(key: Expr, type: DataType, name: string): Expr {
  const wide = convert("join", key, type);
  if (!isBig(key.type) || type !== "f64") return wide;
  const reason = `join on ${quote(name)}: the other frame's key makes it f64, which cannot hold ` +
    `one of its ${key.type} values exactly. Use cast on one of the keys`;
  return unless(compare("ne", key, wide), reason, wide);
}

/** The key that the result shows, where a row may come from the right frame alone. */
function mergedKey(how: JoinKind, [left, right]: KeyPair, rightName: string): Expr {
  const type = unifiedType("join", [valueOf(left), valueOf(right)]);
  const fromRight = widened(valueOf({ ...right, name: rightName }), type, right.name);
  if (how === "right" || left.blank) return fromRight;
  const fromLeft = widened(valueOf(left), type, left.name);
  return ifElse(test("isMissing", fromLeft), fromRight, fromLeft);
}

/** The right frame's columns other than its keys, under names that the left frame does not use. */
export function rightValues(
  left: Plan,
  right: Plan,
  pairs: KeyPair[],
  suffix: string,
): Named<Expr>[] {
  const keys = new Set(pairs.map(([, key]) => key));
  const fields = right.schema.filter((field) => !keys.has(field));
  const leftNames = indexOf(left.schema);
  const taken = new Set([...leftNames.keys(), ...fields.map(({ name }) => name)]);
  return fields.map((field) => {
    let { name } = field;
    if (leftNames.has(name)) {
      if (suffix === "") {
        throw new RangeError(
          `Cannot join: both frames have ${quote(name)}, and the suffix is empty`,
        );
      }
      while (taken.has(name)) name += suffix;
      taken.add(name);
    }
    return { name, expr: passThrough(field).expr };
  });
}

/** A join node between projections that cast and rename its inputs, and one that merges its keys. */
export function joinRows(
  left: Plan,
  right: Plan,
  given: unknown,
  readTest?: ReadTest,
): Plan {
  const options = checkOptions("join", given, OPTIONS), { on, where } = options;
  const kind = checkChoice("join", "kind of join", options.how ?? "inner", KINDS);
  const how = kind === "cross" ? "inner" : kind;
  const keepKeys = checkFlag("join", "keepKeys", options.keepKeys ?? false);
  const suffix = checkText("join", "the suffix", options.suffix ?? "_right");
  const relationship = options.relationship === undefined
    ? undefined
    : checkChoice("join", "relationship", options.relationship, RELATIONSHIPS);
  if (kind === "cross" && on !== undefined) {
    throw new TypeError("Cannot join: a cross join takes no keys. Leave out on, or how");
  }
  const needsKeys = kind !== "cross" && where === undefined;
  if (relationship && !needsKeys) {
    throw new TypeError(
      "Cannot join: relationship checks keys alone, so not where or a cross join",
    );
  }
  const pairs = needsKeys || on !== undefined ? keyPairs(left, right, on) : [];
  const keepsRight = how !== "semi" && how !== "anti";

  const values = keepsRight ? rightValues(left, right, keepKeys ? [] : pairs, suffix) : [];
  const shown = new Map(left.schema.map((field) => [field.name, passThrough(field)]));
  for (const { name, expr } of values) shown.set(name, passThrough({ name, type: expr.type }));
  const fresh = namer((name) => shown.has(name));
  const leftColumns = left.schema.map(passThrough), rightColumns = [...values];
  const hide = (columns: Named<Expr>[], stem: string, expr: Expr): string => {
    const name = fresh(stem);
    columns.push({ name, expr });
    return name;
  };

  const leftKeys: string[] = [], rightKeys: string[] = [];
  for (const pair of pairs) {
    const [{ name }, other] = pair, [a, b] = comparableKeys(pair);
    leftKeys.push(a.kind === "column" ? name : hide(leftColumns, `left.${name}`, a));
    const rightKey = hide(rightColumns, `right.${other.name}`, b);
    rightKeys.push(rightKey);
    if (keepKeys || how !== "right" && how !== "full") continue;
    const original = b.kind === "column"
      ? rightKey
      : hide(rightColumns, `right.${other.name}`, columnExpr(other.name, other.type));
    shown.set(name, { name, expr: mergedKey(how, pair, original) });
  }
  if (pairs.length === 0 && where === undefined) {
    leftKeys.push(hide(leftColumns, "all", literalExpr(0, "i32")));
    rightKeys.push(hide(rightColumns, "all", literalExpr(0, "i32")));
  }
  const predicate = where === undefined ? undefined : readTest!(where, (name) => {
    const { expr } = passThrough(fieldOf(right.schema, name));
    const copy = rightColumns.find(({ expr }) => expr.kind === "column" && expr.name === name);
    return copy?.name ?? hide(rightColumns, `right.${name}`, expr);
  });

  const sides = { left: projectNode(left, leftColumns), right: projectNode(right, rightColumns) };
  const joined: JoinNode = Object.freeze({
    kind: "join",
    schema: keepsRight ? [...sides.left.schema, ...sides.right.schema] : sides.left.schema,
    ...sides,
    how,
    leftKeys,
    rightKeys,
    relationship,
  });
  return projectNode(predicate ? joinWhere(joined, predicate, fresh) : joined, [...shown.values()]);
}
