import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData, Table } from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { columnOfScalars, missingColumn, scalarAt } from "../../columns/scalars.ts";
import { sliceColumn, takeColumn } from "../../columns/take.ts";
import { GroupSums } from "../../cpu/sums/group_sums.ts";
import { addEncoded } from "../../cpu/sums/limbs.ts";
import { columnExpr, type Expr, literalExpr, type WindowExpr } from "../../plan/expr.ts";
import { addExact, bitLength, exactOf, scale } from "../../plan/semantics/exact.ts";
import type { WindowOp } from "../../plan/operators.ts";
import type { Field, Named, Plan } from "../../plan/plan.ts";
import { aggregateExpr } from "../../plan/typing/aggregates.ts";
import { ifElse, safeCast, test } from "../../plan/typing/build.ts";
import { bigOp } from "../../plan/typing/clock.ts";
import { aggregateNode, keepFields, projectNode, windowNode } from "../../plan/verbs/nodes.ts";
import { sliceRows } from "../../plan/verbs/rows.ts";
import { namer, passThrough, valueOf } from "../../plan/verbs/schema.ts";
import { scanOf } from "../batches.ts";
import type { Page } from "../spill/pages.ts";
import {
  inRowOrder,
  numbered,
  partitions,
  rowField,
  shifted,
  sortIntoRuns,
} from "../spill/partition.ts";
import { Spool } from "../spill/spool.ts";
import type { Store } from "../spill/store.ts";
import { fieldsUsed } from "./aggregate.ts";
import { EXACT_SUM } from "./partial_aggregates.ts";

// Windows over one group that is larger than a batch. The engine runs each batch together with a
// few rows that stand for all the others.

interface Task {
  readonly store: Store;
  /** The operand alone. */
  readonly values: Spool;
  readonly result: Field;
  /** The window, which reads the column of `values`. */
  readonly expr: WindowExpr;
}

/** What can give any range of a column's rows. */
type Result = Pick<Spool, "read">;

const WINDOWS: Readonly<Record<WindowOp, (task: Task) => Result | Promise<Result>>> = {
  rowNumber,
  lag,
  fillForward: carried,
  fillBackward: carried,
  cumSum: carried,
  cumMin: carried,
  cumMax: carried,
  rank,
  denseRank: rank,
  rollingSum: rolling,
  rollingMean: rolling,
  rollingMin: rolling,
  rollingMax: rolling,
  rollingSd: rolling,
  decayedSum: carried,
};

/** The column `name` for all of `rows`, as one group. */
export async function windowOfAll(
  store: Store,
  rows: Spool,
  { name, expr }: Named<WindowExpr>,
): Promise<Result> {
  // A running sum is carried as a value of its operand, which must then be as wide.
  const operands = expr.args.map((arg) => {
    const fresh = namer((taken) => taken === name)(arg.kind === "column" ? arg.name : "value");
    return { name: fresh, expr: expr.op === "cumSum" ? safeCast(arg, expr.type) : arg };
  });
  const plan = projectNode(rows.scan(fieldsUsed(rows.schema, expr.args)), operands);
  const values = Spool.behind(plan, store.batch) ??
    await store.spool(store.scheduler.pieces(plan), plan.schema);
  const args: Expr[] = operands.map((of) => columnExpr(of.name, of.expr.type));
  const result = { name, type: expr.type };
  return await WINDOWS[expr.op]({ store, values, result, expr: { ...expr, args } });
}

function only({ columns }: Table): ColumnData {
  return columns.values().next().value!;
}

function tableOf({ name }: Field, data: ColumnData): Table {
  return { rowCount: data.length, columns: new Map([[name, data]]) };
}

function windowOver({ result, expr }: Task, input: Plan): Plan {
  return windowNode(input, [], [{ name: result.name, expr }]);
}

function scanOfValues({ values: { schema } }: Task, data: ColumnData): Plan {
  return scanOf(tableOf(schema[0], data), schema);
}

/** The window over `data`, without its first `before` rows and with `count` in all. */
async function compute(
  task: Task,
  data: ColumnData,
  before: number,
  count: number,
): Promise<ColumnData> {
  const plan = keepFields(windowOver(task, scanOfValues(task, data)), [task.result]);
  return sliceColumn(only(await task.store.scheduler.table([plan])), before, before + count);
}

function rowNumber({ store, values, result }: Task): Promise<Spool> {
  const pieces = values.ranges().values()
    .map(([from, to]) => numbered(values.piece(from, to), result, from));
  return store.spool(pieces, [result]);
}

function lag({ values, result, expr }: Task): Result {
  return {
    read(from = 0, to = 0) {
      const start = from - expr.size!, end = to - expr.size!, found = only(values.read(start, end));
      const gap = missingColumn(result.type, to - from - found.length);
      return tableOf(result, concatColumns(expr.size! > 0 ? [gap, found] : [found, gap]));
    },
  };
}

async function rolling(task: Task): Promise<Spool> {
  const { store, values, result, expr } = task, { size = 1, ahead = 0 } = expr;
  const over = canOverflow(expr) ? sumWholeWindows : compute, pages: Page[][] = [];
  for (const [from, to] of values.ranges(size)) {
    const start = Math.max(0, from - size + 1);
    const data = await over(task, only(values.read(start, to + ahead)), from - start, to - from);
    pages.push(store.pages(tableOf(result, data), [result]));
  }
  return new Spool([result], pages.flat(), store.batch);
}

function canOverflow({ op, type, args }: WindowExpr): boolean {
  return op === "rollingSum" && type !== "f64" && args[0].type !== "bool";
}

/** As `compute`, with each window as a span of row numbers, so that only those wanted are summed. */
async function sumWholeWindows(
  task: Task,
  data: ColumnData,
  before: number,
  count: number,
): Promise<ColumnData> {
  const { store, values, result, expr: { size = 1, ahead = 0, ...expr } } = task;
  // A span ends at its own row, so a centred window's result comes `ahead` rows late.
  const first = before + ahead, gap = missingColumn(data.type, first + count - data.length);
  const row = rowField([...values.schema, result]), by = safeCast(valueOf(row), "i64");
  const rows = numbered(scanOfValues(task, concatColumns([data, gap])), row, 0);
  const args = [expr.args[0], by, bigOp("sub", by, BigInt(size))];
  const plan = spansOf(rows, { name: result.name, expr: { ...expr, args } }, first, first + count);
  return only(await store.scheduler.table([keepFields(plan, [result])]));
}

/**
 * Rows `[from, to)` of a window over spans. The other rows of `input` only fill those spans. Their
 * own are cut short, and might overflow where the whole does not, so they are left empty.
 */
export function spansOf(
  input: Plan,
  { name, expr }: Named<WindowExpr>,
  from: number,
  to: number,
): Plan {
  const row = rowField([...input.schema, { name, type: expr.type }]),
    [value, by, after] = expr.args;
  const reaches = (bound: number): Expr => test("ge", valueOf(row), literalExpr(bound, "int"));
  const isWanted = test("and", reaches(from), test("not", reaches(to)));
  const args = [value, by, ifElse(isWanted, after, literalExpr(null, after.type))];
  const all = windowNode(numbered(input, row, 0), [], [{ name, expr: { ...expr, args } }]);
  return sliceRows(all, from, to);
}

/** For windows where the last present result stands for all earlier rows, or the first for later. */
async function carried(task: Task): Promise<Spool> {
  const { store, values, result, expr } = task, backward = expr.op === "fillBackward";
  const sum = expr.op === "cumSum" && expr.type === "f64" ? new GroupSums(1) : undefined;
  const pages: Page[][] = [];
  let carry = missingColumn(result.type, 0);
  for (const [from, to] of backward ? values.ranges().reverse() : values.ranges()) {
    const own = only(values.read(from, to));
    const all = concatColumns(backward ? [own, carry] : [carry, own]);
    const data = await compute(task, all, backward ? 0 : carry.length, own.length);
    pages.push(store.pages(tableOf(result, data), [result]));
    if (sum) {
      // A float result has been rounded, so the exact sum is carried instead.
      const exact = [{ name: "sum", expr: aggregateExpr("exactSum", EXACT_SUM, expr.args) }];
      const { scheduler } = store;
      const partials = scheduler.results(
        [scanOfValues(task, own)],
        (piece) => scheduler.collect(aggregateNode(piece, [], exact, false)),
      );
      for await (const partial of partials) addEncoded(sum, Int32Array.of(0), only(partial));
      carry = columnOfScalars(termsOf(sum), "f64");
      continue;
    }
    let row = backward ? 0 : data.length - 1;
    if (expr.op.startsWith("cum")) { while (row >= 0 && !isPresent(data.validity, row)) row--; }
    if (row >= 0) carry = takeColumn(data, Int32Array.of(row));
  }
  return new Spool([result], (backward ? pages.reverse() : pages).flat(), store.batch);
}

/** Floats that add up to exactly the one sum of `sums`. */
function termsOf(sums: GroupSums): number[] {
  let rest = sums.exact(0);
  if (rest === undefined) return [sums.rounded(0)];
  const terms: number[] = [];
  while (rest.mantissa !== 0n) {
    const dropped = Math.max(0, bitLength(rest.mantissa) - 52);
    const leading = scale(Number(rest.mantissa / 2n ** BigInt(dropped)), rest.exponent + dropped);
    terms.push(Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, leading)));
    rest = addExact(rest, exactOf(-terms.at(-1)!));
  }
  return terms;
}

/** Ranks within each range of values, and adds what the ranges before it hold. */
function rank(task: Task): Promise<Spool> {
  const { store, values, result, expr } = task, { scheduler } = store, [value] = values.schema;
  const row = rowField([value, result], values.rowCount), schema = [result, row];
  const counted = [{ name: "count", expr: aggregateExpr("countDistinct", "int", expr.args) }];
  async function* ranked(): AsyncGenerator<Plan> {
    const input = { pieces: scheduler.pieces(values.scan()), schema: values.schema };
    const by = [{ name: value.name, descending: expr.descending ?? false }];
    let before = 0;
    for (
      const { sides: [part], key } of partitions(store, [await sortIntoRuns(store, input, by, row)])
    ) {
      let distinct = 1;
      if (key) {
        const tied = {
          name: result.name,
          expr: literalExpr(key[0] === null ? null : before + 1, "int"),
        };
        yield* scheduler.pieces(projectNode(part.scan([row]), [tied, passThrough(row)]));
      } else {
        const rows = part.piece();
        yield keepFields(shifted(windowOver(task, rows), result, before), schema);
        if (expr.op === "denseRank") {
          const count = await scheduler.table([aggregateNode(rows, [], counted, false)]);
          distinct = scalarAt(only(count), 0) as number;
        }
      }
      before += expr.op === "rank" ? part.rowCount : distinct;
    }
  }
  return store.spool(inRowOrder(scheduler, ranked(), schema, [row]), [result], values.rowCount);
}
