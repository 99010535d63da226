/** Host columns to and from the words of `layout.ts`, row after row, for unions and lookup tables. */

import { isPresent, packBitmap } from "../../columns/bitmap.ts";
import {
  ARRAY_OF,
  type ColumnData,
  type NumberArray,
  type TextData,
  wordsOf,
} from "../../columns/column_data.ts";
import type { Texts } from "../../columns/text/texts.ts";
import {
  type DataType,
  isScalar,
  isStruct,
  isTextType,
  type UnionType,
} from "../../columns/types.ts";
import { layoutOf, widthOf, wordCount } from "./layout.ts";

/** The words of a column that holds no list. `codesOf` gives those of its text. */
export function hostWords(data: ColumnData, codesOf?: (text: TextData) => Int32Array): Uint32Array {
  const { length, validity } = data, stride = wordCount(data.type);
  const words = new Uint32Array(length * stride);
  if (data.kind === "fixed") {
    words.set(widthOf(data.type) < 4 ? data.values as NumberArray : wordsOf(data.values));
  } else if (data.kind === "text") {
    words.set(codesOf!(data));
  } else if (data.kind === "struct") {
    const { parts, selectorsAt } = layoutOf(data.type);
    data.fields.forEach((field, i) => {
      const from = hostWords(field, codesOf), count = wordCount(field.type), { at } = parts[i];
      for (let row = 0; row < length; row++) {
        if (!isPresent(field.validity, row)) continue;
        for (let j = 0; j < count; j++) words[row * stride + at + j] = from[row * count + j];
        words[row * stride + selectorsAt + (i >> 2)] |= 1 << 8 * (i & 3);
      }
    });
  } else if (data.kind === "union") {
    const members = data.members.map((member) => hostWords(member, codesOf));
    const counts = data.members.map((member) => wordCount(member.type));
    for (let row = 0; row < length; row++) {
      if (!isPresent(validity, row)) continue;
      const tag = data.tags[row], count = counts[tag], first = data.offsets[row] * count;
      words[row * stride] = tag + 1;
      for (let j = 0; j < count; j++) words[row * stride + 1 + j] = members[tag][first + j];
    }
  }
  return words;
}

/** The column whose rows start at `starts` in `words`. A start of -1 is a missing row. */
export function columnOfWords(
  type: DataType,
  words: Uint32Array,
  starts: Float64Array,
  texts: Texts,
): ColumnData {
  const { length } = starts, present = new Uint8Array(length);
  for (let row = 0; row < length; row++) present[row] = +(starts[row] >= 0);
  const rows = { length, validity: packBitmap(present) };
  if (isScalar(type)) {
    const count = wordCount(type), own = new Int32Array(length * count);
    for (let row = 0; row < length; row++) {
      for (let j = 0; present[row] && j < count; j++) own[row * count + j] = words[starts[row] + j];
    }
    if (isTextType(type)) {
      return { kind: "text", type, ...rows, codes: own, texts };
    }
    const values = new ARRAY_OF[type](
      widthOf(type) < 4 ? new ArrayBuffer(length * widthOf(type)) : own.buffer,
    );
    if (widthOf(type) < 4) (values as NumberArray).set(own);
    return { kind: "fixed", type, ...rows, values };
  }

  const { parts, selectorsAt } = layoutOf(type);
  if (isStruct(type)) {
    const fields = parts.map((field, i) => {
      const fieldStarts = starts.map((start) =>
        start >= 0 && words[start + selectorsAt + (i >> 2)] >>> 8 * (i & 3) & 1
          ? start + field.at
          : -1
      );
      return columnOfWords(field.type, words, fieldStarts, texts);
    });
    return { kind: "struct", type, ...rows, fields };
  }

  const tags = new Int8Array(length), offsets = new Int32Array(length);
  const counts = new Int32Array(parts.length);
  for (let row = 0; row < length; row++) {
    if (present[row]) offsets[row] = counts[tags[row] = words[starts[row]] - 1]++;
  }
  const memberStarts = Array.from(counts, (count) => new Float64Array(count));
  for (let row = 0; row < length; row++) {
    if (present[row]) memberStarts[tags[row]][offsets[row]] = starts[row] + 1;
  }
  const members = parts.map((part, i) => columnOfWords(part.type, words, memberStarts[i], texts));
  return { kind: "union", type: type as UnionType, ...rows, tags, offsets, members };
}
