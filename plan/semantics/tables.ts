import type { TableOp } from "../operators.ts";
import type { Rule } from "./rule.ts";

/** How many of the ascending `bounds` are at most `value`. */
export function countReached(bounds: ArrayLike<number>, value: number): number {
  let low = 0;
  for (let high = bounds.length; low < high;) {
    const middle = low + high >>> 1;
    if (bounds[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const TABLE_RULES: Record<TableOp, Rule> = {
  pick: ({ options }) => (index: number) => options.values![index] ?? options.values![0],
  search: ({ options }) => (value: number) => countReached(options.values as number[], value),
};
