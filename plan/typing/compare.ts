import {
  type FactorType,
  INTEGER_RANGE,
  isFactor,
  isFloat,
  isNumber,
  sameType,
} from "../../columns/types.ts";
import { callExpr, type Expr, literalExpr } from "../expr.ts";
import type { CompareOp } from "../operators.ts";
import { caseExpr, ifElse, operand, safeCast, showOperand, test } from "./build.ts";
import { commonType, convert, factorAsText, toFactor, unknownLevel } from "./convert.ts";
import { SCALAR } from "./families.ts";
import { adopt, besideType, BLANK, type Constant, isBig, isBlank, isConstant } from "./literals.ts";

const MIRROR = { eq: "eq", ne: "ne", lt: "gt", le: "ge", gt: "lt", ge: "le" } as const;

/** The result of `op` when its left operand is the smaller. */
function whenLess(op: CompareOp): Expr {
  return literalExpr(op === "ne" || op === "lt" || op === "le", "bool");
}

function castOrMissing(expr: Expr, type: "i64" | "u64"): Expr {
  return callExpr("cast", type, [expr], { invalid: "missing" });
}

/** Rounding keeps order, so the rounded integer decides unless it lands on the float. */
function compareBigWithFloat(op: CompareOp, big: Expr, float: Expr): Expr {
  const type = big.type as "i64" | "u64";
  const rounded = safeCast(big, "f64");
  const pastEnd = literalExpr(Number(INTEGER_RANGE[type][1] + 1n), "f64");
  const bothPastEnd = test("and", test("eq", rounded, pastEnd), test("eq", float, pastEnd));
  return caseExpr([
    { test: test("ne", rounded, float), value: test(op, rounded, float) },
    { test: bothPastEnd, value: whenLess(op) },
  ], test(op, big, castOrMissing(float, type)));
}

function compareSignedWithU64(op: CompareOp, signed: Expr, unsigned: Expr): Expr {
  const negative = test("lt", safeCast(signed, "i64"), literalExpr(0n, "i64"));
  return ifElse(
    test("and", negative, test("not", test("isMissing", unsigned))),
    whenLess(op),
    test(op, castOrMissing(signed, "u64"), unsigned),
  );
}

export function mismatch(a: Expr, b: Expr): TypeError {
  return new TypeError(
    `Cannot compare ${showOperand(a)} with ${showOperand(b)}: their types differ. ` +
      `Use cast on one of them`,
  );
}

/** Constant text that is no level is a slip. */
function levelOf(action: string, text: Constant, type: FactorType): Expr {
  const level = adopt(text, type);
  if (level === undefined) throw unknownLevel(action, text.value as string, type);
  return level;
}

/** Order is that of the levels, so text that is ordered against a factor has to be one of them. */
function compareFactor(op: CompareOp, factor: Expr, other: Expr): Expr {
  const type = factor.type as FactorType;
  if (commonType(type, other.type) === undefined) throw mismatch(factor, other);
  if (isConstant(other)) return test(op, factor, levelOf("compare", other, type));
  if (op === "eq" || op === "ne") return test(op, factorAsText(factor), factorAsText(other));
  if (other.type === "string") return test(op, factor, toFactor(other, type));
  throw new TypeError(
    `Cannot order ${showOperand(factor)} against ${showOperand(other)}: their levels differ. ` +
      `Use cast on one of them`,
  );
}

/** An exact comparison of any two scalars of one kind. */
export function compare(op: CompareOp, left: Expr, right: Expr): Expr {
  const a = besideType("compare", operand("compare", SCALAR, left), right.type);
  const b = besideType("compare", operand("compare", SCALAR, right), left.type);
  if (isBlank(a) || isBlank(b)) return BLANK;
  if (sameType(a.type, b.type)) return test(op, a, b);
  if (isFactor(a.type)) return compareFactor(op, a, b);
  if (isFactor(b.type)) return compareFactor(MIRROR[op], b, a);
  const adoptedRight = isConstant(b) && adopt(b, a.type);
  if (adoptedRight) return test(op, a, adoptedRight);
  const adoptedLeft = isConstant(a) && adopt(a, b.type);
  if (adoptedLeft) return test(op, adoptedLeft, b);

  if (isBig(a.type) && isFloat(b.type)) return compareBigWithFloat(op, a, safeCast(b, "f64"));
  if (isFloat(a.type) && isBig(b.type)) return compare(MIRROR[op], b, a);
  const type = commonType(a.type, b.type);
  if (type) return test(op, convert("compare", a, type), convert("compare", b, type));
  if (!isNumber(a.type) || !isNumber(b.type)) throw mismatch(a, b);
  return b.type === "u64" ? compareSignedWithU64(op, a, b) : compareSignedWithU64(MIRROR[op], b, a);
}

/** Both ends are included. */
export function between(expr: Expr, low: Expr, high: Expr): Expr {
  return test("and", compare("ge", expr, low), compare("le", expr, high));
}
