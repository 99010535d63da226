import { ID } from "../../columns/arrow/arrow_types.ts";
import { viewOf } from "../../columns/text/utf8.ts";
import { host } from "../../platform/host.ts";
import { Metadata } from "../arrow/metadata.ts";

// Writers keep an Arrow schema in the footer, which tells what Parquet's own types cannot. Only a
// few of its values are wanted, and loading apache-arrow takes longer than reading most files.

export const HINTS_KEY = "ARROW:schema";

/** What the writer's Arrow field says. For a dictionary, the type is that of its entries. */
export interface Hint {
  readonly name: string;
  readonly typeId: number;
  /** The unit of a time, or the size of a fixed-size list. */
  readonly parameter: number | undefined;
  readonly dictionary: "ordered" | "unordered" | undefined;
  readonly metadata: ReadonlyMap<string, string>;
  readonly children: readonly Hint[];
}

// The slots of Message, Schema, Field, DictionaryEncoding and KeyValue in Arrow's FlatBuffers.
const HEADER = 2, FIELDS = 1;
const FIELD = { name: 0, typeId: 2, type: 3, dictionary: 4, children: 5, metadata: 6 } as const;
const ORDERED = 2, KEY = 0, VALUE = 1;
/** FlatBuffers leave out a value that is the default, which for these is milliseconds. */
const DEFAULT_UNIT = new Map<number, number>([[ID.date, 1], [ID.time, 1], [ID.duration, 1], [
  ID.timestamp,
  0,
]]);

/** The writer's fields. Parquet's own types do without them, so damage gives none. */
export function hintsOf(text: string | undefined): readonly Hint[] {
  try {
    return text === undefined ? [] : fieldsOf(host.fromBase64(text));
  } catch {
    return [];
  }
}

function fieldsOf(bytes: Uint8Array): Hint[] {
  const view = viewOf(bytes), start = view.getInt32(0, true) === -1 ? 8 : 4;
  const message = new Metadata(view, start, bytes.length - start);
  const tables = (table: number, slot: number): number[] =>
    message.items(table, slot).map((item) => message.follow(item));
  const byteAt = (table: number, slot: number): number | undefined => {
    const at = message.slot(table, slot);
    return at && message.view.getUint8(at);
  };
  const fieldOf = (field: number): Hint => {
    const typeId = byteAt(field, FIELD.typeId)!, type = message.child(field, FIELD.type);
    const coded = message.slot(field, FIELD.dictionary) !== undefined;
    const ordered = coded && byteAt(message.child(field, FIELD.dictionary), ORDERED);
    const size = typeId === ID.fixedList && message.slot(type, 0);
    const pairs = tables(field, FIELD.metadata);
    return {
      name: message.text(field, FIELD.name),
      typeId,
      parameter: size
        ? message.view.getInt32(size, true)
        : byteAt(type, 0) ?? DEFAULT_UNIT.get(typeId),
      dictionary: ordered ? "ordered" : coded ? "unordered" : undefined,
      metadata: new Map(pairs.map((pair) => [message.text(pair, KEY), message.text(pair, VALUE)])),
      children: tables(field, FIELD.children).map(fieldOf),
    };
  };
  return tables(message.child(message.root, HEADER), FIELDS).map(fieldOf);
}
