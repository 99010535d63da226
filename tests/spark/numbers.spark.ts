import { INTEGER_RANGE, type ScalarType } from "../../columns/types.ts";
import { callExpr, type CallOptions } from "../../plan/expr.ts";
import type { Op } from "../../plan/operators.ts";
import type { SparkScalar } from "../../spark/lower/storage.ts";
import { operand, testFailures, testValues, type Trial } from "./calls.ts";

const NUMBERS = [...Object.keys(INTEGER_RANGE), "f32", "f64", "bool"] as ScalarType[];

function trial(op: string, type: ScalarType, args: ScalarType[], options?: CallOptions): Trial {
  return { call: callExpr(op as Op, type, args.map(operand), options) };
}

const each = (names: string) => names.split(" ") as SparkScalar[];

testValues("comparisons and logic", [
  ...each("bool u32 u64 f32 f64 string date timestamp").flatMap((type) =>
    each("eq ne lt le gt ge").map((op) => trial(op, "bool", [type, type]))
  ),
  ...each("and or").map((op) => trial(op, "bool", ["bool", "bool"])),
  ...each("not isMissing").map((op) => trial(op, "bool", ["bool"])),
  trial("isIn", "bool", ["f64"], { values: [NaN, -0, 2.5] }),
  trial("isIn", "bool", ["f64"], { values: [NaN, -0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11] }),
  trial("isIn", "bool", ["u64"], { values: [0n, 2n ** 64n - 1n] }),
  trial("isIn", "bool", ["string"], { values: ["", "%", "'); drop table x; --"] }),
  trial("isIn", "bool", ["i32"], { values: [] }),
]);

testValues("arithmetic", [
  ...each("int i64 u64 f64").flatMap((type) => [
    ...each("add sub mul intDiv mod").map((op) => trial(op, type, [type, type])),
    ...each("neg abs").map((op) => trial(op, type, [type])),
  ]),
  ...each("div pow").map((op) => trial(op, "f64", ["f64", "f64"])),
  ...each("sqrt exp log sin cos floor ceil round").map((op) => trial(op, "f64", ["f64"])),
  trial("isNaN", "bool", ["f64"]),
]);

testValues(
  "bit operations",
  each("i32 u32 int i64 u64").flatMap((type) => [
    ...each("bitAnd bitOr bitXor shiftLeft shiftRight").map((op) => trial(op, type, [type, type])),
    trial("bitXor", type, [type, "i8"]),
    trial("shiftRight", type, [type, "u64"]),
  ]),
);

testValues("casts", [
  ...NUMBERS.flatMap((from) =>
    NUMBERS.filter((to) => to !== from).map((to) =>
      trial("cast", to, [from], { invalid: "missing" })
    )
  ),
  trial("cast", "u8", ["f64"]),
  trial("cast", "f32", ["f64"]),
  trial("cast", "date", ["i32"]),
  trial("cast", "i32", ["date"]),
  trial("cast", "timestamp", ["i64"]),
  trial("cast", "i64", ["timestamp"]),
]);

testValues("dates", [
  ...each("year month day").map((op) => trial(op, "i32", ["date"])),
  {
    ...trial("makeDate", "date", ["i32", "i32", "i32"]),
    values: [[-271_821, -271_820, 0, 1582, 1900, 2000, 2 ** 31 - 1], [0, 2, 10, 13], [
      0,
      10,
      29,
      31,
    ]],
  },
]);

testFailures("a result that does not fit throws as it does locally", [
  trial("add", "int", ["int", "int"]),
  trial("mul", "i64", ["i64", "i64"]),
  trial("sub", "u64", ["u64", "u64"]),
  trial("abs", "i64", ["i64"]),
  trial("intDiv", "i64", ["i64", "i64"]),
  trial("shiftLeft", "int", ["int", "i32"]),
  trial("cast", "u8", ["i32"]),
  trial("cast", "f32", ["f64"]),
]);
