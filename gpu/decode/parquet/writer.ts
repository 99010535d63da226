import type { Job } from "../../runtime/job.ts";
import { type Region, roundUp } from "../../runtime/memory.ts";
import { SUBMIT_BYTES } from "../upload.ts";

/** Appends to a region, a word-aligned run at a time. Short runs share a write, which costs a call. */
export class Writer {
  end = 0;
  #waiting = 0;

  constructor(readonly job: Job, readonly target: Region, readonly small: Uint8Array) {}

  /** Gives where the bytes start. */
  write(bytes: Uint8Array): number {
    const size = roundUp(bytes.length, 4), short = 4 * size <= this.small.length;
    if (!short || this.#waiting + size > this.small.length) this.flush();
    if (short) {
      this.small.set(bytes, this.#waiting);
      this.#waiting += size;
    } else {
      this.#send(this.end, bytes);
    }
    return (this.end += size) - size;
  }

  flush(): void {
    if (this.#waiting > 0) {
      this.#send(this.end - this.#waiting, this.small.subarray(0, this.#waiting));
    }
    this.#waiting = 0;
  }

  #send(offset: number, bytes: Uint8Array): void {
    const { recorder, device } = this.job.runtime;
    this.job.options.signal?.throwIfAborted();
    recorder.write({ ...this.target, offset }, bytes);
    if (offset % SUBMIT_BYTES + bytes.length >= SUBMIT_BYTES) device.queue.submit([]);
  }
}
