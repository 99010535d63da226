import { quote } from "../columns/show_value.ts";
import type { DataType } from "../columns/types.ts";
import { unknownName } from "../plan/typing/arguments.ts";

/** The `columns`, `types` and `integers` options of a reader. */
export interface Selection {
  readonly columns?: readonly string[];
  readonly types: ReadonlyMap<string, DataType>;
  readonly integers?: "bigint" | "number";
}

/** The columns to read, of those that a file has. Throws if the selection names another. */
export function selectNames(
  available: readonly string[],
  { columns, types }: Selection,
  label: string,
): readonly string[] {
  const counts = new Map<string, number>();
  for (const name of available) counts.set(name, (counts.get(name) ?? 0) + 1);
  for (const name of [...columns ?? [], ...types.keys()]) {
    if (!counts.has(name)) throw unknownName(`read ${label}`, "column", name, available);
  }
  const repeated = (columns ?? available).find((name) => counts.get(name)! > 1);
  if (repeated === undefined) return columns ?? available;
  throw new TypeError(
    `Cannot read ${label}: two columns are named ${quote(repeated)}. ` +
      "The `columns` option reads around them",
  );
}
