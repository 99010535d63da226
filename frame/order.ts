import { isRecord } from "../columns/show_value.ts";
import type { Expr as Node } from "../plan/expr.ts";
import type { Named, Plan, SortKey } from "../plan/plan.ts";
import { printExpr } from "../plan/print_expr.ts";
import { argumentError } from "../plan/typing/arguments.ts";
import { deriveColumns } from "../plan/verbs/columns.ts";
import { keepFields } from "../plan/verbs/nodes.ts";
import { indexOf, namer } from "../plan/verbs/schema.ts";
import { run } from "./callbacks.ts";
import { Expr, nodeOf } from "./expr.ts";
import type { Plain, Typed } from "./types/operands.ts";

/** A key to order by, greatest first. */
export interface Descending<Key = string> {
  /** A column's name, or an expression. */
  readonly descending: Key;
}

/**
 * Orders by a column, or in a callback by an expression, from the greatest value down. Missing values
 * still come last.
 *
 * @example
 * ```ts
 * import { desc, fromColumns } from "lacuna";
 *
 * const data = fromColumns({ x: [2, null, -9] });
 * console.log(await data.sort(desc("x")).collect());
 * console.log(await data.sort((c) => [desc(c.x.abs())]).collect());
 * ```
 */
export function desc<const Key extends string | Typed<Plain | readonly unknown[]>>(
  key: Key,
): Descending<Key> {
  if (typeof key === "string" || key instanceof Expr) return Object.freeze({ descending: key });
  throw argumentError("use desc", "a column name or an expression", key);
}

/** What `order` makes of `input` with its computed keys as hidden columns, which then go. */
export function orderedBy(
  action: string,
  input: Plan,
  groups: readonly string[],
  keys: readonly unknown[],
  order: (input: Plan, by: readonly SortKey[]) => Plan,
): Plan {
  const computed: Named<Node>[] = [], fresh = namer((name) => indexOf(input.schema).has(name));
  const sortKeyOf = (key: unknown): SortKey => {
    const descending = isRecord(key) && "descending" in key, by = descending ? key.descending : key;
    if (typeof by === "string") return { name: by, descending };
    if (!(by instanceof Expr)) {
      throw argumentError(
        action,
        "a column name or desc(name), or a callback that gives keys",
        key,
      );
    }
    const expr = nodeOf(action, by), name = fresh(printExpr(expr));
    computed.push({ name, expr });
    return { name, descending };
  };
  const by = keys.flatMap((key) =>
    typeof key === "function"
      ? run(action, input.schema, key, (result) => [result].flat().map(sortKeyOf))
      : sortKeyOf(key)
  );
  if (computed.length === 0) return order(input, by);
  return keepFields(order(deriveColumns(input, groups, computed), by), input.schema);
}
