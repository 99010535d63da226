import { checkType } from "../../columns/check_type.ts";
import { storageOf } from "../../columns/logical.ts";
import {
  type DataType,
  formatType,
  isFloat,
  isList,
  isStruct,
  isUnion,
  isVariableList,
  type ListType,
  partsOf,
} from "../../columns/types.ts";
import { callExpr, type Expr, literalExpr } from "../expr.ts";
import type { Named } from "../plan.ts";
import { checkChoice, checkWhole } from "./arguments.ts";
import { eachElement, ifElse, operandError, safeCast, test } from "./build.ts";
import { convert, fieldExpr } from "./convert.ts";
import { BLANK, isBlank } from "./literals.ts";
import { concatText, textCall } from "./text.ts";

type Members = readonly (readonly [tag: string, type: DataType])[];

export function membersOf(action: string, union: Expr): Members {
  if (!isUnion(union.type)) throw operandError(action, "a union", union);
  return partsOf(union.type);
}

export function indexOfTag(action: string, members: Members, tag: unknown): number {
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

/** A scalar as text that says where it ends. */
function delimited(scalar: Expr): Expr {
  let value = safeCast(scalar, storageOf(scalar.type));
  if (isFloat(value.type)) {
    value = callExpr("add", "f64", [safeCast(value, "f64"), literalExpr(0, "f64")]);
  }
  const text = (of: string): Expr => literalExpr(of, "string");
  const parts = value.type === "string" ? [textCall("length", [value]), text(":"), value] : [value];
  return ifElse(test("isMissing", value), text("?"), concatText(text("<"), [...parts, text(">")]));
}

/** Text that is equal exactly when two lists are, given the scalars that say so of elements. */
function listKey(list: Expr, scalarParts: (element: Expr) => Expr[]): Expr {
  const keys = eachElement(list, (element) => {
    const [first, ...rest] = scalarParts(element).map(delimited);
    return concatText(first, rest);
  });
  return callExpr("joinText", "string", [keys, literalExpr("", "string")]);
}
