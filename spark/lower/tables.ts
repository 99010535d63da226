import type { CallExpr } from "../../plan/expr.ts";
import type { TableOp } from "../../plan/operators.ts";
import type { Rule } from "./rule.ts";
import { constant } from "./storage.ts";
import { apply, choose, fn, strict, type Term } from "./terms.ts";

/** Spark folds the list into one constant, so it counts as one node. */
function listOf({ options }: CallExpr, type: CallExpr["type"]): Term {
  return { ...apply("array", options.values!.map((value) => constant(value, type))), size: 1 };
}

export const TABLE_RULES: Record<TableOp, Rule> = {
  pick: ([index], { call }) => fn("get", listOf(call, call.type), index),
  search([value], { call, share }): Term {
    const bounds = listOf(call, "int");
    let count = constant(0, "i32");
    for (let step = 2 ** (31 - Math.clz32(call.options.values!.length)); step >= 1; step /= 2) {
      const isReached = fn("<=", fn("get", bounds, fn("+", count, step - 1)), value);
      count = share(fn("+", count, choose(isReached, step, 0)), true);
    }
    return strict([value], count);
  },
};
