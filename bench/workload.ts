import type * as Arquero from "arquero";
import type * as Polars from "nodejs-polars";
import type { CollectOptions, DataFrame, GpuFrame, Query } from "../mod.ts";
import type { Checksum } from "./checksum.ts";
import type { FileSpecs } from "./data/files.ts";
import type { TableSpecs } from "./data/generate.ts";

const PEERS = ["duckdb", "polars", "arquero"] as const;

/**
 * The ways in which Lacuna can answer any question. With its input on the GPU: two profiles, and the
 * first with the standard readback. With its input in host memory: each `engine`, and the CPU
 * engine on a `single` thread.
 */
export const ENGINES = ["native", "portable", "standard", "cpu", "single", "gpu", "auto"] as const;

/** `streamed` has a `memoryLimit`. `read` and `scan` are how a script opens its file. */
export const CONTENDERS = [...PEERS, ...ENGINES, "streamed", "read", "scan"] as const;

export type Contender = typeof CONTENDERS[number];

export type Tables = Record<string, DataFrame | GpuFrame>;

/** One query, as each engine writes it. `run` counts the runs, to vary a constant. */
export interface Question {
  readonly name: string;
  readonly title: string;
  lacuna(tables: Tables, run: number): Query;
  /** What runs that query in place of `collect`, where the last verb runs it for itself. */
  finish?(query: Query, options: CollectOptions): Promise<DataFrame>;
  /** Of several ways to write it, the fastest counts. */
  sql(run: number): string | string[];
  /** What gives the right answer, where the SQL that is timed means something a little different. */
  readonly checkSql?: string;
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
  /** The result is small, and sorted by these columns. Its text and its order are checked in full. */
  readonly order?: readonly string[];
  /** The column that a large result must ascend by. */
  readonly sortedBy?: string;
  /** The question whose time this one's is set against. */
  readonly baseline?: string;
}

interface Group {
  readonly suite: string;
  readonly rows: number;
  readonly missing: number;
  /** The size in words, where `rows` and `missing` do not say it. */
  readonly size?: string;
  /** Either each contender generates `tables` for itself, or all of them read `files`. */
  readonly tables?: TableSpecs;
  readonly files?: FileSpecs;
  readonly contenders: readonly Contender[];
  /** Where its rows start in a table that several workloads share. */
  readonly place?: number;
}

/** Questions on tables in memory. Each contender answers them in a process of its own. */
export interface QueryWorkload extends Group {
  readonly questions: readonly Question[];
  /** Each process runs its question once only, so that nothing is warm. */
  readonly once?: boolean;
  /** The tables stay in host memory, so that a query's time includes their upload. */
  readonly onHost?: boolean;
  /** What each contender may use. Tables and results are then in host memory. */
  readonly memoryLimit?: number;
}

/** A whole process, timed from outside. */
export interface Script extends Pick<Question, "name" | "title" | "baseline"> {
  /** A file of `bench/scripts/` and its arguments, which the paths of the workload's files follow. */
  readonly commands: Partial<Record<Contender, readonly string[]>>;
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
  /** The first run, and the median of the others. */
  readonly firstMs?: number;
  readonly ms?: number;
  readonly runs?: number;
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
    Pick<Group, "suite" | "rows" | "missing" | "size">,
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
