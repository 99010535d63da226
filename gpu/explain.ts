import { type CallExpr, nodesOf } from "../plan/expr.ts";
import { compilePattern, type Refusal } from "../plan/pattern/mod.ts";
import { expressionsOf, type Plan } from "../plan/plan.ts";
import { printExpr } from "../plan/print_expr.ts";
import { graphOf } from "../plan/rules/walk.ts";

async function refusalOf({ op, options }: CallExpr): Promise<Refusal | undefined> {
  const pattern = await compilePattern(options.pattern!);
  const automaton = op === "matches"
    ? pattern.tester()
    : pattern.finder([options.index ?? 0], op === "extract" ? "first" : "every");
  return "reason" in automaton ? automaton : undefined;
}

/** What of `plan` is left to the host, as far as can be said without running it. */
export async function explainPlan(plan: Plan): Promise<string[]> {
  const lines: string[] = [];
  for (const expr of nodesOf(graphOf(plan).nodes.flatMap(expressionsOf))) {
    const refusal = expr.kind === "call" && expr.options.pattern && await refusalOf(expr);
    if (refusal) lines.push(`host: ${printExpr(expr)}, for each value, as ${refusal.reason}`);
  }
  return lines;
}
