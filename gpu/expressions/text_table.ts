import type { Scalar } from "../../columns/column_data.ts";
import { sortDictionary } from "../../columns/dictionary.ts";
import { columnOfScalars } from "../../columns/scalars.ts";
import type { ScalarType } from "../../columns/types.ts";
import type { CallExpr, Expr } from "../../plan/expr.ts";
import { attemptOf, failureOf } from "../../plan/meaning/mod.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { type Dictionary, NO_TEXT } from "../storage/dictionaries.ts";
import { wordCount } from "../storage/layout.ts";
import { codedText, hostWords } from "../storage/host_words.ts";
import { allOf, named, type Value } from "./value.ts";

const MISSING = 0, PRESENT = 1, FAILED = 2;

/** A text operator's result for each distinct tuple of operands, computed on the host. */
export interface TextTable {
  readonly words: Uint32Array;
  /** How each entry turned out. Absent if all are present. */
  readonly states?: Uint32Array;
  readonly failure?: (entry: number) => Error;
  readonly dictionary: Dictionary;
}

/** A call that looks its result up. An extra, last operand gives the entry. */
export interface Tabulated extends CallExpr {
  readonly table: TextTable;
}

export function isTabulated(expr: Expr): expr is Tabulated {
  return "table" in expr;
}

export function tabulate(
  call: CallExpr,
  entries: number,
  operandsAt: (entry: number) => (Scalar | null)[],
): TextTable {
  const attempt = attemptOf(call), states = new Uint32Array(entries);
  const results = Array.from(states, (_, entry) => {
    const outcome = attempt(...operandsAt(entry));
    states[entry] = outcome === undefined ? FAILED : outcome === null ? MISSING : PRESENT;
    return outcome ?? null;
  });
  const column = columnOfScalars(results, call.type as ScalarType);
  const dictionary = column.kind === "text"
    ? sortDictionary(codedText(column).dictionary).sorted
    : NO_TEXT;
  return {
    words: hostWords(column, dictionary),
    states: states.every((state) => state === PRESENT) ? undefined : states,
    failure: states.includes(FAILED) ? (entry) => failureOf(call, operandsAt(entry)[0]) : undefined,
    dictionary,
  };
}

export function lookUpText(pass: RowPass, call: Tabulated, operands: readonly Value[]): Value {
  const { words, states, failure } = call.table, count = wordCount(call.type);
  const [entry] = operands.at(-1)!.words;
  const given = named(pass, allOf(...operands.map(({ present }) => present)));
  const found = Array.from({ length: count }, (_, i) => {
    return pass.let(pass.lookUp(words, `${entry} * ${count}u + ${i}u`));
  });
  if (states === undefined) return { present: given, words: found };
  const state = pass.let(`select(${MISSING}u, ${pass.lookUp(states, entry)}, ${given})`);
  const present = pass.let(`${state} == ${PRESENT}u`);
  if (failure === undefined) return { present, words: found };
  const first = pass.param(pass.job.fault(failure, states.length));
  const fault = pass.let(`select(0u, ${first} + ${entry}, ${state} == ${FAILED}u)`);
  return { present, words: found, fault };
}
