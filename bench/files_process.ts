// Writes the files of one workload.

import type { Job } from "./contender_process.ts";
import { writeFiles } from "./data/write_files.ts";
import { workloadsOf } from "./suites.ts";

const { settings, workload }: Job = JSON.parse(Deno.args[0]);
await writeFiles(workloadsOf(settings)[workload].files!, settings.data!);
