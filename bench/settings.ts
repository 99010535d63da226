import { parseArgs } from "node:util";
import { type Contender, PEERS, PROFILES } from "./workload.ts";

export const USAGE = `Usage: deno task bench [SUITE...] [OPTIONS]

Suites (all, if none is named):
  core groupby join sort unions skew scaling cold auto cpu load csv billion

  --rows N         Rows of the main tables (1e8). scaling, cpu and csv take a tenth; billion takes
                   ten times as many
  --queries A,B    Only these queries, by the names that the tables give
  --missing 0,5    Percentages of missing values for groupby, join and cpu
  --peers A,B      Of ${PEERS.join(", ")} (all), or none
  --profiles A,B   Of ${PROFILES.join(", ")} (all); none leaves Lacuna out altogether
  --repeats N      The most timed runs of a query after its first (1000)
  --budget S       Seconds that those runs may take (1)
  --timeout S      Seconds after which a silent process is stopped (300)
  --bandwidth N    The device's peak memory bandwidth in GB/s, to show the share reached
  --explain        Print explain({ analyze: true }) of each query
  --merge FILE     Start from an earlier results.json; may be repeated. Its DuckDB answers check
                   a run that has no peers
  --report         Run nothing: only draw the tables and chart of the merged results
  --out FOLDER     Write results.json, results.md and chart.svg there`;

export interface Settings {
  readonly suites: readonly string[];
  readonly rows: number;
  readonly queries?: readonly string[];
  readonly missing: readonly number[];
  readonly peers: readonly Contender[];
  readonly profiles: readonly Contender[];
  readonly repeats: number;
  readonly budget: number;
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
      rows: { type: "string", default: "1e8" },
      queries: { type: "string" },
      missing: { type: "string", default: "0,5" },
      peers: { type: "string", default: PEERS.join() },
      profiles: { type: "string", default: PROFILES.join() },
      repeats: { type: "string", default: "1000" },
      budget: { type: "string", default: "1" },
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
    rows: Math.round(numberOf("rows", values.rows, 1000)),
    queries: values.queries?.split(","),
    missing: values.missing.split(",").map((percent) => numberOf("missing", percent, 0) / 100),
    peers: choicesOf("peers", values.peers, PEERS),
    profiles: choicesOf("profiles", values.profiles, PROFILES),
    repeats: numberOf("repeats", values.repeats, 0),
    budget: numberOf("budget", values.budget, 0),
    timeout: numberOf("timeout", values.timeout, 1),
    bandwidth: values.bandwidth ? numberOf("bandwidth", values.bandwidth, 1) : undefined,
  };
}

function numberOf(option: string, text: string, least: number): number {
  if (Number(text) >= least) return Number(text);
  throw new RangeError(`Cannot read --${option}: ${text} is not a number of at least ${least}`);
}

function choicesOf(option: string, text: string, known: readonly Contender[]): Contender[] {
  if (text === "none") return [];
  return text.split(",").map((name) => {
    const found = known.find((choice) => choice === name);
    if (found !== undefined) return found;
    throw new RangeError(`Cannot read --${option}: ${name} is not one of ${known.join(", ")}`);
  });
}
