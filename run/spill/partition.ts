import { callExpr, columnExpr, literalExpr, type WindowExpr } from "../../plan/expr.ts";
import type { Field, Plan, Schema, SortKey } from "../../plan/plan.ts";
import { safeCast } from "../../plan/typing/build.ts";
import { rowNumber } from "../../plan/typing/windows.ts";
import { keepFields, projectNode, windowNode } from "../../plan/verbs/nodes.ts";
import { indexOf, namer, passThrough } from "../../plan/verbs/schema.ts";
import { mapPieces } from "../gather.ts";
import type { Pieces, Scheduler } from "../scheduler.ts";
import type { Page } from "./pages.ts";
import { compareKeys, type Key, Run } from "./runs.ts";
import { Spool } from "./spool.ts";
import { PAGES_PER_BATCH, Store } from "./store.ts";

// Rows past memory are partitioned by ranges of their keys. The engine sorts each batch into a run.
// The first key of every page is then an even sample of all keys, and a range is a slice of each
// run, which a binary search finds. So the host copies rows, but never loops over them.

/** Pages that a cut divides make a partition larger or smaller than was aimed at. */
const FILL = 0.75;

export function sortNode(input: Plan, by: readonly SortKey[]): Plan {
  return { kind: "sort", schema: input.schema, input, by };
}

export function ascending(names: readonly string[]): SortKey[] {
  return names.map((name) => ({ name, descending: false }));
}

/** A column for the numbers of at most `rows` rows, with a name that `schema` lacks. */
export function rowField(schema: Schema, rows = Infinity): Field {
  const name = namer((name) => indexOf(schema).has(name))("row");
  return { name, type: rows < 2 ** 32 ? "u32" : "int" };
}

/** `input` with `offset` added to its `int` column of the name of `field`, which the sums fit. */
export function shifted(input: Plan, { name, type }: Field, offset: number): Plan {
  const sum = callExpr("add", "int", [columnExpr(name, "int"), literalExpr(offset, "int")]);
  const expr = safeCast(sum, type);
  return projectNode(
    input,
    input.schema.map((of) => of.name === name ? { name, expr } : passThrough(of)),
  );
}

/** `input`, then a column that numbers its rows from `first`. */
export function numbered(input: Plan, row: Field, first: number): Plan {
  const numbers = { name: row.name, expr: rowNumber() as WindowExpr };
  return shifted(windowNode(input, [], [numbers]), row, first);
}

/** All the rows of one input, in runs that are each sorted stably. */
export interface Runs {
  readonly schema: Schema;
  readonly by: readonly SortKey[];
  /** In the order of the input. */
  readonly runs: readonly Run[];
}

/** With `row`, each row gains its position in the input as that column. */
export async function sortIntoRuns(
  store: Store,
  input: { readonly pieces: Pieces; readonly schema: Schema },
  by: readonly SortKey[],
  row?: Field,
): Promise<Runs> {
  const { scheduler } = store, schema = row ? [...input.schema, row] : input.schema;
  let runs: Run[] = [], seen = 0;
  const sorted = scheduler.results(
    input.pieces,
    (piece) => scheduler.collect(sortNode(row ? numbered(piece, row, seen) : piece, by)),
  );
  for await (const table of sorted) {
    if (table.rowCount === 0) continue;
    runs.push(new Run(schema, by));
    runs.at(-1)!.append(store, table);
    seen += table.rowCount;
  }
  while (runs.length > PAGES_PER_BATCH) {
    // Only as many are merged as must be.
    const merged: Run[] = [];
    while (runs.length > 0 && merged.length + runs.length > PAGES_PER_BATCH) {
      const count = Math.min(PAGES_PER_BATCH, merged.length + runs.length - PAGES_PER_BATCH + 1);
      const run = new Run(schema, by),
        pieces = merge(store, { schema, by, runs: runs.splice(0, count) });
      for await (const table of scheduler.tables(pieces)) run.append(store, table);
      merged.push(run);
    }
    runs = [...merged, ...runs];
  }
  return { schema, by, runs };
}

interface Sample {
  readonly key: Key;
  readonly run: number;
  readonly page: number;
  readonly size: number;
}

/** The first row of every page, in the order of a stable sort. */
function samplesOf(runs: readonly Run[], by: readonly SortKey[]): Sample[] {
  return runs
    .flatMap(({ firsts, pages }, run) =>
      firsts.map((key, page) => ({ key, run, page, size: pages[page].size }))
    )
    .sort((a, b) => compareKeys(by, a.key, b.key));
}

/** All the rows in order. Ties are cut by position, so no key is too common. */
export function* merge({ batch }: Store, { schema, by, runs }: Runs): Generator<Plan> {
  const sorted = (slices: Page[][]): Plan => {
    const rows = new Spool(schema, slices.flat(), batch).piece();
    return slices.filter((pages) => pages.length > 0).length > 1 ? sortNode(rows, by) : rows;
  };
  let filled = 0;
  for (const { key, run, page, size } of samplesOf(runs, by)) {
    if (filled > 0 && filled + size > FILL * batch) {
      yield sorted(
        runs.map((of, i) => i === run ? of.takePages(page) : of.takeBefore(key, i < run)),
      );
      filled = 0;
    }
    filled += size;
  }
  yield sorted(runs.map((of) => of.takePages()));
}

/** The rows of `pieces`, sorted stably. */
export async function* sortPieces(
  scheduler: Scheduler,
  pieces: Pieces,
  schema: Schema,
  by: readonly SortKey[],
): AsyncGenerator<Plan> {
  using store = new Store(scheduler);
  yield* merge(store, await sortIntoRuns(store, { pieces, schema }, by));
}

/** The rows of `pieces` in the order of their columns `rows`, which are then dropped. */
export function inRowOrder(
  scheduler: Scheduler,
  pieces: Pieces,
  schema: Schema,
  rows: readonly Field[],
): AsyncGenerator<Plan> {
  const names = rows.map(({ name }) => name);
  const kept = schema.filter(({ name }) => !names.includes(name));
  const sorted = sortPieces(scheduler, pieces, schema, ascending(names));
  return mapPieces(sorted, (piece) => keepFields(piece, kept));
}

/** All the rows that have the keys of some range. Rows with one key keep their order. */
export interface Partition {
  /** Those of each input. */
  readonly sides: readonly Spool[];
  /** Set where one key alone has more rows than suit a batch. */
  readonly key?: Key;
}

/** The rows of one or more inputs in key order, cut only where the key changes. */
export function* partitions({ batch }: Store, inputs: readonly Runs[]): Generator<Partition> {
  const [{ by }] = inputs, most = FILL * batch;
  function* cut(take: (run: Run) => Page[], key?: Key): Generator<Partition> {
    const sides = inputs.map(({ schema, runs }) => new Spool(schema, runs.flatMap(take), batch));
    const size = sides.reduce((sum, side) => sum + side.size, 0);
    if (sides.some((side) => side.rowCount > 0)) {
      yield { sides, key: size > most ? key : undefined };
    }
  }
  const samples = samplesOf(inputs.flatMap(({ runs }) => runs), by);
  for (let i = 0, filled = 0; i < samples.length;) {
    const { key } = samples[i];
    let size = 0;
    while (i < samples.length && compareKeys(by, samples[i].key, key) === 0) {
      size += samples[i++].size;
    }
    const isCommon = size > most / 2;
    if (isCommon || filled + size > most) {
      yield* cut((run) => run.takeBefore(key, false));
      filled = 0;
    }
    if (isCommon) yield* cut((run) => run.takeBefore(key, true), key);
    else filled += size;
  }
  yield* cut((run) => run.takePages());
}

/** A step over whole groups of `keys`, in key order: `one` for a group too large for `many`. */
export async function* byGroups(
  scheduler: Scheduler,
  input: { readonly pieces: Pieces; readonly schema: Schema; readonly row?: Field },
  keys: readonly string[],
  many: (groups: Plan) => Plan,
  one: (group: Spool) => Pieces,
): AsyncGenerator<Plan> {
  using store = new Store(scheduler);
  const runs = await sortIntoRuns(store, input, ascending(keys), input.row);
  for (const { sides: [rows], key } of partitions(store, [runs])) {
    yield* key ? one(rows) : [many(rows.piece())];
  }
}
