import { deepStrictEqual, equal, throws } from "node:assert/strict";
import * as arrow from "apache-arrow";
import fc from "fast-check";
import { tableOfArrow } from "../../columns/arrow/from_arrow.ts";
import { arrowOfColumn, arrowOfTable } from "../../columns/arrow/to_arrow.ts";
import type { FixedData, TextData } from "../../columns/column_data.ts";
import { columnOfValues } from "../../columns/from_values.ts";
import { sliceColumn, sliceTable } from "../../columns/take.ts";
import { arbitraryTable, seeded } from "../support/arbitrary_columns.ts";
import { assertColumn, assertTable } from "./invariants.ts";

const read = (vector: arrow.Vector | arrow.Data) => {
  const chunks = vector instanceof arrow.Vector ? vector.data : [vector];
  const batches = chunks.map((x) => new arrow.RecordBatch({ x }));
  return tableOfArrow(new arrow.Table(batches)).columns.get("x")!;
};
const field = (name: string, type: arrow.DataType) => new arrow.Field(name, type, true);
const dataOf = (values: unknown[], type: arrow.DataType) =>
  arrow.vectorFromArray(values, type).data[0];
const counts = (type: arrow.DataType, ...values: bigint[]) =>
  arrow.makeData({ type: type as arrow.Int64, data: BigInt64Array.from(values) });

function decimals(precision: number, scale: number, bits: number, ...values: bigint[]) {
  const words = values.flatMap((value) =>
    Array.from({ length: bits / 32 }, (_, i) => Number(BigInt.asUintN(32, value >> BigInt(32 * i))))
  );
  const type = new arrow.Decimal(scale, precision, bits);
  return arrow.makeData({ type, data: Uint32Array.from(words) });
}

const layouts = fc.record({
  text: fc.constantFrom("dictionary" as const, "utf8" as const),
  unions: fc.constantFrom("dense" as const, "struct" as const),
});

Deno.test("every type survives Arrow, in memory, sliced and as IPC", () => {
  fc.assert(
    fc.property(arbitraryTable(), layouts, fc.nat(40), ({ table, samples }, layout, cut) => {
      const converted = arrowOfTable(table, layout);
      assertTable(tableOfArrow(converted), samples);
      assertTable(tableOfArrow(arrow.tableFromIPC(arrow.tableToIPC(converted))), samples);
      const from = Math.min(cut, table.rowCount);
      const [batch] = converted.batches;
      const halves = [batch.slice(0, from), batch.slice(from, table.rowCount)];
      assertTable(tableOfArrow(new arrow.Table(converted.schema, halves)), samples);
    }),
    seeded(200),
  );
});

Deno.test("a slice keeps its missing rows in place, both ways", () => {
  const values = Array.from({ length: 40 }, (_, i) => i === 35 ? null : i);
  assertColumn(
    read(arrow.vectorFromArray(values, new arrow.Int32()).slice(21)),
    "i32",
    values.slice(21),
  );
  deepStrictEqual(
    [...arrowOfColumn(sliceColumn(columnOfValues(values), 21, 40))],
    values.slice(21),
  );
  const flags = values.map((value) => value === null ? null : value % 3 === 0);
  assertColumn(
    read(arrow.vectorFromArray(flags, new arrow.Bool()).slice(21)),
    "bool",
    flags.slice(21),
  );
});

Deno.test("numbers, bitmaps and codes are shared, not copied", () => {
  const x = columnOfValues([1.5, null, 3]) as FixedData;
  const s = columnOfValues(["b", "a", "b"]) as TextData;
  const table = {
    rowCount: 3,
    columns: new Map<string, FixedData | TextData>([["x", x], ["s", s]]),
  };
  const back = tableOfArrow(arrowOfTable(table)).columns;
  equal((back.get("x") as FixedData).values.buffer, x.values.buffer);
  equal(back.get("x")!.validity!.bytes.buffer, x.validity!.bytes.buffer);
  equal((back.get("s") as TextData).codes!.buffer, s.codes!.buffer);
  equal(
    arrowOfTable(sliceTable(table, 1, 3)).getChild("x")!.data[0].values.buffer,
    x.values.buffer,
  );
});

Deno.test("every layout of text reads, sliced too", () => {
  const texts = [
    "skip",
    "",
    null,
    "\ufeffmark",
    "longer than twelve bytes ✓",
    "twelve bytes",
    "",
    null,
  ];
  const { Utf8, LargeUtf8, Utf8View, Dictionary, Uint8, Int32 } = arrow;
  const coded = [
    new Dictionary(new Utf8(), new Uint8()),
    new Dictionary(new Utf8View(), new Int32()),
  ];
  for (const type of [new Utf8(), new LargeUtf8(), new Utf8View(), ...coded]) {
    assertColumn(read(arrow.vectorFromArray(texts, type).slice(1)), "string", texts.slice(1));
  }
});

Deno.test("dictionaries may repeat, hold missing values, differ by batch or hold numbers", () => {
  const coded = (entries: arrow.Vector, ...codes: number[]) =>
    arrow.makeData({
      type: new arrow.Dictionary(entries.type, new arrow.Int32(), 7),
      data: Int32Array.from(codes),
      dictionary: entries,
    });
  const texts = (...values: (string | null)[]) => arrow.vectorFromArray(values, new arrow.Utf8());
  const batches = [coded(texts("a", null, "a"), 2, 1, 0), coded(texts("b", "a"), 0, 1)];
  assertColumn(read(new arrow.Vector(batches)), "string", ["a", null, "a", "b", "a"]);
  assertColumn(read(coded(arrow.vectorFromArray([0.5, 2]), 1, 1, 0)), "f64", [2, 2, 0.5]);
  throws(() => read(coded(texts("a"), 1)), /"x".*damaged.*dictionary index/);
});

Deno.test("times of every unit read exactly, or not at all", () => {
  const times = [new Date(-1000), new Date("2400-02-29T12:00:01Z")];
  for (const [unit, scale] of [[0, 1e-3], [1, 1], [2, 1e3]]) {
    const stored = times.map((time) => BigInt(Math.round(+time * scale)));
    assertColumn(
      read(counts(new arrow.Timestamp(unit, "Asia/Tokyo"), ...stored)),
      "timestamp",
      times,
    );
  }
  const nanos = new arrow.TimestampNanosecond();
  const micros = [-9223372036854775n, -1n, 0n, 1700000000123456n, 9223372036854775n];
  deepStrictEqual(
    [...(read(counts(nanos, ...micros.map((m) => m * 1000n))) as FixedData).values],
    micros,
  );
  throws(() => read(counts(nanos, 1001n)), /RangeError.*1001 ns.*microseconds/);
  throws(() => read(counts(new arrow.TimestampSecond(), 2n ** 62n)), /too far/);
  const days = [new Date("1969-12-31"), null, new Date("2024-02-29")];
  assertColumn(read(dataOf(days, new arrow.DateDay())), "date", days);
  assertColumn(read(dataOf(days, new arrow.DateMillisecond())), "date", days);
  throws(() => read(counts(new arrow.DateMillisecond(), 5n)), /no whole day/);
});

Deno.test("decimals read only if no digit is lost", () => {
  for (const bits of [32, 64, 128, 256]) {
    assertColumn(read(decimals(9, 2, bits, 1999n, -7n, 0n).slice(1, 2)), "f64", [-0.07, 0]);
    assertColumn(read(decimals(9, 0, bits, -5n)), "int", [-5]);
  }
  assertColumn(read(decimals(38, 18, 128, 12345n * 10n ** 16n, -(10n ** 37n))), "f64", [
    123.45,
    -1e19,
  ]);
  assertColumn(read(decimals(38, 0, 128, -(2n ** 63n))), "i64", [-(2n ** 63n)]);
  assertColumn(read(decimals(5, -2, 128, 12n)), "f64", [1200]);
  throws(() => read(decimals(38, 0, 128, 2n ** 63n)), /9223372036854775808 does not fit in i64/);
  throws(() => read(decimals(38, 2, 128, 1234567890123456789n)), /12345678901234567\.89 has more/);
});

Deno.test("Null and half floats read", () => {
  assertColumn(read(arrow.makeData({ type: new arrow.Null(), length: 2 })), "bool", [null, null]);
  const data = Uint16Array.of(0x3e00, 1, 0xfc00, 0x8000);
  const halves = arrow.makeData({ type: new arrow.Float16(), data });
  assertColumn(read(halves), "f32", [1.5, 2 ** -24, -Infinity, -0]);
});

Deno.test("dense and sparse unions read, with any type ids and a Null member", () => {
  const fields = [
    field("n", new arrow.Int32()),
    field("none", new arrow.Null()),
    field("s", new arrow.Utf8()),
  ];
  const typeIds = Int8Array.of(9, 5, 2, 9, 5, 5);
  const nulls = (length: number) => arrow.makeData({ type: new arrow.Null(), length });
  const dense = arrow.makeData({
    type: new arrow.DenseUnion([5, 2, 9], fields),
    typeIds,
    valueOffsets: Int32Array.of(0, 0, 0, 1, 1, 2),
    children: [dataOf([1, null, 3], fields[0].type), nulls(1), dataOf(["a", "b"], fields[2].type)],
  });
  const sparse = arrow.makeData({
    type: new arrow.SparseUnion([5, 2, 9], fields),
    typeIds,
    children: [
      dataOf([0, 1, 0, 0, null, 3], fields[0].type),
      nulls(6),
      dataOf(["a", null, "z", "b", "z", null], fields[2].type),
    ],
  });
  const n = (value: number) => ({ tag: "n", value }), s = (value: string) => ({ tag: "s", value });
  const values = [s("a"), n(1), null, s("b"), null, n(3)],
    type = { union: { n: "i32", s: "string" } } as const;
  for (const data of [dense, sparse]) {
    for (let from = 0; from < 6; from++) {
      assertColumn(read(data.slice(from, 6 - from)), type, values.slice(from));
    }
    const ipc = arrow.tableToIPC(new arrow.Table(new arrow.RecordBatch({ x: data })));
    assertColumn(tableOfArrow(arrow.tableFromIPC(ipc)).columns.get("x")!, type, values);
  }
});

Deno.test("apache-arrow reads our unions", () => {
  const column = columnOfValues([{ tag: "s", value: "a" }, null, { tag: "n", value: 2 }]);
  deepStrictEqual([...arrowOfColumn(column)], ["a", null, 2]);
});

Deno.test("what a missing struct hides is missing, and never refused", () => {
  const children = [
    counts(new arrow.TimestampNanosecond(), 7n, 2_000_000n),
    dataOf([1, 2], new arrow.Int8()),
  ];
  const type = new arrow.Struct([field("2", children[0].type), field("1", children[1].type)]);
  const data = arrow.makeData({ type, children, nullBitmap: Uint8Array.of(0b10) });
  assertColumn(read(data), { struct: { 1: "i8", 2: "timestamp" } }, [null, {
    1: 2,
    2: new Date(2),
  }]);
});

Deno.test("a column that apache-arrow padded with missing rows reads", () => {
  const batch = new arrow.RecordBatch({
    long: dataOf([1, 2, 3], new arrow.Int8()),
    x: arrow.makeData({ type: new arrow.Float64(), data: Float64Array.of(4) }),
  });
  assertColumn(tableOfArrow(batch).columns.get("x")!, "f64", [4, null, null]);
});

Deno.test("metadata that no longer fits its column is ignored", () => {
  for (const noted of ['"int"', '"a later type"', "{"]) {
    const data = dataOf([1.5], new arrow.Float64());
    const fields = [new arrow.Field("x", data.type, true, new Map([["lacuna:type", noted]]))];
    const rows = arrow.makeData({ type: new arrow.Struct(fields), children: [data] });
    const batch = new arrow.RecordBatch(new arrow.Schema(fields), rows);
    assertColumn(tableOfArrow(batch).columns.get("x")!, "f64", [1.5]);
  }
});

Deno.test("what cannot cross is named", () => {
  const interval = arrow.makeData({ type: new arrow.IntervalYearMonth(), data: Int32Array.of(1) });
  throws(() => read(interval), /TypeError.*"x".*Interval.*lacks/);
  throws(() => read(counts(new arrow.DurationNanosecond(), 1n)), /keeps only microseconds/);
  throws(() => tableOfArrow([] as never), /not a Table/);
  const valueOffsets = Int32Array.of(0, 1), data = Uint8Array.of(0xff);
  throws(() => read(arrow.makeData({ type: new arrow.Utf8(), valueOffsets, data })), /not UTF-8/);
  throws(() => arrowOfColumn(columnOfValues(["a\ud800"])), /half a character/);
});
