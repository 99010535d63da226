import { peakBytes, resetPeak } from "./memory.ts";
import type { Settings } from "./settings.ts";
import type { Outcome } from "./workload.ts";

/** Runs a query, given how many runs came before, and gives the milliseconds that it took. */
export type TimedRun = (run: number) => Promise<number>;

export async function timed<T>(work: () => T | Promise<T>): Promise<{ ms: number; value: T }> {
  const start = performance.now();
  const value = await work();
  return { ms: performance.now() - start, value };
}

/** The middle value, or the lower of the two. */
export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length - 1 >> 1];
}

/** The first run's time, and the median of the others. */
export function summarise(times: readonly number[]): Outcome {
  return { firstMs: times[0], ms: median(times.slice(1)) ?? times[0], runs: times.length };
}

/** The first query's peak memory includes the loading of its tables. */
let loading = true;

/** Times each of several ways to run a query, and gives the best first run and the best median. */
export async function repeat(ways: readonly TimedRun[], { runs }: Settings): Promise<Outcome> {
  const outcomes: Outcome[] = [];
  if (!loading) resetPeak();
  loading = false;
  for (const way of ways) {
    const times: number[] = [];
    while (times.length < runs) times.push(await way(times.length));
    outcomes.push(summarise(times));
  }
  const best = (figure: "ms" | "firstMs"): number =>
    Math.min(...outcomes.map((outcome) => outcome[figure]!));
  return { firstMs: best("firstMs"), ms: best("ms"), runs, peakBytes: peakBytes() };
}
