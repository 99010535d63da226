// Plain, slow arithmetic to check the engines by. It shares no code with them.

/** Every finite `f64` is a whole multiple of two to the minus this. */
export const SCALE = 1074n;

/** A finite number as a whole multiple of `2 ** -SCALE`. */
export function scaled(value: number | bigint | boolean): bigint {
  if (typeof value !== "number") return BigInt(value) << SCALE;
  const bits = new BigUint64Array(Float64Array.of(Math.abs(value)).buffer)[0];
  const exponent = bits >> 52n, fraction = BigInt.asUintN(52, bits);
  const size = exponent === 0n ? fraction : (fraction | 1n << 52n) << exponent - 1n;
  return value < 0 ? -size : size;
}

/** The `f64` nearest to `top / bottom`, for a positive `bottom`; parsing does the rounding. */
export function nearest(top: bigint, bottom: bigint): number {
  return Number(`${top * 10n ** SCALE / bottom}e-${SCALE}`);
}

/** The exact sum, rounded once. */
export function exactSum(values: readonly (number | bigint | boolean)[]): number {
  const special = values.filter((x): x is number => typeof x === "number" && !Number.isFinite(x));
  if (special.length > 0) return special.reduce((a, b) => a + b);
  return nearest(values.reduce((sum: bigint, x) => sum + scaled(x), 0n), 1n << SCALE);
}

/** The order of two present values of one kind: NaN is greatest, and text goes by code point. */
export function order(a: unknown, b: unknown): number {
  if (typeof a === "string") {
    const [x, y] = [a, b as string].map((text) =>
      Array.from(text, (c) => c.codePointAt(0)!.toString(16).padStart(6, "0")).join("")
    );
    return x < y ? -1 : +(x > y);
  }
  if (Number.isNaN(a) || Number.isNaN(b)) return +Number.isNaN(a) - +Number.isNaN(b);
  return a! < b! ? -1 : +(a! > b!);
}
