import { deepStrictEqual, ok } from "node:assert/strict";
import type { Scalar } from "../../columns/column_data.ts";
import { columnOfScalars, scalarAt } from "../../columns/scalars.ts";
import type { ScalarType } from "../../columns/types.ts";
import { callOnRows } from "../../cpu/expressions/on_scalars.ts";
import { columnOf, type Vector, vectorOf } from "../../cpu/expressions/vector.ts";
import { format, parse } from "../../cpu/text/convert.ts";
import { planOf } from "../../frame/internal.ts";
import { column, type Frame, fromColumns } from "../../mod.ts";
import type { CallExpr } from "../../plan/expr.ts";
import type { ProjectNode } from "../../plan/plan.ts";
import { toStorage } from "../../plan/storage.ts";
import { RandomBits } from "../gpu/numbers_harness.ts";
import { damaged, EDGE_TEXTS, numberText, timeText } from "../gpu/spellings.ts";
import type { Build } from "../pattern/support.ts";
import { Random, runs, SEED } from "../support/random.ts";

/** Each value has a batch to itself, since one that the kernel refuses would hide the others. */
function check(kernel: typeof parse, type: ScalarType, values: Scalar[], build: Build) {
  const frame = fromColumns({ x: column([], type) }) as Frame;
  const plan = toStorage(planOf(frame.derive((c) => ({ x: build(c.x, c.x) })))) as ProjectNode;
  const call = plan.columns[0].expr as CallExpr;
  let taken = 0;
  for (const value of values) {
    const data = columnOfScalars([value, null], type), found = kernel([vectorOf(data)], call);
    if (found === undefined) continue;
    const { vector, faults } = callOnRows(call, [data]);
    const rowsOf = (result: Vector) => [0, 1].map((row) => scalarAt(columnOf(result), row));
    deepStrictEqual([rowsOf(found), undefined], [rowsOf(vector), faults], `${value}`);
    if (rowsOf(found)[0] !== null) taken++;
  }
  ok(taken > 0);
}

Deno.test("numbers and dates are read from bytes as from strings", () => {
  const random = new RandomBits(SEED);
  const texts = Array.from({ length: runs(150) }, () => [numberText(random), timeText(random)])
    .flat().flatMap((text) => [text, damaged(random, text)]);
  for (const type of ["i8", "u32", "int", "u64", "f64", "date", "timestamp"] as const) {
    check(parse, "string", [...EDGE_TEXTS, "-0", "255", ...texts], (x) => x.cast(type));
  }
});

Deno.test("date formats are read from bytes as from strings", () => {
  const random = new Random(SEED);
  const MOST = { Y: 2400, m: 13, d: 32, H: 24, M: 60, S: 60 };
  for (const pattern of ["%d/%m/%Y %H:%M:%S", "%Y%m%d", " %Y年%m月 ", "%M%S", "%d1 %m"]) {
    const spell = (_: string, field: keyof typeof MOST) =>
      String(random.between(field === "Y" ? 1500 : 0, MOST[field])).padStart(
        random.pick([1, 2, 2, 2, 2]),
        "0",
      );
    const texts = Array.from({ length: runs(400) }, () => pattern.replace(/%(.)/g, spell))
      .map((text) => random.chance(0.1) ? text.replace(/.(?=..$)/, random.pick([..."/: "])) : text);
    for (const method of ["parseDate", "parseTimestamp"] as const) {
      check(parse, "string", ["NA", ...texts], (x) => x[method](pattern));
    }
  }
});

Deno.test("integers are written as bytes as they are as strings", () => {
  const near = (x: number) => [x - 1, x, x + 1, 1 - x, -x];
  const powers = Array.from({ length: 16 }, (_, i) => Number(`1e${i}`));
  const values = [...powers, 2 ** 31, 9_007_199e9, 2 ** 53 - 2].flatMap(near);
  check(format, "int", values, (x) => x.cast("string"));
});
