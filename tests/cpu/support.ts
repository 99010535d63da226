import { isPresent } from "../../columns/bitmap.ts";
import { bytesOf, type ColumnData, type Scalar, type Table } from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { columnOfScalars, missingColumn, scalarAt } from "../../columns/scalars.ts";
import { sliceColumn } from "../../columns/take.ts";
import { INTEGER_RANGE, isInteger, type ScalarType } from "../../columns/types.ts";
import { drive } from "../../cpu/pipeline/drive.ts";
import { computing, pipelineOf } from "../../cpu/pipeline/pipeline.ts";
import { keep } from "../../cpu/scratch.ts";
import type { Expr } from "../../plan/expr.ts";
import type { Random } from "../support/random.ts";

const WHOLE = [0n, 1n, 2n, 3n, 7n, 31n, 33n, 64n, 255n, 2n ** 31n, 2n ** 32n + 5n, 2n ** 52n + 1n];
const FLOATS = [
  0,
  0.5,
  1,
  2.5,
  0.1,
  127.9,
  2 ** 31,
  2 ** 53,
  2 ** 63,
  1e-320,
  1e39,
  1e308,
  Infinity,
];

/** Values of `type` at and around its edges. Without `wide`, a double holds every one. */
export function edgesOf(type: ScalarType, wide = true): Scalar[] {
  if (type === "bool") return [false, true];
  if (type === "string") return ["", "a", "ab", "B", "é", "\uffff", "😀"];
  if (type === "f64" || type === "f32") {
    const all = [NaN, ...FLOATS, ...FLOATS.map((x) => -x)];
    return type === "f64" ? all : all.map(Math.fround);
  }
  const integer = isInteger(type) ? type : type === "date" ? "i32" : "i64";
  const [least, greatest] = INTEGER_RANGE[integer], safe = INTEGER_RANGE.int[1];
  const sizes = [...WHOLE, safe - 1n, safe, safe + 2n, greatest - 1n, greatest];
  const values = [...new Set([least, ...sizes, ...sizes.map((x) => -x)])]
    .filter((x) => x >= least && x <= greatest && (wide || x >= -safe && x <= safe));
  return integer === "i64" || integer === "u64" ? values : values.map(Number);
}

/** A column that starts in the middle of a byte of its bitmap, and holds junk at missing rows. */
export function awkwardColumn(values: readonly (Scalar | null)[], type: ScalarType): ColumnData {
  const [filler] = edgesOf(type);
  const data = columnOfScalars([filler, filler, filler, ...values], type);
  const stored = data.kind === "text" ? data.codes! : data.kind === "fixed" ? data.values : null!;
  for (let row = 0; row < data.length; row++) {
    if (!isPresent(data.validity, row)) {
      bytesOf(stored.subarray(row, row + 1)).fill(values.length % 2 ? row * 37 + 127 : 255);
    }
  }
  return sliceColumn(data, 3, data.length);
}

export function scalarsOf(data: ColumnData): (Scalar | null)[] {
  return Array.from({ length: data.length }, (_, row) => scalarAt(data, row));
}

export function tableOf(columns: readonly ColumnData[]): Table {
  return {
    rowCount: columns[0].length,
    columns: new Map(columns.map((data, i) => [`c${i}`, data])),
  };
}

/** A finite double with an exponent from `least` to `most`, and any sign and digits. */
export function randomDouble(random: Random, least: number, most: number): number {
  const high = random.word() & 0x800fffff | random.between(least, most) + 1023 << 20;
  return new Float64Array(Uint32Array.of(random.chance(0.2) ? 0 : random.word(), high).buffer)[0];
}

/** The column of each of `roots` over `table`, computed on this thread. */
export function evaluate(roots: readonly Expr[], table: Table): ColumnData[] {
  const [pipeline, slots] = computing(pipelineOf(table), roots);
  const blocks = roots.map(({ type }) => [missingColumn(type, 0)]);
  drive(pipeline, (batch) => slots.forEach((slot, i) => blocks[i].push(keep(batch.column(slot)))))(
    0,
    table.rowCount,
  );
  return blocks.map(concatColumns);
}
