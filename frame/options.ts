import type { Progress } from "../plan/engine.ts";
import type { Gpu } from "./gpu.ts";
import type { Cluster } from "./spark.ts";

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
  /** Runs the query, and adds each pass's time and bytes. */
  readonly analyze?: boolean;
}

/** The options of `pivotWider`, which runs its query. */
export interface PivotWiderOptions<Names, Values> extends CollectOptions {
  /** The column whose values name the new columns. */
  readonly namesFrom: Names;
  /** The column that fills them. */
  readonly valuesFrom: Values;
  /** What a cell with no row holds; missing by default. */
  readonly fill?: number | bigint | string | boolean | Date | null;
}
