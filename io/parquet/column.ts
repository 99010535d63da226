import * as arrow from "apache-arrow";
import { readParquet, readSchema } from "parquet-wasm/bundler";
import { TYPE_KEY } from "../../columns/arrow/arrow_types.ts";
import { ColumnReader, type Origin } from "../../columns/arrow/from_arrow.ts";
import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData } from "../../columns/column_data.ts";
import type { DataType } from "../../columns/types.ts";
import { wordsOf } from "../../columns/words.ts";
import { mapTypes } from "../arrow/schemas.ts";
import { damagedFile } from "../signature.ts";
import {
  CHUNK,
  chunksOf,
  ELEMENT,
  encodeFooter,
  FILE,
  type Footer,
  MARK_BYTES,
  META,
  packGroup,
  PHYSICAL,
  type RandomAccess,
  rangeOf,
  rowCountOf,
  type StoredColumn,
} from "./footer.ts";
import { fieldsOfIpc, withHints } from "./hints.ts";
import { type Struct, WIRE } from "./thrift.ts";

const UUID = 14;
const BATCH_ROWS = 2 ** 18;

/**
 * One column of a file. The decoder is handed a small Parquet file of only the chunks that are
 * wanted, so it never holds more than those, and a column that it cannot read spoils no other.
 */
export class ParquetColumn {
  /** The column as the decoder gives it. */
  readonly field: arrow.Field;
  readonly type: DataType;
  readonly #origin: Origin;
  /** The footer of the small file, less its row groups. */
  readonly #footer: Struct;
  /** For times in Parquet's 96 bits, the footer that gives them in nanoseconds, which wrap. */
  readonly #nanosecondFooter: Struct | undefined;

  constructor(
    footer: Footer,
    readonly stored: StoredColumn,
    hint: arrow.Field | undefined,
    origin: Origin,
  ) {
    this.#origin = origin;
    const root = footer.file.structs(FILE.schema)[0].with(ELEMENT.children, WIRE.i32, 1);
    const bare = footer.file.without(FILE.orders, FILE.pairs)
      .withStructs(FILE.schema, [root, ...stored.elements]);
    let field = this.#fieldOf(bare, hint);
    if (stored.leaves.some((leaf) => leaf.number(ELEMENT.physical) === PHYSICAL.i96)) {
      this.#nanosecondFooter = bare;
      field = mapTypes(this.#fieldOf(bare, undefined), inMicroseconds);
    } else if (isText(field.type)) {
      const text = new arrow.Utf8();
      const coded = footer.groups.every((group) => isCoded(chunksOf(group, stored)[0]));
      field = field.clone({ type: coded ? new arrow.Dictionary(text, new arrow.Int32()) : text });
    } else if (stored.elements[0].struct(ELEMENT.logical).fields.has(UUID)) {
      field.metadata.set(TYPE_KEY, '"string"');
    }
    this.field = field.clone({ name: stored.name });
    this.type = new ColumnReader(this.field, origin).type;
    this.#footer = withHints(bare, [field]);
  }

  /** The column's rows in `runs` of row groups. Each run is decoded at once. */
  async read(input: RandomAccess, runs: readonly (readonly Struct[])[]): Promise<ColumnData> {
    const reader = new ColumnReader(this.field, this.#origin);
    for (const run of runs) {
      let end = MARK_BYTES.length;
      const groups = run.map((group) => {
        [group, end] = packGroup(group, chunksOf(group, this.stored), end);
        return group;
      });
      const pages = new Uint8Array(end);
      end = MARK_BYTES.length;
      for (const chunk of run.flatMap((group) => chunksOf(group, this.stored))) {
        const [start, length] = rangeOf(chunk);
        await input.read(start, pages.subarray(end, end += length));
      }
      const decoded = this.#decode(pages, this.#footer, groups);
      if (this.#nanosecondFooter && !this.#origin.types.has(this.stored.name)) {
        this.#checkNanoseconds(decoded, this.#decode(pages, this.#nanosecondFooter, groups));
      }
      for (const data of decoded) reader.add(data);
    }
    return reader.finish();
  }

  #fieldOf(bare: Struct, hint: arrow.Field | undefined): arrow.Field {
    try {
      const file = wholeFile(MARK_BYTES, hint ? withHints(bare, [hint]) : bare, []);
      return fieldsOfIpc(readSchema(file).intoIPCStream())[0].clone();
    } catch (error) {
      if (hint !== undefined) return this.#fieldOf(bare, undefined);
      throw this.#damaged(error);
    }
  }

  #decode(pages: Uint8Array, footer: Struct, groups: readonly Struct[]): arrow.Data[] {
    try {
      const table = readParquet(wholeFile(pages, footer, groups), { batchSize: BATCH_ROWS });
      const { batches, numRows } = arrow.tableFromIPC(table.intoIPCStream());
      const stated = groups.reduce((sum, group) => sum + rowCountOf(group), 0);
      if (numRows !== stated) throw new SyntaxError(`${numRows} rows are stored, not ${stated}`);
      return batches.map((batch) => batch.data.children[0]);
    } catch (error) {
      throw this.#damaged(error);
    }
  }

  #checkNanoseconds(coarse: readonly arrow.Data[], fine: readonly arrow.Data[]): void {
    coarse.forEach((data, i) => {
      this.#checkNanoseconds(data.children, fine[i].children);
      if (!arrow.DataType.isTimestamp(data.type) || `${data.type}` === `${fine[i].type}`) return;
      const [micros, nanos] = [data, fine[i]].map(({ values }) => wordsOf(values));
      const validity = data.nullCount > 0 ? { bytes: data.nullBitmap, offset: 0 } : null;
      for (let row = 0; row < data.length; row++) {
        if (Math.imul(micros[2 * row], 1000) === nanos[2 * row] || !isPresent(validity, row)) {
          continue;
        }
        throw new RangeError(
          `Cannot read ${this.#label()}: it holds nanoseconds, and a timestamp keeps only ` +
            'microseconds. In the `types` option, "timestamp" drops the nanoseconds',
        );
      }
    });
  }

  #label(): string {
    return `column ${JSON.stringify(this.stored.name)} of ${this.#origin.label}`;
  }

  #damaged(cause: unknown): Error {
    return damagedFile(this.#label(), "Parquet", cause);
  }
}

function inMicroseconds(type: arrow.DataType): arrow.DataType {
  const fine = arrow.DataType.isTimestamp(type) && type.unit === arrow.TimeUnit.NANOSECOND;
  return fine ? new arrow.TimestampMicrosecond(type.timezone) : type;
}

function isText(type: arrow.DataType): boolean {
  const { isDictionary, isUtf8, isLargeUtf8, isUtf8View } = arrow.DataType;
  if (isDictionary(type)) return isText(type.dictionary);
  return isUtf8(type) || isLargeUtf8(type) || isUtf8View(type);
}

/** Whether a chunk of text is mostly codes: plain text takes four bytes for its length alone. */
function isCoded(chunk: Struct): boolean {
  const meta = chunk.struct(CHUNK.meta);
  return meta.number(META.fullSize)! < 4 * meta.number(META.values)!;
}

/** `pages` begin with room for the file's mark. */
function wholeFile(pages: Uint8Array, footer: Struct, groups: readonly Struct[]): Uint8Array {
  const end = encodeFooter(footer, groups), file = new Uint8Array(pages.length + end.length);
  file.set(pages);
  file.set(MARK_BYTES);
  file.set(end, pages.length);
  return file;
}
