import { CapacityError } from "../../plan/engine.ts";
import { host } from "../../platform/host.ts";

const ids = new WeakMap<GPUBuffer, number>();
let nextId = 0;

/** A reference-counted device buffer. Its last release returns it to the pool. */
export class Block {
  /** Why its contents cannot be trusted. Such a block is never used again. */
  failure?: Error;
  /** The same for every block that has had this buffer. */
  readonly id: number;
  #references = 1;

  constructor(readonly buffer: GPUBuffer, readonly bytes: number, readonly memory: Memory) {
    if (!ids.has(buffer)) ids.set(buffer, nextId++);
    this.id = ids.get(buffer)!;
  }

  retain(): void {
    this.#references++;
  }

  release(): void {
    if (--this.#references === 0) this.memory.recycle(this);
  }
}

/** Bytes of a block. To be bound, it starts at a multiple of 256. */
export interface Region {
  readonly block: Block;
  readonly offset: number;
  readonly bytes: number;
}

/** The device itself refused an allocation. */
export class OutOfMemoryError extends CapacityError {}

const IDLE_MS = 5000;
const ALWAYS_POOLED = 256 * 2 ** 20;

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${+(bytes / 1024 ** power).toFixed(1)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

export function roundUp(value: number, step: number): number {
  return Math.ceil(value / step) * step;
}

export function powerOfTwoAbove(value: number): number {
  return 2 ** Math.ceil(Math.log2(value));
}

interface MemoryOptions {
  readonly limit: number;
  readonly bufferBytes: number;
  /** Submits recorded commands, which may still name a buffer that is about to be destroyed. */
  readonly flush: () => void;
  /** Takes the outcome of an allocation, which WebGPU reports later. */
  readonly watch: (outcome: Promise<Error | undefined>) => void;
}

/**
 * A pool of device buffers. All commands go to one queue in order, so a block can be reused as soon
 * as the commands that read it are recorded.
 */
export class Memory {
  bytesInUse = 0;
  peakBytes = 0;
  /** Each releases blocks that are held only to save time. They are called when memory is short. */
  readonly caches: Set<() => void> = new Set();
  readonly #idle = new Map<number, GPUBuffer[]>();
  readonly #refused = new WeakSet<GPUBuffer>();
  #idleBytes = 0;
  #mostInUse = 0;
  #lastUsed = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(readonly device: GPUDevice, readonly options: MemoryOptions) {}

  /** A block with arbitrary contents. */
  allocate(wanted: number): Block {
    const { limit, bufferBytes } = this.options;
    const step = Math.max(256, 2 ** (Math.floor(Math.log2(wanted)) - 4));
    const bytes = Math.min(roundUp(Math.max(wanted, 1), step), bufferBytes);
    if (this.bytesInUse + bytes > limit) this.#dropCaches();
    if (this.bytesInUse + bytes > limit) {
      throw new CapacityError(
        `Cannot allocate ${formatBytes(bytes)} on the GPU: ${formatBytes(this.bytesInUse)} are ` +
          `in use, and memoryLimit is ${formatBytes(limit)}`,
      );
    }
    const pooled = this.#idle.get(bytes)?.pop();
    if (pooled) this.#idleBytes -= bytes;
    const block = pooled ? new Block(pooled, bytes, this) : this.#create(bytes);
    this.#count(bytes);
    return block;
  }

  /** New blocks over the buffers of `old` ones, if all of those still wait in the pool. */
  reclaim(old: readonly Block[]): Block[] | undefined {
    const total = old.reduce((sum, { bytes }) => sum + bytes, 0);
    const isIdle = ({ buffer, bytes }: Block): boolean => !!this.#idle.get(bytes)?.includes(buffer);
    if (this.bytesInUse + total > this.options.limit || !old.every(isIdle)) return undefined;
    this.#idleBytes -= total;
    this.#count(total);
    return old.map(({ buffer, bytes }) => {
      const idle = this.#idle.get(bytes)!;
      idle.splice(idle.indexOf(buffer), 1);
      return new Block(buffer, bytes, this);
    });
  }

  recycle({ buffer, bytes, failure, id }: Block): void {
    this.bytesInUse -= bytes;
    if (failure || this.#refused.has(buffer)) return this.#destroy(buffer);
    const idle = this.#idle.get(bytes) ?? [];
    // Taking the oldest first gives a repeated query the same buffers, and so its bind groups again.
    idle.splice(idle.findLastIndex((other) => ids.get(other)! > id) + 1, 0, buffer);
    // Moving the size to the end keeps the map in order of last use.
    this.#idle.delete(bytes);
    this.#idle.set(bytes, idle);
    this.#idleBytes += bytes;
    this.#lastUsed = performance.now();
    this.#trimWhenIdle();
  }

  /** Gives pooled buffers back to the driver, the longest unused first, down to `keptBytes`. */
  trim(keptBytes = 0): void {
    for (const [bytes, idle] of this.#idle) {
      while (this.#idleBytes > keptBytes && idle.length > 0) {
        this.#destroy(idle.pop()!);
        this.#idleBytes -= bytes;
      }
      if (idle.length > 0) return;
      this.#idle.delete(bytes);
    }
  }

  #count(bytes: number): void {
    this.bytesInUse += bytes;
    this.peakBytes = Math.max(this.peakBytes, this.bytesInUse);
    this.#mostInUse = Math.max(this.#mostInUse, this.bytesInUse);
  }

  #create(size: number): Block {
    const room = this.options.limit - this.bytesInUse - size;
    this.trim(Math.min(room, Math.max(ALWAYS_POOLED, this.#mostInUse)));
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const held = this.bytesInUse;
    this.device.pushErrorScope("out-of-memory");
    const block = new Block(this.device.createBuffer({ size, usage }), size, this);
    this.options.watch(
      this.device.popErrorScope().then((error) => {
        if (!error) return undefined;
        // By now the buffer may be in the pool, or in use again. The pool may also be what is in the way.
        this.#refused.add(block.buffer);
        this.#dropCaches();
        this.trim();
        return block.failure = new OutOfMemoryError(
          `Cannot allocate ${formatBytes(size)} on the GPU: it is out of memory, with ` +
            `${formatBytes(held)} in use by Lacuna`,
        );
      }),
    );
    return block;
  }

  #dropCaches(): void {
    for (const drop of this.caches) drop();
  }

  #destroy(buffer: GPUBuffer): void {
    this.options.flush();
    buffer.destroy();
  }

  #trimWhenIdle(): void {
    if (this.#timer !== undefined || this.#idleBytes < ALWAYS_POOLED) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      if (performance.now() - this.#lastUsed < IDLE_MS) return this.#trimWhenIdle();
      this.trim();
      this.#mostInUse = this.bytesInUse;
    }, IDLE_MS);
    host.unrefTimer(this.#timer);
  }
}
