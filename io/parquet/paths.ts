import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { compareText } from "../../columns/dictionary.ts";
import { labelOf, plainFileOf } from "../source.ts";

/** The files that `paths` name. A folder stands for the `.parquet` files in it, by name. */
export async function filesOf(paths: readonly (string | URL)[]): Promise<(string | URL)[]> {
  const files: (string | URL)[][] = [];
  for (const given of paths) {
    const path = plainFileOf(given);
    if (path === undefined) {
      throw new TypeError(
        `Cannot scan ${
          labelOf(given)
        }: only a local, plain file can be read in parts. Use readParquet`,
      );
    }
    // Opening the file says best what is wrong with it.
    const info = await Deno.stat(path).catch(() => undefined);
    const folder = info?.isDirectory && (path instanceof URL ? fileURLToPath(path) : path);
    files.push(folder ? await filesIn(folder) : [path]);
  }
  return files.flat();
}

async function filesIn(folder: string): Promise<string[]> {
  // Spark and Hadoop keep their own notes under names that begin so.
  const entries = (await Array.fromAsync(Deno.readDir(folder))).filter(({ name }) =>
    !/^[._]/.test(name)
  );
  const inner = entries.find(({ name, isDirectory }) => isDirectory && /=|\.parquet$/i.test(name));
  if (inner !== undefined) {
    throw new TypeError(
      `Cannot scan ${folder}: it is split into folders such as ${inner.name}, whose names Lacuna ` +
        "does not read as columns. Give a list of the folders or files",
    );
  }
  const names = entries.map(({ name }) => name).filter((name) => /\.parquet$/i.test(name));
  if (names.length > 0) return names.sort(compareText).map((name) => join(folder, name));
  throw new Deno.errors.NotFound(`Cannot scan ${folder}: the folder holds no .parquet file`);
}
