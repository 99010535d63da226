import { link } from "../wgsl/numbers/mod.ts";
import type { Job } from "./job.ts";
import { formatBytes } from "./memory.ts";
import type { Dispatch } from "./recorder.ts";

/** The most timestamps that one query set holds. */
const SET_SIZE = 4096;

interface Entry {
  readonly label: string;
  /** Absent for a remark. */
  readonly code?: string;
  bytes: number;
  readonly runs: number[];
}

/** What a job did, for `explain`. */
export class Trace {
  readonly #entries: Entry[] = [];
  readonly #sets: GPUQuerySet[] = [];
  #runs = 0;

  constructor(readonly device: GPUDevice, readonly timed: boolean) {}

  /** Forgets an attempt that has been given up. */
  clear(): void {
    this.#entries.length = this.#runs = 0;
    for (const set of this.#sets.splice(0)) set.destroy();
  }

  note(label: string): void {
    this.#entries.push({ label, bytes: 0, runs: [] });
  }

  /** Notes a dispatch. Consecutive ones of one shader count as one pass over several chunks. */
  add({ label, code, bindings }: Dispatch): GPUComputePassTimestampWrites | undefined {
    const last = this.#entries.at(-1);
    if (last?.code !== code || last.label !== label) {
      this.#entries.push({ label, code, bytes: 0, runs: [] });
    }
    const entry = this.#entries.at(-1)!, index = 2 * this.#runs % SET_SIZE;
    entry.bytes += bindings.reduce((sum, { region }) => sum + region.bytes, 0);
    entry.runs.push(this.#runs++);
    if (!this.timed) return undefined;
    if (index === 0) {
      this.#sets.push(this.device.createQuerySet({ type: "timestamp", count: SET_SIZE }));
    }
    const querySet = this.#sets.at(-1)!;
    return { querySet, beginningOfPassWriteIndex: index, endOfPassWriteIndex: index + 1 };
  }

  async lines(job: Job, show: { wgsl?: boolean; analyze?: boolean }): Promise<string[]> {
    const times = await this.#milliseconds(job);
    const lines: string[] = [], shaders = new Map<string, number>();
    let passes = 0;
    for (const { label, code, bytes, runs } of this.#entries) {
      if (code === undefined) {
        lines.push(label);
        continue;
      }
      const facts = runs.length > 1 ? [`${runs.length} dispatches`] : [];
      if (this.timed) facts.push(`${runs.reduce((ms, run) => ms + times[run], 0).toFixed(3)} ms`);
      if (show.analyze) facts.push(formatBytes(bytes));
      lines.push(`pass ${++passes}: ${label}${facts.length > 0 ? ` (${facts.join(", ")})` : ""}`);
      if (!shaders.has(code)) shaders.set(code, passes);
    }
    if (this.timed) lines.push(`all passes: ${times.reduce((a, b) => a + b, 0).toFixed(3)} ms`);
    for (const [code, pass] of show.wgsl ? shaders : []) {
      lines.push(
        "",
        `// pass ${pass}`,
        ...link(code, job.capabilities).split("\n"),
      );
    }
    return lines;
  }

  async #milliseconds(job: Job): Promise<number[]> {
    const { recorder } = job.runtime, times: number[] = [];
    for (const set of this.#sets) {
      const count = Math.min(SET_SIZE, 2 * (this.#runs - times.length));
      const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
      const resolved = this.device.createBuffer({ size: 8 * count, usage });
      const region = job.allocate(8 * count);
      recorder.encoder().resolveQuerySet(set, 0, count, resolved, 0);
      recorder.encoder().copyBufferToBuffer(resolved, 0, region.block.buffer, 0, 8 * count);
      const words = await job.readWords(region);
      for (let i = 0; i < 2 * count; i += 4) {
        times.push(((words[i + 3] - words[i + 1]) * 2 ** 32 + words[i + 2] - words[i]) / 1e6);
      }
      resolved.destroy();
      set.destroy();
    }
    return times;
  }
}
