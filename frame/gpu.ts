import type { DeviceInfo } from "../plan/engine.ts";
import type { ShaderType } from "../plan/expr.ts";
import { argumentError, checkChoice, checkOptions, checkWhole } from "../plan/typing/arguments.ts";
import { callUserFunction, userFunction } from "../plan/typing/user_function.ts";
import { lazy } from "../platform/lazy.ts";
import { Expr, nodeOf } from "./expr.ts";
import type { Numeric, Operand } from "./types/operands.ts";
import type { ValueOfType } from "./types/values.ts";

export type Device = Awaited<ReturnType<typeof import("../gpu/mod.ts").openGpu>>;

/** The GPU engine's code, which no import of the library loads. */
const gpuModule: () => Promise<typeof import("../gpu/mod.ts")> = lazy(() =>
  import("../gpu/mod.ts")
);

/** The options of {@link gpu}. */
export interface GpuOptions {
  /** `"native"`, the default, uses what the adapter grants; `"portable"` core WebGPU alone. */
  readonly profile?: "native" | "portable";
  /** The most bytes to allocate. Larger input streams through the device in chunks. */
  readonly memoryLimit?: number;
  /**
   * `"standard"` reads results back as every WebGPU runtime can, which in Deno is slower.
   * `"canvas"` reads them as on a release of Deno that is newer than Lacuna.
   */
  readonly readback?: "canvas" | "standard";
}

let unwrap: (gpu: Gpu) => Device;

/**
 * A device of one's own, to pass as `engine`.
 *
 * @example
 * ```ts
 * import { type Gpu, gpu } from "lacuna";
 *
 * using device: Gpu = await gpu();
 * console.log(device.info.adapter, device.bytesInUse);
 * ```
 */
export class Gpu {
  readonly #device: Device;
  #disposed = false;

  /** Devices come from {@link gpu}. */
  constructor(device: Device) {
    this.#device = device;
  }

  /** The adapter, the profile, and the features and limits in use. */
  get info(): DeviceInfo {
    return this.#device.info;
  }

  /** The bytes that live frames, live columns and running queries hold. */
  get bytesInUse(): number {
    return this.#device.bytesInUse;
  }

  /** Frees the device. Its frames and columns can no longer be used. */
  dispose(): void {
    if (!this.#disposed) this.#device.dispose();
    this.#disposed = true;
  }

  /** Disposes it at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** What `console.log` prints. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `Gpu (${this.#disposed ? "disposed" : `${this.info.adapter}, ${this.info.profile}`})`;
  }

  static {
    unwrap = (gpu) => {
      if (gpu.#disposed) throw new TypeError("Cannot use the GPU: it has been disposed");
      return gpu.#device;
    };
  }
}

/** The engine behind what {@link gpu} gave. */
export function deviceOf(engine: unknown): Device {
  if (engine instanceof Gpu) return unwrap(engine);
  throw argumentError("use the GPU", "the result of gpu()", engine);
}

/**
 * Opens a device on any adapter, software ones too. Throws if there is none.
 *
 * @example
 * ```ts
 * import { fromColumns, gpu } from "lacuna";
 *
 * using engine = await gpu({ profile: "portable", memoryLimit: 2 ** 28 });
 * console.log(await fromColumns({ x: [2, 1] }).sort("x").collect({ engine }));
 * ```
 */
export async function gpu(options: GpuOptions = {}): Promise<Gpu> {
  const action = "open the GPU";
  checkOptions(action, options, ["profile", "memoryLimit", "readback"]);
  const { profile = "native", memoryLimit = Infinity, readback = "standard" } = options;
  checkChoice(action, "profile", profile, ["native", "portable"]);
  checkWhole(action, "memoryLimit", memoryLimit, 1, Infinity);
  checkChoice(action, "kind of readback", readback, ["canvas", "standard"]);
  return new Gpu(await (await gpuModule()).openGpu(options));
}

/** The type of each argument, in order. `{ column }` gives the function the whole column. */
type Arguments = { readonly [name: string]: ShaderType | { readonly column: ShaderType } };

type Accepted<T> = T extends "bool" | { readonly column: "bool" } ? boolean : Numeric;

/** What {@link wgsl} takes. */
export interface WgslDefinition<Args, Returns> {
  /** The arguments, in the order in which they are passed. */
  readonly args: Args;
  /** The type of the result. */
  readonly returns: Returns;
  /** The statements of the WGSL function. */
  readonly body: string;
  /** Proclaims that it reads only its own row of each whole column, so that it can be fused. */
  readonly copyableArguments?: boolean;
}

/**
 * A function written in WGSL, to call in expressions. It runs on the GPU alone.
 *
 * A missing argument gives a missing result. An argument `xs: { column: "f32" }` is read at any
 * row through `xs(i)`, `xs_present(i)`, `row` and `rowCount`.
 *
 * @example
 * ```ts
 * import { fromColumns, wgsl } from "lacuna";
 *
 * const hypot = wgsl({
 *   args: { x: "f32", y: "f32" },
 *   returns: "f32",
 *   body: "return sqrt(x * x + y * y);",
 * });
 * const steps = fromColumns({ dx: [3], dy: [4] });
 * console.log(await steps.derive((c) => ({ d: hypot(c.dx, c.dy) })).collect());
 * ```
 */
export function wgsl<const Args extends Arguments, Returns extends ShaderType>(
  definition: WgslDefinition<Args, Returns>,
): (...args: Operand<Accepted<Args[keyof Args]>>[]) => Expr<ValueOfType<Returns> | null> {
  const fn = userFunction(definition);
  return (...args) =>
    new Expr(callUserFunction(fn, args.map((arg) => nodeOf("call a WGSL function", arg))));
}
