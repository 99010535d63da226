import { hot } from "../../../columns/hot.ts";
import type { Texts } from "../../../columns/text/texts.ts";
import type { Cursor } from "./cursor.ts";
import { readRuns } from "./runs.ts";

/** A leaf's values in Arrow's layout: of one width, or runs of bytes that codes may pick from. */
export type Values = { readonly bytes: Uint8Array } | {
  readonly texts: Texts;
  readonly codes?: Int32Array;
};

/** Gathers the values of a chunk's pages, which hold only the present ones. */
export interface PageDecoder {
  readDictionary(cursor: Cursor, count: number): void;
  read(cursor: Cursor, encoding: number, count: number): void;
  /** Gives each value its row. `present` has a byte for each, unless all are. */
  finish(present: Uint8Array | null): Values;
}

/** Fills `codes` from a dictionary-encoded page, and checks them against the dictionary's `size`. */
export function readCodes(cursor: Cursor, size: number, codes: Int32Array): void {
  readRuns(cursor, cursor.byte(), codes);
  checkMargin(marginOf(codes, size - 1 | 0));
}

export function checkMargin(margin: number): void {
  if (margin < 0) throw new SyntaxError("a dictionary index is out of range");
}

/** Negative if a code is outside `[0, last]`. V8 would keep deoptimising a test after the loop. */
const marginOf = hot((codes: Int32Array, last: number): number => {
  let bits = 0;
  for (let i = 0; i < codes.length; i++) bits |= codes[i] | last - codes[i];
  return bits;
});

/** Moves the first `count` values, of `stride` entries each, to the `present` rows. Others get 0. */
export function spread(
  values: Int32Array | Uint8Array,
  stride: number,
  count: number,
  present: Uint8Array,
): void {
  for (let row = present.length - 1, from = count * stride; from < (row + 1) * stride; row--) {
    for (let at = (row + 1) * stride - 1; at >= row * stride; at--) {
      values[at] = present[row] === 0 ? 0 : values[--from];
    }
  }
}

export function unknownEncoding(encoding: number): Error {
  return new SyntaxError(`encoding ${encoding} for this type`);
}
