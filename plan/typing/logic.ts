import { type DataType, formatType, holdsList, holdsVariableList } from "../../columns/types.ts";
import { type Expr, literalExpr } from "../expr.ts";
import { checkFlag, checkOptions } from "./arguments.ts";
import { balanced, caseExpr, ifElse, operand, test } from "./build.ts";
import { unify } from "./convert.ts";
import { BOOLEAN, SCALAR } from "./families.ts";
import { BLANK, isBlank } from "./literals.ts";

export function logic(op: "and" | "or" | "not", args: readonly Expr[]): Expr {
  return test(op, ...args.map((arg) => operand(`use ${op}`, BOOLEAN, arg)));
}

export function isPresent(expr: Expr): Expr {
  return test("not", test("isMissing", expr));
}

function refuseLists(action: string, type: DataType): void {
  if (!holdsList(type) || action !== "use match" && holdsVariableList(type)) return;
  throw new TypeError(
    `Cannot ${action}: the result would be ${
      formatType(type)
    }, and only elements of a list can be ` +
      `chosen between. Take one with get`,
  );
}

/** The alternatives of a case or a match, converted to one type. */
export function alternatives(action: string, values: readonly Expr[]): Expr[] {
  const unified = unify(action, values);
  refuseLists(action, unified[0].type);
  return unified;
}

/** `values` has one entry for each test, then one for when no test is true. */
export function choose(tests: readonly Expr[], values: readonly Expr[]): Expr {
  const checked = tests.map((expr) => operand("use when", BOOLEAN, expr));
  if (values.every(isBlank)) return BLANK;
  const unified = alternatives("use when", values);
  return caseExpr(checked.map((test, i) => ({ test, value: unified[i] })), unified[tests.length]);
}

export function fillMissing(expr: Expr, filler: Expr): Expr {
  if (isBlank(expr)) return filler;
  if (isBlank(filler)) return expr;
  const [value, fill] = alternatives("use fillMissing", [expr, filler]);
  return ifElse(test("isMissing", value), fill, value);
}

/** The first operand that is present. */
export function coalesced(action: string, operands: readonly Expr[]): Expr {
  const typed = operands.filter((expr) => !isBlank(expr));
  if (typed.length < 2) return typed[0] ?? BLANK;
  const values = alternatives(action, typed), last = values.pop()!;
  return caseExpr(values.map((value) => ({ test: isPresent(value), value })), last);
}

/** The least or greatest operand. It is missing if any is, or with `skipMissing` if all are. */
export function extreme(
  name: "least" | "greatest",
  operands: readonly Expr[],
  options?: unknown,
): Expr {
  const action = `use ${name}`;
  const { skipMissing = false } = checkOptions(action, options, ["skipMissing"]);
  const skips = checkFlag(action, "skipMissing", skipMissing);
  if (operands.length === 0) throw new TypeError(`Cannot ${action}: it was given no values`);
  const unified = unify(action, operands.map((expr) => operand(action, SCALAR, expr)));
  return balanced(unified, (a, b) => {
    const first = test(name === "least" ? "le" : "ge", a, b);
    if (skips) return ifElse(test("or", first, test("isMissing", b)), a, b);
    return caseExpr(
      [{ test: first, value: a }, { test: test("not", first), value: b }],
      literalExpr(null, a.type),
    );
  });
}
