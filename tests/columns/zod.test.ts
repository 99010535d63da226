import { deepStrictEqual, throws } from "node:assert/strict";
import { z } from "zod";
import * as mini from "zod/mini";
import { columnOfValues } from "../../columns/from_values.ts";
import { checkTable, typesOfSchema } from "../../columns/zod.ts";

const typeOf = (x: z.ZodType) => typesOfSchema(z.object({ x })).get("x");

function check(x: z.ZodType, values: unknown[]): void {
  const columns = new Map([["x", columnOfValues(values, typeOf(x))]]);
  checkTable({ rowCount: values.length, columns }, z.object({ x }));
}

const Shape = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("circle"), r: z.int32().positive() }),
  z.object({ kind: z.literal("dot") }),
]);

Deno.test("zod schemas give column types", () => {
  const cases: [z.ZodType, unknown][] = [
    [z.boolean(), "bool"],
    [z.enum(["a"]), "string"],
    [z.email().nullish(), "string"],
    [z.int32(), "i32"],
    [z.uint32(), "u32"],
    [z.float32(), "f32"],
    [z.number().min(0), "f64"],
    [z.number().int(), "int"],
    [z.bigint(), "i64"],
    [z.uint64(), "u64"],
    [z.literal([1, 2]), "i32"],
    [z.union([z.date(), z.null()]), "timestamp"],
    [z.array(z.number()), { list: "f64" }],
    [z.array(z.int()).length(2), { list: "int", size: 2 }],
    [z.tuple([z.number(), z.number()]), { list: "f64", size: 2 }],
    [Shape, {
      union: { circle: { struct: { r: "i32" } }, dot: { struct: {} } },
      discriminator: "kind",
    }],
  ];
  for (const [schema, type] of cases) deepStrictEqual(typeOf(schema), type);
  deepStrictEqual([...typesOfSchema(mini.object({ x: mini.int32() }))], [["x", "i32"]]);
});

Deno.test("a schema that no column follows is refused", () => {
  const Tree: z.ZodType = z.lazy(() => z.object({ next: Tree.nullable() }));
  const cases: [z.ZodType, RegExp][] = [
    [z.string().trim(), /changes values/],
    [z.number().default(0), /changes values/],
    [z.union([z.string(), z.number()]), /discriminatedUnion/],
    [z.map(z.string(), z.string()), /zod's map/],
    [Tree, /recursive/],
  ];
  for (const [schema, message] of cases) throws(() => typeOf(schema), message);
  throws(() => typesOfSchema(z.string()), /not a z\.object/);
});

Deno.test("missing values and refinements are checked at every depth", () => {
  check(z.number().optional(), [1, null]);
  check(z.object({ a: z.int().min(0) }).nullable(), [null, { a: 1 }]);
  check(Shape.nullable(), [null, { kind: "dot" }, { kind: "circle", r: 1 }]);
  throws(() => check(z.number(), [1, null]), /row 1 has null.*nullable/);
  throws(() => check(z.enum(["a"]), ["a", "a", "b"]), /row 2 has "b"/);
  throws(
    () => check(z.object({ a: z.int() }).nullable(), [null, { a: null }]),
    /row 1 has null in a/,
  );
  throws(
    () => check(Shape.nullable(), [null, { kind: "dot" }, { kind: "circle", r: 0 }]),
    /row 2 has 0 in circle\.r/,
  );
  throws(() => check(z.array(z.int().max(3)).length(2), [[1, 2], [3, 4]]), /row 1 has 4/);
});

Deno.test("a refinement of the whole row sees each row", () => {
  const schema = z.object({ a: z.int32(), b: z.int32() }).refine(
    ({ a, b }) => a < b,
    "a is not less",
  );
  const columns = new Map([["a", columnOfValues([1, 5])], ["b", columnOfValues([2, 3])]]);
  throws(() => checkTable({ rowCount: 2, columns }, schema, 10), /row 11.*a is not less/);
});
