import { type Bitmap, packBitmap } from "../../columns/bitmap.ts";
import {
  ARRAY_OF,
  bytesOf,
  type ColumnData,
  type FixedArray,
  type FixedData,
  type Table,
} from "../../columns/column_data.ts";
import { concatColumns, concatValidity } from "../../columns/concat.ts";
import { missingColumn } from "../../columns/scalars.ts";
import type { DataType, FixedType } from "../../columns/types.ts";
import { checkRows } from "../../plan/size.ts";
import { columnOf, presentIn, type Vector, writeRows } from "../expressions/vector.ts";
import { writeNumbers } from "../numbers.ts";
import { keep } from "../scratch.ts";
import { blank } from "../threads/memory.ts";
import type { Kernel, Team } from "../threads/team.ts";
import { drive } from "./drive.ts";
import { type Flow, keepsRows, type Pipeline, rowCost, type Slot, slotsNamed } from "./pipeline.ts";
import { takeColumns } from "./take.ts";
import { TextCoder } from "./text_coder.ts";

interface Collecting {
  readonly flow: Flow;
  /** The stored lanes, of which it notes the rows. Their columns are gathered afterwards. */
  readonly lanes: readonly number[];
  readonly computed: readonly Slot[];
  /** Where each computed column's values go, if their places are known from the start. */
  readonly targets: readonly (FixedArray | null)[];
}

/** What came of one morsel. */
interface Piece {
  readonly from: number;
  readonly length: number;
  /** For each lane; `null` for exactly the rows of the morsel. */
  readonly rows: readonly (Int32Array | null)[];
  /** Of a column with a target, only the validity. */
  readonly columns: (ColumnData | Validity)[];
}

interface Validity {
  readonly length: number;
  readonly validity: Bitmap | null;
}

/** Runs `pipeline`, and gives its columns `names`. */
export async function collect(
  team: Team,
  pipeline: Pipeline,
  names: Iterable<string>,
): Promise<Table> {
  const listed = [...names];
  const [rowCount, columns] = await collectSlots(team, pipeline, slotsNamed(pipeline, listed));
  return { rowCount, columns: new Map(listed.map((name, i) => [name, columns[i]])) };
}

export async function collectSlots(
  team: Team,
  { rowCount, stages }: Flow,
  slots: readonly Slot[],
): Promise<[rowCount: number, columns: ColumnData[]]> {
  const flow = { rowCount, stages }, whole = keepsRows(flow), distinct = [...new Set(slots)];
  const computed = distinct.filter((slot) => typeof slot.data === "number");
  if (whole && computed.length === 0) {
    return [
      rowCount,
      slots.map(({ data }) => data as ColumnData),
    ];
  }
  const stored = Map.groupBy(
    distinct.filter((slot) => typeof slot.data !== "number"),
    ({ lane }) => lane,
  );
  const types = computed.map((slot) => typeOf(flow, slot));
  const targets = types.map((type) =>
    whole && typeof type === "string" && type in ARRAY_OF
      ? blank<FixedArray>(ARRAY_OF[type as FixedType], rowCount)
      : null
  );
  const lanes = whole ? [] : [...stored.keys()];
  const pieces = (await team.overRows(
    COLLECT,
    { flow, lanes, computed, targets },
    rowCount,
    rowCost(flow) + 3 * computed.length,
  ))
    .flat().sort((a, b) => a.from - b.from);
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  checkRows("join", length);

  const results = new Map<Slot, ColumnData>();
  computed.forEach((slot, i) => {
    const parts = pieces.map((piece) => piece.columns[i]), values = targets[i], type = types[i];
    results.set(
      slot,
      values === null ? concatColumns([missingColumn(type, 0), ...parts as ColumnData[]]) : {
        kind: "fixed",
        type: type as FixedType,
        length,
        validity: concatValidity(parts, length),
        values,
      },
    );
  });
  for (const [lane, own] of stored) {
    const at = lanes.indexOf(lane);
    let columns = own.map(({ data }) => data as ColumnData);
    if (
      !whole && (lane > 0 || length !== rowCount || pieces.some(({ rows }) => rows[at] !== null))
    ) {
      columns = await takeColumns(
        team,
        columns,
        joinRows(pieces, at, team.allocate(Int32Array, length)),
      );
    }
    own.forEach((slot, i) => results.set(slot, columns[i]));
  }
  return [length, slots.map((slot) => results.get(slot)!)];
}

function typeOf({ stages }: Flow, { lane, data }: Slot): DataType {
  const stage = stages[lane - 1];
  return (stage as typeof stage & { kind: "compute" }).exprs[data as number].type;
}

function joinRows(pieces: readonly Piece[], lane: number, all: Int32Array): Int32Array {
  let at = 0;
  for (const { from, length, rows } of pieces) {
    if (rows[lane] !== null) all.set(rows[lane], at);
    else writeRows({ from, length, list: null }, all, at);
    at += length;
  }
  return all;
}

export const COLLECT: Kernel<Collecting, Piece[]> = {
  name: "collect",
  start({ flow, lanes, computed, targets }) {
    const pieces: Piece[] = [], buffers = lanes.map(() => new Int32Array(0));
    const coders = computed.map(() => new TextCoder(flow.rowCount));
    let blocks: (ColumnData | Validity)[][], start = 0, length = 0, untouched = true;
    const run = drive(flow, (batch) => {
      untouched &&= batch.selection(0)!.list === null;
      lanes.forEach((lane, i) => {
        if (length + batch.length > buffers[i].length) {
          const old = buffers[i];
          (buffers[i] = new Int32Array(2 * (length + batch.length))).set(old);
        }
        writeRows(batch.selection(lane)!, buffers[i], length);
      });
      computed.forEach((slot, i) => {
        const vector = batch.vector(slot), target = targets[i];
        blocks[i].push(
          target ? write(vector, target, start + length) : keep(coders[i].encode(columnOf(vector))),
        );
      });
      length += batch.length;
    });
    return {
      run(from, to) {
        [blocks, start, length, untouched] = [computed.map(() => []), from, 0, true];
        run(from, to);
        if (length === 0) return;
        const rows = lanes.map((lane, i) =>
          lane === 0 && untouched && length === to - from ? null : buffers[i].slice(0, length)
        );
        const columns = blocks.map((parts, i) =>
          targets[i]
            ? { length, validity: concatValidity(parts, length) }
            : concatColumns(coders[i].update(parts as ColumnData[]))
        );
        pieces.push({ from, length, rows, columns });
      },
      finish() {
        coders.forEach((coder, i) =>
          coder.update(pieces.map(({ columns }) => columns[i] as ColumnData))
        );
        return pieces;
      },
    };
  },
};

function write(vector: Vector, all: FixedArray, at: number): Validity {
  const { length } = vector, target = all.subarray(at, at + length), present = presentIn(vector);
  if (vector.kind === "numbers") writeNumbers(vector.values, target);
  else bytesOf(target).set(bytesOf((vector as FixedData).values));
  return { length, validity: present && packBitmap(present) };
}
