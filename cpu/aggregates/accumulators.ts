import { ARRAY_OF, type ColumnData, type FixedData } from "../../columns/column_data.ts";
import { type FixedType, isFloat } from "../../columns/types.ts";
import type { AggregateExpr } from "../../plan/expr.ts";
import { type MomentOp, MOMENTS } from "../../plan/semantics/moments.ts";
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
import { absentRows, allRows } from "../rows.ts";
import { finishSums } from "../sums/finish.ts";
import { GroupSums, type SumsState } from "../sums/group_sums.ts";
import { encodeSums } from "../sums/limbs.ts";
import { addProducts, termsOf } from "../sums/terms.ts";
import {
  addAt,
  addFloats,
  addWholes,
  type Cells,
  countRows,
  lower,
  mergeCounts,
  raise,
  readCells,
  sumBatch,
} from "./cells.ts";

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
  readonly kind: "least" | "greatest" | "sum";
  /** With two operands, a sum is that of their products. */
  readonly of: readonly number[];
  readonly mask: readonly number[];
  /** Whether its operands are integers. */
  readonly whole: boolean;
  /** The first of its cells in a group's row, and how many it has. */
  readonly offset: number;
  readonly width: number;
  /** For a sum, what its cells cannot hold; for products also their rounding errors, far below. */
  readonly sums: readonly GroupSums[];
}

/** Plain data, for `merge` on another thread. */
export interface AccumulatorState {
  readonly cells: Float64Array;
  readonly firsts: Float64Array;
  readonly stride: number;
  readonly missing: readonly Float64Array[];
  /** For each term; none where nothing has left its cells. */
  readonly sums: readonly (readonly SumsState[])[];
}

/** The state of several aggregates over a fixed set of groups. What they share is kept once. */
export class Accumulators {
  /** For each group that has rows, the position of the first. */
  readonly firsts: Float64Array;
  readonly #terms = new Map<string, Term>();
  /** For each mask, how many rows of each group lack it. Few do, so it is kept out of the cells. */
  readonly #missing = new Map<string, { mask: readonly number[]; counts: Float64Array }>();
  /** The terms of each aggregate. */
  readonly #recipes: Term[][];
  readonly #cells: Float64Array;
  /** A group's first cell counts its rows. */
  #stride = 1;

  /**
   * `operands` says which vectors of a batch each aggregate takes. The `count` groups are all that
   * there are if `lone`, when there is one. `allocate` gives the zeros that `state` will show.
   */
  constructor(
    readonly exprs: readonly AggregateExpr[],
    readonly operands: readonly (readonly number[])[],
    readonly count: number,
    readonly lone: boolean,
    readonly allocate: (length: number) => Float64Array = (length) => new Float64Array(length),
  ) {
    this.#recipes = exprs.map(({ op, args }, i) => {
      const mask = operands[i], whole = args.every(({ type }) => !isFloat(type));
      if (mask.length === 0) return [];
      if (!this.#missing.has(`${mask}`)) {
        this.#missing.set(`${mask}`, { mask, counts: allocate(count) });
      }
      if (op === "count") return [];
      const sums = op in MOMENTS
        ? MOMENTS[op as MomentOp].map((moment) => moment.map((at) => mask[at]))
        : [mask];
      return sums.map((of) => this.#term(EXTREMES[op] ?? "sum", of, mask, whole));
    });
    this.firsts = allocate(count);
    const stride = this.#stride, cells = this.#cells = allocate(count * stride);
    for (const { kind, offset } of this.#terms.values()) {
      if (kind !== "least" && kind !== "greatest") continue;
      for (let at = offset; at < cells.length; at += stride) cells[at] = IDENTITY[kind];
    }
  }

  #term(kind: Term["kind"], of: readonly number[], mask: readonly number[], whole: boolean): Term {
    const key = `${kind} ${of} ${mask}`;
    if (!this.#terms.has(key)) {
      const { count } = this;
      const width = kind !== "sum" ? 1 : of.length === 2 || this.lone ? 0 : whole ? 1 : 2;
      const sums = (kind === "sum" ? of : [])
        .map(() => new GroupSums(count, width === 0 ? this.allocate(2 * count) : undefined));
      this.#terms.set(key, { kind, of, mask, whole, offset: this.#stride, width, sums });
      this.#stride += width;
    }
    return this.#terms.get(key)!;
  }

  #at(offset: number, cells: Float64Array = this.#cells): Cells {
    return { cells, stride: this.#stride, offset };
  }

  /** Adds a batch, whose rows have the positions from `position` on. */
  add(ids: Int32Array, vectors: readonly Vector[], position: number): void {
    if (this.lone) this.#cells[0] += ids.length;
    else countRows(this.#at(0), ids, this.firsts, position);
    const absent = new Map<string, Int32Array>();
    for (const [key, { mask, counts }] of this.#missing) {
      const rows = absentRows(mask.map((at) => presentIn(vectors[at])).reduce(bothPresent));
      for (let i = 0; i < rows.length; i++) counts[ids[rows[i]]]++;
      absent.set(key, rows);
    }
    for (
      const { kind, of, mask, whole, offset, width, sums: [sums, errors] } of this.#terms.values()
    ) {
      const rows = absent.get(`${mask}`)!, vector = vectors[of[0]], cells = this.#at(offset);
      const read = ({ values }: Numbers | FixedData): Float64Array =>
        filled(values as Float64Array, rows, IDENTITY[kind]);
      if (kind !== "sum") {
        (kind === "least" ? lower : raise)(cells, ids, read(vector as Numbers));
      } else if (errors !== undefined) {
        addProducts(
          sums,
          errors,
          ids,
          read(vector as Numbers),
          read(vectors[of[1]] as Numbers),
          whole,
        );
      } else if (width === 1 && 8 * this.count <= ids.length && isNarrow(vector)) {
        addWholes(cells, allRows(this.count), sumBatch(ids, read(vector), this.count), sums);
      } else {
        for (const term of vector.kind === "numbers" ? [vector] : termsOf(vector as FixedData)) {
          if (width === 0) sums.addAll(ids, read(term));
          else (whole ? addWholes : addFloats)(cells, ids, read(term), sums);
        }
      }
    }
  }

  state(): AccumulatorState {
    const sums = Array.from(
      this.#terms.values(),
      ({ width, sums }) => sums.filter((own) => width === 0 || own.added).map((own) => own.state()),
    );
    const missing = Array.from(this.#missing.values(), ({ counts }) => counts);
    return { cells: this.#cells, firsts: this.firsts, stride: this.#stride, missing, sums };
  }

  /** Adds to each group the one of another state that `sources` gives it. */
  merge({ cells, firsts, missing, sums }: AccumulatorState, sources: Int32Array): void {
    const groups = allRows(this.count);
    mergeCounts(this.#at(0), this.firsts, cells, firsts, sources);
    [...this.#missing.values()].forEach(({ counts }, i) => addAt(counts, missing[i], sources, 1));
    [...this.#terms.values()].forEach(({ kind, offset, width, sums: own }, i) => {
      sums[i].forEach((state, j) => own[j].merge(state, sources));
      const add = kind === "least"
        ? lower
        : kind === "greatest"
        ? raise
        : width === 1
        ? addWholes
        : addFloats;
      for (let j = 0; j < width; j++) {
        add(this.#at(offset), groups, readCells(this.#at(offset + j, cells), sources), own[0]);
      }
    });
  }

  /** A column for each aggregate. Nothing more can be added. */
  finish(): ColumnData[] {
    const groups = allRows(this.count);
    for (const { offset, width, sums: [sums, errors] } of this.#terms.values()) {
      if (errors) sums.merge(errors.state());
      for (let j = 0; sums && j < width; j++) {
        sums.addAll(groups, readCells(this.#at(offset + j), groups));
      }
    }
    return this.exprs.map((expr, i) => {
      const terms = this.#recipes[i], counts = readCells(this.#at(0), groups);
      const missing = this.#missing.get(`${this.operands[i]}`);
      if (missing) addAt(counts, missing.counts, groups, -1);
      if (expr.op === "count") return storeNumbers(makeNumbers("int", counts, null));
      if (expr.op === "exactSum") return encodeSums(terms[0].sums[0]);
      if (!(expr.op in EXTREMES)) return finishSums(expr, counts, terms.map(({ sums }) => sums[0]));
      const values = readCells(this.#at(terms[0].offset), groups),
        present = new Uint8Array(counts.length);
      for (let group = 0; group < counts.length; group++) {
        present[group] = +(counts[group] > 0);
        values[group] = present[group] ? values[group] + 0 : 0;
      }
      return storeNumbers(makeNumbers(expr.type as FixedType, values, present));
    });
  }
}

function isNarrow(vector: Vector): vector is Numbers {
  return vector.kind === "numbers" && ARRAY_OF[vector.type].BYTES_PER_ELEMENT <= 4;
}

/** What changes nothing. In place of missing values, it spares the loops a branch. */
const IDENTITY = { least: NaN, greatest: -Infinity, sum: 0 } as const;
