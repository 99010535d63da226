import { assemble } from "../../../platform/assemble.ts";
import type { Cells } from "../cells.ts";
import { type Dialect, QUOTE } from "../split.ts";
import * as kernels from "./kernels.ts";

const { BOUNDS, BYTES, CACHE_BYTES, CACHE_COUNT, CACHES, CHUNK_ROWS, KEY_BYTES, VALUES } = kernels;
const PAGE_BYTES = 2 ** 16;

interface Exports {
  readonly memory: WebAssembly.Memory;
  split(...parameters: number[]): number;
  integers(...parameters: (number | bigint)[]): number;
  floats(...parameters: number[]): number;
  codes(...parameters: number[]): number;
}

let compiled: WebAssembly.Module | undefined;

/**
 * A parser's WebAssembly kernels and their memory. Those for columns take `count` rows from `row`,
 * write to the same rows of `into` if it is given, and return the rows that they left, from 0.
 */
export class Kernels {
  /** Where a block and its bounds must lie for the kernels to see them. */
  readonly bytes: Uint8Array;
  readonly bounds: Int32Array;
  readonly chunkRows = CHUNK_ROWS;
  readonly #exports: Exports;
  readonly #words: Int32Array;
  readonly #freeCaches = Array.from({ length: CACHE_COUNT }, (_, i) => CACHES + i * CACHE_BYTES);

  constructor() {
    const pages = Math.ceil((CACHES + CACHE_COUNT * CACHE_BYTES) / PAGE_BYTES);
    compiled ??= new WebAssembly.Module(assemble(kernels.SOURCE, pages));
    this.#exports = new WebAssembly.Instance(compiled).exports as unknown as Exports;
    const { buffer } = this.#exports.memory;
    this.bytes = new Uint8Array(buffer, BYTES, kernels.MOST_BYTES);
    this.bounds = new Int32Array(buffer, BOUNDS, kernels.MOST_BOUNDS);
    this.#words = new Int32Array(buffer);
    new Uint8Array(buffer, kernels.MASKS, KEY_BYTES).fill(0xff);
    new BigInt64Array(buffer, kernels.POWERS).set(
      Array.from({ length: 17 }, (_, i) => 10n ** BigInt(i)),
    );
  }

  /**
   * Splits regular records from `start`, after `rows` others. Returns how many, and where they end.
   * It adds to `escaped` as `skipQuoted` does.
   */
  split(
    start: number,
    limit: number,
    size: number,
    dialect: Dialect,
    width: number,
    rows: number,
    escaped: number[],
  ): [rows: number, end: number] {
    const { delimiter, newline, quote } = dialect, slot = 4 * rows * (width + 1);
    const count = this.#exports.split(
      start,
      limit,
      size,
      width,
      slot,
      delimiter,
      newline,
      quote ? QUOTE : -1,
    );
    const words = this.#words, end = words[kernels.END / 4];
    const first = kernels.ESCAPED / 4, last = first + words[kernels.ESCAPED_WORDS / 4];
    for (let at = first; at < last && words[at] < end; at += 2) {
      escaped.push(words[at], words[at + 1]);
    }
    return [count, end];
  }

  integers(
    cells: Cells,
    row: number,
    count: number,
    into: ArrayBufferView | undefined,
    long: boolean,
    range: readonly bigint[],
  ): Int32Array {
    const left = this.#exports.integers(
      slotOf(cells, row),
      4 * cells.stride,
      count,
      +long,
      range[0],
      range[1],
    );
    return this.#results(left, row, count, into, long ? 2 : 1);
  }

  floats(
    cells: Cells,
    row: number,
    count: number,
    into: ArrayBufferView | undefined,
    mark: number,
  ): Int32Array {
    const left = this.#exports.floats(slotOf(cells, row), 4 * cells.stride, count, mark);
    return this.#results(left, row, count, into, 2);
  }

  /** Give the code of each present row that is left to {@link remember}. */
  codes(cells: Cells, row: number, count: number, into: Int32Array, cache: number): Int32Array {
    const left = this.#exports.codes(slotOf(cells, row), 4 * cells.stride, count, cache);
    return this.#results(left, row, count, into, 1);
  }

  /** Says whether the cache had room for the text of that row of the last chunk. */
  remember(row: number, code: number): boolean {
    const home = this.#words[kernels.HOMES / 4 + row];
    if (home !== 0) this.#words[home >> 2] = code;
    return home !== 0;
  }

  /** An empty cache of codes, if one is free. */
  takeCache(): number | undefined {
    return this.#freeCaches.pop();
  }

  freeCache(cache: number): void {
    this.#words.fill(0, cache / 4, (cache + CACHE_BYTES) / 4);
    this.#freeCaches.push(cache);
  }

  #results(
    left: number,
    row: number,
    count: number,
    into: ArrayBufferView | undefined,
    words: number,
  ): Int32Array {
    if (into !== undefined) {
      const values = this.#words.subarray(VALUES / 4, VALUES / 4 + count * words);
      new Int32Array(into.buffer).set(values, row * words);
    }
    return this.#words.subarray(kernels.LEFT / 4, kernels.LEFT / 4 + left);
  }
}

function slotOf({ stride, index }: Cells, row: number): number {
  return 4 * (row * stride + index);
}
