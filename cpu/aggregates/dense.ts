import type { ColumnData, FixedData, TextData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { isDictionary } from "../../columns/text/encodings.ts";
import { textCount } from "../../columns/text/texts.ts";
import type { FixedType } from "../../columns/types.ts";
import type { AggregateExpr } from "../../plan/expr.ts";
import { measureColumns, statisticsOf } from "../keys/statistics.ts";
import { makeNumbers, readNumbers, storeNumbers } from "../numbers.ts";
import type { Batch } from "../pipeline/batch.ts";
import { drive } from "../pipeline/drive.ts";
import { joinPieces, keepingPieces, type Piece } from "../pipeline/pieces.ts";
import { type Flow, keepsRows, rowCost, type Slot } from "../pipeline/pipeline.ts";
import { markedRows, missingRows } from "../rows.ts";
import { scratch, withScratch } from "../scratch.ts";
import { blank } from "../threads/memory.ts";
import type { Kernel, Team } from "../threads/team.ts";
import { Accumulators, type AccumulatorState } from "./accumulators.ts";

// Keys with few possible values spell their group's number, so rows are added up as they pass.

/** A key's values are the numbers under `size`, once `least` is taken away. Missing is the last. */
interface KeyRange {
  readonly least: number;
  readonly size: number;
  readonly nullable: boolean;
}

interface DenseKey extends KeyRange {
  readonly slot: Slot;
}

interface Aggregates {
  readonly exprs: readonly AggregateExpr[];
  /** For each aggregate, its operands' places among the inputs. */
  readonly operands: readonly (readonly number[])[];
}

interface Folding extends Aggregates {
  readonly flow: Flow;
  readonly keys: readonly DenseKey[];
  readonly inputs: readonly Slot[];
  /** Memory for the states of all threads, if others are to read them, and how much is taken. */
  readonly room?: { readonly doubles: Float64Array; readonly taken: BigInt64Array };
}

interface Merging extends Aggregates {
  /** The type of a text key is that of its codes. */
  readonly keys: readonly (KeyRange & { readonly type: FixedType })[];
  readonly states: readonly AccumulatorState[];
  /** The groups of one task. */
  readonly step: number;
}

const FEW_GROUPS = 1024, MOST_CELLS = 2 ** 23;

export function mostGroups(rowCount: number, aggregates: number): number {
  return Math.max(FEW_GROUPS, Math.min(MOST_CELLS / (aggregates + 1), rowCount / 8));
}

/** `undefined` unless the keys are stored columns that allow few groups, beside the source's rows. */
export function denseKeys(
  slots: readonly Slot[],
  rowCount: number,
  aggregates: number,
): DenseKey[] | undefined {
  const limit = mostGroups(rowCount, aggregates), keys: DenseKey[] = [];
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

/**
 * As {@link denseKeys}, if each thread has enough rows to repay having all the groups. A flow that
 * may drop most of its rows must have more.
 */
export async function denseKeysFor(
  team: Team,
  flow: Flow,
  slots: readonly Slot[],
  exprs: readonly AggregateExpr[],
): Promise<DenseKey[] | undefined> {
  if (slots.some(({ data }) => typeof data === "number")) return undefined;
  await measureColumns(team, slots.map(({ data }) => data as ColumnData));
  // Other ways to an exact sum take one thread.
  const threads = exprs.some(({ op }) => op === "exactSum") ? 1 : team.threads;
  const share = keepsRows(flow) ? Math.max(1, threads / 4) : 2 * threads;
  return denseKeys(slots, flow.rowCount / share, exprs.length);
}

function groupCount(keys: readonly KeyRange[]): number {
  return keys.reduce((count, { size }) => count * size, 1);
}

/** Where each group's first row was, as a number that orders them, and then the keys and `exprs`. */
export async function aggregateDense(
  team: Team,
  { rowCount, stages }: Flow,
  keys: readonly DenseKey[],
  exprs: readonly AggregateExpr[],
  slots: readonly (readonly Slot[])[],
): Promise<ColumnData[]> {
  const flow = { rowCount, stages }, count = groupCount(keys), inputs = [...new Set(slots.flat())];
  const places = new Map(inputs.map((slot, i) => [slot, i]));
  const operands = slots.map((own) => own.map((slot) => places.get(slot)!));
  const cost = rowCost(flow) + keys.length + 2 * exprs.length;
  // Each thread has all the groups, and must have enough rows to repay merging them.
  const threads = Math.min(team.threads, Math.max(1, Math.floor(rowCount / (4 * count))));
  // An exact sum's type depends on its values, so those of several tasks would not join.
  const step = exprs.some(({ op }) => op === "exactSum") ? count : Math.ceil(team.morselRows / 16);
  const folding: Folding = { flow, keys, exprs, inputs, operands };
  const room = threads > 1 && count > step
    ? {
      doubles: blank(Float64Array, threads * count * doublesPerGroup(folding)),
      taken: new BigInt64Array(1),
    }
    : undefined;
  const states = await team.overRows(FOLD, { ...folding, room }, rowCount, cost, threads);

  const stored = keys.map(({ slot }) => slot.data as FixedData | TextData);
  const ranges = keys.map(({ least, size, nullable }, k) => (
    { least, size, nullable, type: stored[k].kind === "text" ? "i32" as const : stored[k].type }
  ));
  const pieces = await team.overTasks(
    MERGE,
    { keys: ranges, exprs, operands, states, step },
    Math.ceil(count / step),
    count * (exprs.length + 1) * (50 + 10 * states.length),
  );
  return (await joinPieces(team, pieces.flat())).columns.map((data, i) => {
    const key = stored[i - 1], { length, validity, values } = data as FixedData;
    return key?.kind === "text" ? { ...key, length, validity, codes: values as Int32Array } : data;
  });
}

function doublesPerGroup({ exprs, operands }: Aggregates): number {
  let doubles = 0;
  new Accumulators(exprs, operands, 1, false, (length) => {
    doubles += length;
    return new Float64Array(length);
  });
  return doubles;
}

export const FOLD: Kernel<Folding, AccumulatorState> = {
  name: "fold",
  start({ flow, keys, exprs, inputs, operands, room }) {
    const allocate = room && ((length: number): Float64Array => {
      const at = Number(Atomics.add(room.taken, 0, BigInt(length)));
      // Memory that is read before it is written is mapped twice.
      return room.doubles.subarray(at, at + length).fill(0);
    });
    const count = groupCount(keys);
    const accumulators = new Accumulators(exprs, operands, count, count === 1, allocate);
    const multiplies = flow.stages.some((stage) => stage.kind === "probe" && stage.index.starts);
    let position = 0;
    const run = drive(flow, (batch) => {
      accumulators.add(idsOf(batch, keys), inputs.map((slot) => batch.vector(slot)), position);
      position += batch.length;
    });
    return {
      run(from, to, task) {
        position = multiplies ? task * 2 ** 31 : from;
        run(from, to);
      },
      finish: () => accumulators.state(),
    };
  },
};

/** Finishes those groups of a range that have rows on any thread. */
export const MERGE: Kernel<Merging, Piece[]> = {
  name: "merge",
  start({ keys, exprs, operands, states, step }) {
    const pieces: Piece<ColumnData>[] = [], count = groupCount(keys);
    const run = (task: number): void => {
      const from = task * step, used = new Uint8Array(Math.min(step, count - from));
      for (const state of states) markUsed(state, from, used);
      const groups = keys.length === 0 ? new Int32Array(1) : markedRows(used), { length } = groups;
      if (length === 0 && task > 0) return;
      for (let i = 0; i < length; i++) groups[i] += from;
      const total = new Accumulators(exprs, operands, length, count === 1);
      for (const state of states) withScratch(() => total.merge(state, groups));
      const columns = [
        storeNumbers(makeNumbers("int", total.firsts, null)),
        ...keys.map((key, k) => keyColumn(key, groups, groupCount(keys.slice(k + 1)))),
        ...total.finish(),
      ];
      pieces.push({ task, length, columns });
    };
    return { run: (task) => withScratch(() => run(task)), ...keepingPieces(pieces) };
  },
};

const markUsed = hot(
  ({ cells, stride }: AccumulatorState, from: number, used: Uint8Array): void => {
    for (let i = 0; i < used.length; i++) used[i] |= +(cells[(from + i) * stride] > 0);
  },
);

function keyColumn(
  { type, least, size, nullable }: Merging["keys"][number],
  groups: Int32Array,
  stride: number,
): ColumnData {
  const present = new Uint8Array(groups.length), values = new Float64Array(groups.length);
  for (let i = 0; i < groups.length; i++) {
    const digit = (groups[i] / stride | 0) % size;
    if (nullable && digit === size - 1) continue;
    present[i] = 1;
    values[i] = least + digit;
  }
  return storeNumbers(makeNumbers(type, values, present));
}

function idsOf(batch: Batch, keys: readonly DenseKey[]): Int32Array {
  let ids: Int32Array | undefined;
  for (const { slot, least, size } of keys) {
    const data = batch.column(slot) as FixedData | TextData, before = ids;
    const words = data.kind === "text" ? data.codes : data.values;
    const missing = missingRows(data.validity, data.length);
    if (before === undefined && least === 0 && words instanceof Int32Array) {
      if (missing.length === 0) ids = words;
      else (ids = scratch(Int32Array, words.length)).set(words);
    } else {
      ids = scratch(Int32Array, data.length);
      // The first key multiplies whatever is there by 0.
      const [earlier, times] = before ? [before, size] : [ids, 0];
      if (words instanceof Int32Array) appendWords(ids, earlier, times, words, least | 0);
      else {
        const { values } = readNumbers({ ...data as FixedData, validity: null });
        appendNumbers(ids, earlier, times, values, least);
      }
    }
    for (let i = 0; i < missing.length; i++) {
      ids[missing[i]] = (before ? before[missing[i]] * size : 0) + size - 1;
    }
  }
  return ids ?? scratch(Int32Array, batch.length).fill(0);
}

const appendWords = hot((
  out: Int32Array,
  ids: Int32Array,
  size: number,
  words: Int32Array,
  least: number,
): void => {
  for (let row = 0; row < out.length; row++) {
    out[row] = Math.imul(ids[row], size) + (words[row] - least | 0) | 0;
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
