import type { Settings } from "./settings.ts";
import type { Outcome } from "./workload.ts";

/** After this many runs, only a quick query goes on. */
const ENOUGH = 5;

/** Runs a query for the `run`th time, and gives the milliseconds that it took. */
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

/**
 * Follows a first run with up to `repeats` more, for as long as the budget lasts, and gives the
 * median. A query too slow for three more runs is given its best time, the first included. One that
 * `compiles` shaders in its first run always gets a second.
 */
export async function repeat(
  run: TimedRun,
  firstMs: number,
  { repeats, budget }: Settings,
  { compiles = false } = {},
): Promise<Outcome> {
  const times: number[] = [];
  const budgetMs = 1000 * budget;
  let spent = firstMs > 3 * budgetMs && !compiles ? Infinity : 0;
  while (times.length < repeats) {
    const last = times.at(-1) ?? 0, quick = last < budgetMs / 200;
    if (spent + last > (times.length < ENOUGH || quick ? budgetMs : budgetMs / 5)) break;
    times.push(await run(times.length + 1));
    spent += times.at(-1)!;
  }
  const ms = times.length < 3 ? Math.min(firstMs, ...times) : median(times);
  return { ms, firstMs, runs: 1 + times.length };
}

/** Times the fastest of several ways to run a query. `check` sees the first way's result. */
export async function repeatFastest(
  ways: readonly TimedRun[],
  check: () => Promise<Outcome["checksum"]>,
  settings: Settings,
): Promise<Outcome> {
  const firsts = [await ways[0](0)];
  const checksum = await check();
  for (const way of ways.slice(1)) firsts.push(await way(0));
  const best = Math.min(...firsts);
  // A first run is noisy, so any way that came close has its turn.
  const outcomes: Outcome[] = [];
  for (const [i, ms] of firsts.entries()) {
    if (ms === best || ms < Math.min(2 * best, 500 * settings.budget)) {
      outcomes.push(await repeat(ways[i], ms, settings));
    }
  }
  return { ...outcomes.reduce((a, b) => a.ms! <= b.ms! ? a : b), checksum };
}
