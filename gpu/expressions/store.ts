import { type DataType, isScalar, isStruct, type ScalarType } from "../../columns/types.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { type Dictionary, NO_TEXT } from "../storage/dictionaries.ts";
import { isSigned, layoutOf, slotWidths, widthOf } from "../storage/layout.ts";
import { allocateVectors, type Width } from "../storage/vector.ts";
import { type Bounds, narrowestWidth } from "../storage/statistics.ts";
import { type Stored, storedOf } from "../storage/stored.ts";
import { fieldOf } from "./nested.ts";
import { bitsOf, type Value } from "./value.ts";

/** What is known of the values to be stored. */
export interface Knowledge {
  readonly dictionary?: Dictionary;
  readonly bounds?: Bounds;
}

/** The payload that a scalar needs: for a whole number, the narrowest that its bounds allow. */
export function encodingOf(
  type: ScalarType,
  { dictionary = NO_TEXT, bounds }: Knowledge,
): { width: Width; signed: boolean } {
  const known = type === "string" ? { min: 0n, max: BigInt(dictionary.count) } : bounds;
  if (known && "min" in known && narrowestWidth(known) < widthOf(type)) {
    return { width: narrowestWidth(known), signed: known.min < 0n };
  }
  return { width: widthOf(type), signed: isSigned(type) };
}

/** Makes `pass` write `value` to a new column. */
export function storeValue(
  pass: RowPass,
  type: DataType,
  value: Value,
  known: Knowledge = {},
): Stored {
  const { present, words } = value, { dictionary, bounds } = known;
  const write = (widths: readonly Width[], from: number, selector?: string): Partial<Stored> => {
    const vectors = allocateVectors(pass.job, pass.rows, selector ? [...widths, 1] : widths);
    widths.forEach((width, i) => {
      const used = words.slice(from + 2 * i, from + 2 * i + (width === 8 ? 2 : 1));
      const zero = width === 8 ? "vec2u()" : "0u";
      pass.write(vectors[i], `select(${zero}, ${bitsOf({ words: used })}, ${present})`);
    });
    if (selector) pass.write(vectors[widths.length], selector);
    return {
      payload: vectors.slice(0, widths.length),
      selectors: vectors[widths.length],
      dictionary,
    };
  };
  const selector = present === "true" ? undefined : `u32(${present})`;

  if (isScalar(type)) {
    const { width, signed } = encodingOf(type, known);
    const statistics = new Map(bounds ? [["", bounds]] : []);
    return storedOf(type, pass.rows, { ...write([width], 0, selector), signed, statistics });
  }
  if (isStruct(type)) {
    const children = layoutOf(type).parts.map((field, i) =>
      storeValue(pass, field.type, fieldOf(pass, type, value, i), { dictionary })
    );
    return storedOf(type, pass.rows, { ...write([], 0, selector), children });
  }
  return storedOf(
    type,
    pass.rows,
    write(slotWidths(type), 1, `select(0u, ${words[0]}, ${present})`),
  );
}
