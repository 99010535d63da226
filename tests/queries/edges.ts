import { INTEGER_RANGE, type IntegerType, type ScalarType } from "../../columns/types.ts";

// deno-lint-ignore no-explicit-any
export type Value = any;

/** What a reference gives where the engine must throw a RangeError. */
export const THROWS = Symbol("throws");

export const INTEGERS = Object.keys(INTEGER_RANGE) as IntegerType[];
export const NUMBERS: ScalarType[] = [...INTEGERS, "f32", "f64"];
export const SCALARS: ScalarType[] = [...NUMBERS, "bool", "string", "date", "timestamp"];

export const isBig = (type: ScalarType) => type === "i64" || type === "u64";
export const isFloat = (type: ScalarType) => type === "f32" || type === "f64";

/** The type in which values of `type` are added. */
export const wide = (type: ScalarType): ScalarType =>
  isFloat(type) ? "f64" : isBig(type) ? type : "int";

/** `value` as a JavaScript value of an integer type. */
export function fit(value: bigint, type: ScalarType): Value {
  const [least, most] = INTEGER_RANGE[type as IntegerType];
  return value < least || value > most ? THROWS : isBig(type) ? value : Number(value);
}

function integerEdges(type: IntegerType): Value[] {
  const [least, most] = INTEGER_RANGE[type];
  const near = [0n, 1n, -1n, 2n, -7n, 33n, 64n, -100n, 2n ** 31n, -(2n ** 32n), 2n ** 53n + 1n];
  return [...new Set([...near, least, most, most - 1n])].map((value) => fit(value, type))
    .filter((value) => value !== THROWS);
}

const FLOATS = [
  0,
  -0,
  1,
  -1,
  0.5,
  -2.5,
  0.1,
  255.9,
  2 ** 31,
  2 ** 63,
  2 ** 64,
  NaN,
  Infinity,
  -Infinity,
];
const DAYS = ["1970-01-01", "1969-12-31", "2000-02-29", "1900-03-01", "2023-12-31", "0001-01-01"];
const TIMES = ["1969-12-31T23:59:59.999", "2024-02-29T13:07:09.250", "9999-12-31T23:59:59"];

const OTHERS: Partial<Record<string, Value[]>> = {
  f32: [...FLOATS, 2 ** -149, -(2 ** -126), 3.4028234e38].map(Math.fround),
  f64: [...FLOATS, 5e-324, -(2 ** -1022), Number.MAX_VALUE, 0.49999999999999994, 2 ** 53, -1e100],
  bool: [false, true],
  string: ["", "a", "A", " a-b ", "ab", "aba", "é", "ß", "\uffee", "😀", "a😀-b", "'\"${x}\\"],
  date: [...DAYS, "9999-12-31"].map((day) => new Date(day)),
  timestamp: [...DAYS.slice(0, 3), ...TIMES.map((time) => `${time}Z`)].map((text) =>
    new Date(text)
  ),
};

/** The values of `type` where mistakes gather, and the missing one. */
export function edgesOf(type: ScalarType): Value[] {
  return [...OTHERS[type as string] ?? integerEdges(type as IntegerType), null];
}
