import { deepStrictEqual, equal, throws } from "node:assert/strict";
import { checkType } from "../../columns/check_type.ts";
import type { FixedData } from "../../columns/column_data.ts";
import { columnOfValues } from "../../columns/from_values.ts";
import { columnOfScalars } from "../../columns/scalars.ts";
import { valuesOf } from "../../columns/to_values.ts";
import type { DataType } from "../../columns/types.ts";
import { assertColumn } from "./invariants.ts";

Deno.test("a type follows from all the values", () => {
  const cases: [unknown[], DataType][] = [
    [[], "bool"],
    [[null], "bool"],
    [[1, -(2 ** 31)], "i32"],
    [[1, 2 ** 31], "int"],
    [[1, 2 ** 53], "f64"],
    [[1, -0], "f64"],
    [[null, NaN], "f64"],
    [[-1n], "i64"],
    [[1n, 2n ** 63n], "u64"],
    [["1"], "string"],
    [[new Date(0)], "timestamp"],
    [[[1, null], null, [2, 0.5]], { list: "f64", size: 2 }],
    [[{ a: 1, b: null }, { a: null, b: "x" }], { struct: { a: "i32", b: "string" } }],
    [[{ tag: "n", value: 1 }, { tag: "s", value: "x" }], { union: { n: "i32", s: "string" } }],
    [[JSON.parse('{"__proto__":1}')], { struct: JSON.parse('{"__proto__":"i32"}') }],
  ];
  for (const [values, type] of cases) assertColumn(columnOfValues(values), type, values);
});

Deno.test("absent fields, holes and members with no value are missing", () => {
  const struct = { struct: { a: "i8", toString: "i8" } } as const;
  assertColumn(columnOfValues([{ a: 1 }, undefined], struct), struct, [
    { a: 1, toString: null },
    null,
  ]);
  assertColumn(columnOfValues(new Array(2), "string"), "string", [null, null]);
  const union = { union: { n: "i8" } } as const;
  assertColumn(columnOfValues([{ tag: "n", value: null }], union), union, [null]);
});

Deno.test("a typed array is adopted if it stores the type, and converted if not", () => {
  const values = Int16Array.of(-3, 4);
  equal((columnOfValues(values) as FixedData).values, values);
  assertColumn(columnOfValues(values, "i64"), "i64", [-3n, 4n]);
  assertColumn(columnOfValues(Uint8ClampedArray.of(200)), "u8", [200]);
  throws(() => columnOfValues(values, "u8"), /row 0 has -3/);
  throws(() => columnOfValues(BigInt64Array.of(0n, 2n ** 53n), "int"), /row 1/);
  throws(() => columnOfValues(Uint8Array.of(1, 2), "bool"), /row 1/);
});

Deno.test("a value that would change is refused, with its place", () => {
  const shapes = { union: { c: { struct: { r: "i8" } } }, discriminator: "kind" } as const;
  const cases: [unknown[], DataType | undefined, RegExp][] = [
    [[1, "2"], undefined, /^TypeError.*column "x": row 1 has "2", unlike the number in row 0/],
    [[-1n, 2n ** 63n], undefined, /row 0 has -1n/],
    [[[1], [1, 2]], { list: "i32", size: 1 }, /row 1 has an array of 2, not a list of 1/],
    [[new Map()], undefined, /no column type holds/],
    [[128], "i8", /^RangeError.*does not fit in i8/],
    [[1.5], "int", /does not fit in int/],
    [[2 ** 53], "i64", /does not fit in i64/],
    [[2n ** 53n + 1n], "f64", /does not fit in f64/],
    [[1e39], "f32", /does not fit in f32/],
    [[1], "bool", /not a boolean/],
    [[new Date(1)], "date", /midnight/],
    [[new Date(NaN)], "timestamp", /invalid Date/],
    [[{ A: 1 }], { struct: { a: "i8" } }, /lacks "a" and has the unknown "A"/],
    [[null, { kind: "c", r: 300 }], shapes, /row 1 has 300 in c\.r/],
    [[{ kind: "s" }], shapes, /not one of the tags "c"/],
  ];
  for (const [values, type, message] of cases) {
    throws(() => columnOfValues(values, type, "x"), message);
  }
  throws(() => columnOfValues("abc"), /not an array/);
});

Deno.test("a timestamp comes out floored to milliseconds, if a Date can hold it", () => {
  deepStrictEqual(valuesOf(columnOfScalars([-1n, 1999n], "timestamp")), [
    new Date(-1),
    new Date(1),
  ]);
  throws(() => valuesOf(columnOfScalars([2 ** 31 - 1], "date")), /beyond JavaScript's range/);
});

Deno.test("types are checked, within stated limits", () => {
  const members = (count: number) => ({
    union: Object.fromEntries(Array.from({ length: count }, (_, i) => [`m${i}`, "i8"])),
  });
  const widest = checkType(members(127)), last = [{ tag: "m126", value: 1 }];
  assertColumn(columnOfValues(last, widest), widest, last);
  const cyclic: Record<string, unknown> = {};
  cyclic.struct = { a: cyclic, b: cyclic };
  const cases: [unknown, RegExp][] = [
    ["float", /the types are/],
    [members(128), /128 members/],
    [members(0), /0 members/],
    [{ list: "i8", size: 0 }, /its size is 0/],
    [{ union: { a: { list: "i8", size: 1 } } }, /holds a list/],
    [{ union: { a: "i8" }, discriminator: "kind" }, /must be a struct/],
    [cyclic, /nests more than 32/],
  ];
  for (const [type, message] of cases) throws(() => checkType(type), message);
  throws(() => columnOfValues([cyclic]), /past the limits/);
});
