import type { SortKey } from "../plan/plan.ts";
import { argumentError, checkText } from "../plan/typing/arguments.ts";

/** A column to order by, greatest first. */
export interface Descending<Name extends string = string> {
  /** The column's name. */
  readonly descending: Name;
}

/**
 * Orders by a column from the greatest value down. Missing values still come last.
 *
 * @example
 * ```ts
 * import { desc, fromColumns } from "lacuna";
 *
 * console.log(await fromColumns({ x: [2, null, 9] }).sort(desc("x")).collect());
 * ```
 */
export function desc<const Name extends string>(name: Name): Descending<Name> {
  checkText("use desc", "a column name", name);
  return Object.freeze({ descending: name });
}

export function sortKeysOf(action: string, keys: readonly unknown[]): SortKey[] {
  return keys.map((key) => {
    if (typeof key === "string") return { name: key, descending: false };
    const name = (key as Descending | null | undefined)?.descending;
    if (typeof name === "string") return { name, descending: true };
    throw argumentError(action, "a column name or desc(name)", key);
  });
}
