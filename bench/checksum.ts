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

/** A hash of all of a text. */
function hashOf(text: string): number {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (31 * hash + text.charCodeAt(i)) % 1_000_003;
  return hash;
}

/**
 * Given the columns that the rows are sorted by, text counts by a hash of all of it, and an entry
 * `float order NAME` ties each of those columns to the rows' positions.
 */
export function checksumOf(columns: readonly HostColumn[], order?: readonly string[]): Checksum {
  const rows = columns[0].values.length;
  const numberAt = ({ values, float }: HostColumn, row: number): number => {
    const value = values[row];
    const isText = typeof value === "string";
    const number = Number(!isText ? value : order ? hashOf(value) : value.slice(-3)) || 0;
    return float ? number : number % MODULUS;
  };
  const totals = new Float64Array(rows);
  for (const column of columns.filter(({ float }) => !float)) {
    for (let row = 0; row < rows; row++) totals[row] += numberAt(column, row);
  }
  const checksum: Record<string, number> = { rows };
  for (const column of columns) {
    let present = 0, sum = 0, placed = 0;
    for (let row = 0; row < rows; row++) {
      present += +!Number.isNaN(column.values[row] ?? NaN);
      const number = numberAt(column, row);
      sum += number * (1 + totals[row] % WEIGHTS);
      placed += number * (1 + row);
    }
    checksum[`present ${column.name}`] = present;
    checksum[sumName(column)] = sum;
    if (order?.includes(column.name)) checksum[`float order ${column.name}`] = placed;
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
