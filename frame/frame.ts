import type { Table } from "../columns/column_data.ts";
import type { DataType } from "../columns/types.ts";
import { checkPlanDepth } from "../plan/limits.ts";
import type { Expr as Node } from "../plan/expr.ts";
import type { DeviceTable } from "../plan/engine.ts";
import type { Named, Plan, Schema } from "../plan/plan.ts";
import { argumentError } from "../plan/typing/arguments.ts";
import {
  deriveColumns,
  dropColumns,
  renameColumns,
  selectColumns,
  unnestColumn,
} from "../plan/verbs/columns.ts";
import { completeRows } from "../plan/verbs/complete.ts";
import { describeColumns } from "../plan/verbs/describe.ts";
import { joinRows } from "../plan/verbs/join.ts";
import { joinRowsAsOf } from "../plan/verbs/join_as_of.ts";
import { lengthen } from "../plan/verbs/pivot.ts";
import * as rows from "../plan/verbs/rows.ts";
import { concatRows, explodeRows } from "../plan/verbs/rows.ts";
import { namesOf } from "../plan/verbs/schema.ts";
import { lazy } from "../platform/lazy.ts";
import { checkOneTest, outputsOf, pairTestOf } from "./callbacks.ts";
import type { DataFrame, GpuFrame } from "./data_frame.ts";
import { describeSchema } from "./display/text.ts";
import { Grouped } from "./grouped.ts";
import { checkLive, whileInUse } from "./lifetime.ts";
import type {
  CollectOptions,
  CompleteOptions,
  ExplainOptions,
  PivotLongerOptions,
  PivotWiderOptions,
  SampleOptions,
} from "./options.ts";
import { orderedBy } from "./order.ts";
import type * as J from "./types/joins.ts";
import type { Several } from "./types/many_columns.ts";
import type { LinearModelOptions, Term } from "./types/models.ts";
import type * as R from "./types/rows.ts";
import type { AnyRow } from "./types/values.ts";

/** The optimiser and the engines. */
const execute = lazy(() => import("./execute.ts"));

/** Makes the frames that hold rows. They extend {@link Frame}, so it cannot import them. */
export interface Results {
  onHost<Row>(table: Table): DataFrame<Row>;
  onDevice<Row>(table: DeviceTable, types: Schema): GpuFrame<Row>;
}

let unwrap: (frame: Frame) => Plan;

/** The type of the rows of a frame. */
export interface Frame<in out Row = AnyRow> extends R.FrameOf<Row> {}

/**
 * What a `DataFrame`, a `Query` and a `GpuFrame` share: the verbs, and the ways to run them.
 *
 * @example
 * ```ts
 * import { type Frame, fromColumns } from "lacuna";
 *
 * const preview = (frame: Frame) => frame.dropMissing().head(3).collect();
 * console.log(await preview(fromColumns({ x: [1, null, 3] })));
 * ```
 */
export abstract class Frame<in out Row = AnyRow> {
  readonly #plan: Plan;
  readonly #results: Results;

  /** Frames come from functions such as `readCsv` and `fromRows`, and from verbs. */
  constructor(plan: Plan, results: Results) {
    checkPlanDepth(plan);
    this.#plan = plan;
    this.#results = results;
  }

  /** The names of the columns, in order. */
  get columnNames(): R.NameOf<Row>[] {
    return namesOf(this.#plan.schema) as R.NameOf<Row>[];
  }

  /** The type of each column. */
  get types(): Record<R.NameOf<Row>, DataType> {
    const entries = this.#plan.schema.map(({ name, type }) => [name, type]);
    return Object.fromEntries(entries);
  }

  /** The rows where the test is true. */
  filter(test: R.Test<Row>): Query<Row> {
    checkOneTest(arguments.length);
    return this.groupBy().filter(test);
  }

  /** Adds or replaces columns. The callback does not see its own new columns. */
  derive<New extends R.Outputs>(columns: (c: R.Columns<Row>) => New): Query<R.Derived<Row, New>> {
    return this.groupBy().derive(columns);
  }

  /** One row of aggregates, and of arithmetic on them. */
  aggregate<New extends R.Outputs>(
    columns: (c: R.Columns<Row>) => New,
  ): Query<R.Aggregated<Row, never, New>> {
    return this.groupBy().aggregate(columns);
  }

  /** Groups the rows for the next verb. Missing is a key like any other. */
  groupBy<const S extends R.Selectors<Row>>(...names: S): Grouped<Row, S[number]>;
  /**
   * Groups the rows by computed keys, which become columns, after any named ones.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ kind: ["cat", "dog", "cat"], age: [3, 5, 12] });
   * console.log(await data.groupBy((c) => ({ old: c.age.gt(10) })).count().collect());
   * ```
   */
  groupBy<const S extends R.Selectors<Row>, New extends R.Outputs>(
    ...keys: [...names: S, computed: (c: R.Columns<Row>) => New]
  ): Grouped<R.Derived<Row, New>, S[number] | keyof New>;
  groupBy(...keys: unknown[]): unknown {
    const input = planOf(this), computed: Named<Node>[] = [];
    const names = keys.flatMap((key) => {
      if (typeof key !== "function") return [key];
      const outputs = outputsOf("group", input.schema, key);
      computed.push(...outputs);
      return outputs.map(({ name }) => name);
    });
    const plan = computed.length === 0 ? input : deriveColumns(input, [], computed);
    return new Grouped(plan, rows.groupKeys(plan, names), true, {
      query: (of) => this.#query(of),
      onHost: this.#results.onHost,
    });
  }

  /**
   * A row for each value of the keys, with the number of its rows as `n`.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ kind: ["cat", "dog", "cat"], age: [3, 5, 12] });
   * console.log(await data.count("kind").collect());
   * ```
   */
  count<const S extends R.Selectors<Row>>(...names: S): Query<R.Counted<Row, S[number]>>;
  /** The same, by computed keys after any named ones. */
  count<const S extends R.Selectors<Row>, New extends R.Outputs>(
    ...keys: [...names: S, computed: (c: R.Columns<Row>) => New]
  ): Query<R.Counted<R.Derived<Row, New>, S[number] | keyof New>>;
  count(...keys: unknown[]): unknown {
    return this.groupBy(...keys as []).count();
  }

  /** The named columns, in that order. */
  select<const S extends R.Selectors<Row>>(...names: S): Query<R.Selected<Row, S[number]>> {
    return this.#query(selectColumns(planOf(this), names));
  }

  /** All but the named columns. */
  drop<const S extends R.Selectors<Row>>(...names: S): Query<R.Dropped<Row, S[number]>> {
    return this.#query(dropColumns(planOf(this), names));
  }

  /**
   * Renames every column by a function.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ "Body Mass": [3750] });
   * console.log(await data.rename((name) => name.toLowerCase().replaceAll(" ", "_")).collect());
   * ```
   */
  rename(change: (name: string) => string): Query;
  /** Renames columns, by `{ old: "new" }`. */
  rename<const Names extends R.Renaming<Row, Names>>(names: Names): Query<R.Renamed<Row, Names>>;
  rename(names: unknown): unknown {
    return this.#query(renameColumns(planOf(this), names));
  }

  /** The rows with no missing value in the named columns, or in any if none is named. */
  dropMissing<const S extends R.Selectors<Row>>(...names: S): Query<R.Complete<Row, S[number]>> {
    return this.#query(rows.dropMissingRows(planOf(this), names));
  }

  /** The first row for each value of the named columns, or of all if none is named. */
  distinct(...names: readonly R.Selector<Row>[]): Query<Row> {
    return this.#query(rows.distinctRows(planOf(this), names));
  }

  /**
   * The rows in order of `keys`, which are names or callbacks that compute some. Ties keep their
   * order, and missing values come last.
   *
   * @example
   * ```ts
   * import { desc, fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [-3, 1, 3], y: [1, 2, 3] });
   * console.log(await data.sort((c) => [c.x.abs(), desc(c.y)]).collect());
   * ```
   */
  sort(...keys: readonly R.OrderKey<Row>[]): Query<Row> {
    return this.#query(orderedBy("sort", planOf(this), [], keys, rows.sortRows));
  }

  /** The first `k` rows in order of `keys`. Use `desc` for the greatest. */
  topK(k: number, ...keys: readonly R.OrderKey<Row>[]): Query<Row> {
    return this.groupBy().topK(k, ...keys);
  }

  /** The first `n` rows. */
  head(n: number): Query<Row> {
    return this.#query(rows.headRows(planOf(this), n));
  }

  /** The rows from `start` up to `end`. Negative positions count from the end. */
  slice(start: number, end: number = Infinity): Query<Row> {
    return this.#query(rows.sliceRows(planOf(this), start, end));
  }

  /**
   * `n` random rows, in random order. A seed gives the same ones on every engine.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [1, 2, 3, 4] });
   * console.log(await data.sample(6, { seed: 1, replace: true }).collect());
   * ```
   */
  sample(n: number, options?: SampleOptions): Query<Row> {
    return this.groupBy().sample(n, options);
  }

  /**
   * A column for each field of a struct, in its place.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ id: [1], at: [{ x: 3, y: 4 }] });
   * console.log(await data.unnest("at").collect());
   * ```
   */
  unnest<Name extends R.NameOf<Row>>(name: Name): Query<R.Unnested<Row, Name>> {
    return this.#query(unnestColumn(planOf(this), name));
  }

  /**
   * A row for each element of a column of lists, and one with a missing value where there is none.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const survey = fromColumns({ travel: ["bus;bike", "bus", null] });
   * const answers = survey.derive((c) => ({ travel: c.travel.split(";") })).explode("travel");
   * console.log(await answers.count("travel").collect());
   * ```
   */
  explode<Name extends R.NameOf<Row>>(name: Name): Query<R.Exploded<Row, Name>> {
    return this.#query(explodeRows(planOf(this), name));
  }

  /**
   * A row for every combination of the named columns, unused levels of factors included. Those
   * columns come first, and order the rows. `fill` replaces missing values in the others.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ shop: ["a", "b"], day: [1, 2], sold: [5, 7] });
   * console.log(await data.complete("shop", "day", { fill: { sold: 0 } }).collect());
   * ```
   */
  complete<const S extends R.Selectors<Row>>(...names: S): Query<R.Completed<Row, S[number]>>;
  /** The same, with values for the gaps. */
  complete<const S extends R.Selectors<Row>, const Fill extends R.Fills<Row> = null>(
    ...args: [...names: S, options: CompleteOptions<Fill>]
  ): Query<R.Completed<Row, S[number], Fill>>;
  complete(...args: unknown[]): unknown {
    return this.#query(completeRows(planOf(this), args));
  }

  /**
   * Pairs these rows with those of `right` that have equal keys and pass `where`, or with all of them
   * under `how: "cross"`. Missing keys never match.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const people = fromColumns({ age: [4, 30, 70] });
   * const fares = fromColumns({ from: [0, 18], to: [18, 65], fare: [1, 3] });
   * const paid = people.join(fares, {
   *   where: (l, r) => l.age.ge(r.from).and(l.age.lt(r.to)),
   *   how: "left",
   * });
   * console.log(await paid.collect(), await people.join(fares, { how: "cross" }).collect());
   * console.log(await people.join(fares, { on: { age: "from" }, keepKeys: true }).collect());
   * ```
   */
  join<
    Right,
    const On extends J.JoinKeys<Row, Right> = never,
    How extends J.How = "inner",
    Suffix extends string = "_right",
    KeepKeys extends boolean = false,
  >(
    right: R.FrameOf<Right>,
    options: J.JoinOptions<Row, Right, On, How, Suffix, KeepKeys> & J.Matching,
  ): Query<J.Joined<Row, Right, NoInfer<On>, How, Suffix, NoInfer<KeepKeys>>> {
    const a = planOf(this), b = planOf(right, "join");
    return this.#query(
      joinRows(a, b, options, (where, nameOf) => pairTestOf([a.schema, b.schema], where, nameOf)),
    );
  }

  /**
   * Each of these rows, in order, with the row of `right` that is nearest along `on`, among those
   * with its keys `by`. Neither frame need be sorted.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const trades = fromColumns({ at: [7, 2, 30], size: [100, 50, 10] });
   * const quotes = fromColumns({ at: [1, 5, 9], price: [9.5, 9.75, 10] });
   * console.log(await trades.joinAsOf(quotes, { on: "at", tolerance: 5 }).collect());
   * ```
   */
  joinAsOf<
    Right,
    const On extends J.JoinKeys<Row, Right>,
    const By extends J.JoinKeys<Row, Right> = never,
    Suffix extends string = "_right",
    KeepKeys extends boolean = false,
  >(
    right: R.FrameOf<Right>,
    options: J.AsOfOptions<On, By, Suffix, KeepKeys>,
  ): Query<J.JoinedAsOf<Row, Right, On, NoInfer<By>, NoInfer<Suffix>, NoInfer<KeepKeys>>> {
    return this.#query(joinRowsAsOf(planOf(this), planOf(right, "use joinAsOf"), options));
  }

  /** These rows, then those of `frames`. Columns match by name, and absent ones are missing. */
  concat<Others extends readonly unknown[]>(
    ...frames: { readonly [K in keyof Others]: R.FrameOf<Others[K]> }
  ): Query<R.Concatenated<Row | Others[number]>> {
    return this.#query(concatRows([this, ...frames].map((frame) => planOf(frame, "concatenate"))));
  }

  /**
   * A row for each of the named columns, with its name and its value. With several `namesTo`, each
   * name is cut at `separator`, and the part for `".value"` names the column that takes the value.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ id: [1], low_mon: [3], high_mon: [9], low_tue: [4] });
   * console.log(await data.pivotLonger(/_/, { namesTo: [".value", "day"] }).collect());
   * ```
   */
  pivotLonger<
    const S extends R.Selector<Row>,
    const NamesTo extends Several<string> = "name",
    ValuesTo extends string = "value",
    Drop extends boolean = false,
  >(
    names: S | readonly S[],
    options?: PivotLongerOptions<NamesTo, ValuesTo, Drop>,
  ): Query<R.Lengthened<Row, S, NoInfer<NamesTo>, NoInfer<ValuesTo>, NoInfer<Drop>>> {
    return this.#query(lengthen(planOf(this), names, options));
  }

  /**
   * A column for each value of `namesFrom`. It runs the query, and throws if a cell repeats, unless
   * there is an `aggregate`.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ id: [1, 1, 2], day: ["mon", "mon", "tue"], x: [3, 4, 5] });
   * console.log(await data.pivotWider({ namesFrom: "day", valuesFrom: "x", aggregate: (x) => x.sum() }));
   * ```
   */
  pivotWider<Names extends R.NameOf<Row>, Values extends R.NameOf<Row>>(
    options: PivotWiderOptions<Names, Values>,
  ): Promise<DataFrame<R.Widened<Row, Names | Values>>> {
    return this.#toHost(async (plan) => (await import("./spread_cells.ts")).widen(plan, options));
  }

  /**
   * Least squares with an intercept, over the complete rows: a row for each term. It runs the query,
   * and throws if the model is singular.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ dose: [1, 2, 3, 4], growth: [2.1, 3.9, 6.2, 7.8] });
   * console.log(await data.linearModel({ y: "growth", x: ["dose"] }));
   * ```
   */
  linearModel(options: LinearModelOptions<Row>): Promise<DataFrame<Term>> {
    return this.#toHost(async (plan) =>
      (await import("./linear_model.ts")).fitModels(plan, [], options)
    );
  }

  /** A row for each column: its type, counts, mean, standard deviation and quartiles. */
  describe(): Query<R.Summary> {
    return this.#query(describeColumns(planOf(this)));
  }

  /** Runs the query, and gives its result in host memory. */
  collect(options?: CollectOptions): Promise<DataFrame<Row>> {
    return this.#toHost(async (plan) => (await execute()).collectPlan(plan, options));
  }

  /** Runs the query, and keeps its result on the GPU until that is disposed. */
  toGpu(options?: CollectOptions): Promise<GpuFrame<Row>> {
    const plan = this.#plan;
    return whileInUse(
      plan,
      async () =>
        this.#results.onDevice(await (await execute()).holdPlan(plan, options), plan.schema),
    );
  }

  /** The optimised plan, where it runs and why, and its physical steps. */
  explain(options?: ExplainOptions): Promise<string> {
    return whileInUse(this.#plan, async () => (await execute()).explain(this.#plan, options));
  }

  #query<New>(plan: Plan): Query<New> {
    return new Query(plan, this.#results);
  }

  #toHost<New>(run: (plan: Plan) => Promise<Table>): Promise<DataFrame<New>> {
    return whileInUse(this.#plan, async () => this.#results.onHost(await run(this.#plan)));
  }

  /** What `console.log` prints. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  static {
    unwrap = (frame) => frame.#plan;
  }
}

/**
 * A plan for a frame, which nothing computes until `collect` or `toGpu`. It can run many times.
 *
 * @example
 * ```ts
 * import { fromColumns, type Query } from "lacuna";
 *
 * const positive: Query = fromColumns({ x: [-1, 2] }).filter((c) => c.x.gt(0));
 * console.log(await positive.explain(), await positive.collect());
 * ```
 */
export class Query<in out Row = AnyRow> extends Frame<Row> {
  /** The names and types of its columns. */
  override toString(): string {
    return describeSchema("Query (await collect() for its rows)", unwrap(this).schema);
  }
}

/** The plan of any frame that a user passes. */
export function planOf(frame: unknown, action: string = "build a query"): Plan {
  if (!(frame instanceof Frame)) {
    throw argumentError(action, "a DataFrame, a Query or a GpuFrame", frame);
  }
  const plan = unwrap(frame);
  if (plan.kind === "scan" && plan.source.kind === "device") checkLive(action, plan.source.table);
  return plan;
}
