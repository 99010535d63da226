import type { Table } from "../../columns/column_data.ts";
import { sliceTable } from "../../columns/take.ts";
import { type Plan, type Schema, withInputs } from "../../plan/plan.ts";
import { host } from "../../platform/host.ts";
import { TemporaryFile } from "../../platform/temporary_file.ts";
import { detach, emptyTable } from "../batches.ts";
import { wholeOr } from "../gather.ts";
import { ResultSpace } from "../result_space.ts";
import type { Pieces, Scheduler } from "../scheduler.ts";
import { rowsWithin, tableSize } from "../sizes.ts";
import { filePage, memoryPage, type Page } from "./pages.ts";
import { Spool } from "./spool.ts";

/** A merge reads a page from each of this many runs, and they make one batch. */
export const PAGES_PER_BATCH = 128;
/** Smaller pages would cost more to list than their rows take. */
const SMALLEST_PAGE = 1024;

/** Where one step sets rows aside: in host memory while the query has room, then in a file. */
export class Store {
  /** The budget's batch when the step began, before its own work took memory. */
  readonly batch: number;
  #file?: TemporaryFile;
  #bytesInMemory = 0;

  constructor(readonly scheduler: Scheduler) {
    this.batch = scheduler.budget.batch;
  }

  /** The rows of `table` as pages. `onPage` sees the rows of each. */
  pages(table: Table, schema: Schema, onPage?: (rows: Table) => void): Page[] {
    const { query } = this.scheduler, { rowCount } = table;
    const size = tableSize(table, schema), pages: Page[] = [];
    const inMemory = this.#hasRoom(size);
    query.observer?.spilled(size, inMemory);
    if (inMemory) {
      table = detach(table);
      query.spilledBytes += size;
      this.#bytesInMemory += size;
    }
    const step = this.pageRows(rowCount, size);
    for (let from = 0; from < rowCount; from += step) {
      const rows = sliceTable(table, from, Math.min(rowCount, from + step));
      const page = inMemory ? memoryPage : this.#filePage;
      pages.push(page(rows, tableSize(rows, schema)));
      onPage?.(rows);
    }
    return pages;
  }

  /** How many of `rowCount` rows, which take `size` in all, make a page. */
  pageRows(rowCount: number, size: number): number {
    const bytes = Math.max(this.batch / PAGES_PER_BATCH, Math.min(SMALLEST_PAGE, this.batch / 8));
    return rowsWithin(bytes, rowCount, size);
  }

  /** The results of `pieces`, set aside. Given their `rowCount`, they lie end to end if they fit. */
  async spool(pieces: Pieces, schema: Schema, rowCount = 0): Promise<Spool> {
    const { scheduler } = this, space = new ResultSpace(rowCount), pages: Page[][] = [];
    const collect = (piece: Plan): Promise<Table> => {
      const fits = this.#hasRoom(tableSize({ ...emptyTable(schema), rowCount }, schema));
      return scheduler.collect(piece, fits ? space : undefined);
    };
    for await (const table of scheduler.results(pieces, collect)) {
      pages.push(this.pages(table, schema));
      rowCount -= table.rowCount;
    }
    return new Spool(schema, pages.flat(), this.batch);
  }

  [Symbol.dispose](): void {
    this.scheduler.query.spilledBytes -= this.#bytesInMemory;
    this.#file?.[Symbol.dispose]();
  }

  #hasRoom(size: number): boolean {
    const { query, budget } = this.scheduler;
    return query.spilledBytes + size <= budget.hostLimit / 2;
  }

  #filePage = (rows: Table, size: number): Page => {
    try {
      return filePage(this.#file ??= TemporaryFile.open(), rows, size);
    } catch (cause) {
      throw spillError(cause, this.scheduler.budget.hostLimit);
    }
  };
}

function spillError(cause: unknown, hostLimit: number): Error {
  const [state, remedy] = host.isFault(cause, "NotCapable")
    ? ["the script may not use temporary files", "Run it with --allow-read and --allow-write"]
    : [
      `writing a temporary file failed (${(cause as Error).message})`,
      "Free some disk space, set TMPDIR to a folder that has room and can be written",
    ];
  const limit = `${+(hostLimit / 2 ** 20).toPrecision(4)} MiB`;
  return new Error(
    `Cannot spill rows to disk: the query needs more than ${limit} of memory, and ${state}. ` +
      `${remedy}, or raise hostMemoryLimit`,
    { cause },
  );
}

/** `node` as one piece if its input fits in a batch, and otherwise `large` of that, set aside. */
export async function* wholeOrSpooled(
  scheduler: Scheduler,
  node: Plan & { readonly input: Plan },
  large: (input: Spool, store: Store) => Pieces,
): AsyncGenerator<Plan> {
  using store = new Store(scheduler);
  const known = Spool.behind(node.input, store.batch);
  if (known) {
    return yield* known.size > store.batch
      ? large(known, store)
      : [withInputs(node, [known.piece()])];
  }
  yield* wholeOr(scheduler, node, async function* (pieces) {
    yield* large(await store.spool(pieces, node.input.schema), store);
  });
}
