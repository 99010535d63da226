/**
 * A digest of a result that ignores row order, and that an engine can compute where the result is.
 *
 * A whole number counts as itself modulo {@link MODULUS}, text as its last three digits, and what is
 * missing or NaN as 0. A row's weight is 1 plus the sum of those numbers modulo {@link WEIGHTS},
 * which ties its values to its keys. The entries are `rows` and, for each column, `present NAME` and
 * the weighted sum: `whole NAME`, which is exact, or `float NAME`.
 */
export type Checksum = Readonly<Record<string, number>>;

export const MODULUS = 1009, WEIGHTS = 97;

/** Peers round their float sums at every step. */
const TOLERANCE = 1e-10;

export interface HostColumn {
  readonly name: string;
  readonly float: boolean;
  readonly values: ArrayLike<unknown>;
}

export function sumName({ name, float }: Omit<HostColumn, "values">): string {
  return `${float ? "float" : "whole"} ${name}`;
}

export function checksumOf(columns: readonly HostColumn[]): Checksum {
  const rows = columns[0].values.length;
  const numberAt = ({ values, float }: HostColumn, row: number): number => {
    const value = values[row];
    const number = Number(typeof value === "string" ? value.slice(-3) : value) || 0;
    return float ? number : number % MODULUS;
  };
  const totals = new Float64Array(rows);
  for (const column of columns.filter(({ float }) => !float)) {
    for (let row = 0; row < rows; row++) totals[row] += numberAt(column, row);
  }
  const checksum: Record<string, number> = { rows };
  for (const column of columns) {
    let present = 0, sum = 0;
    for (let row = 0; row < rows; row++) {
      present += +!Number.isNaN(column.values[row] ?? NaN);
      sum += numberAt(column, row) * (1 + totals[row] % WEIGHTS);
    }
    checksum[`present ${column.name}`] = present;
    checksum[sumName(column)] = sum;
  }
  return checksum;
}

/** The first entry that differs, in words. With `sumsOnly`, counts of present values may. */
export function mismatch(
  found: Checksum,
  expected: Checksum,
  sumsOnly: boolean,
): string | undefined {
  for (const name of Object.keys({ ...expected, ...found })) {
    if (sumsOnly && name.startsWith("present ")) continue;
    const allowed = name.startsWith("float ") ? TOLERANCE * Math.abs(expected[name]) : 0;
    if (!(Math.abs(found[name] - expected[name]) <= allowed)) {
      return `${name} is ${found[name]}, not ${expected[name]}`;
    }
  }
}
