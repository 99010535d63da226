/** The passes between selector bytes and Arrow's bitmaps. Both take eight rows at a time. */

import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import type { Job } from "../runtime/job.ts";
import { allocateVector, regrouped, type Vector } from "../storage/vector.ts";

/** A vector of bytes with a bit for each selector that is not 0. The last word's spare bits are 0. */
export function packSelectors(job: Job, selectors: Vector, rows: number): Vector {
  const pass = new RowPass(job, "pack selector bytes into bits", Math.ceil(rows / 8));
  const bytes = pass.read(regrouped(selectors, 8));
  const ones = pass.let(`((${bytes} + vec2u(0x7f7f7f7fu)) >> vec2u(7u)) & vec2u(0x01010101u)`);
  const halves = pass.let(`(${ones} * 0x01020408u) >> vec2u(24u)`);
  const used = `min(${pass.param(rows)} - 8u * row, 8u)`;
  // The room to spare lets a reader take the word after the last.
  const bits = allocateVector(job, pass.rows + 32, 1);
  pass.write(bits, `(${halves}.x | (${halves}.y << 4u)) & ((1u << ${used}) - 1u)`);
  runPass(pass);
  return bits;
}

/** Fills `selectors` from the bitmap `bits`, whose first row is its bit number `offset`. */
export function expandBitmap(
  job: Job,
  bits: Vector,
  offset: number,
  selectors: Vector,
  rows: number,
): void {
  const pass = new RowPass(job, "expand a bitmap into selector bytes", Math.ceil(rows / 8));
  const pair = `${pass.readAt(bits, "row")} | (${pass.readAt(bits, "row + 1u")} << 8u)`;
  const byte = pass.let(`(${pair}) >> ${pass.param(offset)}`);
  const halves = `(vec2u(${byte}, ${byte} >> 4u) & vec2u(15u))`;
  pass.write(regrouped(selectors, 8), pass.let(`(${halves} * 0x204081u) & vec2u(0x01010101u)`));
  runPass(pass);
}
