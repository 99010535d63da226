import { DataType as ArrowType, List, tableToIPC } from "apache-arrow";
import * as wasm from "parquet-wasm/bundler";
import { arrowOfTable } from "../../columns/arrow/to_arrow.ts";
import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData, Table } from "../../columns/column_data.ts";
import {
  type DataType,
  formatType,
  isFloat,
  isList,
  isScalar,
  partsOf,
} from "../../columns/types.ts";
import { mapTypes } from "../arrow/schemas.ts";
import { regroup } from "../regroup.ts";
import {
  CHUNK,
  chunksOf,
  encodeFooter,
  type Footer,
  MARK_BYTES,
  META,
  packGroup,
  parseFooter,
  rangeOf,
  STATISTICS,
} from "./footer.ts";
import { hintsOf, withHints } from "./hints.ts";
import { type Struct, WIRE } from "./thrift.ts";

const CODECS = {
  none: wasm.Compression.UNCOMPRESSED,
  snappy: wasm.Compression.SNAPPY,
  gzip: wasm.Compression.GZIP,
  zstd: wasm.Compression.ZSTD,
} as const;

/**
 * The bytes of a Parquet file. Each row group is encoded as a file of its own, whose pages are passed
 * on at once and whose footer is merged into the last.
 */
export async function* parquetChunks(
  batches: Iterable<Table> | AsyncIterable<Table>,
  compression: keyof typeof CODECS,
  groupRows: number,
): AsyncGenerator<Uint8Array> {
  const groups: Struct[] = [];
  let first: Footer | undefined, end = MARK_BYTES.length;
  for await (const table of regroup(batches, groupRows)) {
    if (first === undefined) {
      checkColumns(table);
      yield MARK_BYTES.slice();
    }
    const bytes = encodeGroup(table, CODECS[compression]);
    const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(bytes.length - 8, true);
    const footer = parseFooter(bytes.subarray(-8 - length, -8).slice(), bytes.length);
    first ??= footer;
    for (const group of footer.groups) {
      const chunks = footer.columns.flatMap((column) =>
        chunksOf(group, column).map((chunk) => withNanCount(chunk, table.columns.get(column.name)!))
      );
      for (const [start, size] of chunks.map(rangeOf)) yield bytes.slice(start, start + size);
      [groups[groups.length], end] = packGroup(group, chunks, end);
    }
  }
  const fields = [...hintsOf(first!.file).values()].map((field) => mapTypes(field, unsized));
  yield encodeFooter(withHints(first!.file, fields), groups);
}

/** pyarrow cannot read a missing list of fixed size. The column's metadata keeps the size. */
function unsized(type: ArrowType): ArrowType {
  return ArrowType.isFixedSizeList(type) ? new List(type.children[0]) : type;
}

function checkColumns({ columns }: Table): void {
  if (columns.size === 0) throw new TypeError("Cannot write Parquet: the frame has no columns");
  for (const [name, { type }] of columns) {
    if (!holdsEmptyStruct(type)) continue;
    throw new TypeError(
      `Cannot write column ${JSON.stringify(name)} as Parquet: it is ${formatType(type)}, and ` +
        "Parquet lacks structs with no fields. Drop the column, or use writeArrow",
    );
  }
}

function holdsEmptyStruct(type: DataType): boolean {
  if (isScalar(type)) return false;
  if (isList(type)) return holdsEmptyStruct(type.list);
  return partsOf(type).length === 0 || partsOf(type).some(([, part]) => holdsEmptyStruct(part));
}

function encodeGroup(table: Table, codec: wasm.Compression): Uint8Array {
  const ipc = tableToIPC(arrowOfTable(table, { text: "utf8", unions: "struct" }));
  const properties = new wasm.WriterPropertiesBuilder().setCompression(codec)
    .setStatisticsEnabled(wasm.EnabledStatistics.Chunk)
    .setMaxRowGroupSize(Math.max(1, table.rowCount)).build();
  return wasm.writeParquet(wasm.Table.fromIPCStream(ipc), properties);
}

/** Limits leave NaN out, so a reader can skip by the upper one only if it knows there is none. */
function withNanCount(chunk: Struct, column: ColumnData): Struct {
  if (column.kind !== "fixed" || !isFloat(column.type)) return chunk;
  const { values, validity } = column, meta = chunk.struct(CHUNK.meta);
  let nans = 0;
  for (let row = 0; row < values.length; row++) {
    if (Number.isNaN(values[row]) && isPresent(validity, row)) nans++;
  }
  const statistics = meta.struct(META.statistics).with(STATISTICS.nans, WIRE.i64, nans);
  return chunk.with(CHUNK.meta, WIRE.struct, meta.with(META.statistics, WIRE.struct, statistics));
}
