import type { ColumnData, FixedData, StructData } from "../../columns/column_data.ts";
import type { FixedType } from "../../columns/types.ts";
import { bitLength, EXACT_ZERO, lastPlaceOf, scale } from "../../plan/semantics/exact.ts";
import type { GroupSums } from "./group_sums.ts";

// Exact sums to and from the struct that the `exactSum` aggregate gives.

const WORD = 2 ** 32;
/** Scaling by a power of two with an exponent within this is exact, and leaves room to add. */
const REACH = 700;

export function encodeSums(sums: GroupSums): StructData {
  const { count } = sums, specials = new Float64Array(count), exponents = new Int32Array(count);
  const limbs: Uint32Array[] = [new Uint32Array(count)];
  for (let group = 0; group < count; group++) {
    const total = sums.total(group), { parts, partCount } = total;
    specials[group] = total.special();
    const bottom = partCount === 0 || Number.isInteger(parts[0]) ? 0 : lastPlaceOf(parts[0]);
    const top = partCount === 0 ? 0 : lastPlaceOf(parts[partCount - 1]) + 55;
    if (total.rest === EXACT_ZERO && top < REACH / 2 && bottom > -REACH / 2) {
      exponents[group] = bottom;
      widen(limbs, top - bottom);
      for (let i = 0; i < partCount; i++) addWhole(limbs, group, parts[i] * scale(1, -bottom));
    } else {
      const { mantissa, exponent } = total.exact();
      exponents[group] = exponent;
      widen(limbs, bitLength(mantissa) + 1);
      limbs.forEach((limb, i) =>
        limb[group] = Number(BigInt.asUintN(32, mantissa >> BigInt(32 * i)))
      );
    }
  }
  return structOf(count, [
    ["special", "f64", specials],
    ["exponent", "i32", exponents],
    ...limbs.map((limb, i) => [`limb${i}`, "u32", limb] as const),
  ]);
}

/** Extends the signs until the limbs have `bits` in all. */
function widen(limbs: Uint32Array[], bits: number): void {
  while (32 * limbs.length < bits) limbs.push(limbs.at(-1)!.map((limb) => limb >> 31));
}

/** Adds a whole double of any size. */
function addWhole(limbs: readonly Uint32Array[], group: number, value: number): void {
  for (let i = 0, carry = 0; i < limbs.length; i++) {
    const above = Math.floor(value / WORD);
    const sum = limbs[i][group] + (value - above * WORD) + carry;
    limbs[i][group] = sum;
    carry = +(sum >= WORD);
    value = above;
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
