import { columnOfScalars } from "../../columns/scalars.ts";
import { type FixedData, type Scalar, wordsOf } from "../../columns/column_data.ts";
import type { TableOp } from "../../plan/operators.ts";
import type { Listed } from "../storage/dictionaries.ts";
import { lowerBound } from "../storage/listed_texts.ts";
import { dictionaryOf } from "./dictionary_of.ts";
import type { Operator } from "./operator.ts";
import { bitsOf } from "./value.ts";

function tableOf(values: readonly Scalar[], type: "i32" | "int"): Uint32Array {
  return new Uint32Array(wordsOf((columnOfScalars(values, type) as FixedData).values));
}

const pick: Operator = ({ pass, call, args: [index] }) => {
  const texts = call.type === "string" && (dictionaryOf(call) as Listed).values;
  const words = call.options.values!.map((it) => texts ? lowerBound(texts, it as string) : it);
  return { words: [pass.let(pass.lookUp(tableOf(words, "i32"), index.words[0]))] };
};

const search: Operator = ({ pass, call: { options: { values } }, args: [value] }) => {
  const table = tableOf(values!, "int"), count = pass.name("count");
  const boundAt = (at: string): string =>
    `vec2u(${[0, 1].map((word) => pass.lookUp(table, `2u * ${at} + ${word}u`))})`;
  // Two safe integers are never so far apart that their difference wraps.
  const isBelow = (at: string): string =>
    `i64_is_negative(u64_sub(${bitsOf(value)}, ${boundAt(at)}))`;
  pass.do(`var ${count} = 0u;`);
  pass.do(`for (var left = ${pass.param(values!.length)}; left > 1u; left -= left >> 1u) {
    let middle = ${count} + (left >> 1u);
    ${count} = select(middle, ${count}, ${isBelow("middle")});
  }`);
  return { words: [pass.let(`${count} + u32(!${isBelow(count)})`)] };
};

export const TABLE_OPERATORS: Record<TableOp, Operator> = { pick, search };
