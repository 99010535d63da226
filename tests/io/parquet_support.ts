import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { serializeTCompactProtocol } from "hyparquet-writer/src/thrift.js";
import { readStruct, type Struct } from "../../io/parquet/footer.ts";
import type { Random } from "../support/random.ts";
import { duck, scratch } from "./files_support.ts";

export function fixture(name: string): string {
  return `${import.meta.dirname}/parquet/${name}`;
}

/** The files that hold one table, in every encoding that pyarrow has. */
export const ENCODED = ["delta_v2", "split_lz4", "fallback_checksums"].map((name) =>
  fixture(`${name}.parquet`)
);

export const APACHE_FOLDER = `${import.meta.dirname}/../../../shared/parquet-testing`;

/** The names of the Apache Parquet project's files, where they are at hand. */
export function apacheFiles(): string[] {
  try {
    return [...Deno.readDirSync(APACHE_FOLDER)].map(({ name }) => name).filter((name) =>
      name.endsWith(".parquet")
    ).sort();
  } catch {
    return [];
  }
}

/** A file of the rows of `query`, as DuckDB writes it. */
export async function duckFile(query: string, options = "") {
  using files = scratch();
  await duck(`copy (${query}) to '${files.path("x")}' (format parquet ${options})`);
  return await Deno.readFile(files.path("x"));
}

export function footerStart(bytes: Uint8Array): number {
  return bytes.length - 8 -
    new DataView(bytes.buffer, bytes.byteOffset).getUint32(bytes.length - 8, true);
}

export function encodeStruct(struct: Struct): Uint8Array {
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, struct);
  return writer.getBytes();
}

/** The file with its FileMetaData changed. */
export function withFooter(bytes: Uint8Array, change: (file: Struct) => void): Uint8Array {
  const start = footerStart(bytes);
  const file = readStruct({ view: new DataView(bytes.buffer, bytes.byteOffset), offset: start });
  change(file);
  const footer = encodeStruct(file), size = new Uint8Array(Uint32Array.of(footer.length).buffer);
  return Uint8Array.from([...bytes.subarray(0, start), ...footer, ...size, ...bytes.subarray(-4)]);
}

/** The file with a few of the bytes before `end` changed. */
export function damaged(bytes: Uint8Array, random: Random, end = bytes.length): Uint8Array {
  const copy = bytes.slice(), at = random.between(4, end - 1);
  if (random.chance(0.4)) copy[at] ^= 1 << random.between(0, 7);
  else if (random.chance(0.6)) copy[at] = random.between(0, 255);
  else copy.fill(random.chance(0.5) ? 0 : 255, at, Math.min(end, at + random.between(1, 8)));
  return copy;
}
