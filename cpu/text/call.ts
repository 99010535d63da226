import type { ColumnData, TextData } from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { missingColumn } from "../../columns/scalars.ts";
import { selectColumn } from "../../columns/take.ts";
import {
  type DictionaryData,
  isDictionary,
  textColumn,
  toDictionary,
} from "../../columns/text/encodings.ts";
import { sliceTexts, textCount, type Texts } from "../../columns/text/texts.ts";
import { reinterpretColumn } from "../../columns/views.ts";
import { type CallExpr, columnExpr, type LiteralExpr } from "../../plan/expr.ts";
import { canThrow } from "../../plan/semantics/can_throw.ts";
import { callOnRows } from "../expressions/on_scalars.ts";
import {
  columnOf,
  type Faults,
  gatherVector,
  literalVector,
  type Value,
  type Vector,
  vectorOf,
} from "../expressions/vector.ts";
import { asRows } from "../keys/groups.ts";
import { groupLoosely } from "../keys/loose_groups.ts";
import { BLOCK_ROWS } from "../numbers.ts";
import { missingRows } from "../rows.ts";
import { keep, scratch, withScratch } from "../scratch.ts";
import { KERNELS } from "./kernels.ts";
import { TextMemo } from "./memo.ts";

/** Computes a call that takes or gives text, batch after batch. */
export class TextCall {
  /** The dictionary that the one varying operand last had, and how many rows have come with it. */
  #texts: Texts | undefined;
  #rows = 0;
  /** The call's value for each entry of that dictionary. */
  #table: Value | undefined;

  readonly #memo: TextMemo | undefined;

  constructor(readonly call: CallExpr) {
    const alone = { ...call, args: call.args.map(({ type }) => columnExpr("", type)) };
    if (call.type === "string" && !canThrow(alone)) this.#memo = new TextMemo();
  }

  run(args: readonly Vector[]): Value {
    const varying = args.filter((_, i) => this.call.args[i].kind !== "literal"), [first] = varying;
    if (varying.length === 1 && first.kind === "text" && isDictionary(first)) {
      if (first.texts !== this.#texts) {
        [this.#texts, this.#rows, this.#table] = [first.texts, 0, undefined];
      }
      // A large dictionary may have few rows left, so it waits until they have shown otherwise.
      if (4 * (this.#rows += first.length) >= textCount(first.texts)) {
        return lookUp(this.#table ??= this.#tabulate(first), first);
      }
    }
    const remembered = varying.length > 0 && (varying.length > 1 || first.kind !== "text") &&
      this.#memo?.run(varying, (pick) => this.#onRows(args.map(pick)).vector as TextData);
    if (remembered) return { vector: remembered };
    const tuples = varying.reduce((count, arg) => count * valueCount(arg), 1);
    return 4 * tuples <= args[0].length ? this.#onTuples(args, varying) : this.#onRows(args);
  }

  #onRows(args: readonly Vector[]): Value {
    const { call } = this, vector = KERNELS[call.op]?.(args, call);
    return vector ? { vector } : callOnRows(call, args.map(columnOf));
  }

  /** Once for each distinct tuple of operands. */
  #onTuples(args: readonly Vector[], varying: readonly Vector[]): Value {
    const { ids, firstRows } = groupLoosely(varying.map(columnOf).map(asBits), args[0].length);
    const { vector, faults } = this.#onRows(
      args.map((arg) => vectorOf(selectColumn(columnOf(arg), firstRows))),
    );
    return spread({ vector: coded(vector), faults }, asRows(ids), false);
  }

  #tabulate(data: TextData): Value {
    const { call } = this, count = textCount(data.texts), blocks = [missingColumn(call.type, 0)];
    let faults: Faults | undefined;
    for (let from = 0; from < count; from += BLOCK_ROWS) {
      const entries = sliceTexts(data.texts, from, Math.min(count, from + BLOCK_ROWS));
      const block = { ...textColumn(entries, null, null), type: data.type };
      withScratch(() => {
        const value = this.#onRows(
          call.args.map((arg) =>
            arg.kind === "literal" ? literalVector(arg as LiteralExpr, block.length) : block
          ),
        );
        blocks.push(keep(columnOf(value.vector)));
        value.faults?.forEach((fault, i) => (faults ??= new Array(count))[from + i] = fault);
      });
    }
    return { vector: keep(coded(vectorOf(concatColumns(blocks)))), faults };
  }
}

/** At most how many values an operand has. Numbers are taken to repeat. */
function valueCount(arg: Vector): number {
  return arg.kind !== "text" ? 1 : isDictionary(arg) ? textCount(arg.texts) : Infinity;
}

function coded(vector: Vector): Vector {
  if (vector.kind === "list") return { ...vector, elements: coded(vector.elements) as ColumnData };
  return vector.kind === "text" ? toDictionary(vector) : vector;
}

/** Keeps -0 apart from 0, as their texts are. */
function asBits(data: ColumnData): ColumnData {
  if (data.type === "f64") return reinterpretColumn(data, "i64");
  return data.type === "f32" ? reinterpretColumn(data, "i32") : data;
}

function lookUp(table: Value, { codes, validity, length }: DictionaryData): Value {
  if (validity === null) return spread(table, codes, false);
  const entries = scratch(Int32Array, length), missing = missingRows(validity, length);
  entries.set(codes);
  for (let i = 0; i < missing.length; i++) entries[missing[i]] = -1;
  return spread(table, entries, missing.length > 0);
}

function spread({ vector, faults }: Value, list: Int32Array, gaps: boolean): Value {
  return {
    vector: gatherVector(vector, { from: 0, length: list.length, list, gaps }),
    faults: faults && Array.from(list, (entry) => faults[entry]),
  };
}
