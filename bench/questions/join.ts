import type { Question } from "../workload.ts";

// The join questions of db-benchmark. Each keeps every column of both tables.

/** `clashes` are the right table's other columns that `x` has too. */
function join(
  name: string,
  title: string,
  right: string,
  on: string,
  how: "inner" | "left",
  clashes: string[],
): Question {
  const renamed = clashes.map((column) => `${right}.${column} as ${column}_right`);
  return {
    name,
    title,
    large: true,
    lacuna: (tables) => tables.x.join(tables[right], { on, how }),
    sql: () => `select x.*, ${renamed}, v2 from x ${how} join ${right} using (${on})`,
    polars: (_, tables) => tables.x.join(tables[right], { on, how, suffix: "_right" }),
  };
}

export const JOIN: readonly Question[] = [
  join("j1", "Inner join on an integer, N/1e6 rows", "small", "id1", "inner", ["id4"]),
  join("j2", "Inner join on an integer, N/1e3 rows", "medium", "id2", "inner", [
    "id1",
    "id4",
    "id5",
  ]),
  join("j3", "Left join on an integer, N/1e3 rows", "medium", "id2", "left", ["id1", "id4", "id5"]),
  join("j4", "Inner join on text, N/1e3 rows", "medium", "id5", "inner", ["id1", "id2", "id4"]),
  join("j5", "Inner join on an integer, N rows", "big", "id3", "inner", [
    "id1",
    "id2",
    "id4",
    "id5",
    "id6",
  ]),
];
