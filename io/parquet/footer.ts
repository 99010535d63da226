import { damagedFile, markAt, truncatedFile, wrongFormat } from "../signature.ts";
import { decodeStruct, encodeStruct, type Struct, WIRE } from "./thrift.ts";

// The numbers of fields in parquet.thrift: FileMetaData, SchemaElement, RowGroup, ColumnChunk,
// ColumnMetaData, Statistics and KeyValue.
export const FILE = { schema: 2, rows: 3, groups: 4, pairs: 5, orders: 7 } as const;
export const ELEMENT = { physical: 1, name: 4, children: 5, converted: 6, logical: 10 } as const;
const GROUP = { chunks: 1, rows: 3, offset: 5, size: 6, ordinal: 7, sorting: 4 } as const;
export const CHUNK = { path: 1, offset: 2, meta: 3, indexes: [4, 5, 6, 7] } as const;
export const META = {
  values: 5,
  fullSize: 6,
  size: 7,
  dataOffset: 9,
  dictionaryOffset: 11,
  statistics: 12,
  pointers: [10, 14, 15],
} as const;
export const STATISTICS = { missing: 3, max: 5, min: 6, nans: 9 } as const;
export const PAIR = { key: 1, value: 2 } as const;

/** Parquet's physical types. */
export const PHYSICAL = { bool: 0, i32: 1, i64: 2, i96: 3, f32: 4, f64: 5, bytes: 6 } as const;

const MARK = "PAR1", ENCRYPTED_MARK = "PARE";
/** The first and last bytes of a file. */
export const MARK_BYTES: Uint8Array = new TextEncoder().encode(MARK);

/** A file that can be read at any position. */
export interface RandomAccess extends Disposable {
  readonly label: string;
  readonly size: number;
  /** Fills `bytes` from a range that lies in the file. */
  read(position: number, bytes: Uint8Array): Promise<void>;
}

/** A top-level column, which is stored as one chunk for each of its leaves. */
export interface StoredColumn {
  readonly name: string;
  readonly elements: readonly Struct[];
  readonly firstLeaf: number;
  readonly leaves: readonly Struct[];
}

export interface Footer {
  readonly file: Struct;
  readonly columns: readonly StoredColumn[];
  readonly groups: readonly Struct[];
}

export async function readFooter(input: RandomAccess): Promise<Footer> {
  const { label, size } = input;
  const read = async (position: number, length: number): Promise<Uint8Array> => {
    const bytes = new Uint8Array(length);
    await input.read(position, bytes);
    return bytes;
  };
  const head = await read(0, Math.min(size, 8));
  if (markAt(head, 0, 4) === ENCRYPTED_MARK) {
    throw new TypeError(`Cannot read ${label}: it is encrypted Parquet, which Lacuna lacks`);
  }
  if (markAt(head, 0, 4) !== MARK) throw wrongFormat(label, "Parquet", head);
  const tail = size < 12 ? head.subarray(0, 0) : await read(size - 8, 8);
  if (markAt(tail, 4, 4) !== MARK) throw truncatedFile(label, "Parquet");
  const length = new DataView(tail.buffer).getUint32(0, true);
  if (length > size - 12) throw damagedFile(label, "Parquet", "its footer is longer than it is");
  const bytes = await read(size - 8 - length, length);
  try {
    return parseFooter(bytes, size);
  } catch (error) {
    throw damagedFile(label, "Parquet", error);
  }
}

/** The footer in `bytes`, once it is known that each chunk lies within a file of `size`. */
export function parseFooter(bytes: Uint8Array, size: number): Footer {
  const file = decodeStruct(bytes), schema = file.structs(FILE.schema);
  if (schema.length === 0) throw new SyntaxError("its footer has no schema");
  const columns: StoredColumn[] = [];
  let firstLeaf = 0;
  for (let at = 1; at < schema.length;) {
    const start = at;
    for (let open = 1; open > 0; at++) {
      if (at === schema.length) throw new SyntaxError("its schema is incomplete");
      open += childCount(schema[at]) - 1;
    }
    const elements = schema.slice(start, at);
    const leaves = elements.filter((element) =>
      childCount(element) === 0 && element.fields.has(ELEMENT.physical)
    );
    columns.push({ name: elements[0].text(ELEMENT.name), elements, firstLeaf, leaves });
    firstLeaf += leaves.length;
  }

  const inFile = (chunk: Struct): boolean => {
    const [start, length] = rangeOf(chunk);
    return start >= 0 && length >= 0 && start + length <= size && chunk.text(CHUNK.path) === "";
  };
  const groups = file.structs(FILE.groups).filter((group) => rowCountOf(group) !== 0);
  for (const group of groups) {
    const chunks = group.structs(GROUP.chunks);
    if (rowCountOf(group) > 0 && chunks.length === firstLeaf && chunks.every(inFile)) continue;
    throw new SyntaxError("a row group lies outside the file");
  }
  return { file, columns, groups };
}

function childCount(element: Struct): number {
  return Math.max(0, element.number(ELEMENT.children) ?? 0);
}

export function rowCountOf(group: Struct): number {
  return group.number(GROUP.rows) ?? NaN;
}

export function chunksOf(group: Struct, { firstLeaf, leaves }: StoredColumn): Struct[] {
  return group.structs(GROUP.chunks).slice(firstLeaf, firstLeaf + leaves.length);
}

/** Where a chunk's pages lie. Some writers give 0 for the offset of a page that is not there. */
export function rangeOf(chunk: Struct): [start: number, length: number] {
  const meta = chunk.struct(CHUNK.meta);
  const offsets = [meta.number(META.dictionaryOffset), meta.number(META.dataOffset)];
  return [Math.min(...offsets.map((offset) => offset || Infinity)), meta.number(META.size) ?? NaN];
}

/** `group` with only `chunks`, moved to lie end to end from `start`, and where they then end. */
export function packGroup(
  group: Struct,
  chunks: readonly Struct[],
  start: number,
): [group: Struct, end: number] {
  let end = start;
  const moved = chunks.map((chunk) => {
    const [from, length] = rangeOf(chunk);
    let meta = chunk.struct(CHUNK.meta).without(...META.pointers);
    for (const id of [META.dataOffset, META.dictionaryOffset]) {
      const offset = meta.number(id);
      meta = offset ? meta.with(id, WIRE.i64, offset - from + end) : meta.without(id);
    }
    end += length;
    return chunk.without(...CHUNK.indexes).with(CHUNK.offset, WIRE.i64, 0)
      .with(CHUNK.meta, WIRE.struct, meta);
  });
  const packed = group.without(GROUP.ordinal, GROUP.sorting).withStructs(GROUP.chunks, moved)
    .with(GROUP.offset, WIRE.i64, start).with(GROUP.size, WIRE.i64, end - start);
  return [packed, end];
}

/** The bytes that end a file of `groups`. */
export function encodeFooter(file: Struct, groups: readonly Struct[]): Uint8Array {
  const rows = groups.reduce((sum, group) => sum + rowCountOf(group), 0);
  const footer = encodeStruct(
    file.withStructs(FILE.groups, groups).with(FILE.rows, WIRE.i64, rows),
  );
  const bytes = new Uint8Array(footer.length + 8);
  bytes.set(footer);
  new DataView(bytes.buffer).setUint32(footer.length, footer.length, true);
  bytes.set(MARK_BYTES, footer.length + 4);
  return bytes;
}
