import { checkType } from "../../columns/check_type.ts";
import {
  formatType,
  isList,
  isStruct,
  isUnion,
  isVariableList,
  partsOf,
} from "../../columns/types.ts";
import type { DataType, ListType } from "../../columns/types.ts";
import { callExpr, type Expr, literalExpr } from "../expr.ts";
import type { Named } from "../plan.ts";
import { checkChoice, checkWhole, listNames } from "./arguments.ts";
import { operandError } from "./build.ts";
import { convert, fieldExpr } from "./convert.ts";
import { listKey } from "./lists.ts";
import { BLANK, isBlank } from "./literals.ts";
import { alternatives } from "./logic.ts";

type Members = readonly (readonly [tag: string, type: DataType])[];

function membersOf(action: string, union: Expr): Members {
  if (!isUnion(union.type)) throw operandError(action, "a union", union);
  return partsOf(union.type);
}

function indexOfTag(action: string, members: Members, tag: unknown): number {
  const tags = members.map(([name]) => name);
  return tags.indexOf(checkChoice(action, "tag", tag, tags));
}

export function tagOf(union: Expr): Expr {
  if (isBlank(union)) return literalExpr(null, "string");
  membersOf("use tag", union);
  return callExpr("tag", "string", [union]);
}

export function member(op: "is" | "as", union: Expr, tag: unknown): Expr {
  if (isBlank(union)) return BLANK;
  const members = membersOf(`use ${op}`, union);
  const index = indexOfTag(`use ${op}`, members, tag);
  return callExpr(op, op === "is" ? "bool" : members[index][1], [union], { index });
}

/** Each arm is given its member. The arm `_` takes every tag not named, and is given the union. */
export function match(subject: Expr, builders: ReadonlyMap<string, (value: Expr) => Expr>): Expr {
  const action = "use match";
  if (isBlank(subject)) return BLANK;
  const members = membersOf(action, subject);
  const tags = members.map(([tag]) => tag);
  for (const tag of builders.keys()) if (tag !== "_") indexOfTag(action, members, tag);
  const arms = members.flatMap(([tag, type], index) => {
    const value = builders.get(tag)?.(callExpr("as", type, [subject], { index }));
    return value ? [{ members: [index], value }] : [];
  });
  const rest = tags.filter((tag) => !builders.has(tag));
  if (rest.length > 0) {
    const fallback = tags.includes("_") ? undefined : builders.get("_");
    if (fallback === undefined) {
      throw new TypeError(`Cannot ${action}: no arm covers ${listNames(rest)}. Add it, or add _`);
    }
    arms.push({ members: rest.map((tag) => tags.indexOf(tag)), value: fallback(subject) });
  }
  const values = alternatives(action, arms.map((arm) => arm.value));
  return Object.freeze({
    kind: "match",
    type: values[0].type,
    subject,
    arms: arms.map((arm, i) => ({ ...arm, value: values[i] })),
  });
}

export function field(struct: Expr, name: unknown): Expr {
  if (isBlank(struct)) return BLANK;
  if (!isStruct(struct.type)) {
    const advice = isUnion(struct.type) ? " (take a member with as or match)" : "";
    throw operandError("use field", `a struct${advice}`, struct);
  }
  return fieldExpr(
    struct,
    checkChoice("use field", "field", name, Object.keys(struct.type.struct)),
  );
}

/** An element of a list of fixed size, whose index is checked now. */
export function element(list: Expr, at: unknown): Expr {
  const { size, list: type } = list.type as Required<ListType>;
  const index = checkWhole("use get", "the index", at, 0, size - 1);
  return callExpr("get", type, [list], { index });
}

/** `fields` are in the order of an object's keys. */
export function struct(fields: readonly Named<Expr>[]): Expr {
  const types = Object.fromEntries(fields.map(({ name, expr }) => [name, expr.type]));
  return callExpr("struct", checkType({ struct: types }), fields.map(({ expr }) => expr));
}

export function tagged(target: unknown, tag: unknown, value: Expr): Expr {
  const action = "use tagged";
  const type = checkType(target);
  if (!isUnion(type)) {
    throw new TypeError(`Cannot ${action}: expected a union type, found ${formatType(type)}`);
  }
  const members = partsOf(type), index = indexOfTag(action, members, tag);
  return callExpr("tagged", type, [convert(action, value, members[index][1])], { index });
}

/** Scalars that are all equal, or missing alike, exactly when two values of `expr` are. */
export function scalarParts(expr: Expr): Expr[] {
  const { type } = expr;
  if (isUnion(type)) {
    const parts = Object.keys(type.union).flatMap((tag) => scalarParts(member("as", expr, tag)));
    return [tagOf(expr), ...parts];
  }
  if (isVariableList(type)) return [listKey(expr, scalarParts)];
  if (!isStruct(type) && !isList(type)) return [expr];
  const parts = isStruct(type)
    ? Object.keys(type.struct).map((name) => fieldExpr(expr, name))
    : Array.from({ length: type.size! }, (_, index) => element(expr, index));
  return [callExpr("isMissing", "bool", [expr]), ...parts.flatMap(scalarParts)];
}
