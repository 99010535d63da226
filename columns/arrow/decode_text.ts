import type { Data, Vector } from "apache-arrow";
import { type Bitmap, isPresent } from "../bitmap.ts";
import type { ColumnData, FixedArray } from "../column_data.ts";
import { concatColumns } from "../concat.ts";
import { missingColumn } from "../missing.ts";
import { columnOfScalars } from "../scalars.ts";
import { takeColumn } from "../take.ts";
import { Utf8Dictionary } from "../utf8_dictionary.ts";
import { ID } from "./arrow_types.ts";
import { damage, type Decoder, decodeWithin, Refusal, storageOf } from "./decoder.ts";

const VIEW_BYTES = 16;
const INLINE_BYTES = 12;
const UUID_BYTES = 16;

/** Reads any of Arrow's layouts of text. All that one decoder gives shares one growing dictionary. */
export function textDecoder(): Decoder {
  const entries = new Utf8Dictionary();
  return {
    type: "string",
    decode(data, validity) {
      const { length } = data, codes = new Int32Array(length);
      const viewed = [ID.utf8View, ID.binaryView].includes(data.typeId as never);
      try {
        (viewed ? encodeViews : encodeRuns)(data, validity, entries, codes);
      } catch (error) {
        if (!(error instanceof TypeError)) throw error;
        throw new Refusal(SyntaxError, "it holds bytes that are not UTF-8");
      }
      const { dictionary } = entries;
      return { kind: "text", type: "string", length, validity, codes, dictionary };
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

function encodeRuns(
  data: Data,
  validity: Bitmap | null,
  entries: Utf8Dictionary,
  codes: Int32Array,
): void {
  const bytes = data.values as Uint8Array, offsets = offsetsOf(data);
  for (let row = 0; row < codes.length; row++) {
    if (!isPresent(validity, row)) continue;
    const from = offsets[row], to = offsets[row + 1];
    if (!(from >= 0 && from <= to && to <= bytes.length)) throw damage("an offset is out of range");
    codes[row] = entries.codeOf(bytes, from, to);
  }
}

function encodeViews(
  data: Data,
  validity: Bitmap | null,
  entries: Utf8Dictionary,
  codes: Int32Array,
): void {
  const views = storageOf<Uint8Array>(data, validity, VIEW_BYTES);
  const fields = new DataView(views.buffer, views.byteOffset, views.length);
  for (let row = 0; row < codes.length; row++) {
    if (!isPresent(validity, row)) continue;
    const at = row * VIEW_BYTES, size = fields.getUint32(at, true), inline = size <= INLINE_BYTES;
    const bytes = inline ? views : data.variadicBuffers[fields.getUint32(at + 8, true)];
    const from = inline ? at + 4 : fields.getUint32(at + 12, true);
    if (!(from + size <= bytes?.length)) throw damage("an offset is out of range");
    codes[row] = entries.codeOf(bytes, from, from + size);
  }
}

/** Reads 16 bytes as the usual text of a UUID. */
export function uuidDecoder(): Decoder {
  return {
    type: "string",
    decode(data, validity) {
      const bytes = storageOf<Uint8Array>(data, validity, UUID_BYTES);
      const textAt = (_: unknown, row: number): string | null =>
        isPresent(validity, row)
          ? bytes.subarray(row * UUID_BYTES, (row + 1) * UUID_BYTES).toHex()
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
    const entries = concatColumns([missingColumn(inner.type, 0), ...parts]);
    const inOrder = entries.kind === "text" && entries.validity === null &&
      entries.codes.every((code, i) => code === i);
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
