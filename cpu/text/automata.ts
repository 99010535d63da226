import { parseRegExpLiteral } from "@eslint-community/regexpp";
import { type Expr, nodesOf, rewriter } from "../../plan/expr.ts";
import { compilePattern } from "../../plan/pattern/mod.ts";
import { expressionsOf, type Plan } from "../../plan/plan.ts";
import { mapExpressions } from "../../plan/rules/walk.ts";
import type { TestedCall } from "./matches.ts";
import "./simd_search.ts";

/** The two longest runs of ASCII that every match holds. Searching for them is far faster. */
function requiredTexts(pattern: RegExp): string[] {
  const { alternatives } = parseRegExpLiteral(pattern).pattern, runs = [""];
  if (pattern.ignoreCase || alternatives.length > 1) return [];
  for (const element of alternatives[0].elements) {
    if (element.type !== "Character" || element.value > 127) runs.push("");
    else runs[runs.length - 1] += String.fromCharCode(element.value);
  }
  return runs.filter((run) => run.length >= 3).sort((a, b) => b.length - a.length).slice(0, 2)
    .map((run) => run.slice(0, 64));
}

/** `node` with an automaton beside the pattern of each `matches` that has one. */
export async function withAutomata(node: Plan): Promise<Plan> {
  const testers = new Map<RegExp | undefined, Pick<TestedCall["options"], "tester" | "required">>();
  for (const expr of nodesOf(expressionsOf(node))) {
    if (expr.kind !== "call" || expr.op !== "matches") continue;
    const pattern = expr.options.pattern!, tester = (await compilePattern(pattern)).tester();
    if (tester.kind === "tester") {
      testers.set(pattern, { tester, required: requiredTexts(pattern) });
    }
  }
  const attach = (expr: Expr): Expr =>
    expr.kind === "call" && expr.op === "matches"
      ? Object.freeze({
        ...expr,
        options: { ...expr.options, ...testers.get(expr.options.pattern) },
      })
      : expr;
  return mapExpressions(node, rewriter(attach));
}
