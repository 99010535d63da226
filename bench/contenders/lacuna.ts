import { deviceOf } from "../../frame/internal.ts";
import { type DataFrame, type Gpu, gpu, type GpuFrame, readParquet } from "../../mod.ts";
import { pathsOf } from "../data/files.ts";
import { generateFrames } from "../data/frames.ts";
import type { Settings } from "../settings.ts";
import { repeat, timed } from "../timing.ts";
import type { Contender, Outcome, QueryWorkload, Question, Tables } from "../workload.ts";
import { checksumOnDevice, checksumOnHost } from "./lacuna_checksum.ts";
import type { Open } from "./mod.ts";

/** `streamed` may use 2 GiB for a billion rows, and as much less as it has fewer. */
const LIMIT_PER_ROW = 2 ** 31 / 1e9, LEAST_LIMIT = 2 ** 24;

export const open: Open = async (workload, settings, contender) => {
  const frames = await framesOf(workload, settings);
  if (workload.memoryLimit !== undefined) {
    return await underLimit(frames, contender, workload.memoryLimit, settings);
  }
  if (contender === "cpu" || contender === "gpu" || contender === "auto") {
    return (question) => toHost(question, frames, contender, settings);
  }
  if (contender === "single") return (question) => toHost(question, frames, "cpu", settings, 1);
  const start = await timed(() => openEngine(contender, workload.rows));
  const engine = start.value, device = deviceOf(engine), tables: Tables = { ...frames };
  const upload = await timed(async () => {
    if (contender === "streamed" || workload.onHost) return;
    for (const name in frames) tables[name] = await frames[name].toGpu({ engine });
  });
  return async (question) => {
    const held = device.peakBytes = device.bytesInUse;
    const outcome = await (question.large ? toDevice : toHost)(question, tables, engine, settings);
    const extraBytes = device.peakBytes - held;
    const reads = contender === "streamed" ? undefined : question.reads;
    const inputBytes = reads?.reduce((bytes, name) => {
      const before = device.bytesInUse;
      using column = (tables.x as GpuFrame).column(name), _copy = column.copy();
      return bytes + device.bytesInUse - before;
    }, 0);
    return {
      extraBytes,
      ...outcome,
      inputBytes,
      startMs: start.ms,
      uploadMs: upload.ms,
      engine: `Lacuna on ${device.info.adapter}`,
    };
  };
};

/** The limit is the device's, and for `streamed` the host's as well. For `cpu` it is the host's. */
async function underLimit(
  tables: Tables,
  contender: Contender,
  memoryLimit: number,
  settings: Settings,
): ReturnType<Open> {
  const profile = contender === "portable" ? contender : "native";
  const engine = contender === "cpu" ? contender : await gpu({ profile, memoryLimit });
  const device = engine === "cpu" ? undefined : deviceOf(engine);
  const hostMemoryLimit = device && contender !== "streamed" ? undefined : memoryLimit;
  return async (question) => {
    let result: DataFrame | undefined;
    if (device) device.peakBytes = 0;
    const run = async (count: number): Promise<number> => {
      result = undefined;
      const query = question.lacuna(tables, count);
      return (await timed(async () => result = await query.collect({ engine, hostMemoryLimit })))
        .ms;
    };
    const outcome = await repeat([run], settings);
    const checksum = await checksumOnDevice(result!, question.sortedBy, "cpu");
    return { ...outcome, checksum, extraBytes: device?.peakBytes };
  };
}

async function framesOf(
  { tables, files }: QueryWorkload,
  { data }: Settings,
): Promise<Record<string, DataFrame>> {
  if (files === undefined) return generateFrames(tables!);
  const frames: Record<string, DataFrame> = {};
  for (const [name, path] of pathsOf(files, data!)) frames[name] = await readParquet(path);
  return frames;
}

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

/** The last run's result is the one checked, since it has met whatever the others left behind. */
async function toHost(
  question: Question,
  tables: Tables,
  engine: "cpu" | "gpu" | "auto" | Gpu,
  settings: Settings,
  threads?: number,
): Promise<Outcome> {
  let result: DataFrame | undefined;
  const { finish = (query, options) => query.collect(options) } = question;
  const run = async (count: number): Promise<number> => {
    result = undefined;
    const query = (): Promise<DataFrame> =>
      finish(question.lacuna(tables, count), { engine, threads });
    return (await timed(async () => result = await query())).ms;
  };
  const outcome = await repeat([run], settings);
  if (settings.explain) {
    console.error(await question.lacuna(tables, 0).explain({ engine, analyze: true }));
  }
  const checksum = question.large
    ? await checksumOnDevice(result!, question.sortedBy, "cpu")
    : checksumOnHost(result!, question.order);
  return { ...outcome, checksum };
}

async function toDevice(
  question: Question,
  tables: Tables,
  engine: Gpu,
  settings: Settings,
): Promise<Outcome> {
  const device = deviceOf(engine), held = device.bytesInUse;
  let last: GpuFrame | undefined;
  const run = async (count: number): Promise<number> => {
    last?.dispose();
    const { ms } = await timed(async () => {
      last = await question.lacuna(tables, count).toGpu({ engine });
      // Reading a row back waits for whatever work is still queued.
      await last.slice(-1).select(last.columnNames.at(-1)!).collect({ engine });
    });
    return ms;
  };
  const outcome = await repeat([run], settings), extraBytes = device.peakBytes - held;
  using result = last!;
  const checksum = await checksumOnDevice(result, question.sortedBy, engine);
  if (settings.explain) {
    console.error(await question.lacuna(tables, 0).explain({ engine, analyze: true }));
  }
  return { ...outcome, extraBytes, checksum };
}
