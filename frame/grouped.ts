import { quote } from "../columns/show_value.ts";
import type { Expr as Node } from "../plan/expr.ts";
import type { Named, Plan } from "../plan/plan.ts";
import { aggregate } from "../plan/typing/aggregates.ts";
import { aggregateRows, checkOutputs } from "../plan/verbs/aggregate.ts";
import { deriveColumns, dropColumns, selectColumns } from "../plan/verbs/columns.ts";
import { filterRows, headRows, sliceRows, topRows, withListKeys } from "../plan/verbs/rows.ts";
import { sampleRows } from "../plan/verbs/sample.ts";
import { fieldOf, valueOf } from "../plan/verbs/schema.ts";
import { checkOneTest, outputsOf, testOf } from "./callbacks.ts";
import type { DataFrame } from "./data_frame.ts";
import { describeSchema } from "./display/text.ts";
import type { Query, Results } from "./frame.ts";
import { whileInUse } from "./lifetime.ts";
import type { SampleOptions } from "./options.ts";
import { orderedBy } from "./order.ts";
import type { Fitted, LinearModelOptions } from "./types/models.ts";
import type {
  Aggregated,
  Columns,
  Counted,
  Derived,
  OrderKey,
  Outputs,
  Test,
} from "./types/rows.ts";
import type { AnyRow } from "./types/values.ts";

/** Makes the frames that follow from groups. They import this module, so it cannot import them. */
interface Makers extends Pick<Results, "onHost"> {
  query<Row>(plan: Plan): Query<Row>;
}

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
  /** The input with a scalar in the stead of each key that is a list, and those keys. */
  readonly #rows: Plan;
  readonly #by: readonly string[];
  readonly #ordered: boolean;
  readonly #make: Makers;

  /** Groups come from `groupBy`. */
  constructor(input: Plan, keys: readonly string[], ordered: boolean, make: Makers) {
    this.#make = make;
    this.#input = input;
    this.#keys = keys;
    [this.#rows, this.#by] = withListKeys(input, keys);
    this.#ordered = ordered;
  }

  /** The query of a verb that keeps rows, without the scalars that stood for lists. */
  #query<Result>(plan: Plan): Query<Result> {
    const hidden = this.#by.filter((name, i) => name !== this.#keys[i]);
    return this.#make.query(hidden.length > 0 ? dropColumns(plan, hidden) : plan);
  }

  #summary<Result>(outputs: readonly Named<Node>[]): Query<Result> {
    const { schema } = this.#input, lists = this.#keys.filter((name, i) => name !== this.#by[i]);
    checkOutputs(this.#keys, outputs);
    const firsts = lists.map((name) => ({
      name,
      expr: aggregate("first", [valueOf(fieldOf(schema, name))]),
    }));
    const plan = aggregateRows(this.#rows, this.#by, [...firsts, ...outputs], this.#ordered);
    const names = [...this.#keys, ...outputs.map(({ name }) => name)];
    return this.#make.query(lists.length > 0 ? selectColumns(plan, names) : plan);
  }

  /** Lets `aggregate` give the groups in any order, which can be faster. */
  unordered(): Grouped<Row, Keys> {
    return new Grouped(this.#input, this.#keys, false, this.#make);
  }

  /** A row for each group, in key order: its keys, then aggregates and arithmetic on them. */
  aggregate<New extends Outputs>(
    columns: (c: Columns<Row>) => New,
  ): Query<Aggregated<Row, Keys, New>> {
    const outputs = outputsOf("aggregate", this.#input.schema, columns);
    return this.#summary(outputs);
  }

  /** Adds or replaces columns, with aggregates and windows taken within each group. */
  derive<New extends Outputs>(columns: (c: Columns<Row>) => New): Query<Derived<Row, New>> {
    const outputs = outputsOf("derive", this.#input.schema, columns);
    return this.#query(deriveColumns(this.#rows, this.#by, outputs));
  }

  /** The rows where the test is true, with aggregates and windows taken within each group. */
  filter(test: Test<Row>): Query<Row> {
    checkOneTest(arguments.length);
    return this.#query(filterRows(this.#rows, this.#by, testOf(this.#input.schema, test)));
  }

  /** The first `k` rows of each group in order of `keys`. Use `desc` for the greatest. */
  topK(k: number, ...keys: readonly OrderKey<Row>[]): Query<Row> {
    const groups = this.#by;
    return this.#query(
      orderedBy("use topK", this.#rows, groups, keys, (rows, by) => topRows(rows, groups, k, by)),
    );
  }

  /**
   * A row for each group, with its size as `n`, or as `nn` if a key has that name.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ kind: ["cat", "dog", "cat"], age: [3, 5, 12] });
   * console.log(await data.groupBy("kind").count().collect());
   * ```
   */
  count(...none: []): Query<Counted<Row, Keys>> {
    if (none.length > 0) {
      throw new TypeError("Cannot count: give every key to groupBy, or to count alone");
    }
    let name = "n";
    while (this.#keys.includes(name)) name += "n";
    const size = { name, expr: aggregate("count", []) };
    return this.#summary([size]);
  }

  /**
   * The first `n` rows of each group, with the groups in key order.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ kind: ["cat", "dog", "cat"], age: [3, 5, 12] });
   * console.log(await data.groupBy("kind").head(1).collect());
   * ```
   */
  head(n: number): Query<Row> {
    return this.#query(headRows(this.#rows, n, this.#by));
  }

  /**
   * Each group's rows from `start` up to `end`. Negative positions count from its end.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ kind: ["cat", "dog", "cat"], age: [3, 5, 12] });
   * console.log(await data.groupBy("kind").slice(-1).collect());
   * ```
   */
  slice(start: number, end: number = Infinity): Query<Row> {
    return this.#query(sliceRows(this.#rows, start, end, this.#by));
  }

  /**
   * `n` random rows of each group, with the groups in key order.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ kind: ["cat", "dog", "cat"], age: [3, 5, 12] });
   * console.log(await data.groupBy("kind").sample(1, { seed: 7 }).collect());
   * ```
   */
  sample(n: number, options?: SampleOptions): Query<Row> {
    return this.#query(sampleRows(this.#rows, this.#by, n, options));
  }

  /**
   * A linear model for each group that has a complete row, in key order. It runs the query.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ g: [1, 1, 1, 2, 2, 2], x: [1, 2, 3, 1, 2, 3], y: [1, 3, 4, 9, 7, 2] });
   * console.log(await data.groupBy("g").linearModel({ y: "y", x: ["x"] }));
   * ```
   */
  linearModel(options: LinearModelOptions<Row>): Promise<DataFrame<Fitted<Row, Keys>>> {
    const input = this.#input;
    return whileInUse(input, async () => {
      const { fitModels } = await import("./linear_model.ts");
      return this.#make.onHost(await fitModels(input, this.#keys, options));
    });
  }

  /** What `console.log` prints. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return describeSchema(`Grouped by [${this.#keys.map(quote)}]`, this.#input.schema);
  }
}
