import type * as Arquero from "arquero";
import type * as Polars from "nodejs-polars";
import type { DataFrame, GpuFrame, Query } from "../mod.ts";
import type { Checksum } from "./checksum.ts";
import type { TableSpecs } from "./data/generate.ts";

export const PEERS = ["duckdb", "polars", "arquero"] as const;

/** Lacuna with its input on the GPU: two profiles, and the first with the standard readback. */
export const PROFILES = ["native", "portable", "standard"] as const;

/** The others take their input from host memory or a file; `streamed` has a `memoryLimit`. */
export type Contender =
  | typeof PEERS[number]
  | typeof PROFILES[number]
  | "cpu"
  | "gpu"
  | "auto"
  | "streamed";

/** One query, as each engine writes it. `run` counts the runs, to vary a constant. */
export interface Question {
  readonly name: string;
  readonly title: string;
  lacuna(tables: Record<string, DataFrame | GpuFrame>, run: number): Query;
  /** Of several ways to write it, the fastest counts. */
  sql(run: number): string | string[];
  polars?(
    pl: typeof Polars,
    tables: Record<string, Polars.LazyDataFrame>,
    run: number,
  ): Polars.LazyDataFrame;
  arquero?(aq: typeof Arquero, tables: Record<string, Arquero.ColumnTable>): Arquero.ColumnTable;
  /** The columns of `x` that it reads, if it reads no other table. */
  readonly reads?: readonly string[];
  /** The result may have over a million rows, and stays where the engine made it. */
  readonly large?: boolean;
  /** The column that the result must ascend by. */
  readonly sortedBy?: string;
  /** The question whose time this one's is set against. */
  readonly baseline?: string;
}

interface Group {
  readonly suite: string;
  readonly rows: number;
  readonly missing: number;
  readonly tables: TableSpecs;
  readonly contenders: readonly Contender[];
  /** Where its rows start in a table that several workloads share. */
  readonly place?: number;
}

/** Questions on tables in memory. Each contender answers them in a process of its own. */
export interface QueryWorkload extends Group {
  readonly questions: readonly Question[];
  /** Each process runs its question once only, so that nothing is warm. */
  readonly once?: boolean;
}

/** A file of `bench/scripts/`, timed from outside, that is given copies of table `x` as CSV. */
export interface Script extends Pick<Question, "name" | "title" | "baseline"> {
  readonly files: Partial<Record<Contender, string>>;
  readonly copies: number;
}

export interface ScriptWorkload extends Group {
  readonly scripts: readonly Script[];
  /** Whether the scripts take turns, so that a slow spell of the machine does not skew their ratios. */
  readonly alternate?: boolean;
}

export type Workload = QueryWorkload | ScriptWorkload;

/** What one contender did with one question. Times are in milliseconds. */
export interface Outcome {
  readonly error?: string;
  readonly checksum?: Checksum;
  readonly ms?: number;
  readonly runs?: number;
  readonly firstMs?: number;
  readonly startMs?: number;
  readonly uploadMs?: number;
  /** Device memory that the columns read take, and the most that the query took beside them. */
  readonly inputBytes?: number;
  readonly extraBytes?: number;
  /** The process's peak resident memory, and the size of the files that it read. */
  readonly peakBytes?: number;
  readonly fileBytes?: number;
  /** The engine's version or adapter. */
  readonly engine?: string;
}

export interface Result
  extends
    Outcome,
    Pick<Group, "suite" | "rows" | "missing">,
    Pick<Question, "title" | "large" | "baseline"> {
  readonly question: string;
  /** The question's place in its table. */
  readonly position: number;
  readonly contender: Contender;
  readonly host: string;
}

/** Equal for the results that share a row of a table. */
export function rowKey(result: Pick<Result, "suite" | "rows" | "missing" | "question">): string {
  return [result.suite, result.rows, result.missing, result.question].join();
}

export function isPeer(contender: Contender): boolean {
  return PEERS.some((peer) => peer === contender);
}
