import { packBitmap } from "../../columns/bitmap.ts";
import type { Scalar, TextData } from "../../columns/column_data.ts";
import { textColumn, toDictionary } from "../../columns/text/encodings.ts";
import { textsOf } from "../../columns/text/texts.ts";
import type { CallExpr } from "../../plan/expr.ts";
import { countReached } from "../../plan/semantics/tables.ts";
import { makeNumbers, type Numbers } from "../numbers.ts";
import { scratch } from "../scratch.ts";
import type { Vector } from "./vector.ts";

const numberTables = new WeakMap<readonly Scalar[], Float64Array>();
const textTables = new WeakMap<readonly Scalar[], TextData & { codes: Int32Array }>();

function pickText(values: readonly Scalar[], index: Numbers): TextData {
  if (!textTables.has(values)) {
    textTables.set(values, toDictionary(textColumn(textsOf(values), null, null)));
  }
  const table = textTables.get(values)!, codes = scratch(Int32Array, index.length);
  for (let i = 0; i < codes.length; i++) codes[i] = table.codes[index.values[i] | 0];
  return textColumn(table.texts, codes, index.present && packBitmap(index.present));
}

/** A `pick` or a `search`. */
export function callOnTable({ op, type, options }: CallExpr, operand: Numbers): Vector {
  const values = options.values!;
  if (type === "string") return pickText(values, operand);
  if (!numberTables.has(values)) numberTables.set(values, Float64Array.from(values as number[]));
  const table = numberTables.get(values)!, given = operand.values;
  const out = scratch(Float64Array, given.length);
  if (op === "pick") {
    for (let i = 0; i < out.length; i++) out[i] = table[given[i] | 0] ?? 0;
    return makeNumbers("i32", out, operand.present);
  }
  // Neighbouring rows are mostly near in time, and so between the same two bounds.
  for (let i = 0, count = 0, low = Infinity, high = Infinity; i < out.length; i++) {
    if (!(given[i] >= low && given[i] < high)) {
      count = countReached(table, given[i]);
      low = count > 0 ? table[count - 1] : -Infinity;
      high = count < table.length ? table[count] : Infinity;
    }
    out[i] = count;
  }
  return makeNumbers("i32", out, operand.present);
}
