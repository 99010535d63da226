/**
 * Compiles shaders on other threads. Deno compiles one pipeline at a time on a device, so each thread
 * opens a device of its own, and what it compiles reaches ours through the driver's cache. Nothing
 * depends on them: if they fail, our device compiles as it would have.
 */

import type { ScriptThread } from "../../platform/contract.ts";
import { host } from "../../platform/host.ts";

/** A linked shader, and the type of each of its bindings. */
export interface Shader {
  readonly code: string;
  readonly types: readonly GPUBufferBindingType[];
}

const IDLE_MS = 10_000;

const WORKER = `
const { descriptor, opened, number } = workerData;
gpu.requestAdapter({ powerPreference: "high-performance" })
  .then((adapter) => adapter.requestDevice(descriptor))
  .then((device) => {
    parentPort.on("message", (shader) => {
      if (shader === null) {
        device.destroy();
        return parentPort.postMessage(null);
      }
      const entries = shader.types.map((type, binding) => (
        { binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } }
      ));
      const bindGroupLayouts = [device.createBindGroupLayout({ entries })];
      device.pushErrorScope("validation");
      device.createComputePipeline({
        layout: device.createPipelineLayout({ bindGroupLayouts }),
        compute: { module: device.createShaderModule({ code: shader.code }), entryPoint: "main" },
      });
      device.popErrorScope().then(() => parentPort.postMessage(null));
    });
    Atomics.store(opened, number, 1);
    parentPort.postMessage(null);
  }, () => {});`;

interface Thread {
  readonly worker: ScriptThread;
  /** What to call for each reply that is due. The first says that its device is open. */
  readonly due: (() => void)[];
}

export class Compilers {
  readonly #threads: Thread[];
  /** Shared, since a run of queries may never give messages a turn. */
  readonly #opened: Int32Array;
  #timer?: ReturnType<typeof setTimeout>;

  /** `onEnd` is called when they stop, which they do after a while with no work. */
  constructor(descriptor: GPUDeviceDescriptor, count: number, readonly onEnd: () => void) {
    const opened = this.#opened = new Int32Array(new SharedArrayBuffer(4 * count));
    this.#threads = Array.from({ length: count }, (_, number) => {
      const worker = host.startScript!(WORKER, { descriptor, opened, number });
      const due = [() => {}];
      worker.on("message", () => {
        due.shift()?.();
        // A process must not end while a thread is inside the driver, and need not wait otherwise.
        if (due.length === 0) worker.unref();
      });
      const lose = (): void => {
        Atomics.store(opened, number, 0);
        for (const resolve of due.splice(0)) resolve();
      };
      worker.on("error", lose).on("exit", lose);
      return { worker, due };
    });
    this.#renew();
  }

  /** Settles when the driver has `shader`. It gives nothing if no thread is ready. */
  compile(shader: Shader): Promise<void> | undefined {
    const [thread] = this.#threads.filter((_, number) => Atomics.load(this.#opened, number))
      .sort((a, b) => a.due.length - b.due.length);
    if (thread === undefined) return undefined;
    this.#renew();
    thread.worker.ref();
    thread.worker.postMessage(shader);
    return new Promise((resolve) => thread.due.push(resolve));
  }

  end(): void {
    clearTimeout(this.#timer);
    for (const { worker, due } of this.#threads.splice(0)) {
      due.push(() => void worker.terminate());
      worker.ref();
      worker.postMessage(null);
    }
    this.onEnd();
  }

  #renew(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.end(), IDLE_MS);
    host.unrefTimer(this.#timer);
  }
}
