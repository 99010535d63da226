import { isScalar, isStruct } from "../../columns/types.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { wordCount } from "../storage/layout.ts";
import { NO_ROW, type Vector } from "../storage/vector.ts";
import type { Stored } from "../storage/stored.ts";
import type { Gathered } from "./gathered.ts";
import { structWords } from "./nested.ts";
import { allOf, named, signWord, type Value } from "./value.ts";

/** The words of a scalar whose payload, as it is stored, is `raw`. */
export function extended({ type, payload: [{ width }], signed }: Stored, raw: string): string[] {
  if (width === 8) return [`${raw}.x`, `${raw}.y`];
  const low = signed && width < 4
    ? `bitcast<u32>(extractBits(bitcast<i32>(${raw}), 0u, ${8 * width}u))`
    : raw;
  return wordCount(type) === 1 ? [low] : [low, signed ? signWord(low) : "0u"];
}

/** This row of a column that holds no list. */
export function loadValue(pass: RowPass, column: Stored): Value {
  const { type, payload, selectors } = column;
  const present = selectors ? `(${pass.read(selectors)} != 0u)` : "true";
  if (isScalar(type)) return { present, words: extended(column, pass.read(payload[0])) };
  if (isStruct(type)) {
    const fields = column.children.map((child) => loadValue(pass, child));
    return { present, words: structWords(pass, fields) };
  }
  const slotWords = (slot: Vector): string[] => {
    const raw = pass.read(slot);
    return slot.width === 8 ? [`${raw}.x`, `${raw}.y`] : [raw];
  };
  return { present, words: [pass.read(selectors!), ...payload.flatMap(slotWords)] };
}

/** The value of a gather whose operand is `index`. */
export function gatheredValue(pass: RowPass, { source, gaps }: Gathered, index: Value): Value {
  const { payload: [vector], selectors, length } = source, [row] = index.words;
  // A row that a filter removes still gets one of the column's values, so bounds hold for all rows.
  const at = pass.let(`min(${row}, ${pass.param(Math.max(length - 1, 0))})`);
  const present = allOf(
    index.present,
    gaps ? `(${row} != ${NO_ROW})` : "true",
    selectors ? `(${pass.readAt(selectors, at)} != 0u)` : "true",
  );
  return {
    present: named(pass, present),
    words: extended(source, pass.let(pass.readAt(vector, at))),
  };
}
