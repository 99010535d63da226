import { DuckDBInstance } from "@duckdb/node-api";
import { deepStrictEqual } from "node:assert/strict";
import type { DataFrame } from "../../mod.ts";
import type { Sample } from "../support/arbitrary_columns.ts";

/** A folder that `using` removes. */
export function scratch() {
  const folder = Deno.makeTempDirSync();
  return {
    folder,
    path: (name: string) => `${folder}/${name}`,
    [Symbol.dispose]: () => Deno.removeSync(folder, { recursive: true }),
  };
}

/** All that `write` sends to its target. */
export async function written(write: (target: WritableStream<Uint8Array>) => Promise<void>) {
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  const [bytes] = await Promise.all([new Response(readable).bytes(), write(writable)]);
  return bytes;
}

/** The rows of the last of `statements`, from a fresh DuckDB. */
export async function duck(...statements: string[]) {
  const instance = await DuckDBInstance.create(":memory:", {
    threads: "1",
    autoinstall_known_extensions: "false",
  });
  const connection = await instance.connect();
  try {
    for (const statement of statements.slice(0, -1)) await connection.run(statement);
    return (await connection.runAndReadAll(statements.at(-1)!)).getRowObjectsJS();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

export function assertFrame(frame: DataFrame, samples: readonly Sample[]): void {
  deepStrictEqual(frame.columnNames, samples.map((_, i) => `c${i}`));
  samples.forEach(({ type, values }, i) => {
    deepStrictEqual(frame.types[`c${i}`], type);
    deepStrictEqual(frame.column(`c${i}`).toArray(), values);
  });
}

/** Each column's type and values. */
export function contents(frame: DataFrame) {
  return Object.fromEntries(
    frame.columnNames.map((name) => [name, [frame.types[name], frame.column(name).toArray()]]),
  );
}

/** A small file that a test holds as lines of gzipped base64. */
export function unpacked(lines: string[]): ReadableStream<Uint8Array> {
  const packed = new Blob([Uint8Array.fromBase64(lines.join(""))]);
  return packed.stream().pipeThrough(new DecompressionStream("gzip"));
}
