import { deviceOf } from "../../frame/internal.ts";
import { type DataFrame, type Gpu, gpu, type GpuFrame } from "../../mod.ts";
import { generateFrames } from "../data/frames.ts";
import type { Settings } from "../settings.ts";
import { repeat, timed } from "../timing.ts";
import type { Contender, Outcome, Question } from "../workload.ts";
import { checksumOnDevice, checksumOnHost } from "./lacuna_checksum.ts";
import type { Open } from "./mod.ts";

/** `streamed` may use 2 GiB for a billion rows, and as much less as it has fewer. */
const LIMIT_PER_ROW = 2 ** 31 / 1e9, LEAST_LIMIT = 2 ** 24;

export const open: Open = async (workload, settings, contender) => {
  const frames = await generateFrames(workload.tables);
  if (contender === "cpu" || contender === "gpu" || contender === "auto") {
    return (question) => fromHost(question, frames, contender, settings);
  }
  const start = await timed(() => openEngine(contender, workload.rows));
  const engine = start.value, device = deviceOf(engine);
  if (contender === "streamed") {
    return async (question) => ({
      ...await fromHost(question, frames, engine, settings),
      extraBytes: device.peakBytes,
    });
  }

  const resident: Record<string, GpuFrame> = {};
  const upload = await timed(async () => {
    for (const name in frames) resident[name] = await frames[name].toGpu({ engine });
  });
  return async (question) => ({
    ...await fromDevice(question, resident, engine, settings),
    startMs: start.ms,
    uploadMs: upload.ms,
    engine: `Lacuna on ${device.info.adapter}`,
  });
};

function openEngine(contender: Contender, rows: number): Promise<Gpu> {
  if (contender === "streamed") {
    return gpu({ memoryLimit: Math.max(LEAST_LIMIT, Math.round(rows * LIMIT_PER_ROW)) });
  }
  return gpu(
    contender === "standard"
      ? { readback: contender }
      : { profile: contender as "native" | "portable" },
  );
}

async function fromHost(
  question: Question,
  frames: Record<string, DataFrame>,
  engine: "cpu" | "gpu" | "auto" | Gpu,
  settings: Settings,
): Promise<Outcome> {
  const run = (count: number) => timed(() => question.lacuna(frames, count).collect({ engine }));
  const first = await run(0);
  const outcome = await repeat(async (count) => (await run(count)).ms, first.ms, settings, {
    compiles: engine !== "cpu",
  });
  if (settings.explain) console.error(await question.lacuna(frames, 0).explain({ engine }));
  return { ...outcome, checksum: checksumOnHost(first.value) };
}

async function fromDevice(
  question: Question,
  frames: Record<string, GpuFrame>,
  engine: Gpu,
  settings: Settings,
): Promise<Outcome> {
  const device = deviceOf(engine), query = (count: number) => question.lacuna(frames, count);
  const run = async (count: number): Promise<number> => {
    if (!question.large) return (await timed(() => query(count).collect({ engine }))).ms;
    const { ms, value } = await timed(async () => {
      const result = await query(count).toGpu({ engine });
      // Reading a row back waits for whatever work is still queued.
      await result.slice(-1).select(result.columnNames.at(-1)!).collect({ engine });
      return result;
    });
    value.dispose();
    return ms;
  };

  const held = device.peakBytes = device.bytesInUse;
  const outcome = await repeat(run, await run(-1), settings, { compiles: true });
  const extraBytes = device.peakBytes - held;
  if (settings.explain) console.error(await query(0).explain({ engine, analyze: true }));
  // A warm run with a constant not seen before is the one to check.
  const checksum = question.large
    ? await checksumOnDevice(query(0), question.sortedBy, engine)
    : checksumOnHost(await query(0).collect({ engine }));
  const inputBytes = question.reads?.reduce((bytes, name) => {
    const before = device.bytesInUse;
    using column = frames.x.column(name), _copy = column.copy();
    return bytes + device.bytesInUse - before;
  }, 0);
  return { ...outcome, checksum, inputBytes, extraBytes };
}
