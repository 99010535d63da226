import { bitLength, type Exact, roundExact, scale } from "./exact.ts";

/** One term of a fitted model. With no degrees of freedom left, its error is not known. */
export interface Coefficient {
  readonly estimate: number;
  readonly stdError: number | null;
  readonly t: number | null;
}

/**
 * A term is singular if the earlier ones leave less than `2 ** -SINGULAR_BITS` of its sum of squares.
 * That is 1.4e-14 of its size, which is only what rounding leaves of `a + b` or `a / 10`.
 */
const SINGULAR_BITS = 92n;

function lowestBit({ mantissa, exponent }: Exact): number {
  return mantissa === 0n ? 0 : exponent + bitLength(mantissa & -mantissa) - 1;
}

/** `a / b` as about 2 ** 70 times a power of two, which is even. Its last bit tells of a remainder. */
function quotient(a: bigint, b: bigint): Exact {
  const shift = 70 + bitLength(b) - bitLength(a) & ~1;
  const [top, bottom] = shift < 0 ? [a, b << BigInt(-shift)] : [a << BigInt(shift), b];
  const whole = top / bottom;
  if (whole * bottom === top) return { mantissa: whole, exponent: -shift };
  return { mantissa: whole < 0n ? -(-whole | 1n) : whole | 1n, exponent: -shift };
}

/**
 * Least squares over `rows` rows, or else the first term that earlier ones explain. `sums[i][j]`, for
 * `j <= i`, is the sum of the products of columns `i` and `j`. The last column is the response.
 */
export function leastSquares(
  sums: readonly (readonly Exact[])[],
  rows: number,
): Coefficient[] | number {
  const terms = sums.length - 1, units: number[] = [];
  // Each column gets a unit, a power of two, in which its sums with the earlier ones are whole.
  for (const [i, row] of sums.entries()) {
    units.push(
      Math.min(...row.map((sum, j) => j < i ? lowestBit(sum) - units[j] : lowestBit(sum) >> 1)),
    );
  }
  const cells = sums.map((row, i) =>
    row.map(({ mantissa, exponent }, j) => mantissa << BigInt(exponent - units[i] - units[j]))
  );
  const squares = cells.map((row, i) => row[i]);

  // The sweep operator, with every cell times the determinant so far, so each division is exact.
  let determinant = 1n;
  for (let k = 0; k < terms; k++) {
    const pivot = cells[k][k], swept = cells.map((row, i) => i < k ? cells[k][i] : row[k]);
    if (pivot << SINGULAR_BITS <= determinant * squares[k]) return k;
    for (let i = 0; i <= terms; i++) {
      const row = cells[i];
      for (let j = 0; j <= i && i !== k; j++) {
        if (j !== k) row[j] = (pivot * row[j] - swept[i] * swept[j]) / determinant;
      }
    }
    cells[k][k] = -determinant;
    determinant = pivot;
  }

  const last = cells[terms], divisor = determinant * determinant * BigInt(rows - terms);
  return last.slice(0, terms).map((cell, i) => {
    const unit = units[terms] - units[i], { mantissa, exponent } = quotient(cell, determinant);
    const estimate = roundExact({ mantissa, exponent: exponent + unit });
    if (divisor === 0n) return { estimate, stdError: null, t: null };
    const variance = quotient(-cells[i][i] * last[terms], divisor);
    const stdError = scale(Math.sqrt(Number(variance.mantissa)), variance.exponent / 2 + unit);
    return { estimate, stdError, t: estimate / stdError };
  });
}
