import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import type { Job } from "../runtime/job.ts";
import { allocateVector, regionsOf, regrouped, type Vector } from "../storage/vector.ts";
import { packSelectors } from "./bitmaps.ts";
import { prefixSums } from "./scan.ts";

/** A subset of rows that can say how many of them come before any row: stable compaction. */
export class Selection {
  readonly #bits: Vector;
  /** For each 32 rows, the selected rows before them; then the total. */
  readonly #offsets: Vector;

  /** The rows for which `test` gives true. A row that it skips is not selected. */
  constructor(
    readonly job: Job,
    label: string,
    readonly rows: number,
    test: (pass: RowPass) => string,
  ) {
    const mask = computeVector(job, label, rows, (pass) => `u32(${test(pass)})`, 1);
    const bits = this.#bits = regrouped(packSelectors(job, mask, rows), 4);
    const words = Math.ceil(rows / 32);
    this.#offsets = computeVector(job, "count selected rows", words + 1, (pass) => {
      return `countOneBits(${pass.read(bits)})`;
    });
    prefixSums(job, this.#offsets, words + 1);
  }

  async count(): Promise<number> {
    const words = Math.ceil(this.rows / 32);
    return (await this.job.readWords(regionsOf(this.#offsets, words, words + 1)[0]))[0];
  }

  /** The number of selected rows before `row`, which may be the row count. */
  before(pass: RowPass, row: string): string {
    const at = pass.let(row), word = `${at} >> 5u`;
    const lower = `${pass.readAt(this.#bits, word)} & ((1u << (${at} & 31u)) - 1u)`;
    return pass.let(`${pass.readAt(this.#offsets, word)} + countOneBits(${lower})`);
  }

  /** The selected rows in order, from number `from` up to number `to`. */
  indices(to: number, from = 0): Vector {
    const count = to - from, indices = allocateVector(this.job, count);
    indices.chunks.forEach((chunk, i) => {
      const first = i === 0 ? 0 : i * indices.chunkRows;
      const pass = new RowPass(this.job, "list selected rows", count > 0 ? this.rows : 0);
      pass.skipIf(`((${pass.readAt(this.#bits, "row >> 5u")} >> (row & 31u)) & 1u) == 0u`);
      const at = pass.let(`${this.before(pass, "row")} - ${pass.param(from + first)}`);
      pass.skipIf(`${at} >= ${pass.param(Math.min(count - first, indices.chunkRows))}`);
      pass.do(`${pass.array(chunk, "write")}[${at}] = row;`);
      runPass(pass);
    });
    return indices;
  }
}
