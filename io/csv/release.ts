/** Frees an array now, so that the next block reuses its memory instead of waiting for the collector. */
export function release(values: ArrayBufferView): void {
  (values.buffer as ArrayBuffer).transfer(0);
}
