import type { Bitmap } from "../../columns/bitmap.ts";
import type { ColumnData, FixedArray, Table, TextData } from "../../columns/column_data.ts";
import { gather, takeColumn, takeValidity, unpinned } from "../../columns/take.ts";
import { isIdentity } from "../rows.ts";
import { blank } from "../threads/memory.ts";
import type { Kernel, Team } from "../threads/team.ts";

/** The values or the codes of a column, and its validity. */
interface Move {
  readonly source: FixedArray | null;
  readonly validity: Bitmap | null;
  readonly values: FixedArray | null;
  readonly bits: Uint8Array | null;
}

interface Taking {
  readonly rows: Int32Array;
  readonly moves: readonly Move[];
}

/** The given rows of every column. `rows` is not to be changed afterwards. */
export async function takeTable(team: Team, table: Table, rows: Int32Array): Promise<Table> {
  const columns = await takeColumns(team, [...table.columns.values()], rows);
  return {
    rowCount: rows.length,
    columns: new Map(Array.from(table.columns.keys(), (name, i) => [name, columns[i]])),
  };
}

/** With `gaps`, row -1 is missing. */
export async function takeColumns(
  team: Team,
  columns: readonly ColumnData[],
  rows: Int32Array,
  gaps = false,
): Promise<ColumnData[]> {
  const { length } = rows;
  if (columns.every((data) => data.length === length) && isIdentity(rows)) return [...columns];
  if (length <= team.morselRows) return columns.map((data) => takeColumn(data, rows));
  const moves = new Map<ColumnData, Move>();
  for (const data of columns) {
    if (data.kind !== "fixed" && data.kind !== "text") continue;
    const source = data.kind === "fixed" ? data.values : data.codes, { validity } = data;
    moves.set(data, {
      source,
      validity,
      values: source && blank<FixedArray>(source.constructor as Int32ArrayConstructor, length),
      bits: gaps || validity ? blank(Uint8Array, Math.ceil(length / 8)) : null,
    });
  }
  const args = { rows, moves: [...moves.values()].filter(({ values, bits }) => values || bits) };
  const gapped = args.moves.length === 0
    ? []
    : await team.overRows(TAKE, args, length, 5 * args.moves.length);
  return columns.map((data) => {
    const move = moves.get(data);
    if (move === undefined) return takeColumn(data, rows);
    // A source that has moved to shared memory stays there, and is not held twice.
    const name = data.kind === "fixed" ? "values" : "codes";
    if (Reflect.get(data, name) !== move.source) Reflect.set(data, name, move.source);
    const lacks = gapped.some((some) => some[args.moves.indexOf(move)]);
    const validity = lacks ? { bytes: move.bits!, offset: 0 } : null;
    return data.kind === "fixed" ? { ...data, length, validity, values: move.values! } : unpinned(
      { ...data as TextData, length, validity, codes: move.values as Int32Array ?? args.rows },
    );
  });
}

/** Says of each move whether a row that it took is missing. */
export const TAKE: Kernel<Taking, boolean[]> = {
  name: "take",
  start({ rows, moves }) {
    const lacks = moves.map(() => false);
    return {
      run(from, to) {
        const some = rows.subarray(from, to);
        moves.forEach(({ source, validity, values, bits }, i) => {
          if (values) gather(source!, some, values.subarray(from, to));
          if (bits === null) return;
          const taken = takeValidity(validity, some, true);
          if (taken) bits.set(taken.bytes, from / 8);
          else bits.fill(0xff, from / 8, Math.ceil(to / 8));
          lacks[i] ||= taken !== null;
        });
      },
      finish: () => lacks,
    };
  },
};
