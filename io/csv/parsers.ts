import type { FixedArray } from "../../columns/column_data.ts";
import { host } from "../../platform/host.ts";
import { textSize } from "./input.ts";
import type { CsvFile } from "./layout.ts";
import { type Block, BlockParser, type BlockTask } from "./parse_block.ts";
import { release } from "./memory.ts";

/** Asks for a block's `values` to be moved into `target`, through `recoding` if they are codes. */
export interface Move {
  readonly values: FixedArray;
  readonly recoding: Int32Array | undefined;
  readonly target: FixedArray;
  readonly at: number;
}

/** Does the heavy work of reading, on this thread or on others. */
export interface Parsers extends Disposable {
  /** How many tasks keep them all busy. */
  readonly ahead: number;
  /** Whether a move's `target` and `recoding` must be in shared memory. */
  readonly shared: boolean;
  parse(task: BlockTask): Promise<Block>;
  move(moves: readonly Move[]): Promise<void>;
}

/** How to divide the work. It follows from the files unless a test says otherwise. */
export interface Division {
  readonly blockBytes: number;
  readonly workers: number;
  /** Whether this thread compiles the kernels, as workers always do. */
  readonly simd?: boolean;
}

const BLOCK_BYTES = 4 * 2 ** 20, BYTES_PER_COLUMN = 1024;
/** A worker repays its start, and its memory, over about this much. */
const BYTES_PER_WORKER = 40 * 2 ** 20;
/** Compiling the kernels is repaid over about this much. */
const SIMD_BYTES = 2 ** 20;
const MOST_WORKERS = 32;
/** With more columns, passing their arrays between threads costs more than parsing them. */
const MOST_SHARED_COLUMNS = 2000;
/** How much larger text usually is than its compressed form. */
export const COMPRESSION = 4;

/** About how many rows a file has, by its first few. */
export function estimatedRowsOf({ input, start, rowBytes }: CsvFile): number {
  const size = textSize(input) ?? input.storedSize * COMPRESSION;
  return Math.ceil(Math.max(0, size - start) / rowBytes);
}

export function divisionOf(files: readonly CsvFile[], columnCount: number): Division {
  const bytes = files.reduce(
    (sum, { input }) => sum + (textSize(input) ?? input.storedSize * COMPRESSION),
    0,
  );
  // One core is left for this thread.
  const workers = Math.min(
    Math.floor(bytes / BYTES_PER_WORKER),
    host.cores() - 1,
    MOST_WORKERS,
  );
  return {
    blockBytes: Math.min(Math.max(BLOCK_BYTES, columnCount * BYTES_PER_COLUMN), 8 * BLOCK_BYTES),
    workers: columnCount > MOST_SHARED_COLUMNS ? 0 : workers,
    simd: bytes >= SIMD_BYTES,
  };
}

export async function startParsers(division: Division): Promise<Parsers> {
  const { workers, simd } = division;
  const parser = new BlockParser(
    0,
    simd ? new (await import("./simd/mod.ts")).Kernels() : undefined,
  );
  const local: Parsers = {
    ahead: 1,
    shared: false,
    parse: (task) => Promise.try(() => parser.parse(task)),
    move: (moves) => Promise.try(() => moves.forEach(move)),
    [Symbol.dispose](): void {},
  };
  return workers === 0 ? local : (await import("./pool.ts")).startPool(division, local);
}

export function move({ values, recoding, target, at }: Move): void {
  if (recoding === undefined) (target as Int32Array).set(values as Int32Array, at);
  else recode(values as Int32Array, recoding, target as Int32Array, at);
  release(values);
}

export function recode(
  codes: Int32Array,
  recoding: Int32Array,
  target: Int32Array,
  at: number,
): void {
  for (let row = 0; row < codes.length; row++) target[at + row] = recoding[codes[row]];
}
