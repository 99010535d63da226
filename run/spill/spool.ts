import { chainTables } from "../../columns/chunked.ts";
import type { Table } from "../../columns/column_data.ts";
import { sliceTable } from "../../columns/take.ts";
import type { BatchSource } from "../../plan/engine.ts";
import type { Plan, Schema } from "../../plan/plan.ts";
import { scanNode } from "../../plan/verbs/nodes.ts";
import { namesOf } from "../../plan/verbs/schema.ts";
import { emptyTable, hostView, scanOf } from "../batches.ts";
import { rowsWithin, tableSize } from "../sizes.ts";
import { memoryPage, type Page } from "./pages.ts";

const spools = new WeakMap<BatchSource, Spool>();

/** Rows that were set aside, in order. Any of them can be read until their store is disposed. */
export class Spool {
  readonly rowCount: number = 0;
  readonly size: number = 0;
  /** The first row of each page. */
  readonly #starts: number[] = [];

  /** `batch` is how much a scan of it reads at a time. */
  constructor(readonly schema: Schema, readonly pages: readonly Page[], readonly batch: number) {
    for (const page of pages) {
      this.#starts.push(this.rowCount);
      this.rowCount += page.rowCount;
      this.size += page.size;
    }
  }

  /** The rows of `plan`, if they can be read at any position already. */
  static behind(plan: Plan, batch: number): Spool | undefined {
    const { schema } = plan, table = hostView(plan);
    if (table) return new Spool(schema, [memoryPage(table, tableSize(table, schema))], batch);
    const spool = plan.kind === "scan" && plan.source.kind === "stream" &&
      spools.get(plan.source.stream);
    return spool ? new Spool(schema, spool.pages, batch) : undefined;
  }

  /** Rows `[from, to)`, as far as there are any. */
  read(from: number = 0, to: number = Infinity, schema: Schema = this.schema): Table {
    const starts = this.#starts, parts: Table[] = [];
    const first = countWhile(starts.length, (page) => starts[page] <= from) - 1;
    for (let i = Math.max(0, first); i < starts.length && starts[i] < to; i++) {
      const page = this.pages[i];
      const start = Math.max(0, from - starts[i]), end = Math.min(page.rowCount, to - starts[i]);
      if (start < end) parts.push(sliceTable(page.read(namesOf(schema)), start, end));
    }
    return parts.length === 0 ? emptyTable(schema) : chainTables(parts);
  }

  /** A piece with rows `[from, to)`. */
  piece(from?: number, to?: number, schema: Schema = this.schema): Plan {
    return scanOf(this.read(from, to, schema), schema);
  }

  /** Its rows as ranges of a batch each, or of `fewest` rows if that is more. */
  ranges(fewest: number = 1): [from: number, to: number][] {
    const { rowCount } = this, step = Math.max(fewest, rowsWithin(this.batch, rowCount, this.size));
    const length = Math.ceil(rowCount / step);
    return Array.from({ length }, (_, i) => [i * step, Math.min(rowCount, (i + 1) * step)]);
  }

  /** A scan of some of its columns, for the scheduler to read as it would a file. */
  scan(schema: Schema = this.schema): Plan {
    const ranges = this.ranges(), read = this.read.bind(this);
    const stream: BatchSource = {
      label: "spilled rows",
      schema,
      estimatedRows: this.rowCount,
      async *batches(): AsyncGenerator<Table> {
        for (const [from, to] of ranges) yield read(from, to, schema);
      },
    };
    spools.set(stream, this);
    return scanNode({ kind: "stream", stream }, schema);
  }
}

/** How many of the positions below `length` pass `test`, which none passes after one has failed. */
export function countWhile(length: number, test: (position: number) => boolean): number {
  let low = 0, high = length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (test(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
