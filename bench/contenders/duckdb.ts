import { type DuckDBResult, version } from "@duckdb/node-api";
import { generateDatabase, loadFiles } from "../data/database.ts";
import { pathsOf } from "../data/files.ts";
import { repeat, timed, type TimedRun } from "../timing.ts";
import type { Outcome } from "../workload.ts";
import { checksumOfAnswer, checksumOfResult } from "./duckdb_checksum.ts";
import type { Open } from "./mod.ts";

/** The spill suite's sort and window finish with 36 MB for each thread, and run out with 18 MB. */
const LEAST_PER_THREAD = 2 ** 25;

export const open: Open = async ({ tables, files, memoryLimit }, settings) => {
  const db = files
    ? await loadFiles(pathsOf(files, settings.data!))
    : await generateDatabase(tables!);
  if (memoryLimit !== undefined) {
    const folder = await Deno.makeTempDir({ dir: settings.data });
    await db.run(`set temp_directory = '${folder.replaceAll("'", "''")}'`);
    // Until a checkpoint, the tables leave it too little memory to sort in.
    await db.run("drop table if exists block; checkpoint");
  }
  return async ({ name, sql, checkSql, large, order, sortedBy }) => {
    await db.run(`set preserve_insertion_order = ${sortedBy !== undefined}`);
    // Under a limit, writing a table would run out of memory. A result is outside it, as ours is.
    const limited = memoryLimit !== undefined;
    if (limited) await db.run(`drop table if exists answer; set memory_limit = '${memoryLimit}B'`);
    let result: DuckDBResult | undefined, threads = limited ? mostThreads(memoryLimit) : undefined;
    // Under a limit it gets as many threads as do not run out of memory. Failed tries are not timed.
    const time = async (statement: string): Promise<number> => {
      if (threads) await db.run(`set threads = ${threads}`);
      try {
        return (await timed(async () => result = await db.run(statement))).ms;
      } catch (error) {
        if (!threads || threads === 1 || !/Out of Memory/.test(`${error}`)) throw error;
        threads >>= 1;
        return await time(statement);
      }
    };
    const ways = [sql(0)].flat().map((_, way): TimedRun => async (run) => {
      const query = [sql(run)].flat()[way], last = run === settings.runs - 1;
      await db.run("drop table if exists answer");
      // Either way the result stays in DuckDB's memory; none of it is turned into JavaScript.
      const statement = !limited && (large || last && !order)
        ? `create temp table answer as ${query}`
        : query;
      return await time(statement);
    });
    // If it cannot finish under the limit, its answer without one still checks the others.
    const outcome = await repeat(ways, settings).catch((error): Outcome => {
      if (!limited) throw error;
      return { error: String(error) };
    });
    if (limited) {
      await db.run(
        `set memory_limit = '1TB'; reset threads; create temp table answer as ${sql(0)}`,
      );
    }
    const checksum = order
      ? await checksumOfResult(checkSql ? await db.run(checkSql) : result!, order)
      : await checksumOfAnswer(db);
    const on = threads ? ` (${name} on ${threads} thread${threads === 1 ? "" : "s"})` : "";
    return { ...outcome, checksum, engine: `DuckDB ${version()}${on}` };
  };
};

function mostThreads(memoryLimit: number): number {
  return Math.min(navigator.hardwareConcurrency, Math.floor(memoryLimit / LEAST_PER_THREAD));
}
