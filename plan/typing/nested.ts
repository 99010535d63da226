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
import { printExpr } from "../print_expr.ts";
import { checkChoice, checkWhole } from "./arguments.ts";
import { eachElement, ifElse, operandError, safeCast, test } from "./build.ts";
import { bigOp, intOp } from "./clock.ts";
import { convert, fieldExpr } from "./convert.ts";
import { BLANK, isBig, isBlank } from "./literals.ts";
import { add, div, float, floatOp, floatTest, mul, sub } from "./numbers.ts";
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
  if (isVariableList(type)) return [listKey(expr)];
  if (!isStruct(type) && !isList(type)) return [expr];
  const parts = isStruct(type)
    ? Object.keys(type.struct).map((name) => fieldExpr(expr, name))
    : Array.from({ length: type.size! }, (_, index) => element(expr, index));
  return [callExpr("isMissing", "bool", [expr]), ...parts.flatMap(scalarParts)];
}

const text = (of: string): Expr => literalExpr(of, "string");

/** An `i64` that orders as a float does: its bits, with one zero and one NaN, which is greatest. */
function placeOf(given: Expr): Expr {
  const x = safeCast(given, "f64"), size = floatOp("abs", x);
  const at = (condition: Expr, value: number, other: Expr): Expr =>
    ifElse(condition, float(value), other);
  const whole = (part: Expr): Expr => callExpr("cast", "i64", [part], { invalid: "missing" });
  // The logarithm gives an exponent that may be one too high, and an exact comparison settles it.
  const near = floatOp("round", mul(floatOp("log", size), Math.LOG2E));
  const guess = at(
    floatTest("gt", near, 1023),
    1023,
    at(floatTest("lt", near, -1021), -1021, near),
  );
  const twos = ifElse(floatTest("lt", size, floatOp("pow", 2, guess)), sub(guess, 1), guess);
  const scaled = mul(div(size, floatOp("pow", 2, twos)), 2 ** 52);
  const digits = at(
    test("isNaN", x),
    2 ** 53 + 2,
    at(floatTest("eq", size, Infinity), 2 ** 53, scaled),
  );
  const bits = bigOp("add", whole(mul(add(twos, 1022), 2 ** 52)), whole(digits));
  return ifElse(floatTest("lt", x, 0), callExpr("neg", "i64", [bits]), bits);
}

/** An integer of at most 32 bits, with or without a sign, as eleven digits. Missing is greatest. */
function spellWord(word: Expr): Expr {
  const digits = ifElse(
    test("isMissing", word),
    literalExpr(9e10, "int"),
    intOp("add", word, 2e10),
  );
  return callExpr("format", "string", [digits]);
}

/** A scalar as texts that, end to end, order as it does, missing last, and say where it ends. */
function delimited(scalar: Expr): Expr[] {
  const type = storageOf(scalar.type), value = safeCast(scalar, type);
  if (type === "string") {
    const escaped = textCall("replace", [value, text("\0"), text("\0\x01")]);
    return [
      ifElse(test("isMissing", value), text("?"), concatText(text("<"), [escaped, text("\0\0")])),
    ];
  }
  if (!isFloat(type) && !isBig(type) && type !== "int") return [spellWord(value)];
  const wide = isFloat(type) ? placeOf(value) : type === "u64" ? value : safeCast(value, "i64");
  return (["intDiv", "mod"] as const)
    .map((op) => spellWord(callExpr(op, wide.type, [wide, literalExpr(2n ** 32n, wide.type)])));
}

/** Text that compares as lists do, element by element. A list comes before those that it begins. */
export function listKey(list: Expr): Expr {
  const keys = eachElement(list, (element) => {
    const [first, ...rest] = scalarParts(element).flatMap(delimited);
    return concatText(first, rest);
  });
  const key = callExpr("joinText", "string", [keys, text("")]);
  return Object.freeze({ ...key, written: `${printExpr(list)} as a key` });
}
