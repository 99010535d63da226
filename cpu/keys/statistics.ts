import type { ColumnData, FixedData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { sliceColumn } from "../../columns/take.ts";
import { isFloat } from "../../columns/types.ts";
import { forEachBlock, isWide } from "../numbers.ts";
import { withScratch } from "../scratch.ts";
import type { Kernel, Team } from "../threads/team.ts";

/** What is known of a column of whole numbers. It takes in whatever missing rows hold. */
export interface Statistics {
  readonly least: number;
  readonly greatest: number;
  readonly ascending: boolean;
}

const known = new WeakMap<ColumnData, Statistics | undefined>();

function isWhole(data: ColumnData): data is FixedData {
  return data.kind === "fixed" && !isFloat(data.type) && data.length > 0;
}

/** Measured once for each column; `undefined` unless it has rows of whole numbers that fit doubles. */
export function statisticsOf(data: ColumnData): Statistics | undefined {
  if (isWhole(data) && !known.has(data)) known.set(data, measureAlone(data));
  return known.get(data);
}

/** Has the team measure the long ones among `columns`, ready for {@link statisticsOf}. */
export async function measureColumns(team: Team, columns: readonly ColumnData[]): Promise<void> {
  for (const data of columns) {
    if (!isWhole(data) || known.has(data) || data.length <= 2 * team.morselRows) continue;
    const morsels = (await team.overRows(MEASURE, { data }, data.length, 3)).flat();
    known.set(
      data,
      morsels.reduce((a, b) =>
        a && b && {
          least: Math.min(a.least, b.least),
          greatest: Math.max(a.greatest, b.greatest),
          ascending: a.ascending && b.ascending,
        }
      ),
    );
  }
}

export const MEASURE: Kernel<{ data: FixedData }, (Statistics | undefined)[]> = {
  name: "measure",
  start({ data }) {
    const morsels: (Statistics | undefined)[] = [];
    return {
      // The row before shows whether the morsel goes on ascending.
      run: (from, to) => morsels.push(measureAlone(sliceColumn(data, Math.max(0, from - 1), to))),
      finish: () => morsels,
    };
  },
};

function measureAlone(column: ColumnData): Statistics | undefined {
  const data = column as FixedData, found = Float64Array.of(Infinity, -Infinity, -Infinity, 0);
  if (isWide(data)) return undefined;
  withScratch(() =>
    forEachBlock({ ...data, validity: null }, ({ values }) => measure(values, found))
  );
  return { least: found[0], greatest: found[1], ascending: found[3] === 0 && !data.validity };
}

/** `found` has the least value so far, the greatest, the latest, and how many were a step down. */
const measure = hot((values: Float64Array, found: Float64Array): void => {
  let least = found[0], greatest = found[1], latest = found[2], descents = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value < least) least = value;
    if (value > greatest) greatest = value;
    descents += +(value < latest);
    latest = value;
  }
  found.set([least, greatest, latest, found[3] + descents]);
});
