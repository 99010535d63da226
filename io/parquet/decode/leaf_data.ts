import { ID } from "../../../columns/arrow/arrow_types.ts";
import { packBitmap } from "../../../columns/bitmap.ts";
import { ARRAY_OF, type FixedArray, setInteger, wordsOf } from "../../../columns/column_data.ts";
import { type Offsets, takeTexts } from "../../../columns/text/texts.ts";
import type { FixedType } from "../../../columns/types.ts";
import { type ArrowType, PHYSICAL } from "../leaf_types.ts";
import type { Node } from "../schema.ts";
import type { Values } from "./values.ts";

/** A leaf's buffers, as apache-arrow names them. With `codes`, they are a dictionary's entries. */
export interface LeafData {
  readonly values: FixedArray;
  readonly valueOffsets?: Offsets;
  readonly codes?: Int32Array;
  /** The node's type, where the data adds to it. */
  readonly type?: ArrowType;
}

/** A 96-bit time has digits that a timestamp would lose. */
export class NanosecondsError extends Error {}

const JULIAN_1970 = 2_440_588, DAY_MICROS = 86_400_000_000;
/** Arrow's widest decimal has 32 bytes, and a writer may add one for the sign. */
const MOST_DECIMAL_BYTES = 64;

export function leafData({ type, leaf }: Node, stored: Values, exact: boolean): LeafData {
  const { physical, width } = leaf!;
  if (type.typeId === ID.decimal && physical >= PHYSICAL.bytes) {
    return bigEndianDecimals(type, stored, width);
  }
  if ("texts" in stored) {
    return { values: stored.texts.bytes, valueOffsets: stored.texts.offsets, codes: stored.codes };
  }
  const { bytes } = stored, { buffer, byteOffset, length } = bytes;
  const as = (name: FixedType): FixedArray =>
    new ARRAY_OF[name](
      buffer as ArrayBuffer,
      byteOffset,
      length / ARRAY_OF[name].BYTES_PER_ELEMENT,
    );
  if (physical === PHYSICAL.bool) {
    return { values: packBitmap(bytes)?.bytes ?? new Uint8Array(Math.ceil(length / 8)).fill(255) };
  }
  if (physical === PHYSICAL.i96) return { values: microsOf(wordsOf(bytes), exact) };
  if (type.typeId === ID.decimal) {
    return { values: as("u32"), type: { ...type, bitWidth: 8 * width } };
  }
  if (type.typeId === ID.float) {
    return { values: as((["u16", "f32", "f64"] as const)[type.precision!]) };
  }
  if (type.bitWidth === undefined) return { values: bytes };
  const name = `${type.isSigned === false ? "u" : "i"}${type.bitWidth}` as FixedType;
  return { values: type.bitWidth >= 32 ? as(name) : new ARRAY_OF[name as "i8"](wordsOf(bytes)) };
}

/** Each time is 8 bytes of nanoseconds, then 4 of its Julian day. */
function microsOf(words: Int32Array, exact: boolean): BigInt64Array {
  const micros = new BigInt64Array(words.length / 3), out = wordsOf(micros);
  for (let row = 0; row < micros.length; row++) {
    const nanos = words[3 * row + 1] * 2 ** 32 + (words[3 * row] >>> 0),
      days = words[3 * row + 2] - JULIAN_1970;
    if (exact && nanos % 1000 !== 0) throw new NanosecondsError();
    const ofDay = Math.floor(nanos / 1000), time = days * DAY_MICROS + ofDay;
    if (Math.abs(time) < 2 ** 52) setInteger(out, row, time);
    // Spark's own sum wraps for its farthest dates, and this one wraps back.
    else micros[row] = BigInt(days) * BigInt(DAY_MICROS) + BigInt(ofDay);
  }
  return micros;
}

/** Arrow's decimals are words, low first. */
function bigEndianDecimals(type: ArrowType, stored: Values, width: number): LeafData {
  let bytes: Uint8Array, offsets: Offsets | undefined;
  if ("texts" in stored) {
    const { texts, codes } = stored;
    ({ bytes, offsets } = codes
      ? takeTexts(texts, texts.offsets.length > 1 ? codes : codes.fill(-1))
      : texts);
    for (let i = 1; i < offsets.length; i++) width = Math.max(width, offsets[i] - offsets[i - 1]);
  } else {
    ({ bytes } = stored);
  }
  if (width > MOST_DECIMAL_BYTES) throw new SyntaxError(`a decimal has ${width} bytes`);
  const count = offsets ? offsets.length - 1 : bytes.length / width,
    size = 4 * Math.ceil((width || 1) / 4);
  const out = new Uint8Array(count * size);
  for (let row = 0, at = 0; row < count; row++) {
    const start = offsets ? offsets[row] : row * width,
      end = offsets ? offsets[row + 1] : start + width;
    const sign = end > start && bytes[start] > 127 ? 255 : 0;
    for (let i = end - 1; i >= end - size; i--) out[at++] = i >= start ? bytes[i] : sign;
  }
  return { values: new Uint32Array(out.buffer), type: { ...type, bitWidth: 8 * size } };
}
