// What the files in this folder hold. Release 0.1.0 wrote them, and they must never be rewritten.

export const SCALARS = {
  bool: ["bool", [true, null, false]],
  i8: ["i8", [-128, null, 127]],
  u8: ["u8", [0, null, 255]],
  i16: ["i16", [-32768, null, 32767]],
  u16: ["u16", [0, null, 65535]],
  i32: ["i32", [-(2 ** 31), null, 2 ** 31 - 1]],
  u32: ["u32", [0, null, 2 ** 32 - 1]],
  int: ["int", [1 - 2 ** 53, null, 2 ** 53 - 1]],
  i64: ["i64", [-(2n ** 63n), null, 2n ** 63n - 1n]],
  u64: ["u64", [0n, null, 2n ** 64n - 1n]],
  f32: ["f32", [Math.fround(0.1), null, -Infinity]],
  f64: ["f64", [5e-324, NaN, 1.7976931348623157e308]],
  date: ["date", [new Date("1899-12-31"), null, new Date("2024-02-29")]],
  timestamp: ["timestamp", [new Date(-1), null, new Date("2024-02-29T12:30:15.250Z")]],
  string: ["string", ['a,"b"\né🙂', null, ""]],
  marks: ["string", ["NA", " 007 ", "\ufeffx"]],
  blank: ["bool", [null, null, null]],
} as const;

export const NESTED = {
  struct: [{ struct: { n: "int", at: { struct: { on: "date", s: "string" } } } }, [
    { n: 2 ** 40, at: { on: new Date(0), s: "x" } },
    null,
    { n: null, at: null },
  ]],
  union: [{ union: { N: "f64", S: "string" } }, [
    { tag: "N", value: 0.5 },
    null,
    { tag: "S", value: "s" },
  ]],
  discriminated: [
    {
      union: { dot: { struct: { x: "u8" } }, box: { struct: { side: "f32" } } },
      discriminator: "kind",
    },
    [{ kind: "box", side: 1.5 }, null, { kind: "dot", x: 7 }],
  ],
  list: [{ list: "i16", size: 2 }, [[1, null], null, [-3, 4]]],
  lists: [{ list: { list: "string", size: 1 }, size: 2 }, [[["a"], null], null, [["b"], ["c"]]]],
} as const;
