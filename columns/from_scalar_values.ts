import { packBitmap } from "./bitmap.ts";
import { ARRAY_OF, type ColumnData, type FixedArray, setInteger, wordsOf } from "./column_data.ts";
import { microsOf, parseScalar } from "./parse_scalar.ts";
import { isAbsent, type Place, valueMessage } from "./place.ts";
import { columnOfStrings } from "./text/encodings.ts";
import { asFactor, textOfBytes } from "./text_types.ts";
import { MILLISECONDS_PER_DAY } from "./to_values.ts";
import { type FixedType, INTEGER_RANGE, isFactor, isFixed, type ScalarType } from "./types.ts";

/** Stores a present value. If it is of the wrong kind or does not fit, says which instead. */
type Store = (value: unknown, row: number) => "kind" | "range" | void;

/** A column of `type` from the JavaScript values that users give for it. */
export function scalarColumnOfValues(
  values: ArrayLike<unknown>,
  type: ScalarType,
  place: Place,
): ColumnData {
  const { length } = values;
  const fill = (store: Store): Pick<ColumnData, "length" | "validity"> => {
    const present = new Uint8Array(length);
    for (let row = 0; row < length; row++) {
      const value = values[row];
      if (isAbsent(value)) continue;
      present[row] = 1;
      const fault = store(value, row);
      if (fault === undefined) continue;
      if (fault === "kind") {
        throw new TypeError(valueMessage(place, row, value, `not ${noun(type)}`));
      }
      const hint = type === "date" ? " (midnight in UTC)" : "";
      throw new RangeError(valueMessage(place, row, value, `which does not fit in ${type}${hint}`));
    }
    return { length, validity: packBitmap(present) };
  };

  if (isFixed(type)) {
    const stored = new ARRAY_OF[type](length);
    return { kind: "fixed", type, ...fill(fixedStore(type, stored)), values: stored };
  }
  if (type === "binary") {
    const texts = new Array<string>(length);
    const { validity } = fill((value, row) => {
      if (!(value instanceof Uint8Array)) return "kind";
      texts[row] = textOfBytes(value);
    });
    return { ...columnOfStrings(texts, validity), type };
  }
  const { validity } = fill((value) => typeof value === "string" ? undefined : "kind");
  const text = columnOfStrings(values, validity);
  return type === "string" ? text : asFactor(text, type, (row, value, problem) => {
    throw new RangeError(valueMessage(place, row, value, problem));
  });
}

function noun(type: ScalarType): string {
  if (type === "string" || isFactor(type)) return "a string";
  if (type === "binary") return "a Uint8Array";
  if (type === "time") return 'a time such as "13:05:00"';
  if (type === "bool") return "a boolean";
  if (type === "date" || type === "timestamp") return `a Date (${type})`;
  return `${type === "i64" || type === "u64" ? "a bigint" : "a number"} (${type})`;
}

function fixedStore(type: FixedType, stored: FixedArray): Store {
  switch (type) {
    case "bool":
      return (value, row) => {
        if (typeof value !== "boolean") return "kind";
        stored[row] = +value;
      };
    case "date":
    case "timestamp":
      return (value, row) => {
        if (!(value instanceof Date)) return "kind";
        const time = type === "date" ? value.getTime() / MILLISECONDS_PER_DAY : value.getTime();
        if (!Number.isInteger(time)) return "range";
        stored[row] = type === "date" ? time : BigInt(time) * 1000n;
      };
    case "duration":
    case "time":
      return (value, row) => {
        if (type === "time" ? typeof value !== "string" : typeof value !== "number") return "kind";
        const micros = typeof value === "string" ? parseScalar(value, type) : microsOf(+value!);
        if (micros === undefined) return "range";
        stored[row] = micros as bigint;
      };
    case "i64":
    case "u64": {
      const [least, greatest] = INTEGER_RANGE[type];
      return (value, row) => {
        const big = Number.isSafeInteger(value) ? BigInt(value as number) : value;
        if (typeof big !== "bigint") return typeof big === "number" ? "range" : "kind";
        if (big < least || big > greatest) return "range";
        stored[row] = big;
      };
    }
    case "int": {
      const words = wordsOf(stored);
      return numberStore((value, row) => {
        setInteger(words, row, value);
        return Number.isSafeInteger(value);
      });
    }
    case "f32":
    case "f64":
      return numberStore((value, row) => {
        stored[row] = value;
        return Number.isFinite(stored[row]) || !Number.isFinite(value);
      });
    default:
      return numberStore((value, row) => {
        stored[row] = value;
        return stored[row] === value;
      });
  }
}

/** Takes numbers, and bigints that are exactly a number. `put` says whether the value survived. */
function numberStore(put: (value: number, row: number) => boolean): Store {
  return (value, row) => {
    if (typeof value === "number") return put(value, row) ? undefined : "range";
    if (typeof value !== "bigint") return "kind";
    const number = Number(value);
    if (!Number.isFinite(number) || BigInt(number) !== value || !put(number, row)) return "range";
  };
}
