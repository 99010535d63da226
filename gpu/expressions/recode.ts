import { type DataType, isScalar, isUnion } from "../../columns/types.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { type Dictionary, shiftsOf } from "../storage/dictionaries.ts";
import { holdsText, layoutOf, wordCount } from "../storage/layout.ts";
import { recoding } from "../storage/listed_texts.ts";
import type { Value } from "./value.ts";

function recodeOne(pass: RowPass, code: string, from: Dictionary, to: Dictionary): string {
  if (from.kind === "listed" && to.kind === "listed") {
    const table = recoding(from.values, to.values);
    // A literal's new code is a parameter, which spares a table.
    return table.length === 1 ? pass.param(table[0]) : pass.let(pass.lookUp(table, code));
  }
  const shift = shiftsOf(from, to).map(({ first, add }) => [first, pass.param(add)] as const)
    .reduce(([, lower], [first, add]) => {
      return [first, pass.let(`select(${lower}, ${add}, ${code} >= ${pass.param(first)})`)];
    });
  return pass.let(`${code} + ${shift[1]}`);
}

/** `value` with its text, at any depth, as codes of a merge that has its dictionary. */
export function recode(
  pass: RowPass,
  type: DataType,
  value: Value,
  from: Dictionary,
  to: Dictionary,
): Value {
  if (from === to || from.count === 0) return value;
  const visit = (type: DataType, words: readonly string[]): readonly string[] => {
    if (!holdsText(type)) return words;
    if (isScalar(type)) return [recodeOne(pass, words[0], from, to)];
    const result = [...words];
    layoutOf(type).parts.forEach(({ type: part, at }, index) => {
      visit(part, words.slice(at, at + wordCount(part))).forEach((word, i) => {
        if (word === words[at + i]) return;
        result[at + i] = isUnion(type)
          ? pass.let(`select(${result[at + i]}, ${word}, ${words[0]} == ${index + 1}u)`)
          : word;
      });
    });
    return result;
  };
  return { ...value, words: visit(type, value.words) };
}
