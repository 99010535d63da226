import type { DataType } from "../../columns/types.ts";
import { overflowError } from "../../plan/errors.ts";
import type { Expr } from "../../plan/expr.ts";
import { isWithin } from "../../plan/semantics/intervals.ts";
import { fitsType } from "../expressions/cast.ts";
import { originOf } from "../expressions/evaluator.ts";
import { allOf, bitsOf, signWord, type Value, wordsOf } from "../expressions/value.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { type Bounds, boundsOfType, type IntegerBounds } from "../storage/statistics.ts";
import type { Scale } from "./terms.ts";

/** A finished sum, whose limbs the pass's `limb_at` gives from index `first`. */
export interface Total {
  readonly scale: Scale;
  readonly first: string;
  /** The union of its terms' special bits. */
  readonly special?: string;
}

/** A sum as the number library takes it. */
export function reference(pass: RowPass, { scale, first }: Total): string {
  return `vec2u(${first}, ${pass.param(scale.limbs)})`;
}

export function exponentOf(pass: RowPass, { scale }: Total): string {
  return `bitcast<i32>(${pass.param(scale.exponent)})`;
}

/** The sum of the terms that are not finite if there are any, else `finite`. */
export function unlessSpecial({ special }: Total, finite: string): string {
  if (special === undefined) return finite;
  const infinity = `f64_neg_if(F64_INFINITY, ${special} == 2u)`;
  return `select(select(${infinity}, F64_NAN, ${special} == 3u), ${finite}, ${special} == 0u)`;
}

function nearestFloat(pass: RowPass, total: Total): string {
  const rounded = `exact_round_at(${reference(pass, total)}, ${exponentOf(pass, total)})`;
  return pass.let(unlessSpecial(total, rounded));
}

/** Makes the job fail, naming `expr`, on a row where `test` holds. */
export function overflowIf(pass: RowPass, test: string, expr: Expr): void {
  pass.raise(pass.faultIf(test, () => overflowError(originOf(expr))));
}

/** Bounds on a sum of `type`, unless it may be outside the type. */
export function totalBounds(
  { total, exponent, limbs, special }: Scale,
  type: DataType,
): Bounds | undefined {
  if (type === "f64") {
    const low = Math.max(exponent, -1074), high = Math.min(exponent + 32 * limbs, 1024);
    return { low, least: low, high, negative: true, special: special || high === 1024 };
  }
  const whole = total && isWithin(total, boundsOfType(type) as IntegerBounds);
  return whole ? total : undefined;
}

/** A sum as a value of the type of `expr`. */
export function sumValue(pass: RowPass, expr: Expr, total: Total, present: string): Value {
  const { type } = expr, { scale, first } = total;
  if (type === "f64") return { present, words: wordsOf(pass, type, nearestFloat(pass, total)) };
  // At most 2^31 values of 64 bits fill three limbs.
  const limbs: string[] = [];
  for (let i = 0; i < 3; i++) {
    limbs.push(pass.let(i < scale.limbs ? `limb_at(${first} + ${i}u)` : signWord(limbs[i - 1])));
  }
  const words = limbs.slice(0, 2);
  if (!totalBounds(scale, type)) {
    const top = type === "u64" ? "0u" : signWord(limbs[1]);
    const fits = allOf(
      `(${limbs[2]} == ${top})`,
      fitsType(pass, bitsOf({ words }), type === "u64", type),
    );
    overflowIf(pass, allOf(present, `!${fits}`), expr);
  }
  return { present, words };
}

export function meanValue(pass: RowPass, total: Total, count: string): Value {
  const mean = pass.let(`f64_div(${nearestFloat(pass, total)}, f64_from_u32(${count}))`);
  const words = wordsOf(pass, "f64", `select(${mean}, vec2u(), f64_is_zero(${mean}))`);
  return { present: pass.let(`${count} != 0u`), words };
}
