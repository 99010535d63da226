import { packBitmap } from "../../columns/bitmap.ts";
import {
  ARRAY_OF,
  bytesOf,
  type ColumnData,
  type FixedArray,
  type FixedData,
  type Table,
} from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { missingColumn } from "../../columns/scalars.ts";
import { takeColumn } from "../../columns/take.ts";
import type { DataType, FixedType } from "../../columns/types.ts";
import { checkRows } from "../../plan/size.ts";
import { columnOf, presentIn, type Vector, writeRows } from "../expressions/vector.ts";
import { writeNumbers } from "../numbers.ts";
import { keep } from "../scratch.ts";
import { blank } from "../threads/memory.ts";
import type { Kernel, Team } from "../threads/team.ts";
import { drive } from "./drive.ts";
import { joinPieces, keepingPieces, lengthOf, type Piece, rowsColumn } from "./pieces.ts";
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
  const cost = rowCost(flow) + 3 * computed.length;
  const pieces = (await team.overRows(COLLECT, { flow, lanes, computed, targets }, rowCount, cost))
    .flat();
  const length = lengthOf(pieces);
  checkRows("join", length);
  if (length === 0) {
    const none = ({ lane, data }: Slot): ColumnData =>
      typeof data === "number"
        ? missingColumn(typeOf(flow, { lane, data }), 0)
        : takeColumn(data, new Int32Array(0));
    return [0, slots.map(none)];
  }

  // A piece has the computed columns, and then the rows of each lane.
  const stays = (i: number): boolean =>
    length === rowCount && pieces.every(({ columns }) => typeof columns[i] === "number");
  const { columns: joined } = await joinPieces(team, pieces, (i) => !stays(i));
  const results = new Map<Slot, ColumnData>();
  computed.forEach((slot, i) => {
    const values = targets[i], type = types[i] as FixedType, { validity } = joined[i];
    results.set(slot, values ? { kind: "fixed", type, length, validity, values } : joined[i]);
  });
  for (const [lane, own] of stored) {
    const rows = whole ? undefined : joined[computed.length + lanes.indexOf(lane)] as FixedData;
    let columns = own.map(({ data }) => data as ColumnData);
    if (rows) columns = await takeColumns(team, columns, rows.values as Int32Array, !!own[0].gaps);
    own.forEach((slot, i) => results.set(slot, columns[i]));
  }
  return [length, slots.map((slot) => results.get(slot)!)];
}

function typeOf({ stages }: Flow, { lane, data }: Slot): DataType {
  const stage = stages[lane - 1];
  return (stage as typeof stage & { kind: "compute" }).exprs[data as number].type;
}

export const COLLECT: Kernel<Collecting, Piece[]> = {
  name: "collect",
  start({ flow, lanes, computed, targets }) {
    const pieces: Piece<ColumnData | number>[] = [], buffers = lanes.map(() => new Int32Array(0));
    const coders = computed.map(() => new TextCoder(flow.rowCount));
    let blocks: ColumnData[][], start = 0, length = 0, untouched = true;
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
    const { finish, deliver } = keepingPieces(pieces);
    return {
      run(from, to, task) {
        [blocks, start, length, untouched] = [computed.map(() => []), from, 0, true];
        run(from, to);
        if (length === 0) return;
        const rows = lanes.map((lane, i) =>
          lane === 0 && untouched && length === to - from
            ? from
            : rowsColumn(buffers[i].slice(0, length))
        );
        const columns = blocks.map((parts, i) => concatColumns(coders[i].update(parts)));
        pieces.push({ task, length, columns: [...columns, ...rows] });
      },
      finish() {
        coders.forEach((coder, i) =>
          coder.update(pieces.map(({ columns }) => columns[i] as ColumnData))
        );
        return finish();
      },
      deliver,
    };
  },
};

/** What is left to join is the validity, which a struct of no fields carries. */
function write(vector: Vector, all: FixedArray, at: number): ColumnData {
  const { length } = vector, target = all.subarray(at, at + length), present = presentIn(vector);
  if (vector.kind === "numbers") writeNumbers(vector.values, target);
  else bytesOf(target).set(bytesOf((vector as FixedData).values));
  const validity = present && packBitmap(present);
  return { kind: "struct", type: { struct: {} }, length, validity, fields: [] };
}
