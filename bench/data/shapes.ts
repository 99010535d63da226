import type { ColumnSpec, TableSpec, TableSpecs } from "./generate.ts";

// The tables of the H2O / DuckDB Labs db-benchmark.

/** Whole numbers, or text, for the codes from 1 to `count`. */
export function codes(
  name: string,
  seed: number,
  count: number,
  rest: Partial<ColumnSpec> = {},
): ColumnSpec {
  return { name, type: "i32", seed, count: Math.max(2, Math.round(count)), first: 1, ...rest };
}

/** Uniform in 0 to 100, to six decimals. */
export function measure(name: string, seed: number, missing: number): ColumnSpec {
  return { name, type: "f64", seed, count: 100_000_000, first: 0, missing };
}

/** The group-by table, or the columns of it that are named. */
export function groupTable(rows: number, missing: number, names?: readonly string[]): TableSpec {
  const columns = [
    codes("id1", 1, 100, { missing, type: "text", digits: 3 }),
    codes("id2", 2, 100, { missing, type: "text", digits: 3 }),
    codes("id3", 3, rows / 100, { missing, type: "text", digits: 10 }),
    codes("id4", 4, 100, { missing }),
    codes("id5", 5, 100, { missing }),
    codes("id6", 6, rows / 100, { missing }),
    codes("v1", 7, 5, { missing }),
    codes("v2", 8, 15, { missing }),
    measure("v3", 9, missing),
  ];
  return { rows, columns: columns.filter(({ name }) => names?.includes(name) ?? true) };
}

/** A small study: row names, and six measurements. */
export function studyTable(rows: number, missing: number): TableSpec {
  const measures = [1, 2, 3, 4, 5, 6].map((i) => measure(`v${i}`, 30 + i, missing));
  return { rows, columns: [codes("id", 0, rows, { stride: 1 }), ...measures] };
}

/** Each of `count` codes once, shuffled, and shifted so that 90% of those from 1 are among them. */
export function uniqueKeys(name: string, count: number): ColumnSpec {
  return codes(name, 0, count, { first: 1 + Math.round(count / 10), stride: 2_654_435_761 });
}

/** `id4` to `id6` are `id1` to `id3` as text. `id6` differs on every row. */
export function joinTables(rows: number, missing: number): TableSpecs {
  const few = Math.max(10, Math.round(rows / 1e6)), some = Math.max(10, Math.round(rows / 1e3));
  const withText = (...keys: ColumnSpec[]): ColumnSpec[] => [
    ...keys,
    ...keys.map((key, i): ColumnSpec => (
      { ...key, name: `id${4 + i}`, type: i < 2 ? "text" : "plain", digits: i < 2 ? 7 : 10 }
    )),
  ];
  const right = (length: number, ...keys: ColumnSpec[]): TableSpec => (
    { rows: length, columns: [...withText(...keys), measure("v2", 20, missing)] }
  );
  const keys = withText(
    codes("id1", 11, few, { missing }),
    codes("id2", 12, some, { missing }),
    codes("id3", 13, rows, { missing, stride: 1_779_033_703 }),
  );
  return {
    x: { rows, columns: [...keys, measure("v1", 14, missing)] },
    small: right(few, uniqueKeys("id1", few)),
    medium: right(some, codes("id1", 15, few), uniqueKeys("id2", some)),
    big: right(rows, codes("id1", 16, few), codes("id2", 17, some), uniqueKeys("id3", rows)),
  };
}
