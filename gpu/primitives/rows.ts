import { isScalar } from "../../columns/types.ts";
import { type Expr, literalExpr, nodesOf, rewriter } from "../../plan/expr.ts";
import { sliceRange } from "../../plan/plan.ts";
import { test } from "../../plan/typing/build.ts";
import { Evaluator, storeGathered } from "../expressions/evaluator.ts";
import { gathered, isGathered } from "../expressions/gathered.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import type { Size } from "../runtime/guards.ts";
import type { Job } from "../runtime/job.ts";
import type { Block } from "../runtime/memory.ts";
import { blocksOfVectors, type Vector } from "../storage/vector.ts";
import {
  blocksOf,
  isLeaf,
  type Leaf,
  leaf,
  sliceStored,
  type Stored,
  storedOf,
  vectorsOf,
} from "../storage/stored.ts";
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
/** Hashing this many rows costs less than the readback that dropping some of them takes. */
const FEW_ROWS = 2 ** 15;
/** Filters that are known to remove few rows. */
const counted = new WeakSet<readonly Expr[]>();

export function rowsOf(count: number, columns: Iterable<readonly [string, Stored]>): Rows {
  const leaves = Array.from(columns, ([name, stored]) => [name, leaf(stored, name)] as const);
  return { count, filters: [], columns: new Map(leaves) };
}

export function blocksOfRows({ filters, columns }: Rows): Block[] {
  const read: Stored[] = [];
  for (const node of nodesOf([...filters, ...columns.values()])) {
    if (isLeaf(node)) read.push(node.stored);
    else if (isGathered(node)) read.push(node.source);
  }
  return blocksOf(read);
}

/** A vector of `count` row numbers as an expression. */
export function numberedBy(indices: Vector, count: number): Leaf {
  return leaf(storedOf("u32", count, { payload: [indices] }), "row");
}

/** Whether a row number is other than `NO_ROW`. */
export function hasRow(index: Expr): Expr {
  return test("ne", index, literalExpr(2 ** 32 - 1, "u32"));
}

function mapLeaves({ columns }: Rows, count: number, change: (column: Stored) => Expr): Rows {
  const changed = new Map<Stored, Expr>();
  const rewrite = rewriter((expr) => {
    if (!isLeaf(expr)) return expr;
    if (!changed.has(expr.stored)) changed.set(expr.stored, change(expr.stored));
    return changed.get(expr.stored)!;
  });
  const rewritten = Array.from(columns, ([name, expr]) => [name, rewrite(expr)] as const);
  return { count, filters: [], columns: new Map(rewritten) };
}

/**
 * Some of `rows`, whatever the filters say of them. Values move only where a
 * pass cannot reach them: in a column with parts, or in several chunks.
 */
export function pickRows(job: Job, rows: Rows, picks: Picks): Rows {
  const { count, gaps = false } = picks;
  const index = numberedBy(
    picks.indices ?? computeVector(job, "list rows", count, picks.index),
    count,
  );
  return mapLeaves(
    rows,
    count,
    (column) =>
      isScalar(column.type) && vectorsOf(column).every(({ chunks }) => chunks.length === 1)
        ? gathered(column, index, gaps)
        : leaf(gatherColumn(job, column, picks)),
  );
}

function passing(job: Job, { count, filters }: Rows): Selection {
  return new Selection(job, "filter", count, (pass) => (new Evaluator(pass, filters), "true"));
}

/** The rows that `indices` lists. If `size` is loose, some are `NO_ROW`, and stay behind a filter. */
export function listedRows(job: Job, rows: Rows, indices: Vector, size: Size): Rows {
  const filters = size.loose ? [hasRow(numberedBy(indices, size.rows))] : [];
  return { ...pickRows(job, rows, picksOf(indices, size.rows)), filters };
}

/**
 * The rows that satisfy the filters, in order. Where `suits` allows, spare rows may follow them.
 * `known` is those rows, if a pass has already found them.
 */
export async function keptRows(
  job: Job,
  rows: Rows,
  suits: (count: number) => boolean,
  known?: Selection,
): Promise<Rows> {
  if (rows.filters.length === 0) return rows;
  const mark = job.mark(),
    selection = known ?? passing(job, rows),
    size = await selection.size(suits);
  if (size.rows === rows.count) {
    job.freeSince(mark);
    return size.loose ? rows : { ...rows, filters: [] };
  }
  const indices = selection.indices(size.rows);
  job.freeSince(mark, blocksOfVectors([indices]));
  return listedRows(job, rows, indices, size);
}

/**
 * Fewer rows, for a step that can heed filters but costs much for each row. A job with no read to
 * spare drops none, unless there are over `most`.
 */
export async function compact(job: Job, rows: Rows, most = Infinity): Promise<Rows> {
  if (rows.count <= FEW_ROWS || !job.mayRead && rows.count <= most) return rows;
  if (rows.filters.length === 0 || counted.has(rows.filters)) return rows;
  return await compactTo(job, rows);
}

/** As {@link compact}, whatever it costs. `known` is as {@link keptRows} has it. */
export async function compactTo(job: Job, rows: Rows, known?: Selection): Promise<Rows> {
  const kept = await keptRows(job, rows, () => true, known);
  counted.add(kept.filters);
  return kept;
}

/** Exactly the rows that satisfy the filters, in order, or a slice of those. */
export async function applyFilters(job: Job, rows: Rows, start = 0, end = Infinity): Promise<Rows> {
  const mark = job.mark();
  const selection = rows.filters.length === 0 ? undefined : passing(job, rows);
  const count = selection ? await selection.count() : rows.count;
  const [from, to] = sliceRange(count, start, end);
  if (count === rows.count) {
    job.freeSince(mark);
    if (to - from === count) return { ...rows, filters: [] };
    return mapLeaves(
      rows,
      to - from,
      (column) => leaf(aligned(job, sliceStored(column, from, to))),
    );
  }
  const indices = selection!.indices(to, from);
  job.freeSince(mark, blocksOfVectors([indices]));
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
  const stored = new Map<Expr, Stored>(), indices = new Map<Expr, Vector>(), waiting: Expr[] = [];
  for (const expr of new Set(exprs)) {
    if (isGathered(expr)) stored.set(expr, storeGathered(job, count, expr, indices));
    else if (!isLeaf(expr)) waiting.push(expr);
  }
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

/** The same rows and filters, with the columns computed for which `chosen` holds. */
export function withStored(job: Job, rows: Rows, chosen: (expr: Expr) => boolean): Rows {
  const entries = [...rows.columns].filter(([, expr]) => chosen(expr)),
    columns = new Map(rows.columns);
  const stored = storeColumns(job, rows.count, entries.map(([, expr]) => expr), rows);
  entries.forEach(([name], i) => columns.set(name, leaf(stored[i], name)));
  return { ...rows, columns };
}

/** The same rows, with their filters computed, as one that is a leaf. */
export function withOneFilter(job: Job, rows: Rows): Rows {
  const { count, filters } = rows;
  if (filters.length === 0 || filters.length === 1 && isLeaf(filters[0])) return rows;
  const passes = (pass: RowPass): string => (new Evaluator(pass, filters), "1u");
  const payload = [computeVector(job, "filter", count, passes, 1)];
  return { ...rows, filters: [leaf(storedOf("bool", count, { payload }))] };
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
export async function materialise(job: Job, rows: Rows): Promise<Rows> {
  const { count, columns } = await storeRows(job, rows);
  return rowsOf(count, columns);
}
