import { isPresent, packBitmap } from "../../columns/bitmap.ts";
import { ARRAY_OF, type FixedData, wordsOf } from "../../columns/column_data.ts";
import { firstUnsafeRow } from "../../columns/views.ts";
import { overflowError } from "../../plan/errors.ts";
import type { AggregateExpr } from "../../plan/expr.ts";
import type { Groups } from "../keys/groups.ts";

/** `bitOrAll` or `bitAndAll`, word by word. */
export function reduceBits(expr: AggregateExpr, data: FixedData, groups: Groups): FixedData {
  const { ids, count } = groups, { type, validity } = data;
  const values = new ARRAY_OF[type](count), present = new Uint8Array(count);
  const from = wordsOf(data.values), to = wordsOf(values), width = values.BYTES_PER_ELEMENT / 4;
  // An `and` is an `or` of the complements.
  const flip = expr.op === "bitAndAll" ? -1 : 0;
  for (let row = 0; row < ids.length; row++) {
    if (!isPresent(validity, row)) continue;
    present[ids[row]] = 1;
    for (let w = 0; w < width; w++) to[ids[row] * width + w] |= from[row * width + w] ^ flip;
  }
  for (let w = 0; w < to.length; w++) to[w] ^= flip;
  const result = { ...data, length: count, validity: packBitmap(present), values };
  if (type === "int" && firstUnsafeRow(result) >= 0) throw overflowError(expr);
  return result;
}
