import assert from "node:assert/strict";
import { z } from "zod";
import { column, count, fromColumns, fromRows, struct, tagged, when } from "../../mod.ts";
import { testEngines, testGpus } from "../support/engines.ts";
import { assertCases, assertColumns, assertDerives } from "./support.ts";

const T = true, F = false, N = null;

const Shape = {
  union: {
    Circle: { struct: { radius: "i32" } },
    Square: { struct: { width: "i32", height: "i32" } },
  },
} as const;
const circle = { tag: "Circle", value: { radius: 4 } };
const square = { tag: "Square", value: { width: 5, height: 5 } };
const shapes = fromColumns({ shape: column([circle, N, square], Shape) });

testEngines("tag, is, as, field and match", (engine) =>
  assertDerives(shapes, engine, (c) => ({
    tag: [c.shape.tag(), ["Circle", N, "Square"], "string"],
    is: [c.shape.is("Square"), [F, N, T]],
    as: [c.shape.as("Circle"), [circle.value, N, N], Shape.union.Circle],
    field: [c.shape.as("Square").field("width"), [N, N, 5], "i32"],
    area: [
      c.shape.match({
        Circle: (s) => s.field("radius").mul(s.field("radius")).mul(Math.PI),
        Square: (s) => s.field("width").mul(s.field("height")),
      }),
      [16 * Math.PI, N, 25],
      "f64",
    ],
    rest: [c.shape.match({ Circle: () => "round", _: (s) => s.tag() }), ["round", N, "Square"]],
  })));

testEngines("unions work in filters, aggregates, keys and joins", async (engine) => {
  await assertColumns(shapes.filter((c) => c.shape.is("Square")), engine, { shape: [square] });
  const byTag = shapes.concat(shapes).derive((c) => ({ tag: c.shape.tag() })).groupBy("tag")
    .aggregate((c) => ({
      n: count(),
      size: c.shape.match({ Circle: (s) => s.field("radius"), _: () => 1 }).sum(),
      first: c.shape.first(),
    }));
  await assertColumns(byTag, engine, {
    tag: ["Circle", "Square", N],
    n: [2, 2, 2],
    size: [8, 2, N],
    first: [circle, square, N],
  });
  const joined = fromColumns({ tag: ["Square", "Star", "Circle"] })
    .join(byTag.select("tag", "first"), { on: "tag", how: "left" }).sort("tag");
  await assertColumns(joined, engine, {
    tag: ["Circle", "Square", "Star"],
    first: [circle, square, N],
  });
});

testEngines("struct and tagged build columns, and get reads a list", (engine) =>
  assertDerives(
    fromColumns({ w: [4, 5], h: [N, 5], pair: column([1, 2, 3, N], "u8").reshape(2) }),
    engine,
    (c) => ({
      size: [struct({ w: c.w, h: c.h }), [{ w: 4, h: N }, { w: 5, h: 5 }]],
      shape: [
        when(c.h.isMissing(), tagged(Shape, "Circle", struct({ radius: c.w })))
          .otherwise(tagged(Shape, "Square", struct({ height: c.h, width: c.w }))),
        [circle, square],
        Shape,
      ],
      second: [c.pair.get(1), [2, N], "u8"],
    }),
  ));

testEngines("a zod discriminated union comes out as it went in", async (engine) => {
  const Event = z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("click"), x: z.int32() }),
    z.object({ kind: z.literal("key"), code: z.string().nullable() }),
    z.object({ kind: z.literal("blur") }),
  ]);
  const rows = [{ kind: "key", code: "a" }, { kind: "blur" }, { kind: "click", x: 3 }, N]
    .map((event) => ({ event }));
  const kept = fromRows(rows, z.object({ event: Event.nullable() }))
    .filter((c) => c.event.match({ click: (e) => e.field("x").gt(0), _: () => true }));
  assert.deepEqual((await kept.collect({ engine })).toRows(), rows.slice(0, 3));
});

const numbers = fromColumns({
  n: column(
    [{ tag: "a", value: 7 }, { tag: "b", value: 7n }, { tag: "c", value: 7 }, {
      tag: "d",
      value: 7,
    }],
    { union: { a: "i32", b: "i64", c: "f32", d: "f64" } },
  ),
}).derive((c) => ({ n: c.n.match({ a: () => 1, b: () => 2, c: () => 3, d: () => 4 }) }));

testEngines(
  "match tells four kinds of number apart",
  (engine) => assertColumns(numbers, engine, { n: [1, 2, 3, 4] }),
);

testGpus("a match is one WGSL switch", async (engine) => {
  const text = await numbers.explain({ engine, wgsl: true });
  assert.equal(text.match(/\bswitch\b/g)?.length, 1, text);
});

testEngines("narrow integers extend by their sign", async (engine) => {
  const bytes = fromColumns({
    b: column(new Int8Array([0xC9, 0x27, 0x9C])),
    u: column([0xC9, 0x27, 0x9C], "u8"),
    by: [0, 8, 16],
    wide: [-1n, 1n, 2n ** 40n],
  });
  await assertDerives(bytes, engine, (c) => ({
    doubled: [c.b.mul(2), [-110, 78, -200]],
    masked: [c.b.bitAnd(0xff), [0xC9, 0x27, 0x9C], "i32"],
    or: [c.u.bitOr(0x100), [0x1C9, 0x127, 0x19C]],
    xor: [c.b.bitXor(c.u), [-256, 0, -256]],
    signed: [c.b.shiftRight(4), [-4, 2, -7]],
    unsigned: [c.u.cast("u32").shiftLeft(24 + 32).shiftRight(28), [0xC, 0x2, 0x9], "u32"],
    long: [c.wide.shiftLeft(c.by), [-1n, 256n, 2n ** 56n], "i64"],
  }));
  await assertCases((callback) => bytes.aggregate(callback), engine, (c) => ({
    packed: [c.b.bitAnd(0xff).shiftLeft(c.by).bitOrAll(), [0x9C27C9]],
    common: [c.b.bitOr(0x50).bitAndAll(), [0x50]],
  }));
});
