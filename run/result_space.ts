import { ARRAY_OF, type FixedArray, type Table } from "../columns/column_data.ts";
import type { Place } from "../plan/engine.ts";
import type { Plan } from "../plan/plan.ts";
import { MAX_ROWS } from "../plan/size.ts";
import { readsStream, scanRows } from "./sizes.ts";

/** A file's rows are only estimated. Memory that is never written costs next to nothing. */
const ESTIMATE_MARGIN = 1.125;

/** The rows that `plan` is likely to give, or 0 if there is no telling. */
export function expectedRows(plan: Plan): number {
  while (plan.kind === "project" || plan.kind === "sort" || plan.kind === "window") {
    plan = plan.input;
  }
  if (plan.kind === "scan") {
    return Math.ceil(scanRows(plan) * (plan.source.kind === "stream" ? ESTIMATE_MARGIN : 1));
  }
  const looksUp = plan.kind === "join" && (plan.how === "inner" || plan.how === "left");
  return plan.kind === "join" && looksUp && !readsStream(plan.left) ? expectedRows(plan.left) : 0;
}

/** Host memory in which the batches of one result follow each other, so that joining them is free. */
export class ResultSpace {
  readonly #free = new Map<string, FixedArray>();

  constructor(readonly rowCount: number) {}

  /** The batch that `compute` gives, which may have asked for the same place more than once. */
  async next(compute: (place: Place) => Promise<Table>): Promise<Table> {
    const taken = new Map<string, number>();
    const table = await compute((name, type, length) => {
      if (length === 0 || length > this.rowCount || this.rowCount > MAX_ROWS) return undefined;
      const free = this.#free.get(name) ?? new ARRAY_OF[type](this.rowCount);
      this.#free.set(name, free);
      taken.set(name, length);
      return length <= free.length ? free.subarray(0, length) : undefined;
    });
    for (const [name, length] of taken) {
      this.#free.set(name, this.#free.get(name)!.subarray(length));
    }
    return table;
  }

  /** `table`, copied out where it has turned out to fill little of the space. */
  trimmed({ rowCount, columns }: Table): Table {
    const own = new Map(columns);
    for (const [name, data] of 2 * rowCount < this.rowCount ? columns : []) {
      if (data.kind !== "fixed" || data.values.buffer !== this.#free.get(name)?.buffer) continue;
      own.set(name, { ...data, values: data.values.slice() });
    }
    return { rowCount, columns: own };
  }
}
