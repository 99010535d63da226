import type { ColumnData, FixedData, StructData } from "../../columns/column_data.ts";
import type { FixedType } from "../../columns/types.ts";
import { bitLength, type Exact, lastPlaceOf, scale } from "../../plan/meaning/exact.ts";
import type { GroupSums } from "./group_sums.ts";

// Exact sums to and from the struct that the `exactSum` aggregate gives.

const WORD = 2 ** 32;
/** Scaling by a power of two with an exponent within this is exact, and leaves room to add. */
const REACH = 700;

export function encodeSums(sums: GroupSums): StructData {
  const { count, pairs } = sums;
  const specials = new Float64Array(count), exponents = new Int32Array(count);
  const others = new Array<Exact | undefined>(count);
  let bits = 1;
  for (let group = 0; group < count; group++) {
    const high = pairs[2 * group], low = pairs[2 * group + 1];
    const top = lastPlaceOf(Math.max(Math.abs(high), Math.abs(low), 2 ** -53)) + 55;
    const bottom = Math.min(lastPlace(high), lastPlace(low));
    if (sums.isPair(group) && top < REACH / 2 && bottom > -REACH / 2) {
      exponents[group] = bottom;
      bits = Math.max(bits, top - bottom);
    } else {
      const total = sums.total(group), exact = others[group] = total.exact();
      specials[group] = total.special();
      exponents[group] = exact.exponent;
      bits = Math.max(bits, bitLength(exact.mantissa) + 1);
    }
  }

  const limbs = Array.from({ length: Math.ceil(bits / 32) }, () => new Uint32Array(count));
  for (let group = 0; group < count; group++) {
    let mantissa = others[group]?.mantissa;
    if (mantissa === undefined) {
      const unit = scale(1, -exponents[group]);
      writePair(limbs, group, pairs[2 * group] * unit, pairs[2 * group + 1] * unit);
      continue;
    }
    for (const limb of limbs) {
      limb[group] = Number(BigInt.asUintN(32, mantissa));
      mantissa >>= 32n;
    }
  }
  return structOf(count, [
    ["special", "f64", specials],
    ["exponent", "i32", exponents],
    ...limbs.map((limb, i) => [`limb${i}`, "u32", limb] as const),
  ]);
}

function lastPlace(x: number): number {
  return Number.isInteger(x) ? 0 : lastPlaceOf(x);
}

/** Writes the sum of two whole doubles of any size. */
function writePair(limbs: readonly Uint32Array[], group: number, a: number, b: number): void {
  let carry = 0;
  for (let i = 0; i < limbs.length; i++) {
    const aboveA = Math.floor(a / WORD), aboveB = Math.floor(b / WORD);
    const sum = (a - aboveA * WORD) + (b - aboveB * WORD) + carry;
    limbs[i][group] = sum;
    carry = +(sum >= WORD);
    a = aboveA;
    b = aboveB;
  }
}

function structOf(
  length: number,
  parts: readonly (readonly [name: string, type: FixedType, values: FixedData["values"]])[],
): StructData {
  const type = { struct: Object.fromEntries(parts.map(([name, type]) => [name, type])) };
  const fields = parts.map(([, type, values]): FixedData => (
    { kind: "fixed", type, length, validity: null, values }
  ));
  return { kind: "struct", type, length, validity: null, fields };
}

/** Adds each row of an `exactSum` column, from any engine, to the group that `ids` gives it. */
export function addEncoded(sums: GroupSums, ids: Int32Array, encoded: ColumnData): void {
  const arrays = (encoded as StructData).fields.map((field) => (field as FixedData).values);
  const [specials, exponents, ...limbs] = arrays as [Float64Array, Int32Array, ...Uint32Array[]];
  for (let row = 0; row < encoded.length; row++) {
    const group = ids[row], exponent = exponents[row];
    if (specials[row] !== 0) sums.add(group, specials[row]);
    // Limbs that only repeat the sign are left out, and the highest that remains is signed.
    let top = limbs.length - 1;
    while (top > 0 && (limbs[top][row] | 0) === limbs[top - 1][row] >> 31) top--;
    if (exponent > -REACH && exponent + 32 * top < REACH) {
      let unit = scale(1, exponent + 32 * top);
      sums.add(group, (limbs[top][row] | 0) * unit);
      for (let i = top - 1; i >= 0; i--) sums.add(group, limbs[i][row] * (unit /= WORD));
    } else {
      let mantissa = BigInt(limbs[top][row] | 0);
      for (let i = top - 1; i >= 0; i--) mantissa = mantissa << 32n | BigInt(limbs[i][row]);
      sums.addExact(group, { mantissa, exponent });
    }
  }
}
