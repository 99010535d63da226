import { isScalar } from "../../columns/types.ts";
import {
  type CallExpr,
  type CaseExpr,
  type Expr,
  type LiteralExpr,
  literalExpr,
  nodesOf,
  rewriter,
} from "../expr.ts";
import { attemptOf, isScalarOp } from "../semantics/mod.ts";
import { expressionsOf, type Plan } from "../plan.ts";
import { graphOf, mapExpressions, rewritePlan } from "./walk.ts";

/**
 * Computes what does not depend on a row, and drops the branches and filters that this decides.
 *
 * ```text
 * filter x.gt(lit(2).mul(3)).and(true)   =>   filter x.gt(6)
 * ```
 *
 * A constant that throws is left alone, because no row may ever reach it. `x.and(false)` stays
 * too: `and` evaluates both sides, and `x` may throw.
 */
export function foldConstants(plan: Plan): Plan {
  if (!graphOf(plan).nodes.some(mayFold)) return plan;
  return rewritePlan(plan, (node) => {
    const folded = mapExpressions(node, rewriter(fold));
    return folded.kind === "filter" && isConstant(folded.predicate, true) ? folded.input : folded;
  });
}

function mayFold(node: Plan): boolean {
  if (node.kind === "filter" && isConstant(node.predicate, true)) return true;
  for (const expr of nodesOf(expressionsOf(node))) if (fold(expr) !== expr) return true;
  return false;
}

/** `hasConstants` in `optimise.ts` must see whatever this changes, or the rule is not loaded. */
function fold(expr: Expr): Expr {
  if (expr.kind === "call") return foldCall(expr);
  return expr.kind === "case" ? foldCase(expr) : expr;
}

function foldCall(call: CallExpr): Expr {
  const { op, args, type } = call;
  if (isScalarOp(op) && args.every(isScalarLiteral)) {
    const value = attemptOf(call)(...args.map((arg) => arg.value));
    return value === undefined ? call : literalExpr(value, type);
  }
  if (op === "and" || op === "or") {
    const neutral = args.findIndex((arg) => isConstant(arg, op === "and"));
    if (neutral >= 0) return args[1 - neutral];
  }
  return call;
}

function foldCase(expr: CaseExpr): Expr {
  if (!expr.branches.some(({ test }) => test.kind === "literal")) return expr;
  const certain = expr.branches.findIndex(({ test }) => isConstant(test, true));
  const otherwise = certain < 0 ? expr.otherwise : expr.branches[certain].value;
  const branches = (certain < 0 ? expr.branches : expr.branches.slice(0, certain))
    .filter(({ test }) => test.kind !== "literal");
  return branches.length === 0 ? otherwise : Object.freeze({ ...expr, branches, otherwise });
}

function isScalarLiteral(expr: Expr): expr is LiteralExpr {
  return expr.kind === "literal" && isScalar(expr.type);
}

function isConstant(expr: Expr, value: boolean): boolean {
  return expr.kind === "literal" && expr.value === value;
}
