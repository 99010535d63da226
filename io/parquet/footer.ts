import { deserializeTCompactProtocol } from "hyparquet/src/thrift.js";
import { decodeText, viewOf } from "../../columns/text/utf8.ts";
import { damagedFile, markAt, truncatedFile, wrongFormat } from "../signature.ts";
import { HINTS_KEY, hintsOf } from "./hints.ts";
import type { Input } from "./input.ts";
import { PHYSICAL } from "./leaf_types.ts";
import { columnsOfSchema, leavesOf, type Node } from "./schema.ts";

/** A struct of parquet.thrift, whose fields are known by number. Damage may put anything in one. */
// deno-lint-ignore no-explicit-any
export type Struct = Record<`field_${number}`, any>;

/** Bytes of a file. */
export interface Range {
  readonly start: number;
  readonly size: number;
}

/** The pages of one leaf in one row group. */
export interface Chunk extends Range {
  readonly codec: number;
  /** Its size once decompressed. */
  readonly fullSize: number;
  /** Its values, the missing ones included. */
  readonly count: number;
  /** Whether its statistics say that no value is missing. */
  readonly complete: boolean;
  /** The encodings that its pages are said to use, a bit for each. */
  readonly encodings: number;
  /** The limits that its statistics state, if they are of integers and fit 32 signed bits. */
  readonly limits: readonly [least: number, greatest: number] | undefined;
}

export interface RowGroup {
  readonly rows: number;
  /** One for each leaf. */
  readonly chunks: readonly Chunk[];
  /** Each chunk's ColumnChunk, for its statistics. */
  readonly details: readonly Struct[];
}

export interface Footer {
  readonly columns: readonly Node[];
  /** None is empty. */
  readonly groups: readonly RowGroup[];
  readonly rows: number;
  readonly writer: string;
  readonly metadata: ReadonlyMap<string, string>;
  /** Each leaf's ColumnOrder, if the file states them. */
  readonly orders: readonly Struct[];
}

export const MARK = "PAR1";
const ENCRYPTED_MARK = "PARE";

/** The files of a data set mostly have one schema, and so can share what is made of it. */
let last: { schema: Struct[]; hints?: string; columns: Node[]; leaves: Node[] } | undefined;

/** The struct at `cursor.offset`, which moves past it. */
export function readStruct(cursor: { view: DataView; offset: number }): Struct {
  return deserializeTCompactProtocol(cursor);
}

export function textOf(bytes: Uint8Array | undefined): string {
  return bytes === undefined ? "" : decodeText(bytes);
}

export function readFooter(input: Input): Footer {
  const { label, size } = input.file;
  const head = input.read({ start: 0, size: Math.min(size, 8) });
  if (markAt(head, 0, 4) === ENCRYPTED_MARK) {
    throw new TypeError(`Cannot read ${label}: it is encrypted Parquet, which Lacuna lacks`);
  }
  if (markAt(head, 0, 4) !== MARK) throw wrongFormat(label, "Parquet", head);
  const tail = size < 12 ? head.subarray(0, 0) : input.read({ start: size - 8, size: 8 });
  if (markAt(tail, 4, 4) !== MARK) throw truncatedFile(label, "Parquet");
  const length = viewOf(tail).getUint32(0, true), start = size - 8 - length;
  if (start < 4) throw damagedFile(label, "Parquet", "its footer is longer than it is");
  // What is kept of the footer must not be a view of the caller's bytes.
  const view = viewOf(new Uint8Array(input.read({ start, size: length })));
  try {
    return footerOf(readStruct({ view, offset: 0 }), start);
  } catch (error) {
    throw damagedFile(label, "Parquet", error);
  }
}

/** Checks a FileMetaData against itself, and against the `end` of the file's pages. */
function footerOf(file: Struct, end: number): Footer {
  const { field_2: schema, field_3: stated, field_4: all, field_5: pairs = [] } = file;
  const metadata = new Map<string, string>(
    pairs.map(({ field_1: key, field_2: value }: Struct) => [textOf(key), textOf(value)]),
  );
  const hints = metadata.get(HINTS_KEY);
  if (last === undefined || last.hints !== hints || !isSame(last.schema, schema)) {
    const columns = columnsOfSchema(schema, hintsOf(hints));
    last = { schema, hints, columns, leaves: columns.flatMap(leavesOf) };
  }
  const { columns, leaves } = last;
  const groups = (all as Struct[]).map((group) => groupOf(group, leaves, end))
    .filter(({ rows }) => rows > 0);
  const rows = groups.reduce((sum, group) => sum + group.rows, 0), writer = textOf(file.field_6);
  // Early releases of parquet-rs left the file's count at 0.
  if (rows !== Number(stated) && !(stated === 0n && writer.startsWith("parquet-rs version 0."))) {
    throw new SyntaxError(`its footer states ${stated} rows, and its row groups ${rows}`);
  }
  return { columns, groups, rows, writer, metadata, orders: file.field_7 ?? [] };
}

function isSame(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object") return a === b;
  if (a instanceof Uint8Array && b instanceof Uint8Array) {
    return a.length === b.length && a.every((byte, i) => byte === b[i]);
  }
  const keys = Object.keys(a!);
  return keys.length === Object.keys(b!).length &&
    keys.every((key) => isSame(Reflect.get(a!, key), Reflect.get(b!, key)));
}

function groupOf(group: Struct, leaves: readonly Node[], end: number): RowGroup {
  const details: Struct[] = group.field_1, rows = Number(group.field_3);
  if (!(rows >= 0 && rows < 2 ** 31)) throw new SyntaxError(`a row group states ${rows} rows`);
  if (details.length !== leaves.length && rows > 0) {
    throw new SyntaxError("a row group lacks a column");
  }
  const chunks = details.map((detail, leaf) => {
    const chunk = chunkOf(detail), { start, size, count } = chunk;
    const repeats = leaves[leaf].repetition > 0 && rows > 0;
    if (repeats ? !(count >= rows && count < 2 ** 31) : count !== rows) {
      throw new SyntaxError(`a row group states ${rows} rows, and one of its columns ${count}`);
    }
    if (textOf(detail.field_1) !== "") throw new SyntaxError("its pages are in another file");
    if (rows === 0 || start >= 4 && size > 0 && start + size <= end) return chunk;
    throw new SyntaxError("a row group lies outside the file");
  });
  return { rows, chunks, details };
}

/** Reads a ColumnChunk. Some writers give 0 for the offset of a page that is not there. */
export function chunkOf({ field_3: meta }: Struct): Chunk {
  const { field_4: codec, field_5: count, field_6: fullSize, field_7: size } = meta;
  const { field_9: data, field_11: dictionary } = meta;
  return {
    start: Math.min(Number(data) || Infinity, Number(dictionary) || Infinity),
    size: Number(size),
    codec,
    fullSize: Math.max(Number(fullSize) || 0, Number(size)),
    count: Number(count),
    limits: limitsOf(meta),
    complete: meta.field_12?.field_3 === 0n,
    encodings: (meta.field_2 as number[]).reduce((bits, encoding) => bits | 1 << encoding, 0),
  };
}

function limitsOf({ field_1: physical, field_12: statistics }: Struct): Chunk["limits"] {
  if (physical !== PHYSICAL.i32 && physical !== PHYSICAL.i64) return undefined;
  const least = smallInteger(statistics?.field_6), greatest = smallInteger(statistics?.field_5);
  return least <= greatest ? [least, greatest] : undefined;
}

/** NaN unless the bytes are those of an integer that fits 32 signed bits. */
function smallInteger(bytes: Uint8Array | undefined): number {
  if (bytes?.length !== 4 && bytes?.length !== 8) return NaN;
  const word = (at: number): number =>
    bytes[at] | bytes[at + 1] << 8 | bytes[at + 2] << 16 | bytes[at + 3] << 24;
  return bytes.length === 4 || word(4) === word(0) >> 31 ? word(0) : NaN;
}
