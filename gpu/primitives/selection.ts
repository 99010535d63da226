import { runKernel } from "../passes/kernel.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import { readExact, readSize, type Size } from "../runtime/guards.ts";
import type { Job } from "../runtime/job.ts";
import type { Region } from "../runtime/memory.ts";
import {
  allocateVector,
  NO_ROW,
  powerOfTwoBelow,
  regionsOf,
  type Vector,
  whole,
} from "../storage/vector.ts";
import { prefixSums } from "./scan.ts";

/** A thread takes a span of rows in which about this many are selected. More would scatter its writes. */
const LISTED_EACH = 4;

const LIST_ROWS = /* wgsl */ `
fn run(item: u32) {
  let word = item * args.span / 32u;
  let skipped = item * args.span % 32u;
  let all = bits[word];
  var at = offsets[word] + countOneBits(all & ((1u << skipped) - 1u)) - args.start;
  for (var own = extractBits(all, skipped, args.span); own != 0u; own &= own - 1u) {
    if (at < args.room) { list[at] = item * args.span + firstTrailingBit(own); }
    at++;
  }
  at = max(offsets[args.words], args.start) - args.start + item;
  for (; at < args.room; at += args.items) { list[at] = ${NO_ROW}; }
}`;

/** A subset of rows that can say how many of them come before any row: stable compaction. */
export class Selection {
  readonly #bits: Vector;
  readonly #words: number;
  /** For each 32 rows, the selected rows before them; then the total. */
  readonly #offsets: Vector;

  /** The rows for which `test` gives true. A row that it skips is not selected. */
  constructor(
    readonly job: Job,
    label: string,
    readonly rows: number,
    test: (pass: RowPass) => string,
  ) {
    const words = this.#words = Math.ceil(rows / 32), pass = new RowPass(job, label, rows);
    [this.#bits, this.#offsets] = [allocateVector(job, words + 1), allocateVector(job, words + 1)];
    const [bits, counts] = [this.#bits, this.#offsets].map((of) => pass.array(whole(of), "write"));
    // A thread's rows share a word, and a workgroup's fill 32 words at most.
    pass.declarations.push(
      "var<workgroup> chosen: array<atomic<u32>, 32>; var<private> own: vec2u;",
    );
    pass.do(`if (${test(pass)}) { own = vec2u(own.x | (1u << (row & 31u)), row >> 5u); }`);
    pass.epilogue.push(`if (own.x != 0u) { atomicOr(&chosen[own.y & 31u], own.x); }
  workgroupBarrier();
  if (32u * lane < group_rows) {
    let at = group_row / 32u + lane;
    let word = atomicLoad(&chosen[at & 31u]);
    ${bits}[at] = word;
    ${counts}[at] = countOneBits(word);
  }`);
    runPass(pass);
    prefixSums(job, this.#offsets, words + 1);
  }

  get #total(): Region {
    return regionsOf(this.#offsets, this.#words, this.#words + 1)[0];
  }

  async count(): Promise<number> {
    return (await readExact(this.job, this.#total))[0];
  }

  /** The count, or where `suits` allows a little more. */
  size(suits: (rows: number) => boolean): Promise<Size> {
    return readSize(this.job, this.#total, this.rows, suits);
  }

  /** The number of selected rows before `row`, which may be the row count. */
  before(pass: RowPass, row: string): string {
    const at = pass.let(row), word = `${at} >> 5u`;
    const lower = `${pass.readAt(this.#bits, word)} & ((1u << (${at} & 31u)) - 1u)`;
    return pass.let(`${pass.readAt(this.#offsets, word)} + countOneBits(${lower})`);
  }

  /** The selected rows in order, from number `from` up to number `to`; past the last, `NO_ROW`. */
  indices(to: number, from = 0): Vector {
    const count = to - from, indices = allocateVector(this.job, count);
    if (count === 0) return indices;
    const { rows } = this;
    const span = Math.min(32, powerOfTwoBelow(LISTED_EACH * rows / to)),
      items = Math.ceil(rows / span);
    indices.chunks.forEach((chunk, i) => {
      const first = i === 0 ? 0 : i * indices.chunkRows;
      const room = Math.min(count - first, indices.chunkRows);
      runKernel(this.job, {
        label: "list selected rows",
        code: LIST_ROWS,
        params: { span, items, words: this.#words, start: from + first, room },
        buffers: {
          bits: { region: whole(this.#bits) },
          offsets: { region: whole(this.#offsets) },
          list: { region: chunk, access: "write" },
        },
      }, items);
    });
    return indices;
  }
}
