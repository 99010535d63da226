import type { Expr } from "../../plan/expr.ts";
import { aggregateExpr } from "../../plan/typing/aggregates.ts";
import { loadValue } from "../expressions/load.ts";
import { storeValue } from "../expressions/store.ts";
import { bitsOf, constantValue, wordsOf } from "../expressions/value.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import { gatherVector, picksOf } from "../primitives/gather.ts";
import { storeColumns } from "../primitives/rows.ts";
import { prefixSums } from "../primitives/scan.ts";
import { sortedOrder } from "../primitives/sort.ts";
import type { Job } from "../runtime/job.ts";
import { NO_ROW } from "../storage/vector.ts";
import { blocksOf, leaf, type Stored } from "../storage/stored.ts";
import { type Groups, packWithin } from "./groups.ts";
import { reduceInTables } from "./table.ts";

/** The value at `place`, which lies between the positions of `a` and `b` in sorted order. */
export function interpolated(pass: RowPass, a: string, b: string, place: string): string {
  const h = pass.let(`f64_sub(${place}, f64_floor(${place}))`);
  const gap = pass.let(`f64_sub(${b}, ${a})`);
  // Weights keep an infinity, and cannot overflow as the difference can.
  const weighted = `f64_add(f64_mul(${a}, f64_sub(f64_from_u32(1u), ${h})), f64_mul(${b}, ${h}))`;
  const stepped = `f64_add(${a}, f64_mul(${gap}, ${h}))`;
  const between = `select(${weighted}, ${stepped}, f64_is_finite(${gap}))`;
  const value = pass.let(`select(${between}, ${a}, f64_eq(${a}, ${b}))`);
  return pass.let(`select(${value}, vec2u(), f64_is_zero(${value}))`);
}

/** For each fraction, each slot's quantile of an `f64`. All share one sort, by slot and then value. */
export async function quantiles(
  job: Job,
  groups: Groups,
  arg: Expr,
  fractions: readonly number[],
): Promise<Stored[]> {
  const { slots } = groups, mark = job.mark();
  const [values] = storeColumns(job, groups.rows.count, [arg]), expr = leaf(values);
  const [sizes, counts] = await reduceInTables(job, groups, [
    aggregateExpr("count", "int", []),
    aggregateExpr("count", "int", [expr]),
  ]);
  const order = sortedOrder(job, await packWithin(job, groups, [{ expr }]));
  const starts = computeVector(
    job,
    "copy group sizes",
    slots,
    (pass) => loadValue(pass, sizes).words[0],
  );
  prefixSums(job, starts, slots);

  const results = fractions.map((fraction) => {
    const locate = (pass: RowPass): { count: string; place: string } => {
      const [count] = loadValue(pass, counts).words;
      const scale = bitsOf(constantValue(pass, "f64", fraction));
      return { count, place: pass.let(`f64_mul(f64_from_u32(${count} - 1u), ${scale})`) };
    };
    const [below, above] = ["floor", "ceil"].map((rounding) => {
      const index = (pass: RowPass): string => {
        const { count, place } = locate(pass);
        const at = `${pass.read(starts)} + u64_from_f64(f64_${rounding}(${place})).value.x`;
        return `select(${at}, ${NO_ROW}, ${count} == 0u)`;
      };
      const rows = gatherVector(job, order, { count: slots, index });
      return gatherVector(job, values.payload[0], picksOf(rows, slots));
    });

    const pass = new RowPass(job, "interpolate quantiles", slots);
    const { count, place } = locate(pass), a = pass.read(below), b = pass.read(above);
    const words = wordsOf(pass, "f64", interpolated(pass, a, b, place));
    const result = storeValue(pass, "f64", { present: `(${count} != 0u)`, words });
    runPass(pass);
    return result;
  });
  job.freeSince(mark, blocksOf(results));
  return results;
}
