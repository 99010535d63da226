/** For each aggregate that a group table can hold: the words it needs, and its value from them. */

import { type DataType, isFloat } from "../../columns/types.ts";
import type { AggregateExpr, Expr } from "../../plan/expr.ts";
import { type MomentOp, MOMENTS } from "../../plan/semantics/moments.ts";
import type { AggregateOp } from "../../plan/operators.ts";
import { dictionaryOf } from "../expressions/dictionary_of.ts";
import { storeValue } from "../expressions/store.ts";
import { allOf, anyOf, bitsOf, wordsOf } from "../expressions/value.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { KeyCode } from "../primitives/key_codes.ts";
import { wordCount } from "../storage/layout.ts";
import type { Bounds, IntegerBounds } from "../storage/statistics.ts";
import { type Stored, storedOf } from "../storage/stored.ts";
import type { Accumulators, Flag, Sum } from "./accumulators.ts";
import { scaleOf } from "./terms.ts";
import {
  exponentOf,
  meanValue,
  overflowIf,
  reference,
  sumValue,
  type Total,
  totalBounds,
  unlessSpecial,
} from "./totals.ts";

export type TableOp = Exclude<AggregateOp, "countDistinct" | "quantile" | "list">;

export interface Planning {
  readonly expr: AggregateExpr;
  readonly table: Accumulators;
  readonly rows: number;
  readonly boundsOf: (arg: Expr) => Bounds;
  /** Whether the table's sums may be shared with the variance family. */
  readonly withMoments: boolean;
}

/** Makes a pass over slots write the aggregate. The slot's words start at `limb_at(first_word)`. */
export interface Finish {
  /** If it is `alone` in the pass, it may skip empty slots. */
  (pass: RowPass, alone?: boolean): Stored;
  /**
   * Set if it rounds to a float, which is slow to compile. It then gets a pass of its own, whose
   * shader every query shares.
   */
  readonly rounds?: boolean;
}

function rounding(finish: Finish): Finish {
  return Object.assign(finish, { rounds: true });
}

export function wordAt(pass: RowPass, at: number): string {
  return `limb_at(first_word + ${pass.param(at)})`;
}

function flagBits(pass: RowPass, { word, shift }: Flag, mask: number): string {
  return pass.let(`(${wordAt(pass, word)} >> ${pass.param(shift)}) & ${pass.param(mask)}`);
}

function sumOf(planning: Planning, factors: readonly Expr[]): Sum {
  const { expr, table, rows, boundsOf, withMoments } = planning;
  return table.sum(factors, expr.args, scaleOf(factors.map(boundsOf), rows, withMoments));
}

function totalOf(pass: RowPass, { at, scale, special }: Sum): Total {
  return {
    scale,
    first: `first_word + ${pass.param(at)}`,
    special: flagBits(pass, special ?? { word: 0, shift: 0 }, special ? 3 : 0),
  };
}

function moments(planning: Planning): Finish {
  const { op, args } = planning.expr, count = planning.table.count(args);
  const sums = MOMENTS[op as MomentOp].map((moment) => sumOf(planning, moment.map((i) => args[i])));
  return rounding((pass) => {
    const totals = sums.map((sum) => totalOf(pass, sum)), n = pass.let(wordAt(pass, count));
    const ordered = op === "corr" ? [0, 1, 3, 4, 2].map((i) => totals[i]) : totals;
    const exponents = totals.slice(0, op === "corr" ? 0 : args.length).map((t) =>
      exponentOf(pass, t)
    );
    const operands = [`max(${n}, 2u)`, ...ordered.map((t) => reference(pass, t)), ...exponents];
    const special = anyOf(...totals.map(({ special }) => `(${special} != 0u)`));
    const result = `select(moment_${op}_at(${operands.join(", ")}), F64_NAN, ${special})`;
    return storeValue(pass, "f64", { present: `(${n} > 1u)`, words: wordsOf(pass, "f64", result) });
  });
}

function extreme({ expr: { op, type, args: [arg] }, table, boundsOf }: Planning): Finish {
  const bounds = isFloat(type) ? undefined : boundsOf(arg) as IntegerBounds;
  // The complement makes the first code the greatest, and the code kept for missing keeps it from 0.
  const code = new KeyCode(type, bounds, true, op === "max");
  const at = table.greatest(code.words, (evaluator) => {
    const { present, words } = evaluator.use(arg);
    const encoded = code.encode(evaluator.pass, { present: "true", words });
    return { present, words: encoded.map((word) => `(~${word})`) };
  });
  return (pass) => {
    const kept = Array.from({ length: code.words }, (_, i) => pass.let(wordAt(pass, at + i)));
    const { words } = code.decode(pass, kept.map((word) => `(~${word})`));
    const value = { present: pass.let(`(${kept.join(" | ")}) != 0u`), words };
    const known = bounds && { ...bounds, measured: false };
    return storeValue(pass, type, value, { dictionary: dictionaryOf(arg), bounds: known });
  };
}

/** Gives the number of the row, or `NO_ROW`, from which the caller gathers. */
function endRow({ expr: { op, args: [arg], keepMissing }, table }: Planning): Finish {
  const at = table.greatest(1, (evaluator) => ({
    present: keepMissing ? "true" : evaluator.use(arg).present,
    words: [op === "first" ? "~row" : "(row + 1u)"],
  }));
  return (pass) => {
    const row = op === "first" ? `~${wordAt(pass, at)}` : `${wordAt(pass, at)} - 1u`;
    return storeValue(pass, "u32", { present: "true", words: [pass.let(row)] });
  };
}

function truth({ expr: { op, args: [arg] }, table }: Planning): Finish {
  const flag = table.truths(arg);
  return (pass) => {
    const seen = flagBits(pass, flag, 3);
    const word = pass.let(op === "any" ? `${seen} >> 1u` : `~${seen} & 1u`);
    return storeValue(pass, "bool", { present: `(${seen} != 0u)`, words: [word] });
  };
}

function bits({ expr, table }: Planning): Finish {
  const { op, type, args } = expr, count = table.count(args), complement = op === "bitAndAll";
  const at = table.union(args[0], wordCount(type), complement);
  return (pass) => {
    const present = pass.let(`${wordAt(pass, count)} != 0u`);
    const words = Array.from({ length: wordCount(type) }, (_, i) => {
      return pass.let(`${complement ? "~" : ""}${wordAt(pass, at + i)}`);
    });
    if (type === "int" && complement) {
      overflowIf(pass, allOf(present, `!int_is_safe(${bitsOf({ words })})`), expr);
    }
    return storeValue(pass, type, { present, words });
  };
}

function exactSum(planning: Planning): Finish {
  const sum = sumOf(planning, planning.expr.args), { limbs, exponent } = sum.scale;
  return (pass) => {
    const special = wordsOf(pass, "f64", unlessSpecial(totalOf(pass, sum), "vec2u()"));
    const fields: (readonly [string, DataType, string[]])[] = [
      ["special", "f64", special],
      ["exponent", "i32", [pass.param(exponent)]],
    ];
    for (let i = 0; i < limbs; i++) fields.push([`limb${i}`, "u32", [wordAt(pass, sum.at + i)]]);
    const children = fields.map(([, type, words]) =>
      storeValue(pass, type, { present: "true", words })
    );
    const struct = Object.fromEntries(fields.map(([name, type]) => [name, type]));
    return storedOf({ struct }, pass.rows, { children });
  };
}

export const REDUCTIONS: Record<TableOp, (planning: Planning) => Finish> = {
  count: ({ expr, table, rows }) => {
    const at = table.count(expr.args), bounds = { min: 0n, max: BigInt(rows) };
    return (pass) =>
      storeValue(pass, "int", { present: "true", words: [wordAt(pass, at), "0u"] }, { bounds });
  },
  sum: (planning) => {
    const { expr, table } = planning, sum = sumOf(planning, expr.args);
    const count = table.countIfKept(expr.args);
    const seen = count === undefined ? table.seen(sum) : { word: count, shift: 0 };
    const finish: Finish = (pass, alone) => {
      const total = totalOf(pass, sum), any = flagBits(pass, seen, count === undefined ? 1 : -1);
      const present = pass.let(`(${any} | ${total.special}) != 0u`);
      if (alone) pass.skipIf(`!${present}`);
      const value = sumValue(pass, expr, total, present);
      return storeValue(pass, expr.type, value, { bounds: totalBounds(sum.scale, expr.type) });
    };
    return expr.type === "f64" ? rounding(finish) : finish;
  },
  mean: (planning) => {
    const count = planning.table.count(planning.expr.args),
      sum = sumOf(planning, planning.expr.args);
    return rounding((pass, alone) => {
      const n = pass.let(wordAt(pass, count));
      if (alone) pass.skipIf(`${n} == 0u`);
      return storeValue(pass, "f64", meanValue(pass, totalOf(pass, sum), n));
    });
  },
  min: extreme,
  max: extreme,
  first: endRow,
  last: endRow,
  any: truth,
  all: truth,
  bitOrAll: bits,
  bitAndAll: bits,
  variance: moments,
  sd: moments,
  cov: moments,
  corr: moments,
  exactSum,
};

/** The aggregates whose words depend on the bounds of their operands. */
export const SIZED_BY_BOUNDS: ReadonlySet<AggregateOp> = new Set(
  ["sum", "mean", "variance", "sd", "cov", "corr", "exactSum", "min", "max"] as const,
);
