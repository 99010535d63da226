import type { ColumnData, FixedData, StructData } from "../../columns/column_data.ts";
import type { FixedType } from "../../columns/types.ts";
import { bitLength, EXACT_ZERO, lastPlaceOf, scale } from "../../plan/meaning/exact.ts";
import type { GroupSums } from "./group_sums.ts";

// Exact sums to and from the struct that the `exactSum` aggregate gives.

const WORD = 2 ** 32;
/** Scaling by a power of two with an exponent within this is exact, and leaves room to add. */
const REACH = 700;

export function encodeSums(sums: GroupSums): StructData {
  const { count } = sums, specials = new Float64Array(count), exponents = new Int32Array(count);
  // Limbs are added as sums need them, so until the end each is signed and may exceed a word.
  const limbs = [new Float64Array(count)];
  const reach = (bits: number): void => {
    while (32 * limbs.length < bits) limbs.push(new Float64Array(count));
  };
  for (let group = 0; group < count; group++) {
    const total = sums.total(group), { parts, partCount } = total;
    specials[group] = total.special();
    const bottom = partCount === 0 || Number.isInteger(parts[0]) ? 0 : lastPlaceOf(parts[0]);
    const top = partCount === 0 ? 0 : lastPlaceOf(parts[partCount - 1]) + 55;
    if (total.rest === EXACT_ZERO && top < REACH / 2 && bottom > -REACH / 2) {
      exponents[group] = bottom;
      reach(top - bottom);
      for (let i = 0; i < partCount; i++) addWhole(limbs, group, parts[i] * scale(1, -bottom));
    } else {
      let { mantissa, exponent } = total.exact();
      exponents[group] = exponent;
      reach(bitLength(mantissa) + 1);
      const sign = mantissa < 0n ? -1 : 1;
      mantissa *= BigInt(sign);
      for (let i = 0; mantissa > 0n; i++, mantissa >>= 32n) {
        limbs[i][group] = sign * Number(BigInt.asUintN(32, mantissa));
      }
    }
  }
  return structOf(count, [
    ["special", "f64", specials],
    ["exponent", "i32", exponents],
    ...carried(limbs).map((limb, i) => [`limb${i}`, "u32", limb] as const),
  ]);
}

/** Adds a whole double of any size. */
function addWhole(limbs: readonly Float64Array[], group: number, value: number): void {
  for (let i = 0; value !== 0; i++) {
    const above = Math.trunc(value / WORD);
    limbs[i][group] += value - above * WORD;
    value = above;
  }
}

/** The same numbers in two's complement. */
function carried(limbs: readonly Float64Array[]): Uint32Array[] {
  const carries = new Float64Array(limbs[0].length);
  return limbs.map((limb) => {
    const words = new Uint32Array(limb.length);
    for (let group = 0; group < words.length; group++) {
      const sum = limb[group] + carries[group];
      words[group] = sum;
      carries[group] = Math.floor(sum / WORD);
    }
    return words;
  });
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
