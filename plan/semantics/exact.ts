/** The number `mantissa * 2 ** exponent`. */
export interface Exact {
  readonly mantissa: bigint;
  readonly exponent: number;
}

export const EXACT_ZERO: Exact = { mantissa: 0n, exponent: 0 };

const LEAST_EXPONENT = -1074;
const REACH = 800;
/** The powers of two from `2 ** -REACH` to `2 ** REACH`. `**` does not promise to be exact. */
const POWERS = new Float64Array(2 * REACH + 1).fill(1);
for (let i = 1; i <= REACH; i++) {
  POWERS[REACH + i] = POWERS[REACH + i - 1] * 2;
  POWERS[REACH - i] = POWERS[REACH - i + 1] / 2;
}
const double = new Float64Array(1), words = new Int32Array(double.buffer);

/** `x * 2 ** exponent`, rounded once, for an `x` within 2 ** ±128 of 1 or zero. */
export function scale(x: number, exponent: number): number {
  const first = Math.max(-REACH, Math.min(REACH, exponent));
  const rest = Math.max(-REACH, Math.min(REACH, exponent - first));
  return x * POWERS[REACH + first] * POWERS[REACH + rest];
}

/** The exponent of the last place of a finite `x`. */
export function lastPlaceOf(x: number): number {
  double[0] = x;
  return Math.max(words[1] >>> 20 & 0x7ff, 1) - 1075;
}

/** The whole number that gives a finite `x` when multiplied by `2 ** lastPlaceOf(x)`. */
function significandOf(x: number): number {
  double[0] = x;
  const hidden = (words[1] & 0x7ff00000) === 0 ? 0 : 0x100000;
  return Math.sign(x) * ((words[1] & 0xfffff | hidden) * 2 ** 32 + (words[0] >>> 0));
}

/** A finite number or a bigint, exactly. */
export function exactOf(x: number | bigint): Exact {
  if (typeof x === "bigint" || Number.isSafeInteger(x)) return { mantissa: BigInt(x), exponent: 0 };
  return { mantissa: BigInt(significandOf(x)), exponent: lastPlaceOf(x) };
}

export function addExact(a: Exact, b: Exact): Exact {
  if (a.mantissa === 0n) return b;
  if (b.mantissa === 0n) return a;
  if (a.exponent > b.exponent) return addExact(b, a);
  const aligned = b.mantissa << BigInt(b.exponent - a.exponent);
  return { mantissa: a.mantissa + aligned, exponent: a.exponent };
}

export function multiplyExact(a: Exact, b: Exact): Exact {
  return { mantissa: a.mantissa * b.mantissa, exponent: a.exponent + b.exponent };
}

/** The value of an exact number that is whole. */
export function wholeOf({ mantissa, exponent }: Exact): bigint {
  return mantissa << BigInt(exponent);
}

/** How many bits the magnitude of `value` takes. */
export function bitLength(value: bigint): number {
  const size = value < 0n ? -value : value, nearest = Number(size);
  if (nearest < 2 ** 32) return 32 - Math.clz32(nearest);
  if (nearest < Infinity) {
    const length = lastPlaceOf(nearest) + 53, isPower = words[0] === 0 && words[1] << 12 === 0;
    // Rounding may have carried it up to a power of two.
    return isPower && size < nearest ? length - 1 : length;
  }
  const hex = size.toString(16);
  return hex.length * 4 + 28 - Math.clz32(parseInt(hex[0], 16));
}

/** Rounds to 53 bits, ties to even, keeping no place under `2 ** lowest`. */
export function roundToDigits(
  { mantissa, exponent }: Exact,
  lowest = -Infinity,
): [digits: number, exponent: number] {
  if (lowest === -Infinity) {
    // Number() rounds in the same way, and is far quicker, wherever it has the range.
    const nearest = Number(mantissa);
    if (nearest === 0) return [0, exponent];
    if (Number.isFinite(nearest)) return [significandOf(nearest), exponent + lastPlaceOf(nearest)];
  }
  const dropped = Math.max(bitLength(mantissa) - 53, lowest - exponent);
  if (dropped <= 0) return [Number(mantissa), exponent];
  const shift = BigInt(dropped);
  const odd = mantissa >> shift & 1n;
  return [Number(mantissa + (1n << shift - 1n) - 1n + odd >> shift), exponent + dropped];
}

/** The nearest `f64`, ties to even, and 0 rather than -0. */
export function roundExact(value: Exact): number {
  // Number() rounds correctly, and scaling is exact while the result is normal.
  const nearest = Number(value.mantissa);
  if (Math.abs(nearest) < 2 ** 128 && value.exponent >= -1022) {
    return scale(nearest, value.exponent);
  }
  return scale(...roundToDigits(value, LEAST_EXPONENT)) + 0;
}

/** The sum of `sign^k / ((2k + 1) n^(2k + 1))`, times `2^bits`: atan or atanh of `1 / n`. */
export function inverseTangent(n: bigint, sign: bigint, bits: number): bigint {
  const guard = 32n;
  let sum = 0n;
  let power = (1n << (BigInt(bits) + guard)) / n;
  for (let odd = 1n; power !== 0n; odd += 2n) {
    sum += power / odd;
    power = sign * power / (n * n);
  }
  return sum >> guard;
}

/** `pi * 2^bits`, by Machin's formula. */
export function pi(bits: number): bigint {
  return inverseTangent(5n, -1n, bits + 4) - inverseTangent(239n, -1n, bits + 2);
}

/** `2^63 / n!`. */
export function inverseFactorial(n: number): bigint {
  let factorial = 1n;
  for (let i = 2; i <= n; i++) factorial *= BigInt(i);
  return (1n << 63n) / factorial;
}

/** `2 / pi * 2^bits`, for up to 1,184 bits, which is enough for any `f64` angle. */
export function twoOverPi(bits: number): bigint {
  return (2n << BigInt(bits + 1280)) / pi(1280);
}
