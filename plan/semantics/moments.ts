import { addExact, type Exact, multiplyExact, roundToDigits, scale } from "./exact.ts";

/** The aggregates that follow from exact sums of values and of their products. */
export type MomentOp = "variance" | "sd" | "cov" | "corr";

/** Sums of one operand, or of the products of two; operands are named by position. */
export type Moment = readonly [0 | 1] | readonly [0 | 1, 0 | 1];

/** The sums that each aggregate needs, in the order that {@link finishMoments} takes them. */
export const MOMENTS: Record<MomentOp, readonly Moment[]> = {
  variance: [[0], [0, 0]],
  sd: [[0], [0, 0]],
  cov: [[0], [1], [0, 1]],
  corr: [[0], [1], [0, 1], [0, 0], [1, 1]],
};

type Scaled = [digits: number, exponent: number];

/** `n * xy - x * y`, rounded once to 53 bits, with room for any exponent. */
function spread(n: number, x: Exact, y: Exact, xy: Exact): Scaled {
  const { mantissa, exponent } = multiplyExact(x, y);
  const scaled = { mantissa: BigInt(n) * xy.mantissa, exponent: xy.exponent };
  return roundToDigits(addExact(scaled, { mantissa: -mantissa, exponent }));
}

function root(digits: number, exponent: number): Scaled {
  return [Math.sqrt(exponent & 1 ? digits * 2 : digits), exponent >> 1];
}

/** An aggregate over `n` rows, at least two, whose values are all finite. */
export function finishMoments(op: MomentOp, n: number, sums: readonly Exact[]): number {
  if (op === "corr") {
    const [x, y, xy, xx, yy] = sums;
    const across = spread(n, x, y, xy), ofX = spread(n, x, x, xx), ofY = spread(n, y, y, yy);
    const [digits, exponent] = root(ofX[0] * ofY[0], ofX[1] + ofY[1]);
    return Math.max(-1, Math.min(1, scale(across[0] / digits, across[1] - exponent))) + 0;
  }
  const [x, y, xy] = op === "cov" ? sums : [sums[0], ...sums];
  const [digits, exponent] = spread(n, x, y, xy);
  const quotient = digits / (n * (n - 1));
  return (op === "sd" ? scale(...root(quotient, exponent)) : scale(quotient, exponent)) + 0;
}
