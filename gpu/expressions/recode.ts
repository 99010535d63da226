import { type DataType, isScalar, isUnion } from "../../columns/types.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { type Dictionary, recoding } from "../storage/dictionaries.ts";
import { holdsText, layoutOf, wordCount } from "../storage/layout.ts";
import type { Value } from "./value.ts";

/** `value` with its text, at any depth, as codes of another dictionary. */
export function recode(
  pass: RowPass,
  type: DataType,
  value: Value,
  from: Dictionary,
  to: Dictionary,
): Value {
  if (from === to || from.length === 0) return value;
  const table = recoding(from, to);
  const visit = (type: DataType, words: readonly string[]): readonly string[] => {
    if (!holdsText(type)) return words;
    if (isScalar(type)) {
      // A literal's new code is a parameter, which spares a table.
      return [table.length === 1 ? pass.param(table[0]) : pass.let(pass.lookUp(table, words[0]))];
    }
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
