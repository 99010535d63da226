/**
 * The GPU engine. `steps/` lowers a plan to passes with the help of `aggregate/`, `join/`, `windows/`,
 * `primitives/` and `expressions/`; `wgsl/` renders them as text; `runtime/` runs them.
 */

import { GpuEngine } from "./engine.ts";
import { type Capabilities, openDevice, type Profile } from "./runtime/device.ts";
import { hasFastReadback } from "./runtime/fast_readback.ts";
import { Runtime } from "./runtime/runtime.ts";

export { hasHardwareAdapter } from "./runtime/device.ts";
export type { GpuEngine };

export interface OpenOptions {
  readonly profile?: Profile;
  readonly memoryLimit?: number;
  readonly readback?: "standard";
  /** Pretends to a smaller device, so that tests reach chunks and bundles with little data. */
  readonly capabilities?: Partial<Capabilities>;
}

/** A software adapter takes the host's memory, and is killed rather than refused when that ends. */
const SOFTWARE_MEMORY = 8 * 2 ** 30;

export async function openGpu(options: OpenOptions = {}): Promise<GpuEngine> {
  const { profile = "native" } = options;
  const { device, name, features, limits, capabilities } = await openDevice(profile);
  const { software } = capabilities, fast = options.readback !== "standard" && hasFastReadback();
  const memoryLimit = options.memoryLimit ?? (software ? SOFTWARE_MEMORY : Infinity);
  const runtime = new Runtime(device, { ...capabilities, ...options.capabilities }, {
    memoryLimit,
    fast,
  });
  const readback = fast ? "fast" : "standard";
  return new GpuEngine(runtime, { adapter: name, software, profile, features, limits, readback });
}
