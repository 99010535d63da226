import { packBitmap } from "../../columns/bitmap.ts";
import type { ColumnData, FixedData, TextData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { takeColumn } from "../../columns/take.ts";
import { isDictionary } from "../../columns/text/encodings.ts";
import { textCount } from "../../columns/text/texts.ts";
import type { AggregateExpr } from "../../plan/expr.ts";
import { sortedRows } from "../keys/sort.ts";
import { statisticsOf } from "../keys/statistics.ts";
import { makeNumbers, readNumbers, storeNumbers } from "../numbers.ts";
import type { Batch } from "../pipeline/batch.ts";
import { drive } from "../pipeline/drive.ts";
import { type Flow, rowCost, type Slot } from "../pipeline/pipeline.ts";
import { markedRows, missingRows, pick } from "../rows.ts";
import { scratch } from "../scratch.ts";
import type { Kernel, Team } from "../threads/team.ts";
import { Accumulators, type AccumulatorState } from "./accumulators.ts";

// Keys with few possible values spell their group's number, so rows are added up as they pass.

/** A key whose values are the numbers under `size`, once `least` is taken away. Missing is the last. */
interface DenseKey {
  readonly slot: Slot;
  readonly least: number;
  readonly size: number;
  readonly nullable: boolean;
}

interface Folding {
  readonly flow: Flow;
  readonly keys: readonly DenseKey[];
  readonly exprs: readonly AggregateExpr[];
  readonly inputs: readonly Slot[];
  /** For each aggregate, its operands' places in `inputs`. */
  readonly operands: readonly (readonly number[])[];
}

const FEW_GROUPS = 1024, MOST_CELLS = 2 ** 23;

/** `undefined` unless the keys are stored columns that allow few groups, beside the source's rows. */
export function denseKeys(
  slots: readonly Slot[],
  rowCount: number,
  aggregates: number,
): DenseKey[] | undefined {
  const limit = Math.max(FEW_GROUPS, Math.min(MOST_CELLS / (aggregates + 1), rowCount / 8)),
    keys: DenseKey[] = [];
  for (const slot of slots) {
    const { data } = slot;
    if (typeof data === "number") return undefined;
    const range = data.kind === "text" && isDictionary(data)
      ? { least: 0, greatest: Math.max(0, textCount(data.texts) - 1) }
      : statisticsOf(data);
    if (
      range === undefined || !Number.isSafeInteger(range.least) ||
      !Number.isSafeInteger(range.greatest)
    ) return undefined;
    const nullable = data.validity !== null || slot.gaps === true;
    keys.push({
      slot,
      least: range.least,
      size: range.greatest - range.least + 1 + +nullable,
      nullable,
    });
    if (groupCount(keys) > limit) return undefined;
  }
  return keys;
}

function groupCount(keys: readonly DenseKey[]): number {
  return keys.reduce((count, { size }) => count * size, 1);
}

/** The columns of the keys and then of `exprs`. With `inOrder`, groups come as they first appear. */
export async function aggregateDense(
  team: Team,
  { rowCount, stages }: Flow,
  keys: readonly DenseKey[],
  exprs: readonly AggregateExpr[],
  slots: readonly (readonly Slot[])[],
  inOrder: boolean,
): Promise<[rowCount: number, columns: ColumnData[]]> {
  const flow = { rowCount, stages }, count = groupCount(keys), inputs = [...new Set(slots.flat())];
  const places = new Map(inputs.map((slot, i) => [slot, i]));
  const operands = slots.map((own) => own.map((slot) => places.get(slot)!));
  const cost = rowCost(flow) + keys.length + 2 * exprs.length;
  // Each thread has all the groups, and must have enough rows to repay merging them.
  const threads = Math.max(1, Math.floor(rowCount / (4 * count)));
  const parts = await team.overRows(
    FOLD,
    { flow, keys, exprs, inputs, operands },
    rowCount,
    cost,
    threads,
  );
  const total = new Accumulators(exprs, operands, count), { firsts } = total;
  for (const part of parts) total.merge(part);
  const sizes = total.sizes(), columns = total.finish();
  if (keys.length === 0) return [1, columns];

  const used = new Uint8Array(count);
  for (let group = 0; group < count; group++) used[group] = +(sizes[group] > 0);
  let groups = markedRows(used);
  if (inOrder) {
    const all: FixedData = {
      kind: "fixed",
      type: "f64",
      length: count,
      validity: null,
      values: firsts,
    };
    groups = pick(groups, sortedRows([takeColumn(all, groups)], groups.length));
  }
  const keyColumns = keys.map((key, k) => keyColumn(key, groups, groupCount(keys.slice(k + 1))));
  return [groups.length, [...keyColumns, ...columns.map((data) => takeColumn(data, groups))]];
}

function keyColumn(
  { slot, least, size, nullable }: DenseKey,
  groups: Int32Array,
  stride: number,
): ColumnData {
  const { length } = groups, data = slot.data as FixedData | TextData;
  const digits = new Int32Array(length),
    present = new Uint8Array(length),
    values = new Float64Array(length);
  for (let i = 0; i < length; i++) {
    const digit = (groups[i] / stride | 0) % size;
    if (nullable && digit === size - 1) continue;
    present[i] = 1;
    values[i] = least + (digits[i] = digit);
  }
  if (data.kind === "text") {
    return { ...data, length, validity: packBitmap(present), codes: digits };
  }
  return storeNumbers(makeNumbers(data.type, values, present));
}

export const FOLD: Kernel<Folding, AccumulatorState> = {
  name: "fold",
  start({ flow, keys, exprs, inputs, operands }) {
    const accumulators = new Accumulators(exprs, operands, groupCount(keys));
    let position = 0;
    const run = drive(flow, (batch) => {
      accumulators.add(idsOf(batch, keys), inputs.map((slot) => batch.vector(slot)), position);
      position += batch.length;
    });
    return {
      run(from, to, task) {
        position = task * 2 ** 31;
        run(from, to);
      },
      finish: () => accumulators.state(),
    };
  },
};

function idsOf(batch: Batch, keys: readonly DenseKey[]): Int32Array {
  let ids: Int32Array = scratch(Int32Array, batch.length).fill(0);
  for (const { slot, least, size } of keys) {
    const data = batch.column(slot) as FixedData | TextData, next = scratch(Int32Array, ids.length);
    const words = data.kind === "text" ? data.codes : data.values;
    if (words instanceof Int32Array) appendWords(next, ids, size, words, least | 0);
    else {appendNumbers(
        next,
        ids,
        size,
        readNumbers({ ...data as FixedData, validity: null }).values,
        least,
      );}
    const missing = missingRows(data.validity, data.length);
    for (let i = 0; i < missing.length; i++) next[missing[i]] = ids[missing[i]] * size + size - 1;
    ids = next;
  }
  return ids;
}

const appendWords = hot((
  out: Int32Array,
  ids: Int32Array,
  size: number,
  words: Int32Array,
  least: number,
): void => {
  for (let row = 0; row < out.length; row++) {
    out[row] = Math.imul(ids[row], size) + (words[row] - least | 0);
  }
});

const appendNumbers = hot((
  out: Int32Array,
  ids: Int32Array,
  size: number,
  values: Float64Array,
  least: number,
): void => {
  for (let row = 0; row < out.length; row++) {
    out[row] = Math.imul(ids[row], size) + (values[row] - least | 0);
  }
});
