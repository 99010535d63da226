import { quote } from "../columns/show_value.ts";
import type { Plan } from "../plan/plan.ts";
import { aggregateRows } from "../plan/verbs/aggregate.ts";
import { deriveColumns } from "../plan/verbs/columns.ts";
import { filterRows, topRows } from "../plan/verbs/rows.ts";
import { checkOneTest, outputsOf, testOf } from "./callbacks.ts";
import { describeSchema } from "./display/text.ts";
import type { Query } from "./frame.ts";
import { sortKeysOf } from "./order.ts";
import type { Aggregated, Columns, Derived, OrderKey, Outputs, Test } from "./types/rows.ts";
import type { AnyRow } from "./types/values.ts";

/** Given by the frame, whose module imports this one. */
type ToQuery = <Row>(plan: Plan) => Query<Row>;

/**
 * A frame after `groupBy`. Its next verb works within each group, and gives a plain `Query`.
 *
 * @example
 * ```ts
 * import { fromColumns, type Grouped } from "lacuna";
 *
 * const byKey: Grouped = fromColumns({ k: ["a", "b", "a"], x: [1, 2, 3] }).groupBy("k");
 * console.log(await byKey.derive((c) => ({ share: c.x.div(c.x.sum()) })).collect());
 * ```
 */
export class Grouped<in out Row = AnyRow, in out Keys = AnyRow> {
  readonly #input: Plan;
  readonly #keys: readonly string[];
  readonly #ordered: boolean;
  readonly #toQuery: ToQuery;

  /** Groups come from `groupBy`. */
  constructor(input: Plan, keys: readonly string[], ordered: boolean, toQuery: ToQuery) {
    this.#toQuery = toQuery;
    this.#input = input;
    this.#keys = keys;
    this.#ordered = ordered;
  }

  /** Lets `aggregate` give the groups in any order, which can be faster. */
  unordered(): Grouped<Row, Keys> {
    return new Grouped(this.#input, this.#keys, false, this.#toQuery);
  }

  /** A row for each group, in key order: its keys, then aggregates and arithmetic on them. */
  aggregate<New extends Outputs>(
    columns: (c: Columns<Row>) => New,
  ): Query<Aggregated<Row, Keys, New>> {
    const outputs = outputsOf("aggregate", this.#input.schema, columns);
    return this.#toQuery(aggregateRows(this.#input, this.#keys, outputs, this.#ordered));
  }

  /** Adds or replaces columns, with aggregates and windows taken within each group. */
  derive<New extends Outputs>(columns: (c: Columns<Row>) => New): Query<Derived<Row, New>> {
    const outputs = outputsOf("derive", this.#input.schema, columns);
    return this.#toQuery(deriveColumns(this.#input, this.#keys, outputs));
  }

  /** The rows where the test is true, with aggregates and windows taken within each group. */
  filter(test: Test<Row>): Query<Row> {
    checkOneTest(arguments.length);
    return this.#toQuery(filterRows(this.#input, this.#keys, testOf(this.#input.schema, test)));
  }

  /** The first `k` rows of each group in order of `keys`. Use `desc` for the greatest. */
  topK(k: number, ...keys: readonly OrderKey<Row>[]): Query<Row> {
    return this.#toQuery(topRows(this.#input, this.#keys, k, sortKeysOf("use topK", keys)));
  }

  /** What `console.log` prints. */
  [Symbol.for("Deno.customInspect")](): string {
    return describeSchema(`Grouped by [${this.#keys.map(quote)}]`, this.#input.schema);
  }
}
