import type { Guard } from "./guards.ts";
import { asWords, type Job } from "./job.ts";
import type { Block, Region } from "./memory.ts";
import { type Request, roomFor } from "./readback.ts";
import type { Command } from "./recorder.ts";

/** Regions to read, and what to make of their bytes. */
export interface Download<T> {
  readonly requests: readonly Request[];
  readonly finish: (results: readonly Uint8Array[]) => T;
}

/** Gives the words that now stand for a constant of the recorded run, if it has changed. */
export type Constants = (constant: object) => readonly number[] | undefined;

/**
 * All the commands of a query, and guards on the counts that they assume. Running it again describes
 * no pass and renders no WGSL, but the device does all of the work again.
 */
export class Program<T> {
  private constructor(
    readonly commands: readonly Command[],
    /** The buffers that it works in, which wait in the pool between runs. */
    readonly scratch: readonly Block[],
    readonly download: Download<T>,
    readonly guards: readonly Guard[],
    readonly status: Region | undefined,
  ) {}

  /** What `job` has recorded, unless it has read with no guard, or used memory that is not its own or `inputs`. */
  static of<T>(job: Job, inputs: readonly Block[], download: Download<T>): Program<T> | undefined {
    const { recording } = job;
    if (recording === undefined) return undefined;
    const scratch = new Map(recording.blocks.map((block) => [block.buffer, block]));
    const given = new Set(inputs.map(({ buffer }) => buffer));
    const isKnown = (buffer: GPUBuffer): boolean => scratch.has(buffer) || given.has(buffer);
    const isSound =
      recording.commands.every((command) =>
        command.kind === "dispatch"
          ? command.dispatch.bindings.every(({ region }) => isKnown(region.block.buffer))
          : command.kind !== "stream" && isKnown(command.region.block.buffer)
      ) && download.requests.flat().every(({ block }) => isKnown(block.buffer));
    if (!isSound) return undefined;
    const { commands, guards } = recording;
    return new Program([...commands], [...scratch.values()], download, guards, job.statusIfUsed);
  }

  /** The constants that a later run may change: those that its passes take as parameters. */
  get constants(): Set<object> {
    if (this.guards.some(({ exact }) => exact)) return new Set();
    return new Set(
      this.commands.flatMap((command) =>
        command.kind === "dispatch"
          ? command.dispatch.constants?.map(([constant]) => constant) ?? []
          : []
      ),
    );
  }

  /** Gives nothing if its buffers are gone, a guard fails, or a row does: only a first run can word that. */
  async run(job: Job, wordsOf: Constants): Promise<T | undefined> {
    if (!job.adopt(this.scratch)) return undefined;
    const { recorder } = job.runtime;
    for (const command of this.commands) {
      if (command.kind !== "dispatch" || !command.dispatch.constants?.length) {
        recorder.add(command);
        continue;
      }
      const params = [...command.dispatch.params];
      for (const [constant, at] of command.dispatch.constants) {
        wordsOf(constant)?.forEach((word, i) => params[at + i] = word);
      }
      recorder.dispatch({ ...command.dispatch, params });
    }
    const { download: { requests, finish }, guards, status } = this;
    const checks = [status ? [status] : [], ...guards.map(({ regions }) => regions)];
    const results = await job.read([...requests, ...checks], roomFor(recorder, requests));
    const [[fault], ...found] = results.splice(requests.length).map(asWords);
    return !fault && guards.every(({ holds }, i) => holds(found[i])) ? finish(results) : undefined;
  }
}
