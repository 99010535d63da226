import { countMissing, isPresent, packBitmap } from "../../columns/bitmap.ts";
import type { ColumnData, TextData } from "../../columns/column_data.ts";
import { isDictionary, textColumn, toDictionary } from "../../columns/text/encodings.ts";
import { textCount } from "../../columns/text/texts.ts";
import { columnsOf, type Expr } from "../../plan/expr.ts";
import type { Named } from "../../plan/plan.ts";
import { canThrow } from "../../plan/semantics/can_throw.ts";
import { Evaluator } from "../expressions/evaluate.ts";
import { vectorOf } from "../expressions/vector.ts";
import { statisticsOf } from "../keys/statistics.ts";
import { type Pipeline, projected, type Slot } from "../pipeline/pipeline.ts";
import { allRows } from "../rows.ts";

/** The work on a dictionary is wasted if two entries become one, so it must be small. */
const ROWS_PER_ENTRY = 16, MOST_ENTRIES = 2 ** 16;

/**
 * As {@link projected}. But text that follows from one column of codes or of small whole numbers, and
 * keeps its values apart, is those same codes over new entries, so no row is touched.
 */
export function projectedByEntries(input: Pipeline, columns: readonly Named<Expr>[]): Pipeline {
  const slots = columns.map(({ expr }) => respelt(input, expr));
  const output = projected(input, columns.filter((_, i) => slots[i] === undefined));
  const named = columns.map(({ name }, i) =>
    [name, slots[i] ?? output.columns.get(name)!] as const
  );
  return { ...output, columns: new Map(named) };
}

function respelt(input: Pipeline, expr: Expr): Slot | undefined {
  if (expr.kind === "column" || expr.type !== "string" || canThrow(expr)) return undefined;
  const [name, ...others] = columnsOf([expr]), slot = input.columns.get(name), data = slot?.data;
  if (others.length > 0 || typeof data !== "object") return undefined;
  const [own, count] = codesOf(data) ?? [null, Infinity];
  if (count > Math.min(MOST_ENTRIES, input.rowCount / ROWS_PER_ENTRY)) return undefined;

  // A last, missing row shows whether missing stays missing.
  const lacks = data.validity !== null || slot!.gaps === true, length = count + +lacks;
  const validity = packBitmap(new Uint8Array(length).fill(1, 0, count));
  const all = allRows(length).fill(0, count), field = data.kind === "text" ? "codes" : "values";
  const entries = vectorOf({ ...data, length, validity, [field]: all });
  const [result] = new Evaluator([expr]).run(length, () => entries) as TextData[];
  const { texts, codes, validity: kept } = toDictionary(result);
  const same = textCount(texts) === count && countMissing(kept, length) === +lacks &&
    codes.subarray(0, count).every((code, entry) => code === entry && isPresent(kept, entry));
  return same ? { ...slot!, data: textColumn(texts, own, data.validity) } : undefined;
}

function codesOf(data: ColumnData): [codes: Int32Array, count: number] | undefined {
  if (data.kind === "text") {
    return isDictionary(data) ? [data.codes, textCount(data.texts)] : undefined;
  }
  if (data.kind !== "fixed" || !(data.values instanceof Int32Array)) return undefined;
  const range = statisticsOf(data);
  return range && range.least >= 0 ? [data.values, range.greatest + 1] : undefined;
}
