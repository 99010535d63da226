import { type DataType, INTEGER_RANGE, isFloat, isInteger } from "../../columns/types.ts";
import { callExpr, type Expr, literalExpr } from "../expr.ts";
import type { CompareOp, NumberOp } from "../operators.ts";
import { ifElse, operand, safeCast, test } from "./build.ts";
import { convert } from "./convert.ts";
import { INTEGER, NUMBER } from "./families.ts";
import { adopt, isBig, isBlank, isConstant } from "./literals.ts";

export type ArithmeticOp = "add" | "sub" | "mul" | "intDiv" | "mod";
type FloatOp = "div" | "sqrt" | "pow" | "exp" | "log" | "sin" | "cos";
type WideType = "int" | "i64" | "u64" | "f64";

/** The type in which values of `type` are added. */
export function wideType(type: DataType): WideType {
  return isFloat(type) ? "f64" : isBig(type) ? type : "int";
}

/** A number operand as `f64`. */
export function asFloat(action: string, expr: Expr): Expr {
  return convert(action, operand(action, NUMBER, expr), "f64");
}

function arithmeticType(a: Expr, b: Expr): WideType {
  if (isBlank(a) || isBlank(b)) return wideType(isBlank(a) ? b.type : a.type);
  const left = wideType(a.type), right = wideType(b.type);
  if (left === right) return left;
  if (left === "f64" || right === "f64") return "f64";
  if (isConstant(b) && isBig(right) && adopt(b, left)) return left;
  if (isConstant(a) && isBig(left) && adopt(a, right)) return right;
  return isBig(left) ? left : right;
}

/** A `u64` with a signed integer. A negative one has no `u64`, though the result may. */
function mixedSigns(op: ArithmeticOp, a: Expr, b: Expr): Expr {
  const [unsigned, signed] = a.type === "u64" ? [a, b] : [b, a], wide = safeCast(signed, "i64");
  const big = (op: ArithmeticOp, x: Expr, y: Expr): Expr => callExpr(op, "u64", [x, y]);
  const [zero, one] = [0n, 1n].map((value) => literalExpr(value, "u64"));
  const plain = big(op, convert(`use ${op}`, a, "u64"), convert(`use ${op}`, b, "u64"));
  // One less than its size, which for the least `i64` still fits.
  const less = callExpr("cast", "u64", [callExpr("sub", "i64", [literalExpr(-1n, "i64"), wide])]);
  const size = big("add", less, one),
    orZero = (x: Expr): Expr => ifElse(test("eq", x, zero), x, plain);
  const ifNegative = {
    add: () => big("sub", unsigned, size),
    sub: () => signed === b ? big("add", a, size) : plain,
    mul: () => orZero(unsigned),
    intDiv: () => signed === b ? orZero(a) : plain,
    mod: () =>
      signed === b
        ? orZero(big("mod", a, size))
        : big("sub", big("sub", b, big("mod", less, b)), one),
  }[op];
  if (isConstant(signed)) return signed.value as number < 0 ? ifNegative() : plain;
  return ifElse(test("lt", wide, literalExpr(0n, "i64")), ifNegative(), plain);
}

export function arithmetic(op: ArithmeticOp, a: Expr, b: Expr): Expr {
  const action = `use ${op}`;
  operand(action, NUMBER, a);
  operand(action, NUMBER, b);
  const type = arithmeticType(a, b);
  const isSigned = ({ type }: Expr): boolean => isInteger(type) && INTEGER_RANGE[type][0] < 0n;
  if (type === "u64" && isSigned(a.type === "u64" ? b : a)) return mixedSigns(op, a, b);
  return callExpr(op, type, [convert(action, a, type), convert(action, b, type)]);
}

export function floatCall(op: FloatOp, args: readonly Expr[]): Expr {
  return callExpr(op, "f64", args.map((arg) => asFloat(`use ${op}`, arg)));
}

export function isNaN(expr: Expr): Expr {
  return test("isNaN", asFloat("use isNaN", expr));
}

/** An integer operand, extended to at least 32 bits. */
export function asBits(action: string, expr: Expr): Expr {
  const { type } = operand(action, INTEGER, expr);
  return convert(action, expr, type === "u32" || type === "int" || isBig(type) ? type : "i32");
}

export type Float = Expr | number;

export function float(value: Float): Expr {
  return typeof value === "number" ? literalExpr(value, "f64") : value;
}

export function floatOp(op: NumberOp, ...args: Float[]): Expr {
  return callExpr(op, "f64", args.map(float));
}

export function floatTest(op: CompareOp, a: Float, b: Float): Expr {
  return test(op, float(a), float(b));
}

export const add = (a: Float, b: Float): Expr => floatOp("add", a, b);
export const sub = (a: Float, b: Float): Expr => floatOp("sub", a, b);
export const mul = (a: Float, b: Float): Expr => floatOp("mul", a, b);
export const div = (a: Float, b: Float): Expr => floatOp("div", a, b);

export function isFinite(x: Expr): Expr {
  return floatTest("lt", floatOp("abs", x), Infinity);
}
