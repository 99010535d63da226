import { arrayOf, type FixedArray } from "../../columns/column_data.ts";
import type { ScalarType } from "../../columns/types.ts";

// The collector does not count shared memory, and would let dead columns pile up. An ordinary
// buffer of the same size makes it count, and costs nothing while it is never touched.
const ballast = new WeakMap<ArrayBufferLike, ArrayBuffer>();

/** Room for values of `type`, or for the codes of text. */
export function allocate(type: ScalarType, length: number, shared: boolean): FixedArray {
  const Stored = arrayOf(type) as Int32ArrayConstructor;
  if (!shared) return new Stored(length);
  const buffer = new SharedArrayBuffer(length * Stored.BYTES_PER_ELEMENT);
  ballast.set(buffer, new ArrayBuffer(buffer.byteLength));
  return new Stored(buffer);
}

/** Frees an array now, so that the next block reuses its memory instead of waiting for the collector. */
export function release(values: ArrayBufferView): void {
  (values.buffer as ArrayBuffer).transfer(0);
}
