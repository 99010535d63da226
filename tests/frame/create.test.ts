import assert from "node:assert/strict";
import { z } from "zod";
import { column, fromArrow, fromColumns, fromRows } from "../../mod.ts";

const N = null;

Deno.test("fromColumns takes arrays, typed arrays and columns, and never parses text", () => {
  const frame = fromColumns({
    small: [1, N],
    large: [1, 2 ** 40],
    real: [1, 0.5],
    text: ["1", "NA"],
    bytes: new Uint8Array([1, 2]),
    day: column([new Date(0), N], "date"),
  });
  assert.deepEqual(Object.values(frame.types), ["i32", "int", "f64", "string", "u8", "date"]);
  assert.deepEqual([frame.rowCount, frame.column("text").toArray()], [2, ["1", "NA"]]);
  assert.deepEqual([fromColumns({}).rowCount, fromRows([]).columnNames], [0, []]);
  assert.throws(() => fromColumns({ a: [1], b: [1, 2] }), /"a" has 1 values and "b" has 2/);
  assert.throws(() => fromColumns({ a: "text" } as never), /column "a" from "text"/);
  assert.throws(() => fromColumns([[1]] as never), /expected { name: values }/);
});

Deno.test("fromRows takes every name of any row, from any iterable", () => {
  const frame = fromRows(
    new Set([{ a: 1 }, { b: "x", a: undefined }, JSON.parse('{"__proto__":2}')]),
  );
  assert.deepEqual(frame.toRows().map(Object.entries), [
    [["a", 1], ["b", N], ["__proto__", N]],
    [["a", N], ["b", "x"], ["__proto__", N]],
    [["a", N], ["b", N], ["__proto__", 2]],
  ]);
  assert.deepEqual(Array.from(frame), frame.toRows());
  assert.throws(() => fromRows([{}, 3] as never), /row 1 to be an object, found 3/);
  const scattered = Array.from({ length: 100_000 }, (_, i) => ({ [`k${i}`]: i }));
  assert.throws(() => fromRows(scattered), /100000 rows with 5001 or more names/);
});

Deno.test("fromRows types and checks by a schema", () => {
  const Pet = z.object({ age: z.uint32().max(30), name: z.string().nullable() });
  const pets = fromRows([{ name: N, age: 4, other: 1 }], Pet);
  assert.deepEqual([pets.types, pets.toRows()], [{ age: "u32", name: "string" }, [{
    age: 4,
    name: N,
  }]]);
  assert.deepEqual(fromRows([], Pet).types, pets.types);
  assert.throws(() => fromRows([{ age: 31 }], Pet), /"age".*31.*schema refuses/);
  assert.throws(() => fromRows([{ name: "a" }], Pet), /add .nullable\(\)/);
});

Deno.test("a column reads by position", () => {
  const values = column([7, N, 9]);
  assert.deepEqual([values.length, values.type, values.missingCount], [3, "i32", 1]);
  assert.deepEqual([0, 1, -1, 3, -4].map((i) => values.at(i)), [7, N, 9, undefined, undefined]);
});

Deno.test("frames and columns go to Arrow and back", async () => {
  const frame = fromColumns({ x: Array.from({ length: 40 }, (_, i) => i === 35 ? N : i) });
  const sliced = fromArrow((await frame.toArrow()).slice(21));
  assert.deepEqual(sliced.toRows(), frame.toRows().slice(21));
  assert.deepEqual([...await column(["a", N]).toArrow()], ["a", N]);
});
