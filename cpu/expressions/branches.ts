import { isPresent, packBitmap } from "../../columns/bitmap.ts";
import type { TextData, UnionData } from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { hot } from "../../columns/hot.ts";
import { takeColumn } from "../../columns/take.ts";
import { isDictionary, Recoder, textColumn } from "../../columns/text/encodings.ts";
import { NO_TEXTS, textCount, type Texts, type TextsBuilder } from "../../columns/text/texts.ts";
import type { MatchExpr } from "../../plan/expr.ts";
import { makeNumbers, type Numbers } from "../numbers.ts";
import { scratch } from "../scratch.ts";
import { builderFor, type Spans, spansOf } from "../text/spans.ts";
import {
  columnOf,
  type Faults,
  mergeFaults,
  presentIn,
  type Value,
  type Vector,
  vectorOf,
} from "./vector.ts";

// Every branch is computed for every row. Only the faults on a row's own path are kept.

/** A case, from its operands: each test and its value, then the value otherwise. */
export function evaluateCase(
  operands: readonly Value[],
  out: Float64Array,
  shared: SharedEntries,
): Value {
  const { length } = out,
    last = (operands.length - 1) / 2,
    choices = scratch(Int32Array, length).fill(last);
  let faults: Faults | undefined;
  for (let branch = last - 1; branch >= 0; branch--) {
    const test = operands[2 * branch], { values, present } = test.vector as Numbers;
    takeBranch(choices, branch, values, present);
    faults = faults?.map((fault, row) => choices[row] === branch ? undefined : fault);
    faults = mergeFaults(test.faults, faults);
  }
  const values = operands.filter((_, i) => i % 2 === 1 || i === 2 * last);
  return choose(values, choices, out, faults, shared);
}

const takeBranch = hot(
  (choices: Int32Array, branch: number, tests: Float64Array, present: Uint8Array | null): void => {
    for (let row = 0; row < choices.length; row++) {
      const taken = 0 - (+(tests[row] === 1) & (present === null ? 1 : present[row])) | 0;
      choices[row] = branch & taken | choices[row] & ~taken;
    }
  },
);

/** A match, from its operands: the subject, then the value of each arm. */
export function evaluateMatch(
  { arms }: MatchExpr,
  [subject, ...values]: readonly Value[],
  out: Float64Array,
): Value {
  const { length, validity, tags, members } = subject.vector as UnionData;
  const armOf = new Int32Array(members.length), choices = new Int32Array(length);
  arms.forEach((arm, i) => arm.members.forEach((member) => armOf[member] = i));
  for (let row = 0; row < length; row++) {
    choices[row] = isPresent(validity, row) ? armOf[tags[row]] : -1;
  }
  return choose(values, choices, out, subject.faults);
}

/** For each row the value that it chooses, or missing for -1. */
function choose(
  values: readonly Value[],
  choices: Int32Array,
  out: Float64Array,
  earlier?: Faults,
  shared?: SharedEntries,
): Value {
  const faults = values.some((value) => value.faults !== undefined)
    ? Array.from(choices, (choice, row) => values[choice]?.faults?.[row])
    : undefined;
  const vectors = values.map((value) => value.vector);
  const vector = vectors.every((vector) => vector.kind === "numbers")
    ? chooseNumbers(vectors, choices, out)
    : shared?.choose(vectors, choices) ?? chooseRows(vectors, choices);
  return { vector, faults: mergeFaults(earlier, faults) };
}

function chooseNumbers(
  vectors: readonly Numbers[],
  choices: Int32Array,
  out: Float64Array,
): Numbers {
  const present = scratch(Uint8Array, choices.length).fill(0),
    rows = scratch(Int32Array, choices.length);
  vectors.forEach((vector, choice) =>
    copyRows(vector, rows.subarray(0, rowsChoosing(choices, choice, rows)), out, present)
  );
  return makeNumbers(vectors[0].type, out, present.includes(0) ? present : null);
}

const rowsChoosing = hot((choices: Int32Array, choice: number, rows: Int32Array): number => {
  let count = 0;
  for (let row = 0; row < choices.length; row++) {
    rows[count] = row;
    count += +(choices[row] === choice);
  }
  return count;
});

const copyRows = hot(
  ({ values, present }: Numbers, rows: Int32Array, out: Float64Array, marks: Uint8Array): void => {
    for (let i = 0; i < rows.length; i++) {
      out[rows[i]] = values[rows[i]];
      marks[rows[i]] = present === null ? 1 : present[rows[i]];
    }
  },
);

const copySpans = hot((out: TextsBuilder, spans: readonly Spans[], choices: Int32Array): void => {
  for (let row = 0; row < choices.length; row++) {
    const chosen = spans[Math.max(0, choices[row])], start = chosen.starts[row];
    out.add(chosen.view, start, choices[row] < 0 ? start : chosen.ends[row]);
  }
});

function chooseTexts(vectors: readonly TextData[], choices: Int32Array): TextData {
  const spans = vectors.map(spansOf), out = builderFor(...spans);
  const presents = vectors.map(presentIn), present = scratch(Uint8Array, choices.length);
  for (let row = 0; row < present.length; row++) {
    present[row] = choices[row] < 0 ? 0 : presents[choices[row]]?.[row] ?? 1;
  }
  copySpans(out, spans, choices);
  return textColumn(out.snapshot(), null, packBitmap(present));
}

function chooseRows(vectors: readonly Vector[], choices: Int32Array): Vector {
  if (vectors.every((vector) => vector.kind === "text")) return chooseTexts(vectors, choices);
  const rows = new Int32Array(choices.length);
  for (let row = 0; row < rows.length; row++) {
    rows[row] = choices[row] < 0 ? -1 : choices[row] * rows.length + row;
  }
  return vectorOf(takeColumn(concatColumns(vectors.map(columnOf)), rows));
}

const MOST_SHARED = 4096;

/** One dictionary for the branches of a case, for as long as their own small ones stay the same. */
export class SharedEntries {
  #own: readonly Texts[] = [];
  /** For each branch, the shared code of each of its entries. */
  #tables: Int32Array[] = [];
  #texts = NO_TEXTS;

  choose(vectors: readonly Vector[], choices: Int32Array): TextData | undefined {
    if (!vectors.every((vector) => vector.kind === "text" && isDictionary(vector))) {
      return undefined;
    }
    const branches = vectors as readonly TextData[], own = branches.map(({ texts }) => texts);
    if (own.some((texts, i) => texts !== this.#own[i])) {
      if (own.reduce((sum, texts) => sum + textCount(texts), 0) > MOST_SHARED) return undefined;
      const recoder = new Recoder();
      const coded = own.map((texts) => recoder.recode(textColumn(texts, null, null)));
      [this.#own, this.#texts] = [own, coded.at(-1)!.texts];
      this.#tables = coded.map(({ codes }) => codes);
    }
    const { length } = choices, rows = scratch(Int32Array, length);
    const codes = scratch(Int32Array, length), present = scratch(Uint8Array, length);
    branches.forEach((branch, choice) => {
      const chosen = rows.subarray(0, rowsChoosing(choices, choice, rows));
      copyCodes(branch.codes!, presentIn(branch), this.#tables[choice], chosen, codes, present);
    });
    return textColumn(this.#texts, codes, packBitmap(present));
  }
}

const copyCodes = hot((
  from: Int32Array,
  present: Uint8Array | null,
  table: Int32Array,
  rows: Int32Array,
  codes: Int32Array,
  marks: Uint8Array,
): void => {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i], mark = marks[row] = present === null ? 1 : present[row];
    codes[row] = mark === 1 ? table[from[row]] : 0;
  }
});
