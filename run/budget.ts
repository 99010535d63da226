import type { DeviceEngine, Engine } from "../plan/engine.ts";
import type { Plan } from "../plan/plan.ts";
import { host } from "../platform/host.ts";
import { scanSize, scansOf } from "./sizes.ts";

const MIB = 2 ** 20;
/** The host memory that a query may use where the machine's cannot be known. */
const USUAL_HOST_LIMIT = 4096 * MIB;
/** WebGPU does not say how much memory a device has. A smaller one refuses, and gets batches. */
const MOST_LOADED_ON_DEVICE = 16_384 * MIB;
/** Where the engine's memory is the host's, a scan keeps no more, however large its file. */
const MOST_LOADED_ON_HOST = 64 * MIB;
const MOST_BATCH = 2048 * MIB;

let usualLimit: number | undefined;

export function isDevice(engine: Engine): engine is DeviceEngine {
  return engine.kind === "gpu";
}

/** How much a query may take at once, as `sizes.ts` measures it. It shrinks as the device fills. */
export class Budget {
  constructor(
    readonly engine: Engine,
    readonly hostMemoryLimit?: number,
    /** Set after a shortage of memory, and then they bound rows that are on the device too. */
    readonly retry?: { readonly batch: number; readonly slice: number },
  ) {}

  get hostLimit(): number {
    return this.hostMemoryLimit ?? (usualLimit ??= (host.memory() ?? 2 * USUAL_HOST_LIMIT) / 2);
  }

  /** The most input for a sort, a partition or the right side of a join. The rest is for work. */
  get batch(): number {
    const { engine } = this;
    const binding = isDevice(engine) && engine.info.limits.maxStorageBufferBindingSize;
    const most = Math.min(binding || Infinity, MOST_BATCH, this.retry?.batch ?? Infinity);
    return Math.min(most, this.#free / 4, this.hostLimit / 6);
  }

  /** The most of a scan that goes through steps which work row by row. */
  get slice(): number {
    return Math.min(this.batch, this.retry?.slice ?? Infinity);
  }

  /** The most that is read from files into the engine's memory, so as to run a query once. */
  get load(): number {
    const { engine } = this;
    return isDevice(engine) && !engine.info.software
      ? Math.min(MOST_LOADED_ON_DEVICE, this.#free / 3)
      : Math.min(MOST_LOADED_ON_HOST, this.batch);
  }

  /** Whether `plan` is worth trying as one batch. */
  fits(plan: Plan): boolean {
    let bytes = 0;
    for (const scan of scansOf(plan)) {
      if (scan.source.kind === "stream") return false;
      if (scan.source.kind === "host" || this.retry) bytes += scanSize(scan);
    }
    if (this.retry) return bytes <= this.slice;
    return bytes <= Math.min(this.#free, this.hostMemoryLimit ?? Infinity) / 2;
  }

  get #free(): number {
    const { engine } = this;
    return isDevice(engine) ? Math.max(0, engine.memoryLimit - engine.bytesInUse) : Infinity;
  }
}
