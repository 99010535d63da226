import type { Data, Dictionary, Field, FixedSizeBinary, Vector } from "apache-arrow";
import { host } from "../../platform/host.ts";
import { type Bitmap, isPresent } from "../bitmap.ts";
import type { ColumnData, FixedArray, TextData } from "../column_data.ts";
import { concatColumns } from "../concat.ts";
import { columnOfScalars, missingColumn } from "../scalars.ts";
import { showValue } from "../show_value.ts";
import { takeColumn } from "../take.ts";
import { chooseEncoding, textColumn, toDictionary } from "../text/encodings.ts";
import { makeOffsets, type Texts, TextsBuilder } from "../text/texts.ts";
import { isUtf8, viewOf } from "../text/utf8.ts";
import { asBinary, asFactor } from "../text_types.ts";
import { valuesOf } from "../to_values.ts";
import { type DataType, type FactorType, isFactor } from "../types.ts";
import { ID, notedType } from "./arrow_types.ts";
import { damage, type Decoder, decodeWithin, Refusal, storageOf } from "./decoder.ts";

const VIEW_BYTES = 16;
const INLINE_BYTES = 12;
const UUID_BYTES = 16;

/** Reads any of Arrow's layouts of text. Values that seldom repeat keep Arrow's own bytes. */
export function textDecoder(type: "string" | "binary" = "string"): Decoder {
  return {
    type,
    decode(data, validity) {
      const viewed = [ID.utf8View, ID.binaryView].includes(data.typeId as never);
      const read = data.typeId as number === ID.fixedBinary
        ? textsOfWidth
        : viewed
        ? textsOfViews
        : textsOfRuns;
      const column = chooseEncoding(textColumn(read(data, validity), null, validity));
      if (type === "binary") return asBinary(column);
      if (isUtf8(column.texts)) return column;
      throw new Refusal(SyntaxError, "it holds bytes that are not UTF-8");
    },
  };
}

/** The `length + 1` offsets of text or lists, as numbers. */
export function offsetsOf({ valueOffsets, length }: Data): Int32Array | Float64Array {
  const offsets = (valueOffsets as Int32Array | BigInt64Array).subarray(0, length + 1);
  if (offsets instanceof Int32Array) return offsets;
  const words = new Uint32Array(offsets.buffer, offsets.byteOffset, 2 * offsets.length);
  const numbers = new Float64Array(offsets.length);
  for (let i = 0; i < numbers.length; i++) numbers[i] = words[2 * i + 1] * 2 ** 32 + words[2 * i];
  return numbers;
}

function textsOfRuns(data: Data, validity: Bitmap | null): Texts {
  const bytes = data.values as Uint8Array, offsets = offsetsOf(data), { length } = data;
  // Arrow lets a missing row hold any bytes, and apache-arrow may store no offsets for it.
  let shareable = offsets.length === length + 1 && length > 0;
  for (let row = 0; row < length; row++) {
    const from = offsets[row], to = offsets[row + 1];
    const inRange = from >= 0 && from <= to && to <= bytes.length;
    if (!isPresent(validity, row)) shareable &&= inRange && from === to;
    else if (!inRange) throw damage("an offset is out of range");
  }
  if (shareable) {
    const narrow = offsets instanceof Float64Array && offsets[length] < 2 ** 31;
    return { bytes, offsets: narrow ? new Int32Array(offsets) : offsets, distinct: false };
  }
  const builder = new TextsBuilder(length), view = viewOf(bytes);
  for (let row = 0; row < length; row++) {
    if (isPresent(validity, row)) builder.add(view, offsets[row], offsets[row + 1]);
    else builder.close(builder.end);
  }
  return builder.finish();
}

function textsOfWidth(data: Data, validity: Bitmap | null): Texts {
  const { byteWidth } = data.type as FixedSizeBinary,
    bytes = storageOf<Uint8Array>(data, validity, byteWidth);
  const offsets = makeOffsets(data.length, bytes.length).map((_, row) => row * byteWidth);
  return { bytes, offsets, distinct: false };
}

function textsOfViews(data: Data, validity: Bitmap | null): Texts {
  const views = storageOf<Uint8Array>(data, validity, VIEW_BYTES);
  const fields = viewOf(views), buffers = data.variadicBuffers.map(viewOf);
  const builder = new TextsBuilder(data.length);
  for (let row = 0; row < data.length; row++) {
    const at = row * VIEW_BYTES, size = isPresent(validity, row) ? fields.getUint32(at, true) : 0;
    const inline = size <= INLINE_BYTES;
    const bytes = inline ? fields : buffers[fields.getUint32(at + 8, true)];
    const from = inline ? at + 4 : fields.getUint32(at + 12, true);
    if (!(from + size <= bytes?.byteLength)) throw damage("an offset is out of range");
    builder.add(bytes, from, from + size);
  }
  return builder.finish();
}

/** Reads what `inner` gives as text as a factor. */
export function factorDecoder(inner: Decoder, type: FactorType): Decoder {
  return {
    type,
    decode: (data, validity) =>
      asFactor(inner.decode(data, validity) as TextData, type, (_, text, problem) => {
        throw new Refusal(RangeError, `it holds ${showValue(text)}, which is ${problem}`);
      }),
  };
}

/** Reads 16 bytes as the usual text of a UUID. */
export function uuidDecoder(): Decoder {
  return {
    type: "string",
    decode(data, validity) {
      const bytes = storageOf<Uint8Array>(data, validity, UUID_BYTES);
      const textAt = (_: unknown, row: number): string | null =>
        isPresent(validity, row)
          ? host.toHex(bytes.subarray(row * UUID_BYTES, (row + 1) * UUID_BYTES))
            .replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-")
          : null;
      return columnOfScalars(Array.from({ length: data.length }, textAt), "string");
    },
  };
}

/** Reads an Arrow dictionary, whose entries `inner` reads, as the values that it stands for. */
export function dictionaryDecoder(inner: Decoder): Decoder {
  // Batches share a dictionary, or the chunks of one that grows.
  const chunks = new WeakMap<Data, ColumnData>();
  let last: { vector: Vector | undefined; entries: ColumnData; inOrder: boolean } | undefined;
  const load = (vector: Vector | undefined): NonNullable<typeof last> => {
    const parts = (vector?.data ?? []).map((chunk) => {
      if (!chunks.has(chunk)) chunks.set(chunk, decodeWithin(inner, chunk, null));
      return chunks.get(chunk)!;
    });
    const joined = concatColumns([missingColumn(inner.type, 0), ...parts]);
    const entries = joined.kind === "text" ? toDictionary(joined) : joined;
    const inOrder = entries.kind === "text" && entries.validity === null &&
      entries.codes!.every((code, i) => code === i);
    return { vector, entries, inOrder };
  };
  return {
    type: inner.type,
    decode(data, validity) {
      if (last === undefined || last.vector !== data.dictionary) last = load(data.dictionary);
      const { entries, inOrder } = last, { length } = data;
      const indices = storageOf<FixedArray>(data, validity);
      const codes = indices instanceof Int32Array ? indices : new Int32Array(length);
      for (let row = 0; row < length; row++) {
        const index = Number(indices[row]);
        if (codes !== indices) codes[row] = index;
        if (index >= 0 && index < entries.length || !isPresent(validity, row)) continue;
        throw damage("a dictionary index is out of range");
      }
      if (inOrder && entries.kind === "text") return { ...entries, length, validity, codes };
      return takeColumn(entries, codes.map((code, row) => isPresent(validity, row) ? code : -1));
    },
  };
}

export function isText(typeId: number): boolean {
  return typeId === ID.utf8 || typeId === ID.largeUtf8 || typeId === ID.utf8View;
}

/**
 * The factor that an ordered dictionary of text stands for. Arrow's type lacks the levels, so they
 * come from `chunks` of the column.
 */
export function orderedType(field: Field, chunks: readonly Data[]): FactorType | undefined {
  const { typeId, isOrdered, dictionary } = field.type as Dictionary;
  if (typeId !== ID.dictionary || !isOrdered || !isText(dictionary.typeId)) return undefined;
  const entries = new Set(chunks.flatMap((chunk) => chunk.dictionary?.data ?? []));
  try {
    const texts = [...entries].flatMap((part) => valuesOf(decodeWithin(textDecoder(), part, null)));
    return factorOfLevels(texts, notedType(field));
  } catch (error) {
    // Reading the column meets the same fault, and names it.
    if (!(error instanceof Refusal)) throw error;
  }
}

/** A factor of the distinct `texts`. With none, as in a file of no rows, the `noted` one stands. */
export function factorOfLevels(texts: readonly unknown[], noted?: DataType): FactorType {
  const factor = Object.freeze([...new Set(texts)].filter((text) => typeof text === "string"));
  const isNoted = noted !== undefined && isFactor(noted) && factor.length === 0;
  return isNoted ? noted : Object.freeze({ factor });
}
