import type { Settings } from "../settings.ts";
import type { Contender, Outcome, QueryWorkload, Question } from "../workload.ts";

/** Loads a workload's tables into an engine, and gives the function that measures a question. */
export type Open = (
  workload: QueryWorkload,
  settings: Settings,
  contender: Contender,
) => Promise<(question: Question) => Promise<Outcome>>;

/** A process loads one engine only. */
export function loadContender(contender: Contender): Promise<{ open: Open }> {
  if (contender === "duckdb") return import("./duckdb.ts");
  if (contender === "polars") return import("./polars.ts");
  return contender === "arquero" ? import("./arquero.ts") : import("./lacuna.ts");
}

/** Frees native memory that dead objects hold; their finalisers run on a later turn. */
export async function collectGarbage(): Promise<void> {
  (globalThis as unknown as { gc(): void }).gc();
  await new Promise((resolve) => setTimeout(resolve));
}
