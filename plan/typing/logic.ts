import { type DataType, formatType, holdsList, holdsVariableList } from "../../columns/types.ts";
import type { Expr } from "../expr.ts";
import { caseExpr, test } from "./build.ts";
import { unify } from "./convert.ts";
import { BLANK, isBlank } from "./literals.ts";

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

/** The first operand that is present. */
export function coalesced(action: string, operands: readonly Expr[]): Expr {
  const typed = operands.filter((expr) => !isBlank(expr));
  if (typed.length < 2) return typed[0] ?? BLANK;
  const values = alternatives(action, typed), last = values.pop()!;
  return caseExpr(values.map((value) => ({ test: isPresent(value), value })), last);
}
