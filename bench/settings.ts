import { parseArgs } from "node:util";
import { type Contender, CONTENDERS } from "./workload.ts";

export const USAGE = `Usage: deno task bench [SUITE...] [OPTIONS]

Suites (all, if none is named):
  core groupby join sort text upload tpch files tpch-files
  analysis unions skew spill scaling cold auto auto-files cpu load billion

  --rows N          Rows of the main table: 1e8, but 3e7 for text and upload, 1e7 for cpu, and 1e9
                    for billion
  --scale A,B       Scale factors of tpch and tpch-files (10)
  --queries A,B     Only these queries, by the names that the tables give
  --missing 0,5     Percentages of missing values for groupby, join and cpu
  --contenders A,B  In place of each suite's own. The peers are duckdb, polars and arquero. Lacuna is
                    native, portable or standard (readback) on resident input; cpu, single (the cpu
                    on one thread), gpu or auto on host input; read or scan on files; or streamed
  --runs N          Runs of each query (6). The first is reported, and the median of the others
  --warm-cache      Use the driver's own shader cache. Otherwise a first run finds it empty
  --no-gpu          In files and tpch-files, load tables into host memory and not the device
  --data FOLDER     Keep generated files there, and use those that it has
  --timeout S       Seconds after which a query is given up (300)
  --bandwidth N     The device's peak memory bandwidth in GB/s, to show the share reached
  --explain         Print explain({ analyze: true }) of each query
  --merge FILE      Start from an earlier results.json; may be repeated. Its DuckDB answers check
                    a run that has no peers
  --report          Run nothing: only draw the tables and chart of the merged results
  --out FOLDER      Write results.json, results.md and chart.svg there, after every result`;

export interface Settings {
  readonly suites: readonly string[];
  readonly rows?: number;
  readonly scales: readonly number[];
  readonly queries?: readonly string[];
  readonly missing: readonly number[];
  readonly contenders?: readonly Contender[];
  readonly runs: number;
  readonly warmCache: boolean;
  readonly noGpu: boolean;
  readonly data?: string;
  readonly timeout: number;
  readonly bandwidth?: number;
  readonly explain: boolean;
  readonly merge: readonly string[];
  readonly report: boolean;
  readonly out?: string;
  readonly help: boolean;
}

export function parseSettings(args: string[]): Settings {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      rows: { type: "string" },
      scale: { type: "string", default: "10" },
      queries: { type: "string" },
      missing: { type: "string", default: "0,5" },
      contenders: { type: "string" },
      runs: { type: "string", default: "6" },
      "warm-cache": { type: "boolean", default: false },
      "no-gpu": { type: "boolean", default: false },
      data: { type: "string" },
      timeout: { type: "string", default: "300" },
      bandwidth: { type: "string" },
      explain: { type: "boolean", default: false },
      merge: { type: "string", multiple: true, default: [] },
      report: { type: "boolean", default: false },
      out: { type: "string" },
      help: { type: "boolean", default: false },
    },
  });
  return {
    ...values,
    suites: positionals.flatMap((names) => names.split(",")),
    rows: values.rows ? Math.round(numberOf("rows", values.rows, 1000)) : undefined,
    scales: values.scale.split(",").map((scale) => numberOf("scale", scale, 0.001)),
    queries: values.queries?.split(","),
    missing: values.missing.split(",").map((percent) => numberOf("missing", percent, 0) / 100),
    contenders: values.contenders?.split(",").map(contenderOf),
    runs: numberOf("runs", values.runs, 1),
    warmCache: values["warm-cache"],
    noGpu: values["no-gpu"],
    timeout: numberOf("timeout", values.timeout, 1),
    bandwidth: values.bandwidth ? numberOf("bandwidth", values.bandwidth, 1) : undefined,
  };
}

function numberOf(option: string, text: string, least: number): number {
  if (Number(text) >= least) return Number(text);
  throw new RangeError(`Cannot read --${option}: ${text} is not a number of at least ${least}`);
}

function contenderOf(name: string): Contender {
  const found = CONTENDERS.find((contender) => contender === name);
  if (found !== undefined) return found;
  throw new RangeError(`Cannot read --contenders: ${name} is not one of ${CONTENDERS.join(", ")}`);
}
