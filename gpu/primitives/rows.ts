import { type Expr, nodesOf, rewriter } from "../../plan/expr.ts";
import { sliceRange } from "../../plan/plan.ts";
import { Evaluator } from "../expressions/evaluator.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import type { Job } from "../runtime/job.ts";
import type { Block } from "../runtime/memory.ts";
import { blocksOfPlanes } from "../storage/plane.ts";
import { blocksOf, isLeaf, leaf, sliceStored, type Stored } from "../storage/stored.ts";
import { aligned, gatherColumn, type Picks, picksOf } from "./gather.ts";
import type { Filtered } from "./measure.ts";
import { Selection } from "./selection.ts";

/**
 * A table that is not yet computed: expressions over leaves of `count` rows, for the rows that satisfy
 * `filters`. Whichever pass needs them computes them, and that is how steps fuse.
 */
export interface Rows extends Filtered {
  readonly columns: ReadonlyMap<string, Expr>;
}

/** Columns for one pass to write. More would gain little, and compile slowly. */
const COLUMNS_AT_ONCE = 16;

export function rowsOf(count: number, columns: Iterable<readonly [string, Stored]>): Rows {
  const leaves = Array.from(columns, ([name, stored]) => [name, leaf(stored, name)] as const);
  return { count, filters: [], columns: new Map(leaves) };
}

export function blocksOfRows({ filters, columns }: Rows): Block[] {
  const leaves = [...nodesOf([...filters, ...columns.values()])].filter(isLeaf);
  return blocksOf(leaves.map(({ stored }) => stored));
}

function mapLeaves({ columns }: Rows, count: number, change: (column: Stored) => Stored): Rows {
  const changed = new Map<Stored, Stored>();
  const rewrite = rewriter((expr) => {
    if (!isLeaf(expr)) return expr;
    if (!changed.has(expr.stored)) changed.set(expr.stored, change(expr.stored));
    return leaf(changed.get(expr.stored)!, expr.name);
  });
  const rewritten = Array.from(columns, ([name, expr]) => [name, rewrite(expr)] as const);
  return { count, filters: [], columns: new Map(rewritten) };
}

/** Some of `rows`, which have no filters. */
export function pickRows(job: Job, rows: Rows, picks: Picks): Rows {
  return mapLeaves(rows, picks.count, (column) => gatherColumn(job, column, picks));
}

/** The rows that satisfy the filters, in order, or a slice of those. */
export async function applyFilters(job: Job, rows: Rows, start = 0, end = Infinity): Promise<Rows> {
  const mark = job.mark();
  const selection = rows.filters.length === 0 ? undefined : new Selection(
    job,
    "filter",
    rows.count,
    (pass) => (new Evaluator(pass, rows.filters), "true"),
  );
  const count = selection ? await selection.count() : rows.count;
  const [from, to] = sliceRange(count, start, end);
  if (count === rows.count) {
    job.freeSince(mark);
    if (to - from === count) return { ...rows, filters: [] };
    return mapLeaves(rows, to - from, (column) => aligned(job, sliceStored(column, from, to)));
  }
  const indices = selection!.indices(to, from);
  job.freeSince(mark, blocksOfPlanes([indices]));
  return pickRows(job, rows, picksOf(indices, to - from));
}

/**
 * Computes expressions over leaves of `count` rows. Rows that fail `filters` stay, with arbitrary
 * values. With `quiet`, a value that fails is missing.
 */
export function storeColumns(
  job: Job,
  count: number,
  exprs: readonly Expr[],
  { filters = [], quiet = false }: { filters?: readonly Expr[]; quiet?: boolean } = {},
): Stored[] {
  const waiting = [...new Set(exprs)].filter((expr) => !isLeaf(expr));
  const stored = new Map<Expr, Stored>();
  for (let first = 0; first < waiting.length; first += COLUMNS_AT_ONCE) {
    const pass = new RowPass(job, "derive", count), evaluator = new Evaluator(pass, filters);
    for (const expr of waiting.slice(first, first + COLUMNS_AT_ONCE)) {
      const { present, words, fault } = quiet ? evaluator.value(expr) : evaluator.use(expr);
      const sound = fault ? pass.let(`${present} & (${fault} == 0u)`) : present;
      stored.set(expr, evaluator.store(expr, { present: sound, words }));
    }
    runPass(pass);
  }
  return exprs.map((expr) => isLeaf(expr) ? expr.stored : stored.get(expr)!);
}

export interface StoredTable {
  readonly count: number;
  readonly columns: ReadonlyMap<string, Stored>;
}

export async function storeRows(job: Job, rows: Rows): Promise<StoredTable> {
  const { count, columns } = await applyFilters(job, rows);
  const stored = storeColumns(job, count, [...columns.values()]);
  return { count, columns: new Map([...columns.keys()].map((name, i) => [name, stored[i]])) };
}

/** The same rows, all computed, so that every column is a leaf. */
export async function settle(job: Job, rows: Rows): Promise<Rows> {
  const { count, columns } = await storeRows(job, rows);
  return rowsOf(count, columns);
}
