import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { writeRleBitPackedHybrid } from "hyparquet-writer/src/encoding.js";
import { serializeTCompactProtocol } from "hyparquet-writer/src/thrift.js";
import { unpackBitmap } from "../../columns/bitmap.ts";
import type { TextData } from "../../columns/column_data.ts";
import { encodeText } from "../../columns/text/utf8.ts";
import { asFactor } from "../../columns/text_types.ts";
import type { FactorType } from "../../columns/types.ts";
import type { Struct } from "./footer.ts";
import { ENCODING } from "./pages.ts";

// Other programs take a factor's levels from the dictionary page. parquet-wasm would list only the
// values in use there, in the order in which they come, so a factor's pages are written here.

const DATA_PAGE = 0, DICTIONARY_PAGE = 2, UNCOMPRESSED = 0;

function addPage(chunk: ByteWriter, type: number, details: Struct, body: ByteWriter): void {
  const header = { field_1: type, field_2: body.offset, field_3: body.offset, ...details };
  serializeTCompactProtocol(chunk, header);
  chunk.appendBytes(body.getBytes());
}

/** The pages of a factor, and its ColumnChunk at offset 0, made from that of its text. */
export function factorChunk(data: TextData, asText: Struct): { bytes: Uint8Array; chunk: Struct } {
  const type = data.type as FactorType, { length, validity, codes } = asFactor(data, type);
  const pages = new ByteWriter(), levels = new ByteWriter();
  for (const bytes of type.factor.map((level) => encodeText(level).slice())) {
    levels.appendUint32(bytes.length);
    levels.appendBytes(bytes);
  }
  const listed = { field_1: type.factor.length, field_2: ENCODING.plain };
  addPage(pages, DICTIONARY_PAGE, { field_7: listed }, levels);
  const dataStart = pages.offset;

  const present = unpackBitmap(validity, length), marks = new ByteWriter(), body = new ByteWriter();
  writeRleBitPackedHybrid(marks, present, 1);
  body.appendUint32(marks.offset);
  body.appendBytes(marks.getBytes());
  const width = 32 - Math.clz32(Math.max(1, type.factor.length - 1));
  body.appendUint8(width);
  writeRleBitPackedHybrid(body, validity ? codes.filter((_, row) => present[row]) : codes, width);
  const { plain, runs, dictionary } = ENCODING;
  const rows = { field_1: length, field_2: dictionary, field_3: runs, field_4: runs };
  addPage(pages, DATA_PAGE, { field_5: rows }, body);

  const { field_1, field_3, field_5, field_12 }: Struct = asText.field_3,
    size = BigInt(pages.offset);
  const meta = {
    field_1,
    field_2: [plain, runs, dictionary],
    field_3,
    field_4: UNCOMPRESSED,
    field_5,
    field_6: size,
    field_7: size,
    field_9: BigInt(dataStart),
    field_11: 0n,
    field_12,
  };
  return { bytes: pages.getBytes(), chunk: { field_2: 0n, field_3: meta } };
}
