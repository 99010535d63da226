import { formatType } from "../columns/types.ts";
import type { Expr } from "./expr.ts";

/** An expression much as a user would write it. */
export function printExpr(expr: Expr): string {
  switch (expr.kind) {
    case "column":
      return expr.name;
    case "literal":
      return typeof expr.value === "string" ? JSON.stringify(expr.value) : String(expr.value);
    case "case":
    case "match":
    case "user":
      return `${expr.kind}<${formatType(expr.type)}>`;
    default: {
      const [first, ...rest] = expr.args.map(printExpr);
      return `${first === undefined ? "" : `${first}.`}${expr.op}(${rest.join(", ")})`;
    }
  }
}
