import { hasHardwareAdapter } from "../../gpu/mod.ts";
import { ENGINE_NAMES, type TestEngine, testEngines, testShared } from "../support/engines.ts";

// A software adapter takes seconds to compile one query. It runs every operator, but on fewer types
// and seeds than the CPU and real GPUs do, unless LACUNA_RUNS is set.

const THOROUGH = Deno.env.has("LACUNA_RUNS") || await hasHardwareAdapter();

/** `full`, or `brief` on a software adapter. */
export function byDepth<T>(engine: TestEngine, full: T, brief: T): T {
  return engine === "cpu" || THOROUGH ? full : brief;
}

/**
 * For a file that only combines operators, each of which other files test on both profiles: a
 * software adapter runs its tests on `profile` alone. Call it before declaring them.
 */
export function brieflyOn(profile: "native" | "portable"): void {
  const other = ENGINE_NAMES.indexOf(profile === "native" ? "portable" : "native");
  if (!THOROUGH && other >= 0 && ENGINE_NAMES.includes(profile)) ENGINE_NAMES.splice(other, 1);
}

/** As `testEngines`, but a software adapter runs the test only if it is `essential`. */
export function testInDepth(
  title: string,
  essential: boolean,
  test: (engine: TestEngine) => unknown,
): void {
  if (essential || THOROUGH) testEngines(title, test);
  else if (ENGINE_NAMES.includes("cpu")) testShared(`${title} [cpu]`, () => test("cpu"));
}
