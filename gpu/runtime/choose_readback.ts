import type { DeviceInfo } from "../../plan/engine.ts";
import { host } from "../../platform/host.ts";
import { lazy } from "../../platform/lazy.ts";
import { blockingReadback, CHECKED_RELEASES, fastReadback } from "./fast_readback.ts";
import { type BlockingReadback, type Readback, standardReadback } from "./readback.ts";

export type ReadbackKind = DeviceInfo["readback"];

/** A device's ways to bring bytes to the host. */
export interface Readbacks {
  readonly kind: ReadbackKind;
  readonly read: Readback;
  /** The standard readback has none. */
  readonly blocking?: () => Promise<BlockingReadback>;
}

/** A canvas copies its bytes several times, which past this takes longer than Deno sleeps. */
const MOST_CANVAS_BYTES = 2 ** 22;

/** The quickest that is known to be safe here. Node and browsers have a quick `mapAsync`. */
export function usualReadback(): ReadbackKind {
  if (host.name !== "Deno") return "standard";
  return CHECKED_RELEASES.includes(host.version) ? "fast" : "canvas";
}

/** Readbacks of `kind`, or standard ones if no canvas will serve. */
export async function openReadbacks(device: GPUDevice, kind: ReadbackKind): Promise<Readbacks> {
  if (kind === "fast") {
    return { kind, read: fastReadback(device), blocking: lazy(() => blockingReadback(device)) };
  }
  const standard = standardReadback(device);
  const canvas = kind === "canvas" &&
    await (await import("./canvas_readback.ts")).canvasReadback(device);
  if (!canvas) return { kind: "standard", read: standard };
  return {
    kind,
    read: async (bytes, submit, take) =>
      bytes <= MOST_CANVAS_BYTES
        ? take(canvas(bytes, submit), 0)
        : await standard(bytes, submit, take),
    blocking: () => Promise.resolve(canvas),
  };
}
