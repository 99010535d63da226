import { existsSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import { type FileSpecs, pathsOf, quoted } from "./files.ts";

/** Writes those of `files` that `folder` lacks, all at once, with DuckDB's default options. */
export async function writeFiles(files: FileSpecs, folder: string): Promise<void> {
  for (const { reads } of Object.values(files)) if (reads) await writeFiles(reads, folder);
  await Promise.all(
    pathsOf(files, folder).filter(([, path]) => !existsSync(path)).map(async ([table, path]) => {
      const { reads = {}, setup, query } = files[table];
      const instance = await DuckDBInstance.create(), db = await instance.connect();
      for (const [view, from] of pathsOf(reads, folder)) {
        await db.run(`create view ${view} as from ${quoted(from)}`);
      }
      // A run that is stopped must not leave half a file under the name of a whole one.
      const partial = `${path}.${Deno.pid}`;
      const format = path.endsWith(".csv") ? "csv, nullstr 'NA'" : "parquet";
      await db.run(`${setup ?? ""} copy (${query}) to ${quoted(partial)} (format ${format})`);
      await Deno.rename(partial, path);
      db.closeSync();
      instance.closeSync();
    }),
  );
}
