import { existsSync } from "node:fs";
import { cpus } from "node:os";
import type { Job } from "./contender_process.ts";
import { pathsOf } from "./data/files.ts";
import { answerQuestions, repeatFresh, runScript, writeFilesOf } from "./processes.ts";
import type { Settings } from "./settings.ts";
import { workloadsOf } from "./suites.ts";
import {
  type Contender,
  ENGINES,
  isPeer,
  type Outcome,
  type Question,
  type Result,
  rowKey,
  type Script,
  type Workload,
} from "./workload.ts";

const HOST = `${
  cpus()[0].model
}, ${navigator.hardwareConcurrency} cores, Deno ${Deno.version.deno}`;

/** Runs what `given` asks for, and gives each result as it comes. */
export async function* measure(given: Settings): AsyncGenerator<Result> {
  const scratch = await Deno.makeTempDir({ prefix: "lacuna-bench-" });
  const settings = { ...given, data: given.data ?? scratch }, done = new Set<string>();
  const newCache = (): string | undefined =>
    settings.warmCache ? undefined : Deno.makeTempDirSync({ dir: scratch });
  try {
    await Deno.mkdir(settings.data, { recursive: true });
    for (const [index, workload] of workloadsOf(settings).entries()) {
      const { suite, size, rows, missing, place = 0, files = {} } = workload;
      const listed: readonly (Question | Script)[] = "scripts" in workload
        ? workload.scripts
        : workload.questions;
      for (const contender of contendersOf(workload, settings)) {
        const keyOf = (question: string): string =>
          `${rowKey({ suite, rows, missing, question })},${contender}`;
        const items = listed.filter((item) => !("commands" in item) || contender in item.commands)
          .filter(({ name }) =>
            (settings.queries?.includes(name) ?? true) && !done.has(keyOf(name))
          );
        if (items.length === 0) continue;
        const job = {
          settings,
          workload: index,
          contender,
          questions: items.map(({ name }) => name),
        };
        if (!pathsOf(files, settings.data).every(([, path]) => existsSync(path))) {
          await writeFilesOf(job);
        }
        for await (const outcome of outcomesOf(workload, job, newCache)) {
          const item = items.shift() as Question, { name: question, title, baseline, large } = item;
          const about = { suite, size, rows, missing, question, contender, title, baseline, large };
          done.add(keyOf(question));
          yield { ...about, position: place + listed.indexOf(item), host: HOST, ...outcome };
        }
      }
    }
  } finally {
    await Deno.remove(scratch, { recursive: true });
  }
}

/** DuckDB goes first, so that the others' answers are checked as they come. */
function contendersOf(workload: Workload, settings: Settings): Contender[] {
  const able = [...workload.contenders, ..."questions" in workload ? ENGINES : []];
  return [...settings.contenders ?? workload.contenders].filter((each) => able.includes(each))
    .sort((a, b) => +(b === "duckdb") - +(a === "duckdb"));
}

/** A process starts with an empty shader cache, unless it repeats one that filled it. */
async function* outcomesOf(
  workload: Workload,
  job: Job,
  newCache: () => string | undefined,
): AsyncGenerator<Outcome> {
  const { settings, contender, questions } = job;
  if ("scripts" in workload) {
    const paths = pathsOf(workload.files ?? {}, settings.data!).map(([, path]) => path);
    const fileBytes = paths.reduce((bytes, path) => bytes + Deno.statSync(path).size, 0);
    const processes = workload.scripts.filter(({ name }) => questions.includes(name))
      .map(({ commands }) => {
        const args = [...commands[contender]!, ...paths], cache = newCache();
        return async () => ({ ...await runScript(args, settings, cache), fileBytes });
      });
    for (const turns of workload.alternate ? [processes] : processes.map((each) => [each])) {
      yield* await repeatFresh(turns, settings.runs);
    }
  } else if (workload.once) {
    for (const question of questions) {
      const alone = { ...job, questions: [question], settings: { ...settings, runs: 1 } };
      const cache = newCache();
      const run = async (): Promise<Outcome> =>
        (await Array.fromAsync(answerQuestions(alone, cache)))[0];
      // DuckDB is there to check the answer, which one process does.
      yield* await repeatFresh([run], isPeer(contender) ? 1 : settings.runs);
    }
  } else {
    yield* answerQuestions(job, newCache());
  }
}
