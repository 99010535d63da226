import { cpuEngineWith } from "../../cpu/mod.ts";
import { frameOfTable, planOf } from "../../frame/internal.ts";
import type { Query } from "../../mod.ts";
import { optimise } from "../../plan/optimise_at_once.ts";
import { toStorage, withTypes } from "../../plan/storage.ts";

/** Collects on the CPU's workers. Tiny morsels take small frames down the paths of large ones. */
export async function collect(
  query: Query,
  threads: number,
  morselRows = 16,
  signal?: AbortSignal,
) {
  const engine = cpuEngineWith({ threads, morselRows, eager: true });
  const plan = planOf(query), stored = await engine.collect(optimise(toStorage(plan)), { signal });
  return frameOfTable(withTypes(stored, plan.schema));
}
