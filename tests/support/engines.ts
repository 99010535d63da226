import { type Gpu, gpu } from "../../mod.ts";

const ALL = ["cpu", "native", "portable"] as const;

/** The CPU engine, or a profile of the GPU engine. */
export type EngineName = typeof ALL[number];

/** What `collect({ engine })` takes. */
export type TestEngine = "cpu" | Gpu;

/** The engines under test: all three, or those that `LACUNA_ENGINES` lists, such as `cpu,native`. */
export const ENGINE_NAMES: EngineName[] = (Deno.env.get("LACUNA_ENGINES") || ALL.join())
  .split(",").map((name) => {
    const known = ALL.find((candidate) => candidate === name);
    if (known === undefined) throw new RangeError(`Cannot test on ${name}: engines are ${ALL}`);
    return known;
  });

const devices = new Map<EngineName, Promise<Gpu>>();

/** The device that all tests of a file share for `profile`. It rejects if there is no adapter. */
export function gpuOf(profile: "native" | "portable"): Promise<Gpu> {
  if (!devices.has(profile)) devices.set(profile, gpu({ profile }));
  return devices.get(profile)!;
}

export async function engineOf(name: EngineName): Promise<TestEngine> {
  return name === "cpu" ? name : await gpuOf(name);
}

/** Declares a test that may use the shared devices, which outlive it. */
export function testShared(name: string, fn: () => unknown): void {
  Deno.test({
    name,
    sanitizeOps: false,
    sanitizeResources: false,
    fn: async () => void await fn(),
  });
}

/** Declares the test once for each engine, named `title [cpu]` and so on. */
export function testEngines(
  title: string,
  test: (engine: TestEngine, name: EngineName) => unknown,
): void {
  for (const name of ENGINE_NAMES) {
    testShared(`${title} [${name}]`, async () => await test(await engineOf(name), name));
  }
}

/** Declares the test once for each GPU profile. */
export function testGpus(
  title: string,
  test: (engine: Gpu, profile: "native" | "portable") => unknown,
): void {
  for (const name of ENGINE_NAMES) {
    if (name !== "cpu") testShared(`${title} [${name}]`, async () => test(await gpuOf(name), name));
  }
}
