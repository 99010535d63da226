import { isPresent } from "./bitmap.ts";
import type { FixedData, TextData } from "./column_data.ts";
import { quote } from "./show_value.ts";
import { type DictionaryData, toDictionary } from "./text/encodings.ts";
import { makeOffsets, textAt, textCount, type Texts, textsOf } from "./text/texts.ts";
import type { FactorType } from "./types.ts";

// Factors and binary on the host, where both are kept as text.

const LISTED = 12;
const levels = new WeakMap<FactorType, { texts: Texts; codes: Map<string, number> }>();

/** The levels as a dictionary, and the number of each. */
export function levelsOf(type: FactorType): { texts: Texts; codes: ReadonlyMap<string, number> } {
  if (!levels.has(type)) {
    const codes = new Map(type.factor.map((level, code) => [level, code]));
    levels.set(type, { texts: textsOf(type.factor, true), codes });
  }
  return levels.get(type)!;
}

/** What a value of `type` has to be, for a message. */
export function describeLevels({ factor }: FactorType): string {
  const rest = factor.length > LISTED ? ` and ${factor.length - LISTED} more` : "";
  return `one of the levels ${factor.slice(0, LISTED).map(quote).join(", ")}${rest}`;
}

export function factorOfCodes({ length, validity, values }: FixedData, type: FactorType): TextData {
  const { texts } = levelsOf(type);
  return { kind: "text", type, length, validity, texts, codes: values as Int32Array };
}

function notALevel(_row: number, text: string, problem: string): never {
  throw new RangeError(`Cannot make a factor: ${quote(text)} is ${problem}`);
}

/** Text as a factor whose codes are the numbers of its levels. `refuse` gets a row that has none. */
export function asFactor(
  data: TextData,
  type: FactorType,
  refuse: (row: number, text: string, problem: string) => never = notALevel,
): DictionaryData {
  const { texts, codes: codeOf } = levelsOf(type);
  if (data.texts === texts && data.codes !== null) return { ...data, type, codes: data.codes };
  const { length, validity, texts: entries, codes: old } = toDictionary(data);
  // Only the entries in use need be levels.
  const known = new Int32Array(textCount(entries)).fill(-1), codes = new Int32Array(length);
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row)) continue;
    if (known[old[row]] < 0) {
      const text = textAt(entries, old[row]);
      known[old[row]] = codeOf.get(text) ?? refuse(row, text, `not ${describeLevels(type)}`);
    }
    codes[row] = known[old[row]];
  }
  return { kind: "text", type, length, validity, texts, codes };
}

/** Entries of any bytes as a `binary` column, in which a byte over 127 takes two. */
export function asBinary(raw: TextData): TextData {
  const { bytes, offsets } = raw.texts, count = textCount(raw.texts);
  let size = 0;
  for (let at = offsets[0]; at < offsets[count]; at++) size += 1 + (bytes[at] >> 7);
  if (size === offsets[count] - offsets[0]) return { ...raw, type: "binary" };
  const wide = new Uint8Array(size), ends = makeOffsets(count, size);
  for (let entry = 0, to = 0; entry < count; ends[++entry] = to) {
    for (let at = offsets[entry]; at < offsets[entry + 1]; at++) {
      if (bytes[at] > 127) wide[to++] = 0xc0 | bytes[at] >> 6;
      wide[to++] = bytes[at] & (bytes[at] > 127 ? 0xbf : 0xff);
    }
  }
  return { ...raw, type: "binary", texts: { ...raw.texts, bytes: wide, offsets: ends } };
}

/** The bytes that the entries of a `binary` column stand for. */
export function rawBytes(texts: Texts): Texts {
  const { bytes, offsets } = texts, count = textCount(texts);
  const raw = new Uint8Array(offsets[count] - offsets[0]), ends = makeOffsets(count, raw.length);
  for (let entry = 0, to = 0; entry < count; ends[++entry] = to) {
    for (let at = offsets[entry]; at < offsets[entry + 1]; at++) {
      raw[to++] = bytes[at] > 127 ? bytes[at] << 6 | bytes[++at] & 0x3f : bytes[at];
    }
  }
  return { ...texts, bytes: raw.subarray(0, ends[count]), offsets: ends };
}

/** Bytes as the scalar of a `binary` value. */
export function textOfBytes(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += 4096) {
    text += String.fromCharCode(...bytes.subarray(at, at + 4096));
  }
  return text;
}

export function bytesOfText(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}
