import { deepStrictEqual, ok, rejects } from "node:assert/strict";
import { computePlane } from "../../gpu/passes/run_pass.ts";
import { openDevice } from "../../gpu/runtime/device.ts";
import { runJob } from "../../gpu/runtime/job.ts";
import { Runtime } from "../../gpu/runtime/runtime.ts";
import { allocatePlane, whole } from "../../gpu/storage/plane.ts";
import { testShared } from "../support/engines.ts";

testShared("commands keep their order while other threads compile their shaders", async () => {
  const { device, capabilities } = await openDevice("portable");
  const threads = { count: 2, descriptor: {} };
  const runtime = new Runtime(device, capabilities, {
    memoryLimit: Infinity,
    fast: false,
    threads,
  });
  const { recorder } = runtime;
  await recorder.pipelines.startCompilers();
  let factor = 1, wasAway = false;
  const multiples = (body: string) =>
    runJob(runtime, { inputs: [] }, async (job) => {
      const given = allocatePlane(job, 4), region = { ...whole(given), bytes: 16 };
      recorder.write(region, new Uint8Array(Uint32Array.of(1, 2, 3, 4).buffer));
      const times = computePlane(job, "multiply", 4, (pass) => `${pass.read(given)} * ${body}`);
      recorder.clear(region);
      wasAway = recorder.pipelines.prepare() !== undefined;
      return [...await job.readWords({ ...whole(times), bytes: 16 })];
    });
  try {
    // Until a thread has opened its device, this one compiles.
    while (!wasAway && ++factor < 200) {
      deepStrictEqual(await multiples(`${factor}u`), [1, 2, 3, 4].map((n) => n * factor));
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    ok(wasAway);
    await rejects(multiples("nowhere"), /Cannot compile WGSL/);
  } finally {
    runtime.dispose();
  }
});
