/** What the host can tell of pages before the device reads them. */

import { storageOf } from "../../../columns/logical.ts";
import { isInteger } from "../../../columns/types.ts";
import { conversionOf } from "../../../io/parquet/encoded.ts";
import { PHYSICAL } from "../../../io/parquet/leaf_types.ts";
import { ENCODING, type Page } from "../../../io/parquet/pages.ts";
import type { Wanted } from "../../../io/parquet/pieces.ts";
import type { Leaf, Node } from "../../../io/parquet/schema.ts";
import type { IntegerBounds } from "../../storage/statistics.ts";
import type { Slot } from "./loads.ts";
import { KIND } from "./records.ts";

/** The kind of a page's values, if the device reads it. */
export function kindOf({ encoding }: Page, { physical, width }: Leaf): number | undefined {
  const isBool = physical === PHYSICAL.bool;
  if (encoding === ENCODING.plain) return width === 0 ? KIND.lengths : KIND.plain;
  if (encoding === ENCODING.dictionary && !isBool) return KIND.codes;
  if (encoding === ENCODING.runs && isBool) return KIND.flags;
  if (encoding === ENCODING.split && width > 0 && !isBool) return KIND.split;
  const whole = physical === PHYSICAL.i32 || physical === PHYSICAL.i64;
  const ofLengths = encoding === ENCODING.deltaLengths || encoding === ENCODING.deltaBytes;
  return encoding === ENCODING.delta && whole || ofLengths && width === 0 ? KIND.deltas : undefined;
}

export function isReadable(page: Page, { leaf, definition }: Node): boolean {
  if (page.kind === "dictionary") return page.count * (leaf!.width || 4) <= page.fullSize;
  return kindOf(page, leaf!) !== undefined &&
    (definition === 0 || page.levelEncodings[1] === ENCODING.runs);
}

/** They let integers be written narrow at once, and device memory takes time to allocate. */
export function statedBounds(wanted: Wanted, chunks: readonly Slot[]): IntegerBounds | undefined {
  if (!isInteger(storageOf(wanted.type))) return undefined;
  let min = Infinity, max = -Infinity;
  for (const { chunk: { limits } } of chunks) {
    if (limits === undefined) return undefined;
    [min, max] = [Math.min(min, limits[0]), Math.max(max, limits[1])];
  }
  const hold = [...new Set(chunks.map(({ node }) => node))].every((node) => {
    const { step, signed, range: [least, most] } = conversionOf(node, wanted)!;
    return step === "none" && (signed || min >= 0) && least <= min && max <= most;
  });
  return hold ? { min: BigInt(min), max: BigInt(max) } : undefined;
}
