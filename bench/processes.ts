import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { checksumOf } from "./checksum.ts";
import type { Job } from "./contender_process.ts";
import type { TableSpecs } from "./data/generate.ts";
import type { Settings } from "./settings.ts";
import { median, timed } from "./timing.ts";
import type { Contender, Outcome, Script } from "./workload.ts";

// Every measurement has a process to itself, so a crash or a hang costs one query and not the run.

const BIG_HEAP = "--v8-flags=--expose-gc,--max-old-space-size=16000";

/** The lines that a file of `bench/` prints. It throws if the process fails or falls silent. */
async function* linesOf(
  file: string,
  flags: string[],
  args: string[],
  timeout: number,
): AsyncGenerator<string> {
  const path = fileURLToPath(new URL(file, import.meta.url));
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", "--allow-all", ...flags, path, ...args],
    stdout: "piped",
  }).spawn();
  let silent = false;
  const watch = () =>
    setTimeout(() => {
      silent = true;
      child.kill("SIGKILL");
    }, 1000 * timeout);
  let timer = watch();
  for await (const line of createInterface(Readable.from(child.stdout))) {
    clearTimeout(timer);
    yield line;
    timer = watch();
  }
  const { success, code, signal } = await child.status;
  clearTimeout(timer);
  if (silent) throw new Error(`no answer in ${timeout} s`);
  if (!success) throw new Error(`the process ended with ${signal ?? `code ${code}`}`);
}

/** An outcome for each question of `job`, in order. After a crash, a new process takes the rest. */
export async function* answerQuestions(job: Job): AsyncGenerator<Outcome> {
  const questions = [...job.questions];
  while (questions.length > 0) {
    const args = [JSON.stringify({ ...job, questions })];
    let loaded = false;
    try {
      const lines = linesOf("contender_process.ts", [BIG_HEAP], args, job.settings.timeout);
      for await (const line of lines) {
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

export async function writeCsv(
  tables: TableSpecs,
  file: string,
  { timeout }: Settings,
): Promise<void> {
  await Array.fromAsync(
    linesOf("scripts/write_csv.ts", [], [JSON.stringify(tables), file], timeout),
  );
}

/** Runs a script once. Its last line, if it prints any, is what `scripts/finish.ts` writes. */
export async function runScript(
  script: Script,
  contender: Contender,
  file: string,
  { timeout }: Settings,
): Promise<Outcome> {
  const flags = contender === "arquero" ? [BIG_HEAP] : [], args = Array(script.copies).fill(file);
  const lines = linesOf(`scripts/${script.files[contender]}.ts`, flags, args, timeout);
  try {
    const { ms, value } = await timed(() => Array.fromAsync(lines));
    const { columns = {}, peakBytes } = JSON.parse(value.at(-1) ?? "{}");
    const answer = Object.entries<unknown[]>(columns)
      .map(([name, values]) => ({ name, values, float: false }));
    const checksum = script.copies > 0 ? checksumOf(answer) : undefined;
    return { ms, checksum, peakBytes, fileBytes: script.copies * (await Deno.stat(file)).size };
  } catch (error) {
    return { error: (error as Error).message };
  }
}

/** For each of `runs`, in turns: the median of as many fresh processes as the budget allows, or a failure. */
export async function mediansOfFresh(
  runs: readonly (() => Promise<Outcome>)[],
  { repeats, budget }: Settings,
): Promise<Outcome[]> {
  const outcomes = runs.map((): Outcome[] => []);
  const failureIn = (list: Outcome[]): Outcome | undefined =>
    list.find(({ error }) => error !== undefined);
  const round = async (): Promise<void> => {
    for (const [i, list] of outcomes.entries()) if (!failureIn(list)) list.push(await runs[i]());
  };
  let left = 1000 * budget * runs.length;
  for (let rounds = 1; !outcomes.every(failureIn); rounds++) {
    const { ms } = await timed(round);
    left -= ms;
    // The first process fills Deno's and the driver's caches, so all but the slowest get a second.
    const room = rounds === 1 ? Math.max(4000, 3000 * budget) : left;
    if (rounds > repeats || ms > room) break;
  }
  return outcomes.map((list) => {
    const middle = median(list.map(({ ms }) => ms!));
    return failureIn(list) ?? { ...list.find(({ ms }) => ms === middle), runs: list.length };
  });
}
