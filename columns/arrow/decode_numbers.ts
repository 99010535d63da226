import type { Data, Date_, Float, Int, Time, Timestamp } from "apache-arrow";
import { type Bitmap, isPresent, unpackBitmap } from "../bitmap.ts";
import {
  ARRAY_OF,
  type BigArray,
  type FixedArray,
  type FixedData,
  integerAt,
  setInteger,
  wordsOf,
} from "../column_data.ts";
import { MILLISECONDS_PER_DAY } from "../to_values.ts";
import type { DataType, FixedType } from "../types.ts";
import { firstUnsafeRow } from "../views.ts";
import { damage, type Decoder, Refusal, storageOf } from "./decoder.ts";

/** A decoder of a fixed-width type, whose values `convert` gives. */
export function fixedDecoder(
  type: FixedType,
  convert: (data: Data, validity: Bitmap | null) => FixedArray = storageOf,
): Decoder {
  return {
    type,
    decode: (data, validity) => (
      { kind: "fixed", type, length: data.length, validity, values: convert(data, validity) }
    ),
  };
}

export function boolDecoder(): Decoder {
  return fixedDecoder("bool", ({ values: bytes, offset, length }, validity) => {
    for (let row = Math.max(0, bytes.length * 8 - offset); row < length; row++) {
      if (isPresent(validity, row)) throw damage("values are lacking");
    }
    return unpackBitmap({ bytes, offset }, length);
  });
}

export function intDecoder({ isSigned, bitWidth }: Int, wanted?: DataType): Decoder | undefined {
  const type = `${isSigned ? "i" : "u"}${bitWidth}` as FixedType;
  if (!Object.hasOwn(ARRAY_OF, type)) return undefined;
  if (bitWidth !== 64 || wanted !== "int") return fixedDecoder(type);
  return fixedDecoder("int", (data, validity) => {
    const stored = storageOf<BigArray>(data, validity), words = wordsOf(stored);
    const values = new BigInt64Array(stored.buffer, stored.byteOffset, stored.length);
    let row = firstUnsafeRow({ values, validity, length: data.length } as FixedData);
    for (let at = 0; !isSigned && row < 0 && at < values.length; at++) {
      if (words[2 * at + 1] < 0 && isPresent(validity, at)) row = at;
    }
    if (row < 0) return values;
    const problem = `it holds ${stored[row]}, which is not a safe integer`;
    throw new Refusal(RangeError, problem, [[type, "gives bigints"]]);
  });
}

export function floatDecoder({ precision }: Float): Decoder {
  if (precision !== 0) return fixedDecoder(precision === 1 ? "f32" : "f64");
  return fixedDecoder("f32", (data, validity) => {
    const { buffer, byteOffset, length } = storageOf<Uint16Array>(data, validity);
    return new Float32Array(new Float16Array(buffer, byteOffset, length));
  });
}

/** Arrow's 64-bit dates should be whole days, but apache-arrow stores any `Date` in one. */
export function dateDecoder({ unit }: Date_, wanted?: DataType): Decoder {
  if (unit === 0) return fixedDecoder("date");
  if (wanted === "timestamp") return scalingDecoder(1000);
  return fixedDecoder("date", (data, validity) => {
    const words = wordsOf(storageOf(data, validity)), days = new Int32Array(data.length);
    for (let row = 0; row < days.length; row++) {
      const milliseconds = integerAt(words, row);
      days[row] = milliseconds / MILLISECONDS_PER_DAY;
      if (days[row] * MILLISECONDS_PER_DAY === milliseconds || !isPresent(validity, row)) continue;
      const problem = `it holds a date of ${milliseconds} ms from 1970, which is no whole day`;
      throw new Refusal(RangeError, problem, [["timestamp", "keeps the time of day"]]);
    }
    return days;
  });
}

/** Arrow stores UTC whatever the zone, and a time with no zone is taken as UTC. */
export function timestampDecoder({ unit }: Timestamp, wanted?: DataType): Decoder {
  if (wanted === "i64") return fixedDecoder("i64");
  if (unit === 2) return fixedDecoder("timestamp");
  return unit < 2 ? scalingDecoder(unit === 0 ? 1e6 : 1e3) : nanosecondDecoder(wanted);
}

const RAW_COUNT = ["i64", "keeps the stored count"] as const;

type Counted = "timestamp" | "duration" | "time";

/** A duration or a time of day, in any unit. */
export function spanDecoder(
  type: "duration" | "time",
  { unit, bitWidth }: Time,
  wanted?: DataType,
): Decoder {
  const factor = unit === 0 ? 1e6 : 1e3;
  const inner = bitWidth === 32
    ? fixedDecoder(
      type,
      (data, validity) =>
        BigInt64Array.from(
          storageOf<Int32Array>(data, validity),
          (count) => BigInt(count * factor),
        ),
    )
    : unit === 2
    ? fixedDecoder(type)
    : unit < 2
    ? scalingDecoder(factor, type)
    : nanosecondDecoder(wanted, type);
  if (type === "duration") return inner;
  return fixedDecoder(type, (data, validity) => {
    const { values } = inner.decode(data, validity) as FixedData, words = wordsOf(values);
    for (let row = 0; row < values.length; row++) {
      const micros = integerAt(words, row);
      // DuckDB and PostgreSQL write 24:00:00 for the end of a day.
      if (micros >= 0 && micros <= 1000 * MILLISECONDS_PER_DAY || !isPresent(validity, row)) {
        continue;
      }
      throw damage("a time of day is out of range");
    }
    return values;
  });
}

export function scalingDecoder(factor: number, type: Counted = "timestamp"): Decoder {
  return fixedDecoder(type, (data, validity) => {
    const counts = storageOf<BigInt64Array>(data, validity), from = wordsOf(counts);
    const micros = new BigInt64Array(data.length), to = wordsOf(micros);
    for (let row = 0; row < micros.length; row++) {
      const product = integerAt(from, row) * factor;
      if (Number.isSafeInteger(product)) {
        setInteger(to, row, product);
      } else if (isPresent(validity, row)) {
        const exact = micros[row] = counts[row] * BigInt(factor);
        if (micros[row] === exact) continue;
        const problem = `it holds a time ${exact} microseconds from 1970, too far for a ${type}`;
        throw new Refusal(RangeError, problem, [RAW_COUNT]);
      }
    }
    return micros;
  });
}

function nanosecondDecoder(wanted?: DataType, type: Counted = "timestamp"): Decoder {
  const since = type === "timestamp" ? " from 1970" : "";
  return fixedDecoder(type, (data, validity) => {
    const counts = storageOf<BigInt64Array>(data, validity), from = wordsOf(counts);
    const micros = new BigInt64Array(data.length), to = wordsOf(micros);
    for (let row = 0; row < micros.length; row++) {
      // Long division by 1000, a word at a time, which floors.
      const high = to[2 * row + 1] = Math.floor(from[2 * row + 1] / 1000);
      const rest = (from[2 * row + 1] - high * 1000) * 2 ** 32 + (from[2 * row] >>> 0);
      const low = to[2 * row] = Math.floor(rest / 1000);
      if (low * 1000 === rest || wanted === type || !isPresent(validity, row)) continue;
      throw new Refusal(
        RangeError,
        `it holds a time of ${counts[row]} ns${since}, and a ${type} keeps only microseconds`,
        [[type, "drops the nanoseconds"], RAW_COUNT],
      );
    }
    return micros;
  });
}
