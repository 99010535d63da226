import { formatScalar } from "../columns/format_scalar.ts";
import { scalarAt } from "../columns/scalars.ts";
import { showValue } from "../columns/show_value.ts";
import { isNumber, type ScalarType } from "../columns/types.ts";
import { relationshipError } from "../plan/errors.ts";
import { columnExpr, literalExpr } from "../plan/expr.ts";
import type { Plan } from "../plan/plan.ts";
import { graphOf } from "../plan/rules/walk.ts";
import { aggregate } from "../plan/typing/aggregates.ts";
import { compare } from "../plan/typing/compare.ts";
import { aggregateRows } from "../plan/verbs/aggregate.ts";
import { filterNode } from "../plan/verbs/nodes.ts";
import { dropMissingRows, headRows } from "../plan/verbs/rows.ts";
import { namer } from "../plan/verbs/schema.ts";
import { collectPlan } from "./execute.ts";

/** The least value of `keys` that repeats in `side` and how often, if any does. */
async function repeatIn(side: Plan, keys: readonly string[]): Promise<string | undefined> {
  const name = namer((name) => keys.includes(name))("rows"), unique = [...new Set(keys)];
  const size = { name, expr: aggregate("count", []) };
  const sizes = aggregateRows(dropMissingRows(side, unique), unique, [size], true);
  const repeats = compare("gt", columnExpr(name, "int"), literalExpr(1, "int"));
  const { rowCount, columns } = await collectPlan(headRows(filterNode(sizes, repeats), 1));
  if (rowCount === 0) return undefined;
  const values = keys.map((key) => {
    const data = columns.get(key)!, value = scalarAt(data, 0)!;
    const text = formatScalar(value, data.type as ScalarType);
    return isNumber(data.type) ? text : showValue(text);
  });
  return `${values.join(", ")} is in ${scalarAt(columns.get(name)!, 0)} rows`;
}

/** `error`, from a join of `plan` whose `relationship` failed, with a key that repeats. */
export async function withRepeatedKey(error: Error, plan: Plan): Promise<Error> {
  for (const join of graphOf(plan).nodes) {
    if (join.kind !== "join" || join.relationship === undefined) continue;
    for (const side of ["right", "left"] as const) {
      if (side === "left" && join.relationship !== "one-to-one") continue;
      const found = await repeatIn(join[side], join[`${side}Keys`]).catch(() => undefined);
      if (found) return new RangeError(`${relationshipError(join, side).message}: ${found}`);
    }
  }
  return error;
}
