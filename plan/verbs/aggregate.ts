import { quote } from "../../columns/show_value.ts";
import { type AggregateExpr, columnExpr, type Expr, operandsOf, withOperands } from "../expr.ts";
import type { Named, Plan } from "../plan.ts";
import { printExpr } from "../print_expr.ts";
import { aggregateNode, checkExprs, liftWindows, projectNode } from "./nodes.ts";
import { namer, passThrough } from "./schema.ts";

function perRowError(output: string, expr: Expr): TypeError {
  return new TypeError(
    `Cannot aggregate ${quote(output)}: ${printExpr(expr)} has a value for each row, not ` +
      `one for the group. Follow it with an aggregate such as sum() or first(), or use derive`,
  );
}

/**
 * An aggregate node for the outermost aggregates of `outputs`, with window nodes beneath it for what
 * they contain, and a projection above it for arithmetic on them.
 */
export function aggregateRows(
  input: Plan,
  keys: readonly string[],
  outputs: readonly Named<Expr>[],
  ordered: boolean,
): Plan {
  checkExprs("aggregate", input.schema, outputs.map(({ expr }) => expr));
  const keyNames = new Set(keys);
  const names = new Map<AggregateExpr, string>();
  for (const { name, expr } of outputs) {
    if (keyNames.has(name)) {
      throw new RangeError(
        `Cannot aggregate: ${quote(name)} is a group key. Give the result another name`,
      );
    }
    if (expr.kind === "aggregate" && !names.has(expr)) names.set(expr, name);
  }

  const outputNames = new Set(outputs.map(({ name }) => name));
  const fresh = namer((name) => keyNames.has(name) || outputNames.has(name));
  const done = new Map<Expr, Expr>();
  function perGroup(output: string, expr: Expr): Expr {
    if (expr.kind === "window" || expr.kind === "column" && !keyNames.has(expr.name)) {
      throw perRowError(output, expr);
    }
    if (expr.kind === "aggregate") {
      if (!names.has(expr)) names.set(expr, fresh(printExpr(expr)));
      return columnExpr(names.get(expr)!, expr.type);
    }
    if (!done.has(expr)) {
      const operands: Expr[] = [];
      for (const operand of operandsOf(expr)) operands.push(perGroup(output, operand));
      done.set(expr, withOperands(expr, operands));
    }
    return done.get(expr)!;
  }
  const results = outputs.map(({ name, expr }) => ({ name, expr: perGroup(name, expr) }));

  const { plan, exprs } = liftWindows(input, keys, [...names.keys()].flatMap(({ args }) => args));
  let next = 0;
  const columns = Array.from(names, ([expr, name]) => ({
    name,
    expr: withOperands(expr, expr.args.map(() => exprs[next++])) as AggregateExpr,
  }));
  const grouped = aggregateNode(plan, keys, columns, ordered);
  const keyColumns = grouped.schema.slice(0, keys.length).map(passThrough);
  return projectNode(grouped, [...keyColumns, ...results]);
}
