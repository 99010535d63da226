import type { Data, Dictionary, Field } from "apache-arrow";
import { valuesOf } from "../to_values.ts";
import { type DataType, type FactorType, isFactor } from "../types.ts";
import { ID, notedType } from "./arrow_types.ts";
import { textDecoder } from "./decode_text.ts";
import { decodeWithin, Refusal } from "./decoder.ts";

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
