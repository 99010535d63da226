/** What WebGPU does not say of an adapter, and its name or its features give away. */

import { host } from "../../platform/host.ts";

const GIB = 2 ** 30;
/** Half of a modest machine's memory, for a script that may not ask how much there is. */
const USUAL_SHARE = 4 * GIB;
const MOST_IN_SOFTWARE = 8 * GIB;

/** Intel's cards are "Arc A770" and the like, and AMD's have no "Graphics" or small model number. */
const INTEGRATED = new RegExp(
  [
    String.raw`\b(apple|adreno|qualcomm|arm|mali|powervr|v3d|tegra|orin|gb10)\b`,
    String.raw`intel(?!.*(\b[ab]\d{2,3}m?\b|hpg))`,
    String.raw`radeon(\(tm\))? (graphics|(rx )?vega (\d|1\d)\b|\d{3}m\b|\d{4}s\b)`,
  ].join("|"),
  "i",
);

/** Deno gives only a description, and browsers only a vendor and an architecture. */
function namesOf({ info }: GPUAdapter): string {
  return `${info.vendor} ${info.architecture} ${info.description}`;
}

export function isSoftware(adapter: GPUAdapter): boolean {
  return adapter.info.isFallbackAdapter ||
    /llvmpipe|swiftshader|basic render/i.test(namesOf(adapter));
}

/** An older Mac's card has a name such as "AMD Radeon". */
export function isMetal(adapter: GPUAdapter): boolean {
  return /\b(apple|metal)\b/i.test(namesOf(adapter)) || host.os === "darwin";
}

/** NVIDIA's own Linux driver has passed the tests of `f64`, and so is spared the time of a check. */
export function hasExactFloats(adapter: GPUAdapter): boolean {
  return host.os === "linux" && /nvidia(?!.*nvk)/i.test(namesOf(adapter));
}

export function sharesMemory(adapter: GPUAdapter): boolean {
  return isSoftware(adapter) || INTEGRATED.test(namesOf(adapter));
}

/** A device that takes the host's memory is seldom refused any: the machine swaps, or kills. */
export function defaultMemoryLimit(adapter: GPUAdapter): number {
  if (!sharesMemory(adapter)) return Infinity;
  const memory = host.memory(), half = memory && Math.floor(memory / 2);
  return isSoftware(adapter) ? Math.min(half ?? Infinity, MOST_IN_SOFTWARE) : half ?? USUAL_SHARE;
}
