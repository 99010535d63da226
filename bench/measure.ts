import { cpus } from "node:os";
import type { Job } from "./contender_process.ts";
import { answerQuestions, mediansOfFresh, runScript, writeCsv } from "./processes.ts";
import type { Settings } from "./settings.ts";
import { workloadsOf } from "./suites.ts";
import {
  type Contender,
  isPeer,
  type Outcome,
  PROFILES,
  type Question,
  type Result,
  rowKey,
  type Script,
  type ScriptWorkload,
  type Workload,
} from "./workload.ts";

const HOST = `${
  cpus()[0].model
}, ${navigator.hardwareConcurrency} cores, Deno ${Deno.version.deno}`;

/** Runs what `settings` ask for, and gives each result as it comes. */
export async function* measure(settings: Settings): AsyncGenerator<Result> {
  const done = new Set<string>();
  for (const [index, workload] of workloadsOf(settings).entries()) {
    const { suite, rows, missing, place = 0 } = workload;
    const listed: readonly (Question | Script)[] = "scripts" in workload
      ? workload.scripts
      : workload.questions;
    await using csv = new CsvFile();
    // DuckDB goes first, so that the others' answers are checked as they come.
    const contenders = workload.contenders.filter((each) => isChosen(each, settings))
      .sort((a, b) => +(b === "duckdb") - +(a === "duckdb"));
    for (const contender of contenders) {
      const keyOf = (question: string): string =>
        `${rowKey({ suite, rows, missing, question })},${contender}`;
      const items = listed.filter((item) => !("files" in item) || contender in item.files)
        .filter(({ name }) => (settings.queries?.includes(name) ?? true) && !done.has(keyOf(name)));
      const questions = items.map(({ name }) => name);
      const job = { settings, workload: index, contender, questions };
      for await (const outcome of outcomesOf(workload, job, csv)) {
        const item = items.shift() as Question, { name: question, title, baseline, large } = item;
        const position = place + listed.indexOf(item);
        done.add(keyOf(question));
        const about = {
          suite,
          rows,
          missing,
          question,
          contender,
          position,
          title,
          baseline,
          large,
        };
        yield { ...about, host: HOST, ...outcome };
      }
    }
  }
}

async function* outcomesOf(workload: Workload, job: Job, csv: CsvFile): AsyncGenerator<Outcome> {
  const { settings, contender, questions } = job;
  if ("scripts" in workload) {
    const chosen = workload.scripts.filter(({ name }) => questions.includes(name));
    for (const scripts of workload.alternate ? [chosen] : chosen.map((script) => [script])) {
      const file = await csv.write(workload, settings);
      const runs = scripts.map((script) => () => runScript(script, contender, file, settings));
      yield* await mediansOfFresh(runs, settings);
    }
  } else if (workload.once) {
    const brief = { ...settings, budget: settings.budget / 3 };
    for (const question of questions) {
      const alone = { ...job, questions: [question], settings: { ...settings, repeats: 0 } };
      const run = async (): Promise<Outcome> => (await Array.fromAsync(answerQuestions(alone)))[0];
      // DuckDB is there to check the answer, which one process does.
      yield* await mediansOfFresh([run], isPeer(contender) ? alone.settings : brief);
    }
  } else {
    yield* answerQuestions(job);
  }
}

function isChosen(contender: Contender, { peers, profiles }: Settings): boolean {
  if (isPeer(contender)) return peers.includes(contender);
  const isProfile = PROFILES.some((profile) => profile === contender);
  return isProfile ? profiles.includes(contender) : profiles.length > 0;
}

/** A temporary CSV file of a workload's table, written when it is first needed. */
class CsvFile {
  #path?: string;

  async write({ tables }: ScriptWorkload, settings: Settings): Promise<string> {
    if (this.#path === undefined) {
      this.#path = await Deno.makeTempFile({ suffix: ".csv" });
      await writeCsv(tables, this.#path, settings);
    }
    return this.#path;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#path !== undefined) await Deno.remove(this.#path);
  }
}
