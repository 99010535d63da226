import { host } from "../../platform/host.ts";
import type { NumberFeatures } from "../wgsl/numbers/mod.ts";
import {
  defaultMemoryLimit,
  hasExactFloats,
  isMetal,
  isSoftware,
  sharesMemory,
} from "./adapters.ts";

export type Profile = "native" | "portable";

/** What a device allows, in the units that passes plan with. */
export interface Capabilities extends NumberFeatures {
  readonly software: boolean;
  readonly timestamps: boolean;
  readonly bindingBytes: number;
  readonly bufferBytes: number;
  /** Storage buffers in one pass. */
  readonly bindings: number;
  readonly workgroupWords: number;
  readonly workgroupThreads: number;
  /** The most work in one submit, counted in rows of a short pass. */
  readonly submitWork: number;
}

export interface OpenDevice {
  readonly device: GPUDevice;
  readonly name: string;
  readonly features: readonly string[];
  readonly limits: Readonly<Record<string, number>>;
  readonly capabilities: Capabilities;
  readonly memoryLimit: number;
}

const F64 = "wgpu-shader-f64", INT64 = "wgpu-shader-int64", TIMESTAMPS = "timestamp-query";
const LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeWorkgroupStorageSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
] as const;
type Limits = Record<typeof LIMITS[number], number>;

/**
 * Metal silently skips a dispatch of more threads than a heavy pipeline allows. Of its 31 buffer
 * slots, the uniform and wgpu's hidden table of sizes take two.
 */
const METAL_LIMITS: Partial<Limits> = {
  maxStorageBuffersPerShaderStage: 29,
  maxComputeInvocationsPerWorkgroup: 256,
  maxComputeWorkgroupSizeX: 256,
};

/** More bindings than this gain nothing, and only lengthen compilation. */
const MOST_BINDINGS = 48;
/** Workgroup arrays of 2,048 words take OpenGL and FXC half a minute to compile. */
const FEW_WORKGROUP_WORDS = 512;
/**
 * A desktop resets a GPU that one submit keeps busy for two seconds. This much should take the
 * slowest of each kind under one, and takes the fastest cards many times longer than a submit does.
 */
const INTEGRATED_SUBMIT_WORK = 2 ** 27, CARD_SUBMIT_WORK = 2 ** 30;

function requestAdapter(): Promise<GPUAdapter | null> | undefined {
  const gpu = host.gpu();
  if (typeof gpu !== "string") return gpu.requestAdapter({ powerPreference: "high-performance" });
}

/** Whether WebGPU offers a real GPU, not one that the CPU imitates. */
export async function hasHardwareAdapter(): Promise<boolean> {
  const adapter = await requestAdapter();
  return !!adapter && !isSoftware(adapter);
}

function limitsOf(limits: GPUSupportedLimits): Limits {
  return Object.fromEntries(LIMITS.map((name) => [name, limits[name]])) as Limits;
}

/** The most that the adapter can really do, which on Metal is less than it offers. */
function limitsToRequest(adapter: GPUAdapter): Limits {
  const limits = limitsOf(adapter.limits);
  if (!isMetal(adapter)) return limits;
  for (const name of LIMITS) limits[name] = Math.min(limits[name], METAL_LIMITS[name] ?? Infinity);
  return limits;
}

async function grantsInt64(): Promise<boolean> {
  const requiredFeatures = [INT64 as GPUFeatureName], adapter = await requestAdapter();
  const device = await adapter?.requestDevice({ requiredFeatures }).catch(() => undefined);
  device?.destroy();
  return device !== undefined;
}

/**
 * Whether Deno drives `adapter` through OpenGL or Direct3D's FXC, for which it zeroes a workgroup
 * array in one giant statement. It does not name its back end, but those have neither feature.
 */
async function compilesArraysSlowly(adapter: GPUAdapter, int64?: boolean): Promise<boolean> {
  if (host.name !== "Deno" || adapter.features.has("shader-f16")) return false;
  return !(int64 ?? await grantsInt64());
}

export async function openDevice(profile: Profile): Promise<OpenDevice> {
  const gpu = host.gpu();
  if (typeof gpu === "string") throw new Error(`Cannot open a GPU: ${gpu}`);
  // Adapters do not list the 64-bit features, so the only way to learn of them is to ask.
  const choices = profile === "native" ? [[F64, INT64], [INT64], []] : [[]];
  for (let i = 0;; i++) {
    const adapter = await requestAdapter();
    if (!adapter) {
      throw new Error(
        'Cannot open a GPU: WebGPU found no adapter. Run "lacuna doctor" for advice, ' +
          'or use engine: "cpu"',
      );
    }
    const features = choices[i], timestamps = adapter.features.has(TIMESTAMPS);
    let device: GPUDevice;
    try {
      device = await adapter.requestDevice({
        requiredFeatures: [...features, ...timestamps ? [TIMESTAMPS] : []] as GPUFeatureName[],
        requiredLimits: profile === "native" ? limitsToRequest(adapter) : {},
      });
    } catch (cause) {
      if (i + 1 < choices.length) continue;
      throw new Error(`Cannot open a GPU: ${(cause as Error).message}`, { cause });
    }
    const limits = limitsOf(device.limits);
    const bindingBytes = Math.min(
      limits.maxStorageBufferBindingSize,
      limits.maxBufferSize,
      2 ** 31,
    );
    const f64 = features.includes(F64), int64 = features.includes(INT64);
    const inexact = f64 && !hasExactFloats(adapter)
      ? await (await import("./float_check.ts")).inexactFloats(device)
      : undefined;
    const slowArrays = await compilesArraysSlowly(
      adapter,
      profile === "native" ? int64 : undefined,
    );
    const capabilities = {
      f64,
      int64,
      inexact,
      software: isSoftware(adapter),
      timestamps,
      bindingBytes: bindingBytes - bindingBytes % 4096,
      bufferBytes: limits.maxBufferSize,
      bindings: Math.min(limits.maxStorageBuffersPerShaderStage, MOST_BINDINGS),
      workgroupWords: slowArrays ? FEW_WORKGROUP_WORDS : limits.maxComputeWorkgroupStorageSize / 4,
      workgroupThreads: Math.min(
        limits.maxComputeInvocationsPerWorkgroup,
        limits.maxComputeWorkgroupSizeX,
      ),
      submitWork: sharesMemory(adapter) ? INTEGRATED_SUBMIT_WORK : CARD_SUBMIT_WORK,
    };
    // Browsers give no description.
    const { description, vendor, architecture } = adapter.info;
    const name = description || `${vendor} ${architecture}`.trim();
    return {
      device,
      name,
      features,
      limits,
      capabilities,
      memoryLimit: defaultMemoryLimit(adapter),
    };
  }
}
