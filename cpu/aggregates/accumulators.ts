import type { ColumnData, FixedData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { type FixedType, isFloat } from "../../columns/types.ts";
import type { AggregateExpr } from "../../plan/expr.ts";
import { type MomentOp, MOMENTS } from "../../plan/meaning/moments.ts";
import type { AggregateOp } from "../../plan/operators.ts";
import { presentIn, type Vector } from "../expressions/vector.ts";
import {
  alwaysFitsDouble,
  bothPresent,
  filled,
  makeNumbers,
  type Numbers,
  storeNumbers,
} from "../numbers.ts";
import { absentRows } from "../rows.ts";
import { finishSums } from "../sums/finish.ts";
import { GroupSums, type SumsState } from "../sums/group_sums.ts";
import { encodeSums } from "../sums/limbs.ts";
import { addProducts, termsOf } from "../sums/terms.ts";

const EXTREMES: Partial<Record<AggregateOp, "least" | "greatest">> = {
  min: "least",
  all: "least",
  max: "greatest",
  any: "greatest",
};

/** Whether `expr` can be added up a batch at a time, in any order. */
export function accumulates({ op, args }: AggregateExpr): boolean {
  if (op === "count" || op === "sum" || op === "mean") return true;
  return (op === "exactSum" || op in EXTREMES || op in MOMENTS) &&
    args.every(({ type }) => alwaysFitsDouble(type));
}

/** One value for each group, over the rows that have all of the operands `mask`. */
interface Term {
  readonly kind: "missing" | "least" | "greatest" | "sum";
  /** With two operands, a sum is that of their products. */
  readonly of: readonly number[];
  readonly mask: readonly number[];
  readonly values: Float64Array | GroupSums;
  /** The rounding errors of products lie far below them, so they need sums of their own. */
  readonly errors?: GroupSums;
}

export type AccumulatorState = (Float64Array | SumsState[])[];

/** The state of several aggregates over a fixed set of groups. What they share is kept once. */
export class Accumulators {
  readonly #terms = new Map<string, Term>();
  /** For each aggregate, its count of missing rows and then its other terms. */
  readonly #recipes: Term[][];

  /** `operands` says which vectors of a batch each aggregate takes. */
  constructor(
    readonly exprs: readonly AggregateExpr[],
    operands: readonly (readonly number[])[],
    readonly count: number,
  ) {
    this.#recipes = exprs.map(({ op }, i) => {
      const mask = operands[i];
      if (mask.length === 0) return [];
      const missing = this.#term("missing", [], mask);
      const sums = op in MOMENTS
        ? MOMENTS[op as MomentOp].map((moment) => moment.map((at) => mask[at]))
        : [mask];
      const others = op === "count"
        ? []
        : sums.map((of) => this.#term(EXTREMES[op] ?? "sum", of, mask));
      return [missing, ...others];
    });
  }

  #term(kind: Term["kind"], of: readonly number[], mask: readonly number[]): Term {
    const key = `${kind} ${of} ${mask}`, { count } = this;
    if (!this.#terms.has(key)) {
      const values = kind === "sum" ? new GroupSums(count) : new Float64Array(count);
      if (kind === "least" || kind === "greatest") (values as Float64Array).fill(IDENTITY[kind]);
      this.#terms.set(key, {
        kind,
        of,
        mask,
        values,
        errors: of.length === 2 ? new GroupSums(count) : undefined,
      });
    }
    return this.#terms.get(key)!;
  }

  add(ids: Int32Array, vectors: readonly Vector[]): void {
    const absent = new Map<string, Int32Array>();
    for (const { kind, of, mask, values, errors } of this.#terms.values()) {
      if (kind === "missing") {
        const rows = absentRows(mask.map((at) => presentIn(vectors[at])).reduce(bothPresent));
        for (let i = 0; i < rows.length; i++) (values as Float64Array)[ids[rows[i]]]++;
        absent.set(`${mask}`, rows);
        continue;
      }
      const rows = absent.get(`${mask}`)!, vector = vectors[of[0]];
      const read = (from: Float64Array): Float64Array => filled(from, rows, IDENTITY[kind]);
      const whole = of.every((at) => !isFloat(vectors[at].type));
      if (values instanceof Float64Array) {
        (kind === "least" ? lower : raise)(values, ids, read((vector as Numbers).values));
      } else if (errors !== undefined) {
        const [xs, ys] = of.map((at) => read((vectors[at] as Numbers).values));
        addProducts(values, errors, ids, xs, ys, whole);
      } else {
        for (const term of vector.kind === "numbers" ? [vector] : termsOf(vector as FixedData)) {
          values.addAll(ids, read(term.values as Float64Array), whole);
        }
      }
    }
  }

  /** Plain data, for `merge` on another thread. */
  state(): AccumulatorState {
    return Array.from(
      this.#terms.values(),
      ({ values, errors }) =>
        values instanceof Float64Array
          ? values
          : [values.state(), ...errors ? [errors.state()] : []],
    );
  }

  merge(state: AccumulatorState): void {
    const groups = new Int32Array(this.count).map((_, group) => group);
    [...this.#terms.values()].forEach(({ kind, values, errors }, i) => {
      if (values instanceof GroupSums) {
        const [sums, lost] = state[i] as SumsState[];
        values.merge(sums);
        errors?.merge(lost);
      } else if (kind === "missing") {
        (state[i] as Float64Array).forEach((count, group) => values[group] += count);
      } else (kind === "least" ? lower : raise)(values, groups, state[i] as Float64Array);
    });
  }

  /** A column for each aggregate, given how many rows each group has. */
  finish(sizes: Int32Array): ColumnData[] {
    for (const { values, errors } of this.#terms.values()) {
      if (errors) (values as GroupSums).merge(errors.state());
    }
    return this.exprs.map((expr, i) => {
      const [missing, ...terms] = this.#recipes[i].map((term) => term.values);
      const counts = new Float64Array(sizes);
      for (let group = 0; missing && group < counts.length; group++) {
        counts[group] -= (missing as Float64Array)[group];
      }
      if (expr.op === "count") return storeNumbers(makeNumbers("int", counts, null));
      if (expr.op === "exactSum") return encodeSums(terms[0] as GroupSums);
      if (!(expr.op in EXTREMES)) return finishSums(expr, counts, terms as GroupSums[]);
      const values = terms[0] as Float64Array, present = new Uint8Array(counts.length);
      for (let group = 0; group < counts.length; group++) {
        present[group] = +(counts[group] > 0);
        counts[group] = present[group] ? values[group] + 0 : 0;
      }
      return storeNumbers(makeNumbers(expr.type as FixedType, counts, present));
    });
  }
}

/** What changes nothing. In place of missing values, it spares the loops a branch. */
const IDENTITY = { least: NaN, greatest: -Infinity, sum: 0 } as const;

// NaN is the greatest value.

const lower = hot((best: Float64Array, ids: Int32Array, values: Float64Array): void => {
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (!(value >= best[ids[row]]) && value === value) best[ids[row]] = value;
  }
});

const raise = hot((best: Float64Array, ids: Int32Array, values: Float64Array): void => {
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value > best[ids[row]] || value !== value) best[ids[row]] = value;
  }
});
