import type { Progress } from "../plan/engine.ts";
import type { SparkEngine } from "../spark/mod.ts";
import type { Expr } from "./expr.ts";
import type { Gpu } from "./gpu.ts";
import type { Cluster } from "./spark.ts";
import type { Several } from "./types/many_columns.ts";
import type { Plain, Typed } from "./types/operands.ts";

/** The names of `CollectOptions`, which writers take too. */
export const RUN_OPTIONS = [
  "engine",
  "signal",
  "onProgress",
  "hostMemoryLimit",
  "threads",
] as const;

/** The engine behind each object that `spark()` gave. */
export const CLUSTERS: WeakMap<object, SparkEngine> = new WeakMap();

/**
 * Where a query runs. `"gpu"` takes any adapter and never falls back; `"auto"` takes the GPU for a
 * `GpuFrame`, for WGSL, or when a hardware adapter repays its start-up and the upload.
 *
 * @example
 * ```ts
 * import { type EngineChoice, fromColumns } from "lacuna";
 *
 * const engine: EngineChoice = "cpu";
 * console.log(await fromColumns({ x: [2, 1] }).sort("x").collect({ engine }));
 * ```
 */
export type EngineChoice = "auto" | "cpu" | "gpu" | Gpu | Cluster;

/**
 * How to run a query.
 *
 * @example
 * ```ts
 * import { type CollectOptions, fromColumns } from "lacuna";
 *
 * const options: CollectOptions = { signal: AbortSignal.timeout(60_000) };
 * console.log(await fromColumns({ x: [2, 1] }).sort("x").collect(options));
 * ```
 */
export interface CollectOptions {
  /** `"auto"` by default. */
  readonly engine?: EngineChoice;
  /** Stops the query, frees what it holds, and rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Told how much of the input has been read. */
  readonly onProgress?: (progress: Progress) => void;
  /**
   * About the most host memory for rows that are neither input nor result. Past it they go to
   * temporary files. By default it is half the machine's under `--allow-sys`, and otherwise 4 GiB.
   */
  readonly hostMemoryLimit?: number;
  /** The most threads that the CPU engine computes on. By default there is one for each core. */
  readonly threads?: number;
}

/** What `explain` shows. */
export interface ExplainOptions {
  /** `"auto"` by default. */
  readonly engine?: EngineChoice;
  /** Adds the shaders. */
  readonly wgsl?: boolean;
  /** Runs the query, and adds each step's rows and time, and on a GPU each pass's time and bytes. */
  readonly analyze?: boolean;
}

/** The options of `pivotWider`, which runs its query. */
export interface PivotWiderOptions<Names, Values> extends CollectOptions {
  /** The columns whose values name the new columns. */
  readonly namesFrom: Several<Names>;
  /** The columns that fill them. If there are several, each new name starts with one of theirs. */
  readonly valuesFrom: Several<Values>;
  /** What a cell with no row holds, in all or by `valuesFrom`; missing by default. */
  readonly fill?: Plain | { readonly [name: string]: Plain };
  /** What joins the parts of a new name; `"_"` by default. */
  readonly separator?: string;
  /** Makes one value of the rows of a cell, as `(x) => x.sum()` does. */
  readonly aggregate?: (values: Expr) => Typed<unknown>;
}

/** The options of `pivotLonger`. */
export interface PivotLongerOptions<NamesTo, ValuesTo, Drop> {
  /** The column for the names, or one for each of their parts; `"name"` by default. */
  readonly namesTo?: NamesTo;
  /** The column for the values, unless `namesTo` has `".value"`; `"value"` by default. */
  readonly valuesTo?: ValuesTo;
  /** Where names are cut into parts; `"_"` by default. */
  readonly separator?: string | RegExp;
  /** Leaves out the rows that would have no value. */
  readonly dropMissing?: Drop;
}

/** The options of `sample`. */
export interface SampleOptions {
  /** Any whole number. Without one, each call of `sample` draws other rows. */
  readonly seed?: number;
  /** Whether a row may be drawn again. If not, and there are too few, all are drawn. */
  readonly replace?: boolean;
}

/** The options of `complete`. */
export interface CompleteOptions<Fill> {
  /** What replaces missing values: `{ name: value }`, or one value for all the other columns. */
  readonly fill?: Fill;
}
