import { link, type NumberFeatures } from "../wgsl/numbers/mod.ts";

export interface Pipeline {
  readonly pipeline: GPUComputePipeline;
  readonly layout: GPUBindGroupLayout;
  /** Recent bind groups by what they bind. Pooled buffers make a repeated query find its own. */
  readonly groups: Map<string, GPUBindGroup>;
}

const MOST_PIPELINES = 2048;

/** Compiles each WGSL text once. Binding 0 is its parameters, and storage buffers follow. */
export class Pipelines {
  readonly #known = new Map<string, Pipeline>();

  constructor(
    readonly device: GPUDevice,
    readonly features: NumberFeatures,
    readonly watch: (outcome: Promise<Error | undefined>) => void,
  ) {}

  get(code: string, bindings: readonly { readonly writes: boolean }[]): Pipeline {
    let known = this.#known.get(code);
    if (known === undefined) {
      if (this.#known.size === MOST_PIPELINES) this.#known.delete(this.#known.keys().next().value!);
      known = this.#compile(code, bindings);
      this.#known.set(code, known);
    }
    return known;
  }

  #compile(code: string, bindings: readonly { readonly writes: boolean }[]): Pipeline {
    const { device } = this;
    const types: GPUBufferBindingType[] = [
      "uniform",
      ...bindings.map(({ writes }) => writes ? "storage" as const : "read-only-storage" as const),
    ];
    device.pushErrorScope("internal");
    device.pushErrorScope("validation");
    const layout = device.createBindGroupLayout({
      entries: types.map((type, binding) => {
        return { binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } };
      }),
    });
    const pipeline = device.createComputePipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: {
        module: device.createShaderModule({ code: link(code, this.features) }),
        entryPoint: "main",
      },
    });
    this.watch(
      Promise.all([device.popErrorScope(), device.popErrorScope()]).then(([invalid, internal]) => {
        const error = invalid ?? internal;
        if (!error) return undefined;
        this.#known.delete(code);
        return new SyntaxError(`Cannot compile WGSL: ${error.message.trim()}`);
      }),
    );
    return { pipeline, layout, groups: new Map() };
  }
}
