// One contender answers some questions of one workload, and prints each outcome as a line of JSON.

import { loadContender } from "./contenders/mod.ts";
import type { Settings } from "./settings.ts";
import { workloadsOf } from "./suites.ts";
import type { Contender, Outcome, QueryWorkload } from "./workload.ts";

export interface Job {
  readonly settings: Settings;
  /** An index into the workloads of `settings`. */
  readonly workload: number;
  readonly contender: Contender;
  readonly questions: readonly string[];
}

const job: Job = JSON.parse(Deno.args[0]);
const workload = workloadsOf(job.settings)[job.workload] as QueryWorkload;
const { open } = await loadContender(job.contender);
const measure = await open(workload, job.settings, job.contender);
console.log("{}");
for (const question of workload.questions.filter(({ name }) => job.questions.includes(name))) {
  const outcome = await measure(question).catch((error): Outcome => {
    console.error(error);
    return { error: String(error) };
  });
  console.log(JSON.stringify(outcome));
}
Deno.exit();
