import assert from "node:assert/strict";
import { uploadRange } from "../../gpu/decode/upload.ts";
import { openDevice } from "../../gpu/runtime/device.ts";
import { runJob } from "../../gpu/runtime/job.ts";
import { openReadbacks } from "../../gpu/runtime/choose_readback.ts";
import { Runtime } from "../../gpu/runtime/runtime.ts";
import { type FileRange, PIECE_BYTES, RangeReader } from "../../io/ranges.ts";
import { testShared } from "../support/engines.ts";

async function throughDevice(ranges: readonly FileRange[]): Promise<Uint8Array[]> {
  const { device, capabilities } = await openDevice("portable");
  const runtime = new Runtime(device, capabilities, {
    memoryLimit: Infinity,
    readbacks: await openReadbacks(device, "standard"),
  });
  await using reader = new RangeReader(ranges);
  return await runJob(runtime, { inputs: [] }, async (job) => {
    const targets = ranges.map(({ bytes }) => ({ ...job.allocate(bytes + 8), offset: 4, bytes }));
    for (const target of targets) await uploadRange(job, reader, target);
    return await job.read(targets.map((target) => [target]));
  }).finally(() => runtime.dispose());
}

testShared("ranges of files reach the device, and a file that is too short throws", async () => {
  const folder = await Deno.makeTempDir();
  const files = [2 * PIECE_BYTES + 12, 400].map((size, i) => {
    const words = Uint32Array.from({ length: size / 4 }, (_, at) => Math.imul(at + i, 2654435761));
    Deno.writeFileSync(`${folder}/${i}`, new Uint8Array(words.buffer));
    return new Uint8Array(words.buffer);
  });
  const picks = [[0, 3, 2 * PIECE_BYTES + 9], [1, 7, 0], [0, 1, PIECE_BYTES]];
  for (let i = 0; i < 30; i++) picks.push([i % 3 % 2, i, 5 * i + 1]);
  const ranges = picks.map(([i, offset, bytes]) => ({ path: `${folder}/${i}`, offset, bytes }));
  assert.deepEqual(
    await throughDevice(ranges),
    picks.map(([i, offset, bytes]) => files[i].slice(offset, offset + bytes)),
  );
  await assert.rejects(
    throughDevice([{ path: `${folder}/1`, offset: 390, bytes: 20 }]),
    /Cannot read .*1: it changed while it was being read/,
  );
  await Deno.remove(folder, { recursive: true });
});
