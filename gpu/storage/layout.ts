/**
 * How a value without lists lies in 32-bit words, inside a pass and in a union's payload slots:
 *
 * - a scalar takes one word, or two with the low word first; narrow integers are extended;
 * - a struct has its fields in order, then a selector byte for each field;
 * - a union has its selector, then slots as wide as its widest member, which all members share.
 */

import { arrayOf } from "../../columns/column_data.ts";
import {
  type DataType,
  isInteger,
  isList,
  isScalar,
  isStruct,
  partsOf,
  type ScalarType,
  type StructType,
  type UnionType,
} from "../../columns/types.ts";
import type { Width } from "./vector.ts";

export interface Layout {
  readonly words: number;
  /** The fields or members, each with its first word. */
  readonly parts: readonly { readonly type: DataType; readonly at: number }[];
  /** A struct's first word of selector bytes. */
  readonly selectorsAt: number;
}

const layouts = new WeakMap<object, Layout>();

/** The bytes that a scalar takes before any narrowing. Text is a code. */
export function widthOf(type: ScalarType): Width {
  return arrayOf(type).BYTES_PER_ELEMENT as Width;
}

export function wordCount(type: DataType): number {
  return isScalar(type) ? widthOf(type) === 8 ? 2 : 1 : layoutOf(type).words;
}

export function layoutOf(type: DataType): Layout {
  const nested = type as StructType | UnionType;
  let layout = layouts.get(nested);
  if (layout === undefined) {
    const struct = isStruct(nested);
    let end = struct ? 0 : 1;
    const parts = partsOf(nested).map(([, part]) => {
      const at = struct ? end : 1;
      end = Math.max(end, at + wordCount(part));
      return { type: part, at };
    });
    layout = { words: end + (struct ? Math.ceil(parts.length / 4) : 0), parts, selectorsAt: end };
    layouts.set(nested, layout);
  }
  return layout;
}

/** The widths of the vectors that hold a union's slots: two words each, and one for an odd last. */
export function slotWidths(type: DataType): Width[] {
  const words = wordCount(type) - 1;
  return Array.from({ length: Math.ceil(words / 2) }, (_, i) => 2 * i + 1 < words ? 8 : 4);
}

/** Whether a value has codes. Text in a variable list belongs to its elements, which lie apart. */
export function holdsText(type: DataType): boolean {
  if (isScalar(type)) return type === "string";
  if (isList(type)) return type.size !== undefined && holdsText(type.list);
  return partsOf(type).some(([, part]) => holdsText(part));
}

/** Whether a scalar is a whole number with a sign. */
export function isSigned(type: DataType): boolean {
  return isInteger(type) && type[0] === "i";
}
