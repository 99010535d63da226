/**
 * apache-arrow knows neither run-end encoding nor list views. In the schema's bytes they are renamed
 * to structs, so that it reads their children's types. Their data is then loaded here, as dictionaries.
 */

import {
  type Data,
  type DataType,
  Dictionary,
  Field,
  Int32,
  List,
  makeData,
  Vector,
} from "apache-arrow";
import { VectorLoader } from "apache-arrow/visitor/vectorloader";
import { ID } from "../../columns/arrow/arrow_types.ts";
import { isPresent } from "../../columns/bitmap.ts";
import { offsetsOfSizes } from "../../columns/lists.ts";
import type { FieldName } from "./metadata.ts";

const RUN_ENDS = 22, LIST_VIEW = 25, LARGE_LIST_VIEW = 26;

/** The methods by which a `VectorLoader` takes a batch's nodes and buffers in turn. */
interface Loader {
  visit(node: Field | DataType): Data;
  nextFieldNode(): { length: number; nullCount: number };
  readNullBitmap(type: DataType, nullCount: number): Uint8Array;
  readData(type: DataType): Uint8Array;
}

const loaders = new WeakMap<DataType, (loader: Loader) => Data>();
/** A file's own dictionaries have ids from 0 up. */
let lastId = -1;

function isNewer({ typeId }: FieldName): boolean {
  return typeId === RUN_ENDS || typeId === LIST_VIEW || typeId === LARGE_LIST_VIEW;
}

/** Changes `bytes` so that apache-arrow reads the schema, and says whether that took a change. */
export function disguise(bytes: Uint8Array, fields: readonly FieldName[]): boolean {
  for (const field of fields.filter(isNewer)) bytes[field.typeAt - bytes.byteOffset] = ID.struct;
  return fields.map((field) => disguise(bytes, field.children) || isNewer(field)).includes(true);
}

function coded(type: Dictionary, codes: Int32Array, entries: Data): Data {
  return makeData({ type, length: codes.length, data: codes, dictionary: new Vector([entries]) });
}

function runEndType([ends, values]: readonly Field[]): DataType {
  const type = new Dictionary(values.type, new Int32(), lastId--);
  loaders.set(type, (loader) => {
    const { length } = loader.nextFieldNode(), runs = loader.visit(ends);
    const codes = new Int32Array(length);
    let row = 0;
    for (let run = 0; run < runs.length && row < length; run++) {
      const end = Number(runs.values[run]);
      if (!(end > row)) throw new SyntaxError("its runs are out of order");
      codes.fill(run, row, row = end);
    }
    if (row < length) throw new SyntaxError("its runs end too soon");
    return coded(type, codes, loader.visit(values));
  });
  return type;
}

function listViewType(item: Field, large: boolean): DataType {
  const codeType = new Dictionary(item.type, new Int32(), lastId--);
  const type = new List(new Field(item.name, codeType, true));
  loaders.set(type, (loader) => {
    const { length, nullCount } = loader.nextFieldNode();
    const nullBitmap = loader.readNullBitmap(type, nullCount);
    const [starts, sizes] = [loader.readData(type), loader.readData(type)].map((bytes) => {
      const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
      return (row: number): number =>
        large ? Number(view.getBigUint64(8 * row, true)) : view.getUint32(4 * row, true);
    });
    const entries = loader.visit(item);
    const validity = nullCount > 0 ? { bytes: nullBitmap, offset: 0 } : null;
    const valueOffsets = offsetsOfSizes(length, (row) => {
      if (!isPresent(validity, row)) return 0;
      if (starts(row) + sizes(row) <= entries.length) return sizes(row);
      throw new SyntaxError("a list is out of range");
    });
    const codes = new Int32Array(valueOffsets[length]);
    for (let row = 0, at = 0; row < length; row++) {
      for (let code = starts(row); at < valueOffsets[row + 1]; at++) codes[at] = code++;
    }
    const child = coded(codeType, codes, entries);
    return makeData({ type, length, nullCount, nullBitmap, valueOffsets, child } as never);
  });
  return type;
}

/** Gives each disguised field a type that {@link withNewerLayouts} loads. */
export function retype(fields: readonly Field[], facts: readonly FieldName[]): void {
  fields.forEach((field, i) => {
    const children: Field[] = field.type.children ?? [], { typeId } = facts[i];
    retype(children, facts[i].children);
    if (!isNewer(facts[i])) return;
    const type = typeId === RUN_ENDS
      ? runEndType(children)
      : listViewType(children[0], typeId === LARGE_LIST_VIEW);
    Object.assign(field, { type });
  });
}

/** Runs `read` with our loaders in apache-arrow, which the script may use too. */
export function withNewerLayouts<T>(read: () => T): T {
  const prototype = VectorLoader.prototype as unknown as Loader, { visit } = prototype;
  prototype.visit = function (node): Data {
    return loaders.get(node instanceof Field ? node.type : node)?.(this) ?? visit.call(this, node);
  };
  try {
    return read();
  } finally {
    prototype.visit = visit;
  }
}
