import { ID } from "../../columns/arrow/arrow_types.ts";
import { ColumnReader, type Origin } from "../../columns/arrow/from_arrow.ts";
import { packBitmap } from "../../columns/bitmap.ts";
import type { ColumnData, Scalar } from "../../columns/column_data.ts";
import { columnOfScalars, missingColumn } from "../../columns/scalars.ts";
import { quote } from "../../columns/show_value.ts";
import { sliceColumn, takeColumn } from "../../columns/take.ts";
import { textColumn } from "../../columns/text/encodings.ts";
import { isUtf8 } from "../../columns/text/utf8.ts";
import { type DataType, isTextType, type ScalarType } from "../../columns/types.ts";
import { indexColumn, type RangeIndex } from "../pandas.ts";
import { damagedFile } from "../signature.ts";
import { assemble } from "./decode/assemble.ts";
import { decodeChunk, type DecodedChunk } from "./decode/chunk.ts";
import { NanosecondsError } from "./decode/leaf_data.ts";
import type { Chunk } from "./footer.ts";
import type { Input, ParquetFile } from "./input.ts";
import { type Page, pagesOf } from "./pages.ts";
import { leavesOf, type Node } from "./schema.ts";

/** A column that a reader gives, and the options that chose its type. */
export interface Wanted {
  readonly name: string;
  readonly type: DataType;
  readonly asked?: DataType;
  readonly integers?: "bigint" | "number";
}

/** Where a piece's rows of one column come from. */
export type Part =
  | { readonly kind: "stored"; readonly node: Node; readonly chunks: readonly Chunk[] }
  | { readonly kind: "index"; readonly index: RangeIndex; readonly firstRow: number }
  | { readonly kind: "constant"; readonly value: Scalar | null };

/** Rows `[from, to)` of one row group, as plain data for a host or device decoder. */
export interface Piece {
  readonly file: ParquetFile;
  /** The rows of the whole group. */
  readonly rows: number;
  readonly from: number;
  readonly to: number;
  /** One for each wanted column. */
  readonly parts: readonly Part[];
}

/** A chunk's bytes on their way to values. Fresh memory would cost as much as reading them. */
let scratch = new Uint8Array(0);
const MOST_KEPT = 2 ** 24;

/** The bytes are only lent, until the next chunk is read. */
export function readChunk(input: Pick<Input, "read">, chunk: Chunk): Uint8Array {
  if (chunk.size > MOST_KEPT) return input.read(chunk);
  if (chunk.size > scratch.length) scratch = new Uint8Array(2 * chunk.size);
  return input.read(chunk, scratch);
}

export function originOf({ name, asked, integers }: Omit<Wanted, "type">, label: string): Origin {
  return { label, types: new Map(asked === undefined ? [] : [[name, asked]]), integers };
}

export function damagedColumn(name: string, { label }: ParquetFile, cause: unknown): SyntaxError {
  return damagedFile(`column ${quote(name)} of ${label}`, "Parquet", cause);
}

/** Decodes one part of `piece`. Values that need no converting may be put straight in `room`. */
export function decodePart(
  input: Pick<Input, "read">,
  piece: Piece,
  part: Part,
  wanted: Wanted,
  room?: Uint8Array,
): ColumnData {
  const { file, from, to } = piece, { name, type } = wanted, origin = originOf(wanted, file.label);
  if (part.kind === "index") {
    return indexColumn(part.index, part.firstRow + from, part.firstRow + to, origin);
  }
  if (part.kind === "constant") {
    if (part.value === null) return missingColumn(type, to - from);
    return takeColumn(columnOfScalars([part.value], type as ScalarType), new Int32Array(to - from));
  }

  const { node } = part, decoded = new Map<Node, DecodedChunk>();
  let first = 0, arrow: ReturnType<typeof assemble>;
  try {
    leavesOf(node).forEach((leaf, i) => {
      const chunk = part.chunks[i], bytes = readChunk(input, chunk);
      let pages = pagesOf(chunk, bytes);
      if (leaf === node) ({ pages, first } = pagesWithin(pages, from, to));
      decoded.set(
        leaf,
        decodeChunk(leaf, pages, bytes, leaf === node && first === from ? room : undefined),
      );
    });
    arrow = assemble(node, decoded, wanted.asked === undefined);
    if (!node.leaf && arrow.data.length !== piece.rows) {
      throw new SyntaxError(`${arrow.data.length} rows are stored, not ${piece.rows}`);
    }
  } catch (error) {
    if (!(error instanceof NanosecondsError)) throw damagedColumn(name, file, error);
    throw new RangeError(
      `Cannot read column ${quote(name)} of ${file.label}: it holds nanoseconds, and a timestamp ` +
        'keeps only microseconds. In the `types` option, "timestamp" drops the nanoseconds',
    );
  }
  const coded = type === "string" && node.leaf ? codedText(node, decoded.get(node)!) : undefined;
  if (coded !== undefined) return sliceColumn(coded, from - first, to - first);
  // The whole file, or all the files, settled whether an ordered dictionary is a factor.
  const settled = node.dictionary === "ordered" && isTextType(type);
  const reader = new ColumnReader(
    arrow.field,
    settled ? originOf({ ...wanted, asked: type }, file.label) : origin,
  );
  reader.add(arrow.data);
  return sliceColumn(reader.finish(), from - first, to - first);
}

/** Its entries are not yet known to be distinct: whoever joins the parts hashes them, once. */
function codedText({ type }: Node, { values, present }: DecodedChunk): ColumnData | undefined {
  if (
    !("texts" in values && values.codes) || type.typeId === ID.decimal || type.typeId === ID.null ||
    !isUtf8(values.texts)
  ) return undefined;
  return textColumn(values.texts, values.codes, present && packBitmap(present));
}

/** The pages of a flat column that rows `[from, to)` need, and the row that they start at. */
export function pagesWithin(
  all: readonly Page[],
  from: number,
  to: number,
): { pages: Page[]; first: number } {
  let first = 0, end = 0;
  const pages = all.filter(({ kind, count }) => {
    if (kind === "dictionary") return true;
    if ((end += count) <= from) first = end;
    return end > from && end - count < to;
  });
  return { pages, first };
}
