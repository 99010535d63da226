import { type Bitmap, packBitmap } from "../../columns/bitmap.ts";
import type { ColumnData, FixedData } from "../../columns/column_data.ts";
import { takeColumn } from "../../columns/take.ts";
import type { ListType } from "../../columns/types.ts";
import type { AggregateExpr } from "../../plan/expr.ts";
import { type MomentOp, MOMENTS } from "../../plan/semantics/moments.ts";
import type { AggregateOp } from "../../plan/operators.ts";
import { groupRows, type Groups, runsOf } from "../keys/groups.ts";
import {
  bothPresent,
  makeNumbers,
  presenceOf,
  storeNumbers,
  withoutNegativeZero,
} from "../numbers.ts";
import { missingRows } from "../rows.ts";
import { finishSums } from "../sums/finish.ts";
import type { GroupSums } from "../sums/group_sums.ts";
import { encodeSums } from "../sums/limbs.ts";
import { sumProducts, sumValues } from "../sums/terms.ts";
import { reduceBits } from "./bits.ts";
import { countDistinct, countPresent, countRows } from "./counts.ts";
import { endRows, extremeRows } from "./picks.ts";
import { quantiles, type Samples, samplesOf } from "./quantiles.ts";

/** Computes aggregates over one grouping. What several of them need is computed once. */
export class Aggregator {
  readonly #missing = new Map<Bitmap | null, Int32Array>();
  readonly #counts = new Map<Bitmap | null, Float64Array>();
  readonly #sums = new Map<ColumnData, GroupSums>();
  readonly #samples = new Map<ColumnData, Samples>();

  constructor(readonly groups: Groups) {}

  /** One value of `expr` for each group, given the columns of its operands. */
  run(expr: AggregateExpr, args: readonly ColumnData[]): ColumnData {
    return AGGREGATES[expr.op](this, expr, args as FixedData[]);
  }

  missing(validity: Bitmap | null): Int32Array {
    return remember(this.#missing, validity, () => missingRows(validity, this.groups.ids.length));
  }

  counts(validity: Bitmap | null): Float64Array {
    const count = (): Float64Array =>
      validity === null
        ? countRows(this.groups)
        : countPresent(this.missing(validity), this.groups, this.counts(null));
    return remember(this.#counts, validity, count);
  }

  /** The sums of one operand, or of the products of two. */
  sums([a, b]: readonly FixedData[]): GroupSums {
    if (b !== undefined) return sumProducts(a, b, this.groups);
    return remember(this.#sums, a, () => sumValues(a, this.missing(a.validity), this.groups));
  }

  samples(data: FixedData): Samples {
    // They are as large as the column, so only the latest are kept.
    if (!this.#samples.has(data)) this.#samples.clear();
    const lay = (): Samples => samplesOf(data, this.groups, this.counts(data.validity));
    return remember(this.#samples, data, lay);
  }
}

/** The first row of each group of `keys`, in order, and the value of each of `exprs` for the groups. */
export function aggregateGroups(
  keys: readonly ColumnData[],
  exprs: readonly AggregateExpr[],
  operands: readonly (readonly ColumnData[])[],
  rowCount: number,
): { rows: Int32Array; columns: ColumnData[] } {
  const groups = groupRows(keys, rowCount), aggregator = new Aggregator(groups);
  return {
    rows: groups.firstRows,
    columns: exprs.map((expr, i) => aggregator.run(expr, operands[i])),
  };
}

function remember<K, V>(known: Map<K, V>, key: K, compute: () => V): V {
  if (!known.has(key)) known.set(key, compute());
  return known.get(key)!;
}

/** The operands are fixed-width wherever the operator's type rule asks for numbers. */
type Aggregate = (over: Aggregator, expr: AggregateExpr, args: readonly FixedData[]) => ColumnData;

function integers(counts: Float64Array): ColumnData {
  return storeNumbers(makeNumbers("int", counts, null));
}

function extreme(greatest: boolean): Aggregate {
  return ({ groups }, _, [data]) =>
    withoutNegativeZero(takeColumn(data, extremeRows(data, groups, greatest)));
}

const end: Aggregate = ({ groups }, { op, keepMissing }, [data]) => {
  const rows = endRows(keepMissing ? null : data.validity, groups, op === "last");
  return withoutNegativeZero(takeColumn(data, rows));
};

const list: Aggregate = ({ groups }, { type }, [data]) => {
  const { rows, starts: offsets } = runsOf(groups.ids, groups.count),
    elements = takeColumn(data, rows);
  return {
    kind: "list",
    type: type as ListType,
    length: groups.count,
    validity: null,
    offsets,
    elements,
  };
};

const total: Aggregate = (over, expr, args) =>
  finishSums(expr, over.counts(args[0].validity), [over.sums(args)]);

const spread: Aggregate = (over, expr, args) => {
  const complete = completeRows(args);
  const sums = MOMENTS[expr.op as MomentOp].map((of) => over.sums(of.map((i) => complete[i])));
  return finishSums(expr, over.counts(complete[0].validity), sums);
};

const bits: Aggregate = ({ groups }, expr, [data]) => reduceBits(expr, data, groups);

function completeRows(args: readonly FixedData[]): readonly FixedData[] {
  if (args.every(({ validity }) => validity === args[0].validity)) return args;
  const [a, b] = args.map(({ validity, length }) => presenceOf(validity, length));
  const validity = packBitmap(bothPresent(a, b)!);
  return args.map((arg) => ({ ...arg, validity }));
}

const AGGREGATES: Record<AggregateOp, Aggregate> = {
  count: (over, _, [data]) => integers(over.counts(data?.validity ?? null)),
  countDistinct: ({ groups }, _, [data]) => integers(countDistinct(data, groups)),
  sum: total,
  mean: total,
  min: extreme(false),
  max: extreme(true),
  first: end,
  last: end,
  list,
  any: extreme(true),
  all: extreme(false),
  bitOrAll: bits,
  bitAndAll: bits,
  variance: spread,
  sd: spread,
  cov: spread,
  corr: spread,
  quantile: (over, { fraction }, [data]) => quantiles(over.samples(data), fraction!),
  exactSum: (over, _, args) => encodeSums(over.sums(args)),
};
