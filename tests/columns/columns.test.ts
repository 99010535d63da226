import { deepStrictEqual, equal, throws } from "node:assert/strict";
import fc from "fast-check";
import { countMissing, packBitmap, sliceBitmap, unpackBitmap } from "../../columns/bitmap.ts";
import type { FixedData, TextData } from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { columnOfValues } from "../../columns/from_values.ts";
import { columnOfScalars, missingColumn, scalarAt } from "../../columns/scalars.ts";
import { compactUnion, sliceColumn, takeColumn } from "../../columns/take.ts";
import { valueAt } from "../../columns/to_values.ts";
import type { ScalarType } from "../../columns/types.ts";
import { flattenColumn, reinterpretColumn, reshapeColumn } from "../../columns/views.ts";
import { arbitraryColumn, arbitraryType, seeded } from "../support/arbitrary_columns.ts";
import { assertColumn } from "./invariants.ts";

Deno.test("values come out of a column, or a slice of it, as they went in", () => {
  fc.assert(
    fc.property(arbitraryColumn(), ({ type, values, data }) => {
      assertColumn(data, type, values);
      deepStrictEqual(values.map((_, row) => valueAt(data, row)), values);
      equal(
        countMissing(data.validity, data.length),
        values.filter((value) => value === null).length,
      );
      assertColumn(missingColumn(type, values.length), type, values.map(() => null));
    }),
    seeded(300),
  );
});

Deno.test("take gives any rows in any order, and -1 as missing", () => {
  fc.assert(
    fc.property(
      arbitraryColumn(),
      fc.array(fc.nat(), { maxLength: 50 }),
      ({ type, values, data }, picks) => {
        const rows = picks.map((pick) => pick % (values.length + 1) - 1);
        const taken = takeColumn(data, Int32Array.from(rows)),
          expected = rows.map((row) => values[row] ?? null);
        assertColumn(taken, type, expected);
        if (taken.kind !== "union") return;
        const compact = compactUnion(taken);
        assertColumn(compact, type, expected);
        equal(
          compact.members.reduce((sum, member) => sum + member.length, 0),
          expected.filter((value) => value !== null).length,
        );
      },
    ),
    seeded(300),
  );
});

Deno.test("concat joins slices of different columns", () => {
  const parts = arbitraryType().chain((type) =>
    fc.array(arbitraryColumn(fc.constant(type)), { minLength: 1, maxLength: 4 })
  );
  fc.assert(
    fc.property(parts, (samples) => {
      const twice = [...samples, samples[0]];
      assertColumn(
        concatColumns(twice.map(({ data }) => data)),
        samples[0].type,
        twice.flatMap(({ values }) => values),
      );
    }),
    seeded(200),
  );
});

Deno.test("scalars rebuild their column", () => {
  fc.assert(
    fc.property(arbitraryColumn(arbitraryType({ depth: 0 })), ({ type, values, data }) => {
      assertColumn(
        columnOfScalars(values.map((_, row) => scalarAt(data, row)), type as ScalarType),
        type,
        values,
      );
    }),
    seeded(100),
  );
});

Deno.test("bitmaps pack, slice and count at any offset", () => {
  fc.assert(
    fc.property(fc.uint8Array({ max: 1, maxLength: 100, size: "max" }), fc.nat(), (flags, pick) => {
      const from = pick % (flags.length + 1), rest = flags.subarray(from);
      const bitmap = sliceBitmap(packBitmap(flags), from);
      deepStrictEqual(unpackBitmap(bitmap, rest.length), rest);
      equal(countMissing(bitmap, rest.length), rest.filter((flag) => flag === 0).length);
    }),
    seeded(200),
  );
});

Deno.test("slices and views share storage", () => {
  const bits = Uint32Array.of(0, 0x3f800000, 0x40000000, 0xbf800000, 0);
  const floats = reinterpretColumn(sliceColumn(columnOfValues(bits), 1, 5), "f32");
  const pairs = reshapeColumn(floats, 2);
  assertColumn(pairs, { list: "f32", size: 2 }, [[1, 2], [-1, 0]]);
  equal((flattenColumn(pairs) as FixedData).values.buffer, bits.buffer);
  const text = columnOfValues(["a", "b"]) as TextData;
  equal((sliceColumn(text, 1, 2) as TextData).codes!.buffer, text.codes!.buffer);

  throws(() => reshapeColumn(floats, 3), /RangeError.*divides/);
  throws(() => flattenColumn(floats), /TypeError.*not a list/);
  throws(() => reinterpretColumn(floats, "f64"), /32 and 64 bits/);
  throws(() => reinterpretColumn(text, "i32"), /both must be numbers/);
  throws(() => reinterpretColumn(columnOfValues([0, 1.5]), "int"), /row 1.*not a safe integer/);
});
