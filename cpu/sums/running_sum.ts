import {
  addExact,
  type Exact,
  EXACT_ZERO,
  exactOf,
  roundExact,
} from "../../plan/semantics/exact.ts";

/** Under this, no count of values that fits in memory can sum to infinity. */
const HUGE = 2 ** 960;

/**
 * One exact sum, kept as doubles whose bits do not overlap (Shewchuk, "Adaptive precision
 * floating-point arithmetic", 1997). It can be rounded after every value, and values can leave it.
 */
export class RunningSum {
  /** From the least to the greatest. There is at most one for each bit that a double can have. */
  readonly parts: Float64Array = new Float64Array(2100);
  partCount = 0;
  /** What the parts cannot hold. */
  rest: Exact = EXACT_ZERO;
  #nans = 0;
  #positives = 0;
  #negatives = 0;

  clear(): void {
    this.partCount =
      this.#nans =
      this.#positives =
      this.#negatives =
        0;
    this.rest = EXACT_ZERO;
  }

  /** Adds `value`, or with a `sign` of -1 takes back one that was added. */
  add(value: number, sign: 1 | -1 = 1): void {
    if (Math.abs(value) < HUGE) this.#grow(sign * value);
    else if (value === Infinity) this.#positives += sign;
    else if (value === -Infinity) this.#negatives += sign;
    else if (value !== value) this.#nans += sign;
    else this.addExact(exactOf(sign * value));
  }

  addExact(value: Exact): void {
    const rest = addExact(this.rest, value);
    this.rest = rest.mantissa === 0n ? EXACT_ZERO : rest;
  }

  #grow(carry: number): void {
    const parts = this.parts;
    let kept = 0;
    for (let i = 0; i < this.partCount; i++) {
      const sum = carry + parts[i], error = roundingError(carry, parts[i], sum);
      if (error !== 0) parts[kept++] = error;
      carry = sum;
    }
    if (carry !== 0) parts[kept++] = carry;
    this.partCount = kept;
  }

  /** What the values that are not finite sum to; 0 if there are none. */
  special(): number {
    if (this.#nans > 0) return NaN;
    return (this.#positives > 0 ? Infinity : 0) - (this.#negatives > 0 ? Infinity : 0);
  }

  /** The sum of the finite values. */
  exact(): Exact {
    let total = this.rest;
    for (let i = 0; i < this.partCount; i++) total = addExact(total, exactOf(this.parts[i]));
    return total;
  }

  /** The sum of all the values, rounded once. */
  rounded(): number {
    if (this.#nans + this.#positives + this.#negatives > 0) return this.special();
    if (this.rest !== EXACT_ZERO) return roundExact(this.exact());
    const parts = this.parts;
    let total = 0, error = 0, left = this.partCount;
    while (left > 0 && error === 0) {
      const part = parts[--left], sum = total + part;
      error = part - (sum - total);
      total = sum;
    }
    // What looked like a tie is none if a lower part pulls the same way as the error.
    if (left > 0 && error < 0 === parts[left - 1] < 0) {
      const neighbour = total + 2 * error;
      if (neighbour - total === 2 * error) return neighbour;
    }
    return total;
  }
}

/** Exactly what `sum`, the rounded `a + b`, lacks. It is NaN if anything on the way is not finite. */
export function roundingError(a: number, b: number, sum: number): number {
  const fromB = sum - a;
  return (a - (sum - fromB)) + (b - fromB);
}

/** Whether `sum`, the rounded `a + b`, is exact. Taking the larger operand from it always is. */
export function isExactSum(a: number, b: number, sum: number): boolean {
  return sum - a === b && sum - b === a;
}
