import * as arrow from "apache-arrow";
import { nameOfField } from "../../columns/arrow/arrow_types.ts";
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
  try {
    const fields = pair ? fieldsOfIpc(Uint8Array.fromBase64(pair.text(PAIR.value))) : [];
    return new Map(fields.map((field) => [nameOfField(field), field]));
  } catch {
    return new Map();
  }
}

/** A footer of one column, which asks for the layout of `field`, or for none. */
export function withHint(file: Struct, field: arrow.Field | undefined): Struct {
  if (field === undefined) return file.without(FILE.pairs);
  const schema = arrow.tableToIPC(new arrow.Table(new arrow.Schema([field]))).toBase64();
  const pair = new Struct().with(PAIR.key, WIRE.binary, encoder.encode(KEY))
    .with(PAIR.value, WIRE.binary, encoder.encode(schema));
  return file.withStructs(FILE.pairs, [pair]);
}

/** `field` with every time that is in nanoseconds, at any depth, in microseconds. */
export function inMicroseconds(field: arrow.Field): arrow.Field {
  const { type } = field;
  if (arrow.DataType.isTimestamp(type) && type.unit === arrow.TimeUnit.NANOSECOND) {
    return field.clone({ type: new arrow.TimestampMicrosecond(type.timezone) });
  }
  if (!type.children) return field;
  const children = type.children.map(inMicroseconds);
  return field.clone({ type: Object.create(type, { children: { value: children } }) });
}
