import type { Progress, RunOptions } from "../../plan/engine.ts";
import { ForwardReader, textSize } from "./input.ts";
import { QUOTED_MISSING } from "./kinds.ts";
import type { CsvFile } from "./layout.ts";
import { MAX_RECORD_BYTES } from "./limits.ts";
import { type Block, type BlockTask, type Fault, sizeOf } from "./parse_block.ts";
import type { TextBudget } from "./read_texts.ts";
import { declaredTypeOf, doubtfulColumn, parsedTypeOf, type Selected } from "./selection.ts";

/** How files are cut up and who parses the pieces. */
export interface Pass extends RunOptions {
  readonly blockBytes: number;
  /** How many blocks to have under way. */
  readonly ahead: number;
  readonly budget: TextBudget;
  /** Asks for a survey of each column in place of its kinds and values. */
  readonly survey?: boolean;
  /** Of the one file, only the records that begin in `[from, limit)`. One begins at `from`. */
  readonly part?: { readonly from: number; readonly limit: number };
  readonly parse: (task: BlockTask) => Promise<Block>;
  readonly onProgress?: (progress: Progress) => void;
}

export interface PlacedBlock extends Block {
  readonly file: CsvFile;
}

/** Up to so many small files count as one block among those under way. */
const SHARES = 32;

/** The records that begin before `limit` and after those of the stretch before. */
interface Stretch {
  readonly cursor: Cursor;
  readonly limit: number;
  readonly last: boolean;
  /** Its size, from 1 to `SHARES` for a whole block. */
  readonly shares: number;
  /** Parsed from a guess at where the first of them begins. */
  readonly guess: Promise<Block>;
}

/**
 * Every record of `files` exactly once, in order. Each block agrees with the types that its columns
 * have when it is given. A block that was parsed ahead under a wrong guess is parsed again.
 */
export async function* blocksOf(
  files: readonly CsvFile[],
  columns: readonly Selected[],
  pass: Pass,
): AsyncGenerator<PlacedBlock> {
  const sizes = files.map(({ input }) => textSize(input));
  const total = sizes.includes(undefined) ? undefined : sizes.reduce((a, b) => a! + b!, 0);
  const open = new Set<Cursor>(), queue: Stretch[] = [];
  const stretches = (async function* (): AsyncGenerator<Stretch> {
    for (const file of files) {
      const cursor = new Cursor(file, columns, pass);
      open.add(cursor);
      yield* cursor.stretches(file === files[0]);
    }
  })();
  let queued = 0;
  const fill = async (blocks: number): Promise<void> => {
    while (blocks === 1 ? queue.length === 0 : queued < blocks * SHARES) {
      const { done, value } = await stretches.next();
      if (done) break;
      queue.push(value);
      queued += value.shares;
    }
  };

  try {
    // The first block goes alone if the others can start from types that it finds.
    await fill(columns.every(({ type }) => type !== undefined) ? pass.ahead : 1);
    for (let finished = 0; queue.length > 0; await fill(pass.ahead)) {
      const stretch = queue.shift()!, { cursor } = stretch;
      queued -= stretch.shares;
      // Parsing on this thread alone gives a signal's timer no other chance to fire.
      if (pass.signal && pass.ahead === 1) await new Promise((resolve) => setTimeout(resolve));
      yield* cursor.finish(stretch);
      pass.onProgress?.({ done: finished + stretch.limit, total, unit: "bytes" });
      if (!stretch.last) continue;
      finished += stretch.limit;
      open.delete(cursor);
      await cursor.reader[Symbol.asyncDispose]();
    }
  } finally {
    for (const cursor of open) await cursor.reader[Symbol.asyncDispose]();
  }
  if (pass.part === undefined) await checkMarks(columns);
}

/** What any block of `file` is asked. `indices` are the places of `columns` in a record. */
export function taskOf(
  { dialect, decimal, spelling, names: { length: width } }: CsvFile,
  columns: readonly Selected[],
  indices: readonly number[],
  { budget, survey }: Pick<Pass, "budget" | "survey">,
): Omit<BlockTask, "extent" | "from" | "limit" | "exact"> {
  const asked = columns.map((column, i) => ({
    name: column.name,
    index: indices[i],
    declared: declaredTypeOf(column),
    kinds: column.kinds,
    style: column.style,
    missing: width === 1 ? [...column.missing, ""] : column.missing,
    keep: column.keep,
    plain: column.plain === true,
  }));
  return { width, columns: asked, dialect, decimal, spelling, budget, survey };
}

/** A pass through one file. */
class Cursor {
  readonly reader: ForwardReader;
  readonly #indices: number[];
  /** Where the next record begins. */
  #position: number;

  constructor(readonly file: CsvFile, readonly columns: readonly Selected[], readonly pass: Pass) {
    this.reader = new ForwardReader(file.input);
    const indices = new Map(file.names.map((name, index) => [name, index]));
    this.#indices = columns.map(({ name }) => indices.get(name)!);
    this.#position = pass.part?.from ?? file.start;
  }

  /** How far past its limit a block is read, for its last record to end. */
  get #overhang(): number {
    return Math.ceil(this.pass.blockBytes / 64);
  }

  /** A `first` file begins with a short block, which soon gives its types. */
  async *stretches(first: boolean): AsyncGenerator<Stretch> {
    const start = this.#position, { blockBytes, parse, part } = this.pass;
    for (let from = start, last = false; !last;) {
      const exact = from === start;
      let limit = from + (exact && first ? Math.ceil(blockBytes / 16) : blockBytes);
      limit = Math.min(limit, part?.limit ?? Infinity);
      // The byte before tells whether a line begins at `from` itself.
      const task = await this.#task(exact ? from : from - 1, limit, limit + this.#overhang, exact);
      const size = sizeOf(task.extent), end = task.from + size;
      const shares = Math.min(Math.floor(SHARES * size / blockBytes) + 1, SHARES);
      last = end <= limit || limit === part?.limit;
      from = limit = Math.min(limit, end);
      const guess = parse(task);
      guess.catch(() => {});
      yield { cursor: this, limit, last, shares, guess };
    }
  }

  async *finish({ limit, guess }: Stretch): AsyncGenerator<PlacedBlock> {
    const { file, pass } = this;
    let block: Block | undefined = await guess;
    for (let span = 0; this.#position < limit; block = undefined) {
      const from = this.#position;
      if (block?.start !== from) {
        if (span > MAX_RECORD_BYTES) {
          throw await (await import("./faults.ts")).tooLongError(file.input, file.dialect, from);
        }
        span = Math.min(Math.max(span * 4, limit - from + this.#overhang), MAX_RECORD_BYTES + 1);
        block = await pass.parse(await this.#task(from, limit, from + span, true));
      }
      pass.signal?.throwIfAborted();
      if (block.fault) throw await this.#errorOf(block.fault);
      if (block.end === from) continue;
      span = 0;
      if (!this.#learn(block)) continue;
      this.#position = block.end;
      if (block.rows > 0) yield { ...block, file };
    }
    this.reader.release(limit - 1);
  }

  /** Adds what the block held to its columns, and says whether its values are of their types. */
  #learn({ columns: parts }: Block): boolean {
    let agrees = true;
    this.columns.forEach((column, i) => {
      const { kinds, type, grouping, text } = parts[i];
      if (text !== undefined && text.codes === undefined) column.plain = true;
      column.kinds |= kinds;
      if (grouping) column.grouping ??= { ...grouping, file: this.file };
      const wanted = parsedTypeOf(column);
      const blank = type === undefined && !(wanted === "string" && kinds & QUOTED_MISSING);
      if (column.keep && type !== wanted && !blank) agrees = false;
    });
    return agrees;
  }

  async #task(from: number, limit: number, to: number, exact: boolean): Promise<BlockTask> {
    const extent = await this.reader.extent(from, to);
    return {
      ...taskOf(this.file, this.columns, this.#indices, this.pass),
      extent,
      from,
      limit,
      exact,
    };
  }

  async #errorOf(fault: Fault): Promise<Error> {
    if ("column" in fault && fault.undecodable) {
      const { name } = this.columns[fault.column];
      return await (await import("./faults.ts")).undecodableError(this.file, name, fault.offset);
    }
    if ("column" in fault) {
      const { typeError } = await import("./type_error.ts");
      return await typeError(this.file, this.columns[fault.column], fault);
    }
    return await (await import("./faults.ts")).recordError(this.file, fault.offset);
  }
}

async function checkMarks(columns: readonly Selected[]): Promise<void> {
  const doubtful = doubtfulColumn(columns);
  if (doubtful === undefined) return;
  const { name, grouping } = doubtful;
  const problem = "in a file with decimal commas, so its point could group digits. " +
    'Give decimal: "," with spreadsheet: true to read it so, or decimal: "." if it does not';
  throw await (await import("./faults.ts")).valueError(grouping!.file, name, grouping!, problem);
}
