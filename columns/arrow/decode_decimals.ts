import type { Decimal } from "apache-arrow";
import { isPresent } from "../bitmap.ts";
import { setInteger, wordsOf } from "../column_data.ts";
import { columnOfScalars } from "../scalars.ts";
import { type DataType, INTEGER_RANGE } from "../types.ts";
import { fixedDecoder } from "./decode_numbers.ts";
import { type Decoder, Refusal, storageOf } from "./decoder.ts";

// Every decimal of this many digits is the shortest text of its nearest f64.
const SAFE_DIGITS = 15;
// The greatest power of ten that is exactly an f64.
const EXACT_POWER = 22;
const WAYS = [["f64", "rounds it"], ["string", "keeps every digit"]] as const;

/** Whole decimals give integers, and others the nearest `f64` if that prints as the same number. */
export function decimalDecoder(
  { precision, scale, bitWidth }: Decimal,
  wanted?: DataType,
): Decoder {
  const stride = bitWidth / 32;
  if (wanted === "string") return decimalTextDecoder(stride, scale);
  if (scale !== 0 || wanted === "f64") return fractionDecoder(stride, scale, wanted === "f64");
  if (wanted === "int" || wanted === "i64") return wholeDecoder(stride, wanted);
  return wholeDecoder(stride, precision <= SAFE_DIGITS ? "int" : "i64");
}

/** The unscaled value at `row`. It is exact if the result is a safe integer. */
function numberAt(words: Uint32Array, row: number, stride: number): number {
  let value = words[(row + 1) * stride - 1] | 0;
  for (let i = stride - 2; i >= 0; i--) value = value * 2 ** 32 + words[row * stride + i];
  return value;
}

function bigintAt(words: Uint32Array, row: number, stride: number): bigint {
  let value = BigInt(words[(row + 1) * stride - 1] | 0);
  for (let i = stride - 2; i >= 0; i--) value = value << 32n | BigInt(words[row * stride + i]);
  return value;
}

function textOf(unscaled: bigint, scale: number): string {
  if (scale <= 0) return String(unscaled * 10n ** BigInt(-scale));
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, "0");
  return `${unscaled < 0n ? "-" : ""}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** The digits of a number's text from the first to the last that is not zero. */
function significant(text: string): string {
  return text.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "");
}

function wholeDecoder(stride: number, type: "int" | "i64"): Decoder {
  const [least, greatest] = INTEGER_RANGE[type];
  return fixedDecoder(type, (data, validity) => {
    const words = storageOf<Uint32Array>(data, validity, stride);
    const values = new BigInt64Array(data.length), to = wordsOf(values);
    for (let row = 0; row < values.length; row++) {
      const number = numberAt(words, row, stride);
      if (Number.isSafeInteger(number)) {
        setInteger(to, row, number);
      } else if (isPresent(validity, row)) {
        const exact = values[row] = bigintAt(words, row, stride);
        if (exact >= least && exact <= greatest) continue;
        throw new Refusal(RangeError, `its decimal ${exact} does not fit in ${type}`, WAYS);
      }
    }
    return values;
  });
}

function fractionDecoder(stride: number, scale: number, mayRound: boolean): Decoder {
  const divisor = Number(`1e${scale}`);
  const quickBelow = scale >= 0 && scale <= EXACT_POWER ? 10 ** SAFE_DIGITS : 0;
  return fixedDecoder("f64", (data, validity) => {
    const words = storageOf<Uint32Array>(data, validity, stride);
    const values = new Float64Array(data.length);
    for (let row = 0; row < values.length; row++) {
      const number = numberAt(words, row, stride);
      if (Math.abs(number) < quickBelow) {
        values[row] = number / divisor;
      } else if (isPresent(validity, row)) {
        const text = textOf(bigintAt(words, row, stride), scale);
        values[row] = Number(text);
        if (mayRound || significant(String(values[row])) === significant(text)) continue;
        throw new Refusal(RangeError, `its decimal ${text} has more digits than f64 keeps`, WAYS);
      }
    }
    return values;
  });
}

function decimalTextDecoder(stride: number, scale: number): Decoder {
  return {
    type: "string",
    decode(data, validity) {
      const words = storageOf<Uint32Array>(data, validity, stride);
      const textAt = (_: unknown, row: number): string | null =>
        isPresent(validity, row) ? textOf(bigintAt(words, row, stride), scale) : null;
      return columnOfScalars(Array.from({ length: data.length }, textAt), "string");
    },
  };
}
