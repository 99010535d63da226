import type { ColumnData, Scalar, Table } from "../../columns/column_data.ts";
import { columnOfScalars, scalarAt } from "../../columns/scalars.ts";
import type { ListType, ScalarType } from "../../columns/types.ts";
import { interpolate } from "../../cpu/numbers.ts";
import { selectColumns } from "../../cpu/rows.ts";
import {
  type AggregateExpr,
  columnExpr,
  columnsOf,
  type Expr,
  followsRowOrder,
} from "../../plan/expr.ts";
import {
  type AggregateNode,
  type DescribeNode,
  type Named,
  type Plan,
  type Schema,
  withInputs,
} from "../../plan/plan.ts";
import { expandDescribe } from "../../plan/rules/expand_describe.ts";
import { aggregateExpr } from "../../plan/typing/aggregates.ts";
import { test } from "../../plan/typing/build.ts";
import { aggregateNode, filterNode, keepFields, projectNode } from "../../plan/verbs/nodes.ts";
import { namesOf, schemaOfTable } from "../../plan/verbs/schema.ts";
import { host } from "../../platform/host.ts";
import { type Batch, scanOf } from "../batches.ts";
import { isDevice } from "../budget.ts";
import { bySize, gather, wholeOr } from "../gather.ts";
import type { Demand, Pieces, Scheduler } from "../scheduler.ts";
import { inputRows, readsStream, tableSize } from "../sizes.ts";
import {
  ascending,
  byGroups,
  partitions,
  rowField,
  sortIntoRuns,
  sortNode,
} from "../spill/partition.ts";
import type { Spool } from "../spill/spool.ts";
import { Store, wholeOrSpooled } from "../spill/store.ts";
import { AggregateFold } from "./aggregate_fold.ts";
import { DeviceFold } from "./device_fold.ts";
import { foldInScan } from "./fold_in_scan.ts";
import { merges } from "./partial_aggregates.ts";

/** The host merges fewer groups in less time than the shaders for it take to compile. */
const MANY_GROUPS = 2 ** 18;
/** A file's readers use every core already, and each further worker takes tens of megabytes. */
const THREADS_BESIDE_READERS = 3;
/** Writing and reading a group's partial result takes the host as long as merging so many rows. */
const ROWS_PER_GROUP = 16;
/** On the host, a piece with few groups need be no larger, and then stays in the cache. */
const LEAST_PIECE = 2 ** 22, PIECE_PER_RESULT = 256;

/** The fields of `schema` that are among `keys` or that `exprs` read. */
export function fieldsUsed(
  schema: Schema,
  exprs: readonly Expr[],
  keys: readonly string[] = [],
): Schema {
  const used = new Set([...keys, ...columnsOf(exprs)]);
  return schema.filter(({ name }) => used.has(name));
}

export async function* aggregate(scheduler: Scheduler, given: AggregateNode): AsyncGenerator<Plan> {
  const { keys, columns } = given, exprs = columns.map(({ expr }) => expr);
  const input = keepFields(given.input, fieldsUsed(given.input.schema, exprs, keys));
  const node = { ...given, input }, over = (rows: Plan): Plan => withInputs(node, [rows]);
  const demand = { unordered: !exprs.some(followsRowOrder) };
  const one = async function* (group: Spool): AsyncGenerator<Plan> {
    yield scanOf(await aggregateGroup(scheduler, node, group), node.schema);
  };
  if (columns.every(merges) && (yield* fold(scheduler, node, demand))) return;
  yield* keys.length === 0 ? wholeOrSpooled(scheduler, node, one) : wholeOr(
    scheduler,
    node,
    (pieces) => byGroups(scheduler, { pieces, schema: input.schema }, keys, over, one),
    demand,
  );
}

export function describe(scheduler: Scheduler, node: DescribeNode): Pieces {
  const expanded = (rows: Spool): Plan => expandDescribe(withInputs(node, [rows.scan()]));
  return wholeOrSpooled(scheduler, node, (rows) => scheduler.pieces(expanded(rows)));
}

/** Merges the partial results of batches. If the groups outgrow a batch, it gives nothing and false. */
async function* fold(
  scheduler: Scheduler,
  node: AggregateNode,
  demand: Demand,
): AsyncGenerator<Plan, boolean> {
  const { batch, load } = scheduler.budget;
  let fits = true;
  const folded = new AggregateFold(node);
  async function* merged(partials: AsyncIterable<Table>): AsyncGenerator<Plan> {
    for await (const table of partials) {
      folded.add(table);
      if (!(fits = folded.size <= batch)) return;
    }
    yield* scheduler.pieces(scanOf(folded.finish(), node.schema));
  }
  const ofPieces = (pieces: Pieces): Pieces => merged(partialResults(scheduler, folded, pieces));
  const early = await foldInScan(scheduler, node, folded.partial(node.input));
  if (early?.whole) {
    for await (const table of early.tables) yield* scheduler.pieces(scanOf(table, node.schema));
    return true;
  }
  // A file's batches are small. Joining many first leaves far fewer partial results to merge.
  const most = Math.min(batch, load / 2);
  const later = (): number =>
    folded.takesRows ? 0 : Math.min(most, Math.max(LEAST_PIECE, PIECE_PER_RESULT * folded.size));
  yield* early ? merged(early.tables) : readsStream(node.input)
    ? bySize(
      gather(scheduler, node.input, most, demand, isDevice(scheduler.engine) ? undefined : later),
      (rows) => [withInputs(node, [rows])],
      ofPieces,
    )
    : ofPieces(scheduler.pieces(node.input, demand));
  return fits;
}

/** The partial results of `pieces` in order. Once they are large, a device merges them while they fit. */
async function* partialResults(
  scheduler: Scheduler,
  folded: AggregateFold,
  pieces: Pieces,
): AsyncGenerator<Table> {
  const { batch } = scheduler.budget, { keys, columns } = folded;
  const many = keys.length > 0 && isDevice(scheduler.engine)
    ? Math.min(MANY_GROUPS, batch / 256)
    : Infinity;
  using onDevice = new DeviceFold(scheduler, keys, columns);
  const threads = readsStream(folded.node)
    ? Math.min(THREADS_BESIDE_READERS, host.cores())
    : undefined;
  const isScanOnHost = keys.length > 0 && threads !== undefined && !isDevice(scheduler.engine);
  let run: Scheduler["keep"] = (partial) => scheduler.compute(partial, threads);
  const partialOf = async (piece: Plan): Promise<Batch> => {
    if (folded.takesRows) return await scheduler.collect(folded.rows(piece));
    const partial = await run(folded.partial(piece));
    folded.takesRows = isScanOnHost && partial.rowCount * ROWS_PER_GROUP > inputRows(piece);
    return partial;
  };
  for await (const partial of scheduler.results(pieces, partialOf)) {
    if ("engine" in partial) {
      await onDevice.add(partial);
      if (onDevice.mergedSize > batch / 2) yield* onDevice.drain();
    } else {
      const fits = tableSize(partial, schemaOfTable(partial)) <= batch / 2;
      if (partial.rowCount >= many && fits) run = scheduler.keep;
      yield partial;
    }
  }
  yield* onDevice.drain();
}

/** The one row of `node` over `rows`, which all have the same keys. */
export async function aggregateGroup(
  scheduler: Scheduler,
  { keys, columns, schema }: Pick<AggregateNode, "keys" | "columns" | "schema">,
  rows: Spool,
): Promise<Table> {
  const count = { name: rowField(schema).name, expr: aggregateExpr("count", "int", []) };
  const merging = [count, ...columns.filter(merges)];
  const scan = rows.scan(fieldsUsed(rows.schema, merging.map(({ expr }) => expr), keys));
  const merged = await scheduler.table(scheduler.pieces(aggregateNode(scan, keys, merging, false)));
  const results = new Map(merged.columns);
  for (const { name, expr: { op, type, args } } of columns) {
    if (op !== "list") continue;
    const values = projectNode(rows.scan(fieldsUsed(rows.schema, args)), [{ name, expr: args[0] }]);
    const elements = (await scheduler.table(scheduler.pieces(values))).columns.get(name)!;
    const list = {
      length: 1,
      validity: null,
      offsets: Int32Array.of(0, elements.length),
      elements,
    };
    results.set(name, { kind: "list", type: type as ListType, ...list });
  }
  const others = Map.groupBy(
    columns.filter(({ name }) => !results.has(name)),
    ({ expr }) => expr.args[0],
  );
  for (const [operand, alike] of others) {
    const values = await fromSortedValues(scheduler, rows, operand, alike);
    alike.forEach(({ name }, i) => results.set(name, values[i]));
  }
  return selectColumns({ rowCount: 1, columns: results }, namesOf(schema));
}

/** Quantiles and distinct counts of one operand, from a partition of its values. */
async function fromSortedValues(
  scheduler: Scheduler,
  rows: Spool,
  operand: Expr,
  columns: readonly Named<AggregateExpr>[],
): Promise<ColumnData[]> {
  using store = new Store(scheduler);
  const name = "value", value = columnExpr(name, operand.type), by = ascending([name]);
  const all = projectNode(rows.scan(fieldsUsed(rows.schema, [operand])), [{ name, expr: operand }]);
  const present = filterNode(all, test("not", test("isMissing", value)));
  const runs = await sortIntoRuns(store, { ...all, pieces: scheduler.pieces(present) }, by);
  const total = runs.runs.flatMap(({ pages }) => pages).reduce((sum, of) => sum + of.rowCount, 0);

  const positions = columns.map(({ expr }) => (total - 1) * (expr.fraction ?? NaN));
  const ranks = positions.flatMap((position) => [Math.floor(position), Math.ceil(position)]);
  const counted = columns.filter(({ expr }) => expr.op === "countDistinct").slice(0, 1)
    .map(({ expr }) => ({ name, expr: { ...expr, args: [value] } }));
  const found = new Map<number, Scalar | null>();
  const valueAt = (table: Table, row: number): Scalar | null =>
    scalarAt(table.columns.get(name)!, row);
  let seen = 0, distinct = 0;
  for (const { sides: [part], key } of partitions(store, [runs])) {
    const wanted = ranks.filter((rank) => rank >= seen && rank < seen + part.rowCount);
    const sorted = !key && wanted.length > 0 && await scheduler.table([sortNode(part.piece(), by)]);
    for (const rank of wanted) found.set(rank, sorted ? valueAt(sorted, rank - seen) : key![0]);
    if (key) distinct++;
    else if (counted.length > 0) {
      const table = await scheduler.table([aggregateNode(part.piece(), [], counted, false)]);
      distinct += valueAt(table, 0) as number;
    }
    seen += part.rowCount;
  }
  return columns.map(({ expr }, i) => {
    const [below, above] = ranks.slice(2 * i).map((rank) => found.get(rank) as number);
    const quantile = total === 0 ? null : interpolate(below, above, positions[i] % 1);
    return columnOfScalars([expr.op === "quantile" ? quantile : distinct], expr.type as ScalarType);
  });
}
