import type { Scalar } from "../../columns/column_data.ts";
import type { DataType } from "../../columns/types.ts";
import { countReached } from "../../plan/semantics/tables.ts";
import type { TableOp } from "../../plan/operators.ts";
import type { Rule } from "./rule.ts";
import { constant, sparkTypeOf } from "./storage.ts";
import { apply, cast, choose, fn, INTEGER, strict, type Term } from "./terms.ts";

/** Spark folds the list into one constant. Numbers go as one text, which it analyses far faster. */
export function listOf(values: readonly Scalar[], type: DataType): Term {
  const list = type === "string"
    ? apply("array", values.map((value) => constant(value, type)))
    : cast(fn("split", values.join(), ","), sparkTypeOf({ list: type, size: 1 }));
  return { ...list, size: 1 };
}

/** Spark has no loops. Even slices of the range each hold a few bounds, which are tested in turn. */
const search: Rule = ([value], { call, share }) => {
  const bounds = call.options.values as number[], [low] = bounds, high = bounds.at(-1)!;
  const width = Math.floor((high - low) / (4 * bounds.length)) + 1;
  const reached = Array.from(
    { length: Math.floor((high - low) / width) + 2 },
    (_, slice) => countReached(bounds, low + slice * width - 1),
  );
  const most = Math.max(...reached.slice(1).map((count, slice) => count - reached[slice]));
  const [least, greatest, step] = [low, high, width].map((it) => constant(it, "int"));
  const slice = fn(
    "div",
    fn("-", fn("least", fn("greatest", value, least), greatest), least),
    step,
  );
  const first = share(fn("get", listOf(reached, "i32"), cast(slice, INTEGER)), true);
  let count = first;
  for (let next = 0; next < most; next++) {
    const bound = fn("get", listOf(bounds, "int"), fn("+", first, next));
    count = fn("+", count, choose(fn("<=", bound, value), 1, 0));
  }
  return strict([value], count);
};

export const TABLE_RULES: Record<TableOp, Rule> = {
  pick: ([index], { call }) => fn("get", listOf(call.options.values!, call.type), index),
  search,
};
