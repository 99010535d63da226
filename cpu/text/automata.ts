import { type Expr, nodesOf, rewriter } from "../../plan/expr.ts";
import { compilePattern } from "../../plan/pattern/mod.ts";
import type { Tester } from "../../plan/pattern/tables.ts";
import { expressionsOf, type Plan } from "../../plan/plan.ts";
import { mapExpressions } from "../../plan/rules/walk.ts";

/** `node` with an automaton beside the pattern of each `matches` that has one. */
export async function withAutomata(node: Plan): Promise<Plan> {
  const testers = new Map<RegExp | undefined, Tester>();
  for (const expr of nodesOf(expressionsOf(node))) {
    if (expr.kind !== "call" || expr.op !== "matches") continue;
    const tester = (await compilePattern(expr.options.pattern!)).tester();
    if (tester.kind === "tester") testers.set(expr.options.pattern, tester);
  }
  const attach = (expr: Expr): Expr =>
    expr.kind === "call" && expr.op === "matches"
      ? Object.freeze({
        ...expr,
        options: { ...expr.options, tester: testers.get(expr.options.pattern) },
      })
      : expr;
  return mapExpressions(node, rewriter(attach));
}
