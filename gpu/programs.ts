/** Keeps the programs of queries on resident columns, by the shape of their plans. */

import type { Table } from "../columns/column_data.ts";
import type { LiteralExpr } from "../plan/expr.ts";
import { type Shape, ShapeCache } from "../plan/shape.ts";
import { constantWords } from "./expressions/value.ts";
import type { Job } from "./runtime/job.ts";
import type { Program } from "./runtime/program.ts";

interface Entry {
  readonly program: Program<Table>;
  readonly constants: readonly LiteralExpr[];
  /** Those of them that the program takes as parameters. Any other must stay as it was. */
  readonly open: ReadonlySet<object>;
}

const programs = new ShapeCache<Entry>();

/** The result of the program that is kept for `shape`, if there is one and it can run. */
export function runKept(job: Job, shape: Shape): Promise<Table | undefined> | undefined {
  const entry = programs.get(shape);
  if (entry === undefined) return undefined;
  const changed = new Map<object, number[]>();
  for (const [i, old] of entry.constants.entries()) {
    const { type, value } = shape.constants[i];
    if (Object.is(value, old.value)) continue;
    if (!entry.open.has(old)) return undefined;
    changed.set(old, constantWords(type, value!));
  }
  return entry.program.run(job, (constant) => changed.get(constant));
}

export function keep(shape: Shape, program: Program<Table>): void {
  programs.set(shape, { program, constants: shape.constants, open: program.constants });
}
