import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { mismatch } from "./checksum.ts";
import type { Job } from "./contender_process.ts";
import type { Settings } from "./settings.ts";
import { summarise, timed } from "./timing.ts";
import type { Outcome } from "./workload.ts";

// Every measurement has a process to itself, so a crash or a hang costs one query and not the run.

const BIG_HEAP = "--v8-flags=--expose-gc,--max-old-space-size=16000";

/** The seconds that making or loading tables may take. */
const SETUP_TIMEOUT = 600;

interface Command {
  /** A file of `bench/`, and its arguments. */
  readonly args: readonly string[];
  readonly flags?: readonly string[];
  /** The folder for the driver's compiled shaders, if not its usual one. */
  readonly shaderCache?: string;
  /** The seconds to wait for the first line, and for each later one. */
  readonly timeouts: readonly [first: number, later: number];
}

/** The lines that a command prints. It throws if the process fails or falls silent. */
async function* linesOf(
  { args, flags = [], shaderCache, timeouts }: Command,
): AsyncGenerator<string> {
  const path = fileURLToPath(new URL(args[0], import.meta.url));
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", "--allow-all", ...flags, path, ...args.slice(1)],
    env: shaderCache === undefined
      ? {}
      : { __GL_SHADER_DISK_CACHE_PATH: shaderCache, MESA_SHADER_CACHE_DIR: shaderCache },
    stdout: "piped",
  }).spawn();
  let silence: number | undefined;
  const watch = (seconds: number) =>
    setTimeout(() => {
      silence = seconds;
      child.kill("SIGKILL");
    }, 1000 * seconds);
  let timer = watch(timeouts[0]);
  for await (const line of createInterface(Readable.from(child.stdout))) {
    clearTimeout(timer);
    yield line;
    timer = watch(timeouts[1]);
  }
  const { success, code, signal } = await child.status;
  clearTimeout(timer);
  if (silence !== undefined) throw new Error(`no answer in ${silence} s`);
  if (!success) throw new Error(`the process ended with ${signal ?? `code ${code}`}`);
}

/** An outcome for each question of `job`, in order. After a crash, a new process takes the rest. */
export async function* answerQuestions(job: Job, shaderCache?: string): AsyncGenerator<Outcome> {
  const questions = [...job.questions], timeouts = [SETUP_TIMEOUT, job.settings.timeout] as const;
  while (questions.length > 0) {
    const args = ["contender_process.ts", JSON.stringify({ ...job, questions })];
    let loaded = false;
    try {
      for await (const line of linesOf({ args, flags: [BIG_HEAP], shaderCache, timeouts })) {
        if (loaded) {
          yield JSON.parse(line);
          questions.shift();
        }
        loaded = true;
      }
    } catch (error) {
      const lost = questions.splice(0, loaded ? 1 : Infinity);
      yield* lost.map(() => ({ error: (error as Error).message }));
    }
  }
}

/** Writes the files of a workload, in a process that gives its memory back when it ends. */
export async function writeFilesOf(job: Pick<Job, "settings" | "workload">): Promise<void> {
  const args = ["files_process.ts", JSON.stringify(job)];
  await Array.fromAsync(linesOf({ args, timeouts: [SETUP_TIMEOUT, SETUP_TIMEOUT] }));
}

/**
 * Times the whole life of a script, less the time that it spends on its checksum. Its last line, if
 * it prints any, is what `scripts/finish.ts` writes.
 */
export async function runScript(
  [name, ...rest]: readonly string[],
  { timeout }: Settings,
  shaderCache?: string,
): Promise<Outcome> {
  const args = [`scripts/${name}.ts`, ...rest], flags = name.endsWith("arquero") ? [BIG_HEAP] : [];
  const lines = linesOf({ args, flags, shaderCache, timeouts: [timeout, timeout] });
  try {
    const { ms, value } = await timed(() => Array.fromAsync(lines));
    const { checkMs = 0, ...outcome } = JSON.parse(value.at(-1) ?? "{}");
    return { ...outcome, ms: ms - checkMs };
  } catch (error) {
    return { error: (error as Error).message };
  }
}

/** Starts each of `processes` in turn, `runs` times over. Every run must give the same answer. */
export async function repeatFresh(
  processes: readonly (() => Promise<Outcome>)[],
  runs: number,
): Promise<Outcome[]> {
  const outcomes = processes.map((): Outcome[] => []);
  const failureIn = (list: Outcome[]): Outcome | undefined =>
    list.find(({ error }) => error !== undefined);
  for (let run = 0; run < runs; run++) {
    for (const [i, list] of outcomes.entries()) {
      if (!failureIn(list)) list.push(await processes[i]());
    }
  }
  return outcomes.map((list) => {
    const failure = failureIn(list);
    if (failure !== undefined) return failure;
    const change = list.map(({ checksum }) =>
      checksum && mismatch(checksum, list[0].checksum!, false)
    )
      .find(Boolean);
    if (change !== undefined) return { error: `a later run differs: ${change}` };
    const peakBytes = Math.max(...list.map(({ peakBytes }) => peakBytes ?? 0)) || undefined;
    return { ...list[0], ...summarise(list.map(({ ms }) => ms!)), peakBytes };
  });
}
