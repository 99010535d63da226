import { host } from "../../platform/host.ts";
import type { Memory } from "./memory.ts";

/** A script's queries follow one another at once. A notebook's may not, and then pay for a transfer. */
const IDLE_MS = 10_000;

/** A hold on device memory that only saves time. It keeps no process alive. */
export class Lease {
  #timer?: ReturnType<typeof setTimeout>;

  /** `giveUp` is called when memory is short, or after a while unused. It says whether it could. */
  constructor(readonly memory: Memory, readonly giveUp: () => boolean) {
    memory.caches.add(this.end);
    this.renew();
  }

  renew(): void {
    if (!this.memory.caches.has(this.end)) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.end, IDLE_MS);
    host.unrefTimer(this.#timer);
  }

  readonly end = (): void => {
    if (!this.memory.caches.has(this.end) || !this.giveUp()) return;
    clearTimeout(this.#timer);
    this.memory.caches.delete(this.end);
  };
}
