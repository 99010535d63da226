/**
 * The GPU engine. `steps/` lowers a plan to passes with the help of `aggregate/`, `join/`, `windows/`,
 * `primitives/` and `expressions/`; `wgsl/` renders them as text; `runtime/` runs them.
 */

import { GpuEngine } from "./engine.ts";
import { type Capabilities, openDevice, type Profile } from "./runtime/device.ts";
import { openReadbacks, type ReadbackKind, usualReadback } from "./runtime/choose_readback.ts";
import { Runtime } from "./runtime/runtime.ts";

export { hasHardwareAdapter } from "./runtime/device.ts";
export type { GpuEngine };

export interface OpenOptions {
  readonly profile?: Profile;
  readonly memoryLimit?: number;
  readonly readback?: ReadbackKind;
  /** Pretends to a smaller device, so that tests reach chunks and bundles with little data. */
  readonly capabilities?: Partial<Capabilities>;
}

export async function openGpu(options: OpenOptions = {}): Promise<GpuEngine> {
  const { profile = "native" } = options, opened = await openDevice(profile);
  const { device, name, features, limits, capabilities } = opened, { software } = capabilities;
  const readbacks = await openReadbacks(device, options.readback ?? usualReadback());
  const runtime = new Runtime(device, { ...capabilities, ...options.capabilities }, {
    memoryLimit: options.memoryLimit ?? opened.memoryLimit,
    readbacks,
  });
  const readback = readbacks.kind;
  return new GpuEngine(runtime, { adapter: name, software, profile, features, limits, readback });
}
