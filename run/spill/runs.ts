import type { ColumnData, Scalar, Table } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { scalarAt } from "../../columns/scalars.ts";
import { sliceTable } from "../../columns/take.ts";
import { compareScalars } from "../../plan/semantics/logic.ts";
import type { Field, Schema, SortKey } from "../../plan/plan.ts";
import { namesOf } from "../../plan/verbs/schema.ts";
import { memoryPage, type Page } from "./pages.ts";
import { countWhile, type Spool } from "./spool.ts";
import type { Store } from "./store.ts";

/** The values by which one row is sorted. */
export type Key = readonly (Scalar | null)[];

const TAKEN = memoryPage({ rowCount: 0, columns: new Map() }, 0);

/** Orders keys as engines do, with missing values last in both directions. */
export function compareKeys(by: readonly SortKey[], a: Key, b: Key): number {
  for (let i = 0; i < by.length; i++) {
    const x = a[i], y = b[i];
    const order = x === null || y === null
      ? +(x === null) - +(y === null)
      : by[i].descending
      ? compareScalars(y, x)
      : compareScalars(x, y);
    if (order !== 0) return order;
  }
  return 0;
}

const rowNumbers = hot((first: number, length: number): ColumnData => {
  const values = new Uint32Array(length);
  for (let row = 0; row < length; row++) values[row] = first + row;
  return { kind: "fixed", type: "u32", length, validity: null, values };
});

/** Sorted rows that were set aside, and are taken from the front. Only the page at a cut is read. */
export class Run {
  readonly pages: Page[] = [];
  /** The key of the first row of each page. */
  readonly firsts: Key[] = [];
  #next = 0;

  constructor(readonly schema: Schema, readonly by: readonly SortKey[]) {}

  /** `rows` where they lie, sorted by a column `row` that numbers them as they are read. */
  static numbering(store: Store, rows: Spool, row: Field): Run {
    const run = new Run([...rows.schema, row], [{ name: row.name, descending: false }]);
    const size = rows.size + 4 * rows.rowCount, step = store.pageRows(rows.rowCount, size);
    for (let from = 0; from < rows.rowCount; from += step) {
      const rowCount = Math.min(step, rows.rowCount - from);
      const read = (): Table => {
        const numbers = [row.name, rowNumbers(from, rowCount)] as const;
        return {
          rowCount,
          columns: new Map([...rows.read(from, from + rowCount).columns, numbers]),
        };
      };
      run.pages.push({ rowCount, size: size * rowCount / rows.rowCount, read });
      run.firsts.push([from]);
    }
    return run;
  }

  /** Adds rows that sort after those so far. */
  append(store: Store, table: Table): void {
    const onPage = (rows: Table): void => void this.firsts.push(this.#keyAt(rows, 0));
    for (const page of store.pages(table, this.schema, onPage)) this.pages.push(page);
  }

  /** Takes what is left of the pages before number `end`. */
  takePages(end: number = this.pages.length): Page[] {
    const taken = this.pages.slice(this.#next, end);
    // What was read of a page at a cut must not stay in memory.
    for (; this.#next < end; this.#next++) this.pages[this.#next] = TAKEN;
    return taken;
  }

  /** Takes the rows that sort before `key`, and with `orEqual` those that tie with it. */
  takeBefore(key: Key, orEqual: boolean): Page[] {
    const isTaken = (other: Key): boolean => compareKeys(this.by, other, key) < +orEqual;
    const last = countWhile(this.pages.length, (page) => isTaken(this.firsts[page])) - 1;
    if (last < this.#next) return [];
    const { rowCount, size } = this.pages[last],
      table = this.pages[last].read(namesOf(this.schema));
    const cut = countWhile(rowCount, (row) => isTaken(this.#keyAt(table, row)));
    const part = (from: number, to: number): Page =>
      memoryPage(sliceTable(table, from, to), size * (to - from) / rowCount);
    const taken = [...this.takePages(last), part(0, cut)];
    if (cut === rowCount) this.takePages(last + 1);
    else [this.pages[last], this.firsts[last]] = [part(cut, rowCount), this.#keyAt(table, cut)];
    return taken;
  }

  #keyAt(table: Table, row: number): Key {
    return this.by.map(({ name }) => scalarAt(table.columns.get(name)!, row));
  }
}
