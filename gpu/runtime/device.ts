import { host } from "../../platform/host.ts";
import type { NumberFeatures } from "../wgsl/numbers/mod.ts";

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
}

export interface OpenDevice {
  readonly device: GPUDevice;
  readonly name: string;
  readonly features: readonly string[];
  readonly limits: Readonly<Record<string, number>>;
  readonly capabilities: Capabilities;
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
const APPLE_LIMITS: Partial<Limits> = {
  maxStorageBuffersPerShaderStage: 29,
  maxComputeInvocationsPerWorkgroup: 256,
  maxComputeWorkgroupSizeX: 256,
};

/** More bindings than this gain nothing, and only lengthen compilation. */
const MOST_BINDINGS = 48;

function requestAdapter(): Promise<GPUAdapter | null> | undefined {
  const gpu = host.gpu();
  if (typeof gpu !== "string") return gpu.requestAdapter({ powerPreference: "high-performance" });
}

function isSoftware({ info }: GPUAdapter): boolean {
  return info.isFallbackAdapter ||
    /llvmpipe|swiftshader|basic render/i.test(info.description + info.architecture);
}

/** Whether WebGPU offers a real GPU, not one that the CPU imitates. */
export async function hasHardwareAdapter(): Promise<boolean> {
  const adapter = await requestAdapter();
  return !!adapter && !isSoftware(adapter);
}

function limitsOf(limits: GPUSupportedLimits): Limits {
  return Object.fromEntries(LIMITS.map((name) => [name, limits[name]])) as Limits;
}

/** Metal gives Deno no vendor, only a name such as "Apple M2", or on an older Mac "AMD Radeon". */
function isApple({ info }: GPUAdapter): boolean {
  const names = `${info.vendor} ${info.architecture} ${info.description}`;
  return /\b(apple|metal)\b/i.test(names) || host.os === "darwin";
}

/** The most that the adapter can really do, which on Metal is less than it offers. */
function limitsToRequest(adapter: GPUAdapter): Limits {
  const limits = limitsOf(adapter.limits);
  if (!isApple(adapter)) return limits;
  for (const name of LIMITS) limits[name] = Math.min(limits[name], APPLE_LIMITS[name] ?? Infinity);
  return limits;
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
    const capabilities = {
      f64: features.includes(F64),
      int64: features.includes(INT64),
      software: isSoftware(adapter),
      timestamps,
      bindingBytes: bindingBytes - bindingBytes % 4096,
      bufferBytes: limits.maxBufferSize,
      bindings: Math.min(limits.maxStorageBuffersPerShaderStage, MOST_BINDINGS),
      workgroupWords: limits.maxComputeWorkgroupStorageSize / 4,
      workgroupThreads: Math.min(
        limits.maxComputeInvocationsPerWorkgroup,
        limits.maxComputeWorkgroupSizeX,
      ),
    };
    // Browsers give no description.
    const { description, vendor, architecture } = adapter.info;
    const name = description || `${vendor} ${architecture}`.trim();
    return { device, name, features, limits, capabilities };
  }
}
