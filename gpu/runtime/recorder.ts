import { CapacityError } from "../../plan/engine.ts";
import { type Region, roundUp } from "./memory.ts";
import type { Pipeline, Pipelines } from "./pipelines.ts";

export interface Binding {
  readonly region: Region;
  readonly writes: boolean;
}

/** One run of a compute shader. */
export interface Dispatch {
  readonly label: string;
  readonly code: string;
  /** The words of the uniform at binding 0. */
  readonly params: readonly number[];
  readonly bindings: readonly Binding[];
  /** More than one dimension allows are laid out in two, which may add a few. */
  readonly groups: number;
  /** Its rows, times how many short passes each is worth. By default, a thread's item is worth 8. */
  readonly work?: number;
  /** Constants of the query that are among the parameters, each with the index of its first word. */
  readonly constants?: readonly (readonly [constant: object, at: number])[];
}

/** A call of the recorder. A `stream` is a write too large to keep. */
export type Command =
  | {
    readonly kind: "dispatch";
    readonly dispatch: Dispatch;
    readonly timestampWrites?: GPUComputePassTimestampWrites;
  }
  | {
    readonly kind: "copy";
    readonly region: Region;
    readonly to: GPUBuffer;
    readonly offset: number;
  }
  | { readonly kind: "clear"; readonly region: Region }
  | { readonly kind: "write"; readonly region: Region; readonly words: Uint32Array }
  | { readonly kind: "upload"; readonly region: Region; readonly data: Uint8Array }
  | { readonly kind: "stream" };

/** WebGPU's default limit on a uniform binding. */
const MOST_PARAMS = 16_384;
const MOST_GROUPS = 65_535;
const MOST_BIND_GROUPS = 256;
const ARENA_WORDS = 16 * MOST_PARAMS;
/** Writes in pieces of this size ran three times as fast as one large write. */
const PIECE_BYTES = 8 * 2 ** 20;
/** A write up to this size travels with the parameters, and needs no submit of its own. */
const SMALL_BYTES = 2 ** 14;
/** So does a larger one of a program, whose later runs find it there already. */
const SMALL_IN_PROGRAM = 2 ** 18;
/** A program keeps writes up to this size: its look-up tables. */
const KEPT_BYTES = 2 ** 20;
/** So much work outlasts a submit, so the device does it while the rest is being recorded. */
const HEAD_START = 5e7;
/** What any dispatch is worth, since each waits for the one before. */
const DISPATCH_WORK = 5e6;

/** Records the device's commands in order, and submits them when asked. */
export class Recorder {
  /** If set, it is given every command. */
  log?: Command[];
  readonly #arena: GPUBuffer;
  readonly #params = new Uint32Array(ARENA_WORDS);
  #used = 0;
  /** Whether the arena differs from its copy here. A repeated query often leaves it alone. */
  #changed = false;
  /** The work that is recorded and not yet submitted. */
  #work = 0;
  #encoder?: GPUCommandEncoder;
  #pass?: GPUComputePassEncoder;

  constructor(
    readonly device: GPUDevice,
    readonly pipelines: Pipelines,
    readonly submitWork: number,
  ) {
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST | GPUBufferUsage.COPY_SRC;
    this.#arena = device.createBuffer({ size: 4 * ARENA_WORDS, usage });
  }

  dispatch(dispatch: Dispatch, timestampWrites?: GPUComputePassTimestampWrites): void {
    if (dispatch.params.length > MOST_PARAMS) {
      throw new CapacityError(
        `Cannot run the expression on the GPU: its constants take more than ${MOST_PARAMS} ` +
          `words. Put them in a frame and join it, or use isIn`,
      );
    }
    this.add({ kind: "dispatch", dispatch, timestampWrites });
  }

  #dispatch(dispatch: Dispatch, timestampWrites?: GPUComputePassTimestampWrites): void {
    const { code, params, bindings, groups, work = 8 * 256 * groups } = dispatch;
    if (this.#work >= HEAD_START || this.#work + work > this.submitWork) this.start();
    const words = roundUp(params.length, 64);
    if (this.#used + words > ARENA_WORDS) this.flush();
    const pipeline = this.pipelines.get(code, bindings);
    const group = this.#bindGroup(pipeline, words, bindings);
    this.#put(params);
    this.#work += work + DISPATCH_WORK;

    if (timestampWrites) this.#endPass();
    const pass = this.#pass ??= this.encoder().beginComputePass({ timestampWrites });
    pass.setPipeline(pipeline.pipeline);
    pass.setBindGroup(0, group);
    const lines = Math.ceil(groups / MOST_GROUPS);
    pass.dispatchWorkgroups(Math.ceil(groups / lines), lines);
    if (timestampWrites) this.#endPass();
  }

  copy(region: Region, to: GPUBuffer, offset: number): void {
    this.add({ kind: "copy", region, to, offset });
  }

  clear(region: Region): void {
    this.add({ kind: "clear", region });
  }

  write(region: Region, data: Uint8Array): void {
    if (data.length <= (this.log ? SMALL_IN_PROGRAM : SMALL_BYTES)) {
      const words = new Uint32Array(Math.ceil(data.length / 4));
      new Uint8Array(words.buffer).set(data);
      return this.add({ kind: "write", region, words });
    }
    const keeps = data.length <= KEPT_BYTES;
    this.log?.push(keeps ? { kind: "upload", region, data: data.slice() } : { kind: "stream" });
    this.#upload(region, data);
  }

  #upload({ block: { buffer }, offset }: Region, data: Uint8Array): void {
    // A write runs before every command not yet submitted, and those may read what it replaces.
    this.flush();
    const { queue } = this.device;
    const whole = data.length - data.length % 4;
    for (let at = 0; at < whole; at += PIECE_BYTES) {
      const piece = data.subarray(at, Math.min(at + PIECE_BYTES, whole));
      queue.writeBuffer(buffer, offset + at, piece as Uint8Array<ArrayBuffer>);
      if (whole >= PIECE_BYTES) queue.submit([]);
    }
    if (whole === data.length) return;
    const tail = new Uint8Array(4);
    tail.set(data.subarray(whole));
    queue.writeBuffer(buffer, offset + whole, tail);
  }

  add(command: Command): void {
    this.log?.push(command);
    if (command.kind === "stream") return;
    if (command.kind === "upload") return this.#upload(command.region, command.data);
    if (command.kind === "dispatch") {
      return this.#dispatch(command.dispatch, command.timestampWrites);
    }
    const { block: { buffer }, offset, bytes } = command.region;
    if (command.kind === "clear") {
      this.encoder().clearBuffer(buffer, offset, bytes);
    } else if (command.kind === "copy") {
      this.encoder().copyBufferToBuffer(buffer, offset, command.to, command.offset, bytes);
    } else {
      const { words } = command;
      if (this.#used + words.length > ARENA_WORDS) this.flush();
      this.encoder().copyBufferToBuffer(
        this.#arena,
        4 * this.#used,
        buffer,
        offset,
        words.byteLength,
      );
      this.#put(words);
    }
  }

  /** The open encoder, outside any compute pass. */
  encoder(): GPUCommandEncoder {
    this.#endPass();
    return this.#encoder ??= this.device.createCommandEncoder();
  }

  /** Submits what is recorded, so that the device works while more is being recorded. */
  start(): void {
    if (this.#encoder === undefined) return;
    const commands = this.encoder().finish();
    this.#encoder = undefined;
    this.#work = 0;
    if (this.#changed) this.device.queue.writeBuffer(this.#arena, 0, this.#params, 0, this.#used);
    this.#changed = false;
    this.device.queue.submit([commands]);
  }

  /** Submits what is recorded, and reuses the room of its parameters. */
  flush(): void {
    this.start();
    this.#used = 0;
  }

  #put(words: ArrayLike<number>): void {
    for (let i = 0, at = this.#used; i < words.length; i++, at++) {
      this.#changed ||= this.#params[at] !== words[i];
      this.#params[at] = words[i];
    }
    this.#used += roundUp(words.length, 64);
  }

  #bindGroup(
    { layout, groups }: Pipeline,
    words: number,
    bindings: readonly Binding[],
  ): GPUBindGroup {
    let key = `${this.#used}`;
    for (const { region } of bindings) {
      key += ` ${region.block.id} ${region.offset} ${region.bytes}`;
    }
    let group = groups.get(key);
    if (group === undefined) {
      const resources = [
        { buffer: this.#arena, offset: 4 * this.#used, size: 4 * words },
        ...bindings.map(({ region: { block, offset, bytes } }) => {
          return { buffer: block.buffer, offset, size: bytes };
        }),
      ];
      const entries = resources.map((resource, binding) => ({ binding, resource }));
      if (groups.size === MOST_BIND_GROUPS) groups.clear();
      groups.set(key, group = this.device.createBindGroup({ layout, entries }));
    }
    return group;
  }

  #endPass(): void {
    this.#pass?.end();
    this.#pass = undefined;
  }
}
