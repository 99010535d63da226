import { lazy } from "../platform/lazy.ts";
import type { SparkEngine } from "../spark/mod.ts";
import type { CsvOptions } from "./csv.ts";
import type { FileOptions } from "./file_options.ts";
import type { Query } from "./frame.ts";
import { CLUSTERS } from "./options.ts";
import type { AnyRow } from "./types/values.ts";

const sources = lazy(() => import("./spark_sources.ts"));

/** The `columns` and `types` of `scanParquet`. Spark cannot check a zod schema. */
type ScanOptions = Omit<FileOptions, "schema">;

/**
 * A session on a Spark cluster. Queries over its sources run there, and so does any query that
 * takes it as `engine`.
 *
 * @example
 * ```ts ignore
 * import { type Cluster, fromColumns, spark } from "lacuna";
 *
 * await using cluster: Cluster = await spark("sc://localhost:15002");
 * console.log(await fromColumns({ x: [2, 1] }).sort("x").collect({ engine: cluster }));
 * ```
 */
export class Cluster {
  readonly #engine: SparkEngine;

  /** Clusters come from {@link spark}. */
  constructor(engine: SparkEngine) {
    this.#engine = engine;
  }

  /** The rows of Parquet files or folders, in no order. Paths are the cluster's, and may be globs. */
  async scanParquet<Row = AnyRow>(
    paths: string | readonly string[],
    options?: ScanOptions,
  ): Promise<Query<Row>> {
    return await (await sources()).scanParquet(this.#engine, paths, options);
  }

  /** The rows of CSV files or folders, in no order. The cluster reads them once to find types. */
  async scanCsv<Row = AnyRow>(
    paths: string | readonly string[],
    options?: Omit<CsvOptions, "schema" | "spreadsheet" | "dateFormat" | "quote" | "onWarning">,
  ): Promise<Query<Row>> {
    return await (await sources()).scanCsv(this.#engine, paths, options);
  }

  /** The rows of a table or view, in no order: `"sales.trips"`, or in parts `["sales", "a.b"]`. */
  async table<Row = AnyRow>(
    name: string | readonly string[],
    options?: ScanOptions,
  ): Promise<Query<Row>> {
    return await (await sources()).scanTable(this.#engine, name, options);
  }

  /** Interrupts its running queries and ends the session. Results already collected stay usable. */
  async close(): Promise<void> {
    await this.#engine.close();
  }

  /** Closes it at the end of an `await using` block. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  /** What `console.log` prints, which never holds the token. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `Cluster (${this.#engine.endpoint})`;
  }
}

/**
 * Connects to a Spark Connect server, by a connection string such as
 * `sc://host:443/;use_ssl=true;token=…`. It needs `--allow-net` and `--allow-env`.
 *
 * @example
 * ```ts ignore
 * import { spark } from "lacuna";
 *
 * await using cluster = await spark("sc://localhost:15002");
 * const trips = await cluster.scanParquet("/data/trips");
 * using daily = await trips.groupBy("day").aggregate((c) => ({ fare: c.fare.mean() })).toGpu();
 * ```
 */
export async function spark(url: string): Promise<Cluster> {
  // The usual message would quote the argument, and so its token.
  if (typeof url !== "string") {
    throw new TypeError(
      `Cannot connect to Spark: expected a connection string, found ${typeof url}`,
    );
  }
  const { SparkEngine } = await import("../spark/mod.ts");
  const engine = await SparkEngine.open(url), cluster = new Cluster(engine);
  CLUSTERS.set(cluster, engine);
  return cluster;
}
