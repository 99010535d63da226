import {
  DataType as ArrowType,
  type Field,
  List,
  RecordBatchStreamWriter,
  type Table as ArrowTable,
  tableToIPC,
} from "apache-arrow";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { serializeTCompactProtocol, ThriftStruct } from "hyparquet-writer/src/thrift.js";
import { arrowOfTable } from "../../columns/arrow/to_arrow.ts";
import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData, Table } from "../../columns/column_data.ts";
import { quote } from "../../columns/show_value.ts";
import { encodeText, viewOf } from "../../columns/text/utf8.ts";
import {
  type DataType,
  formatType,
  isFactor,
  isFloat,
  isList,
  isScalar,
  partsOf,
} from "../../columns/types.ts";
import { host } from "../../platform/host.ts";
import * as wasm from "../../platform/parquet_wasm.ts";
import { mapTypes, schemaToWrite } from "../arrow/schemas.ts";
import { regroup } from "../regroup.ts";
import { factorChunk } from "./factors.ts";
import { chunkOf, MARK, readStruct, type Struct } from "./footer.ts";
import { HINTS_KEY } from "./hints.ts";
import { columnsOfSchema, leavesOf } from "./schema.ts";

/** Thrift's compact types. The serialiser tells the others from JavaScript's own. */
const BYTE = 3, TRUE = 1, FALSE = 2;
/** The fields of ColumnChunk and of ColumnMetaData that point to indexes, which are left out. */
const INDEXES = { field_4: undefined, field_5: undefined, field_6: undefined, field_7: undefined };
const POINTERS = { field_10: undefined, field_14: undefined, field_15: undefined };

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
  let first: { file: Struct; fields: Field[] } | undefined, end = MARK.length;
  for await (const table of regroup(batches, groupRows)) {
    if (first === undefined) {
      checkColumns(table);
      yield encodeText(MARK).slice();
    }
    const arrow = arrowOfTable(table, { text: "utf8", unions: "struct" });
    const bytes = encodeGroup(arrow, CODECS[compression]), view = viewOf(bytes);
    const start = bytes.length - 8 - view.getUint32(bytes.length - 8, true);
    // What is kept of the footer must not keep the pages alive.
    const file = readStruct({ view: viewOf(bytes.slice(start)), offset: 0 });
    first ??= { file, fields: arrow.schema.fields };
    const data = [...table.columns.values()];
    const owners = columnsOfSchema(file.field_2, []).flatMap((node, i) =>
      leavesOf(node).map(() => data[i])
    );
    for (const group of table.rowCount > 0 ? file.field_4 as Struct[] : []) {
      const groupStart = end, chunks: Struct[] = [];
      for (const [leaf, chunk] of (group.field_1 as Struct[]).entries()) {
        const owner = owners[leaf];
        if (owner.kind === "text" && isFactor(owner.type)) {
          const own = factorChunk(owner, chunk);
          chunks.push(moved(own.chunk, BigInt(end)));
          end += own.bytes.length;
          yield own.bytes;
          continue;
        }
        const { start, size } = chunkOf(chunk);
        yield bytes.slice(start, start + size);
        chunks.push(moved(withNanCount(chunk, owner), BigInt(end - start)));
        end += size;
      }
      const { field_2, field_3 } = group;
      groups.push({
        field_1: chunks,
        field_2,
        field_3,
        field_5: BigInt(groupStart),
        field_6: BigInt(end - groupStart),
      });
    }
  }
  yield encodeFooter(first!.file, first!.fields, groups);
}

/** A ColumnChunk whose pages lie `by` bytes later. */
function moved(chunk: Struct, by: bigint): Struct {
  const meta: Struct = chunk.field_3, { field_9: data, field_11: dictionary } = meta;
  const offsets = {
    field_9: data + by,
    field_11: dictionary === undefined ? undefined : dictionary + by,
  };
  return { ...chunk, field_2: 0n, field_3: { ...meta, ...offsets, ...POINTERS }, ...INDEXES };
}

/** The bytes that end a file of `groups`. */
function encodeFooter(
  file: Struct,
  fields: readonly Field[],
  groups: readonly Struct[],
): Uint8Array {
  const schema = schemaToWrite(fields.map((field) => mapTypes(field, unsized)));
  const hints = new RecordBatchStreamWriter().reset(undefined, schema).finish().toUint8Array(true);
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, {
    ...file,
    field_2: file.field_2.map(withByteWidth),
    field_3: groups.reduce((sum, group) => sum + group.field_3, 0n),
    field_4: groups,
    field_5: [{ field_1: HINTS_KEY, field_2: host.toBase64(hints) }],
  });
  writer.appendUint32(writer.offset);
  writer.appendBytes(encodeText(MARK));
  return writer.getBytes();
}

/** A SchemaElement as it was before reading: an integer's width is one byte, and not a varint. */
function withByteWidth(element: Struct): Struct {
  const { field_1: bits, field_2: signed } = element.field_10?.field_10 ?? {};
  if (bits === undefined) return element;
  const integer = new ThriftStruct([[1, BYTE, bits], [2, signed ? TRUE : FALSE, signed]]);
  return { ...element, field_10: { field_10: integer } };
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
      `Cannot write column ${quote(name)} as Parquet: it is ${formatType(type)}, and ` +
        "Parquet lacks structs with no fields. Drop the column, or use writeArrow",
    );
  }
}

function holdsEmptyStruct(type: DataType): boolean {
  if (isScalar(type)) return false;
  if (isList(type)) return holdsEmptyStruct(type.list);
  return partsOf(type).length === 0 || partsOf(type).some(([, part]) => holdsEmptyStruct(part));
}

function encodeGroup(table: ArrowTable, codec: wasm.Compression): Uint8Array {
  const ipc = tableToIPC(table);
  const properties = new wasm.WriterPropertiesBuilder().setCompression(codec)
    .setStatisticsEnabled(wasm.EnabledStatistics.Chunk)
    .setMaxRowGroupSize(Math.max(1, table.numRows)).build();
  return wasm.writeParquet(wasm.Table.fromIPCStream(ipc), properties);
}

/** Limits leave NaN out, so a reader can skip by the upper one only if it knows there is none. */
function withNanCount(chunk: Struct, column: ColumnData): Struct {
  if (column.kind !== "fixed" || !isFloat(column.type)) return chunk;
  const { values, validity } = column, meta: Struct = chunk.field_3;
  let nans = 0;
  for (let row = 0; row < values.length; row++) {
    if (Number.isNaN(values[row]) && isPresent(validity, row)) nans++;
  }
  return { ...chunk, field_3: { ...meta, field_12: { ...meta.field_12, field_9: BigInt(nans) } } };
}
