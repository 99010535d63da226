import type { Bitmap } from "../../columns/bitmap.ts";
import type { ColumnData, FixedArray, Table } from "../../columns/column_data.ts";
import { gather, takeColumn, takeValidity, unpinned } from "../../columns/take.ts";
import { isIdentity } from "../rows.ts";
import { blank } from "../threads/memory.ts";
import type { Kernel, Team } from "../threads/team.ts";

interface Taking {
  readonly rows: Int32Array;
  /** The column itself, and not its array, so that it moves to shared memory for good. */
  readonly data: {
    readonly values?: FixedArray;
    readonly codes?: Int32Array | null;
    readonly validity: Bitmap | null;
  };
  readonly values: FixedArray | null;
  readonly bits: Uint8Array | null;
}

/** The given rows of every column. Row -1 is missing. `rows` is not to be changed afterwards. */
export async function takeTable(team: Team, table: Table, rows: Int32Array): Promise<Table> {
  const columns = await takeColumns(team, [...table.columns.values()], rows);
  return {
    rowCount: rows.length,
    columns: new Map(Array.from(table.columns.keys(), (name, i) => [name, columns[i]])),
  };
}

export async function takeColumns(
  team: Team,
  columns: readonly ColumnData[],
  rows: Int32Array,
): Promise<ColumnData[]> {
  const { length } = rows;
  if (columns.every((data) => data.length === length) && isIdentity(rows)) return [...columns];
  if (length <= team.morselRows) return columns.map((data) => takeColumn(data, rows));
  const gaps = rows.includes(-1), taken: ColumnData[] = [];
  for (const data of columns) {
    if (data.kind !== "fixed" && data.kind !== "text") {
      taken.push(takeColumn(data, rows));
      continue;
    }
    const source = data.kind === "fixed" ? data.values : data.codes;
    const args: Taking = {
      rows,
      data: data.kind === "fixed" ? data : { codes: data.codes, validity: data.validity },
      values: source && blank<FixedArray>(source.constructor as Int32ArrayConstructor, length),
      bits: gaps || data.validity ? blank(Uint8Array, Math.ceil(length / 8)) : null,
    };
    if (args.values || args.bits) await team.overRows(TAKE, args, length, 5);
    rows = args.rows;
    const validity = args.bits && { bytes: args.bits, offset: 0 };
    taken.push(
      data.kind === "fixed"
        ? { ...data, length, validity, values: args.values! }
        : unpinned({ ...data, length, validity, codes: args.values as Int32Array ?? rows }),
    );
  }
  return taken;
}

export const TAKE: Kernel<Taking, void> = {
  name: "take",
  start: ({ rows, data, values, bits }) => ({
    run(from, to) {
      const some = rows.subarray(from, to);
      if (values) gather(data.values ?? data.codes!, some, values.subarray(from, to));
      if (bits === null) return;
      const validity = takeValidity(data.validity, some);
      if (validity) bits.set(validity.bytes, from / 8);
      else bits.fill(0xff, from / 8, Math.ceil(to / 8));
    },
    finish() {},
  }),
};
