import { link, type NumberFeatures } from "../wgsl/numbers/mod.ts";
import type { Compilers, Shader } from "./compilers.ts";

export interface Pipeline {
  readonly pipeline: GPUComputePipeline;
  readonly layout: GPUBindGroupLayout;
  /** Recent bind groups by what they bind. Pooled buffers make a repeated query find its own. */
  readonly groups: Map<string, GPUBindGroup>;
}

/** How many other threads may compile, and how they get a device like ours. */
export interface Threads {
  readonly count: number;
  readonly descriptor: GPUDeviceDescriptor;
}

type Bindings = readonly { readonly writes: boolean }[];

const MOST_PIPELINES = 2048;
/** A shader that the driver's cache has takes less than this. */
const CACHED_MS = 8;
/** Other threads take about this long to start, so they are asked once compiling has cost as much. */
const START_MS = 300;
/** If this many shaders in a row are slow although another thread had them, the driver keeps none. */
const MOST_WASTED = 6;

/** Compiles each WGSL text once. Binding 0 is its parameters, and storage buffers follow. */
export class Pipelines {
  readonly #known = new Map<string, Pipeline>();
  /** Shaders that other threads have been given, and that this device does not have yet. */
  readonly #sent = new Map<string, { shader: Shader; compiled: Promise<void>; done?: true }>();
  #compilers?: Compilers;
  #slowMs = 0;
  #wasted = 0;

  constructor(
    readonly device: GPUDevice,
    readonly features: NumberFeatures,
    readonly watch: (outcome: Promise<Error | undefined>) => void,
    readonly threads?: Threads,
  ) {}

  /** Whether another thread is compiling `code`, which it is asked to if that is worth it. */
  isAway(code: string, bindings: Bindings): boolean {
    if (this.#compilers === undefined || this.#known.has(code)) return false;
    if (this.#sent.has(code)) return true;
    const shader = this.#shaderOf(code, bindings), compiled = this.#compilers.compile(shader);
    if (compiled) this.#sent.set(code, { shader, compiled });
    return compiled !== undefined;
  }

  /** What to wait for before the pipelines of the commands so far are got, if anything. */
  prepare(): Promise<unknown> | undefined {
    if (this.#sent.size > 0) {
      return Promise.all(
        Array.from(this.#sent.values(), (sent) => sent.compiled.then(() => sent.done = true)),
      );
    }
    const isWanted = this.#slowMs >= START_MS && this.threads && this.#wasted < MOST_WASTED;
    return isWanted && this.#compilers === undefined ? this.startCompilers() : undefined;
  }

  async startCompilers(): Promise<void> {
    const { Compilers } = await import("./compilers.ts"), { descriptor, count } = this.threads!;
    this.#compilers ??= new Compilers(descriptor, count, () => {
      this.#compilers = undefined;
      this.#slowMs = 0;
    });
  }

  dispose(): void {
    this.#compilers?.end();
  }

  get(code: string, bindings: Bindings): Pipeline {
    let known = this.#known.get(code);
    if (known !== undefined) return known;
    if (this.#known.size === MOST_PIPELINES) this.#known.delete(this.#known.keys().next().value!);
    const sent = this.#sent.get(code), shader = sent?.shader ?? this.#shaderOf(code, bindings);
    this.#sent.delete(code);
    const start = performance.now();
    this.#known.set(code, known = this.#compile(code, shader));
    const ms = performance.now() - start, isSlow = ms > CACHED_MS;
    if (isSlow) this.#slowMs += ms;
    if (sent?.done) this.#wasted = isSlow ? this.#wasted + 1 : 0;
    if (this.#wasted === MOST_WASTED) this.dispose();
    return known;
  }

  #shaderOf(code: string, bindings: Bindings): Shader {
    const types = bindings.map(({ writes }) =>
      writes ? "storage" as const : "read-only-storage" as const
    );
    return { code: link(code, this.features), types: ["uniform", ...types] };
  }

  #compile(key: string, { code, types }: Shader): Pipeline {
    const { device } = this;
    device.pushErrorScope("internal");
    device.pushErrorScope("validation");
    const layout = device.createBindGroupLayout({
      entries: types.map((type, binding) => {
        return { binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } };
      }),
    });
    const pipeline = device.createComputePipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module: device.createShaderModule({ code }), entryPoint: "main" },
    });
    this.watch(
      Promise.all([device.popErrorScope(), device.popErrorScope()]).then(([invalid, internal]) => {
        const error = invalid ?? internal;
        if (!error) return undefined;
        this.#known.delete(key);
        return new SyntaxError(`Cannot compile WGSL: ${error.message.trim()}`);
      }),
    );
    return { pipeline, layout, groups: new Map() };
  }
}
