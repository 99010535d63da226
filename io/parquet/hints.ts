import * as arrow from "apache-arrow";
import { nameOfField } from "../../columns/arrow/arrow_types.ts";
import { checkSchemaMessage } from "../arrow/check_framing.ts";
import { schemaToWrite } from "../arrow/schemas.ts";
import { FILE, PAIR } from "./footer.ts";
import { Struct, WIRE } from "./thrift.ts";

// Writers keep an Arrow schema in the footer, which tells a decoder the layout to give each column.

const KEY = "ARROW:schema";
const encoder = new TextEncoder();

/** The fields of an IPC stream. */
export function fieldsOfIpc(bytes: Uint8Array): arrow.Field[] {
  return arrow.RecordBatchReader.from(bytes).open().schema.fields;
}

/** The writer's Arrow fields by name. Parquet's own types do without them. */
export function hintsOf(file: Struct): Map<string, arrow.Field> {
  const pair = file.structs(FILE.pairs).find((pair) => pair.text(PAIR.key) === KEY);
  if (pair === undefined) return new Map();
  try {
    const message = Uint8Array.fromBase64(pair.text(PAIR.value));
    checkSchemaMessage(new DataView(message.buffer, message.byteOffset, message.length));
    return new Map(fieldsOfIpc(message).map((field) => [nameOfField(field), field]));
  } catch {
    return new Map();
  }
}

/** `file`, asking for the layouts of `fields`. */
export function withHints(file: Struct, fields: arrow.Field[]): Struct {
  const writer = new arrow.RecordBatchStreamWriter().reset(undefined, schemaToWrite(fields));
  const schema = writer.finish().toUint8Array(true).toBase64();
  const pair = new Struct().with(PAIR.key, WIRE.binary, encoder.encode(KEY))
    .with(PAIR.value, WIRE.binary, encoder.encode(schema));
  return file.withStructs(FILE.pairs, [pair]);
}
