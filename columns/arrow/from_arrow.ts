import type { Data, Field, RecordBatch, Table as ArrowTable } from "apache-arrow";
import { checkType } from "../check_type.ts";
import type { ColumnData, Table } from "../column_data.ts";
import { concatColumns } from "../concat.ts";
import { missingColumn } from "../scalars.ts";
import { quote, showValue } from "../show_value.ts";
import {
  type DataType,
  formatType,
  isList,
  isScalar,
  isStruct,
  partsOf,
  sameType,
} from "../types.ts";
import { nameOfArrowType, nameOfField, notedType } from "./arrow_types.ts";
import { decoderOf, isBigint, repeatedName } from "./choose_decoder.ts";
import { periodDecoder } from "./decode_periods.ts";
import { orderedType } from "./decode_text.ts";
import { type Decoder, decodeWithin, Refusal } from "./decoder.ts";

/** The file that Arrow data came from, and the options of its reader. */
export interface Origin {
  readonly label: string;
  readonly types: ReadonlyMap<string, DataType>;
  readonly integers?: "bigint" | "number";
}

/** Reads one Arrow column, a chunk at a time. */
export class ColumnReader {
  readonly name: string;
  readonly type: DataType;
  readonly #origin: Origin | undefined;
  readonly #decoder: Decoder;
  readonly #parts: ColumnData[] = [];

  /** Throws if Lacuna lacks the field's type. An ordered dictionary needs its `chunks` now. */
  constructor(field: Field, origin?: Origin, chunks?: readonly Data[]) {
    this.name = nameOfField(field);
    this.#origin = origin;
    const asked = origin?.types.get(this.name) ?? (chunks && orderedType(field, chunks));
    const numbers = origin?.integers === "number";
    this.#decoder = this.#explaining(() => chooseDecoder(field, asked, numbers));
    this.type = this.#decoder.type;
  }

  add(chunk: Data): void {
    this.#parts.push(this.#explaining(() => decodeWithin(this.#decoder, chunk, null)));
  }

  /** The chunks end to end. A single one is not copied. The reader is of no further use. */
  finish(): ColumnData {
    return concatColumns([missingColumn(this.type, 0), ...this.#parts.splice(0)]);
  }

  #explaining<T>(step: () => T): T {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const name = quote(this.name);
      const problem = `Cannot read column ${name} of ${this.#origin?.label ?? "the Arrow data"}`;
      if (!this.#origin) throw new error.kind(`${problem}: ${error.message}`);
      const ways = error.ways.map(([type, effect]) =>
        `${type.startsWith("{") ? type : `"${type}"`} ${effect}`
      );
      const types = ways.length === 0 ? "" : `In the \`types\` option, ${ways.join(", and ")}. `;
      throw new error.kind(
        `${problem}: ${error.message}. ${types}The \`columns\` option reads around it`,
      );
    }
  }
}

function chooseDecoder(field: Field, asked: DataType | undefined, numbers: boolean): Decoder {
  const period = periodDecoder(field, asked);
  if (period !== undefined) return period;
  const noted = asked === undefined ? notedType(field) : undefined;
  // Another program may have changed the column and kept its metadata.
  const asNoted = noted && decoderOf(field.type, noted, {});
  if (asNoted && sameType(asNoted.type, noted)) {
    return numbers ? decoderOf(field.type, withNumbers(noted), { converted: true }) : asNoted;
  }

  const decoder = decoderOf(field.type, asked, { converted: true, numbers });
  if (asked !== undefined && !sameType(decoder.type, asked)) {
    throw new Refusal(
      TypeError,
      `it holds ${nameOfArrowType(field.type)}, which reads as ${formatType(decoder.type)} and ` +
        `not as ${formatType(asked)}. Use cast once it is read`,
      decoder.type === "duration" || decoder.type === "time"
        ? [[decoder.type, "reads it beside a schema, which has no such type"]]
        : [],
    );
  }
  try {
    checkType(decoder.type);
  } catch (error) {
    const reason = (error as Error).message.replace(/^.*?: /, "");
    throw new Refusal(TypeError, `Lacuna lacks the type ${nameOfArrowType(field.type)}: ${reason}`);
  }
  return decoder;
}

function withNumbers(type: DataType): DataType {
  if (isScalar(type)) return isBigint(type) ? "int" : type;
  if (isList(type)) return { ...type, list: withNumbers(type.list) };
  const parts = Object.fromEntries(partsOf(type).map(([name, part]) => [name, withNumbers(part)]));
  return isStruct(type) ? { struct: parts } : { ...type, union: parts };
}

/** The table that `readers` have read. */
export function tableOfReaders(readers: readonly ColumnReader[], rowCount: number): Table {
  return { rowCount, columns: new Map(readers.map((reader) => [reader.name, reader.finish()])) };
}

/** An apache-arrow table or record batch as columns, which share its storage where they can. */
export function tableOfArrow(source: ArrowTable | RecordBatch): Table {
  if (!Array.isArray(source?.schema?.fields)) {
    throw new TypeError(
      `Cannot read Arrow data from ${showValue(source)}: it is not a Table of apache-arrow`,
    );
  }
  const { fields } = source.schema;
  const repeated = repeatedName(fields);
  if (repeated !== undefined) {
    throw new TypeError(`Cannot read the Arrow data: two columns are named ${showValue(repeated)}`);
  }
  const batches = "batches" in source ? source.batches : [source];
  const readers = fields.map((field, i) =>
    new ColumnReader(field, undefined, batches.map(({ data }) => data.children[i]))
  );
  for (const batch of batches) {
    if (batch.numRows > 0) readers.forEach((reader, i) => reader.add(batch.data.children[i]));
  }
  return tableOfReaders(readers, source.numRows);
}
