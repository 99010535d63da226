import { type DataType, formatType, type ListType, sameType } from "../../columns/types.ts";
import {
  callExpr,
  type CallOptions,
  type CaseExpr,
  columnExpr,
  ELEMENT_NAMES,
  type Expr,
  literalExpr,
} from "../expr.ts";
import type { Op } from "../operators.ts";
import { printExpr } from "../print_expr.ts";
import { isBlank } from "./literals.ts";

// Small pieces that the type rules are built from.

export const TRUE: Expr = literalExpr(true, "bool");
export const FALSE: Expr = literalExpr(false, "bool");

/** A call that gives `bool`. */
export function test(op: Op, ...args: Expr[]): Expr {
  return callExpr(op, "bool", args);
}

/** A cast that cannot fail. */
export function safeCast(expr: Expr, type: DataType): Expr {
  return sameType(expr.type, type) ? expr : callExpr("cast", type, [expr], { implicit: true });
}

/** A case whose values have one type already. */
export function caseExpr(branches: CaseExpr["branches"], otherwise: Expr): CaseExpr {
  return Object.freeze({ kind: "case", type: otherwise.type, branches, otherwise });
}

export function ifElse(test: Expr, value: Expr, otherwise: Expr): CaseExpr {
  return caseExpr([{ test, value }], otherwise);
}

/** A list, of no fixed size, of what `change` makes of each element and perhaps one of `others`. */
export function eachElement(
  list: Expr,
  change: (element: Expr, other: Expr) => Expr,
  others: readonly Expr[] = [],
): Expr {
  const [element, other] = [(list.type as ListType).list, ...others.map(({ type }) => type)]
    .map((type, i) => columnExpr(ELEMENT_NAMES[i], type));
  const each = change(element, other);
  return callExpr("eachElement", { list: each.type }, [list, ...others], { each });
}

/** Combines one or more operands as a balanced tree, so that thousands stay shallow. */
export function balanced(operands: readonly Expr[], combine: (a: Expr, b: Expr) => Expr): Expr {
  if (operands.length === 1) return operands[0];
  const half = operands.length >> 1;
  return combine(
    balanced(operands.slice(0, half), combine),
    balanced(operands.slice(half), combine),
  );
}

/** An operand and its type, for a message. */
export function showOperand(expr: Expr): string {
  return `${printExpr(expr)} (${formatType(expr.type)})`;
}

export function operandError(action: string, expected: string, found: Expr): TypeError {
  return new TypeError(`Cannot ${action}: expected ${expected}, found ${showOperand(found)}`);
}

/** A set of types that an operand may have. A blank operand is given the type `blank`. */
export interface Family {
  readonly name: string;
  readonly has: (type: DataType) => boolean;
  readonly blank: DataType;
  /** Turns an operand that can stand for one of the family into one. */
  readonly admit?: (expr: Expr) => Expr;
}

/** `expr`, which must be of `family`. */
export function operand(action: string, family: Family, expr: Expr): Expr {
  if (isBlank(expr)) return literalExpr(null, family.blank);
  expr = family.admit?.(expr) ?? expr;
  if (!family.has(expr.type)) throw operandError(action, family.name, expr);
  return expr;
}

/** `value`, but on a row where `fails` is true the query throws `Cannot <failure>`. */
export function unless(fails: Expr, failure: string, value: Expr): Expr {
  // Engines know one way to fail: an overflow. Here it is that of 256 in a byte.
  const flag = safeCast(fails, "int");
  const scaled = callExpr("mul", "int", [flag, literalExpr(256, "int")]);
  const checked = Object.freeze({ ...callExpr("cast", "u8", [scaled]), failure });
  return ifElse(test("eq", checked, literalExpr(1, "u8")), literalExpr(null, value.type), value);
}

/**
 * A value of `type` that throws, quoting `text`, wherever that is present and not `valid`. It stands
 * in the other branch of a choice on `valid`.
 */
export function refuseText(
  valid: Expr,
  text: Expr,
  type: DataType,
  refusal: CallOptions["refusal"],
): Expr {
  // Nothing reads after this mark, and so not even "NA" passes as missing. An engine may compute
  // both branches, so the valid rows are left missing, which costs next to nothing.
  const invalid = ifElse(valid, literalExpr(null, "string"), text);
  const marked = callExpr("concat", "string", [literalExpr("!", "string"), invalid]);
  return callExpr("parse", type, [marked], { refusal });
}

/** The value at `index` of a constant list. The index is in range wherever the result is used. */
export function pick(index: Expr, values: readonly (number | string)[], type: DataType): Expr {
  return callExpr("pick", type, [safeCast(index, "i32")], { values });
}

/** How many of the ascending `bounds` an `int` has reached. */
export function search(value: Expr, bounds: readonly number[]): Expr {
  return callExpr("search", "i32", [value], { values: bounds });
}
