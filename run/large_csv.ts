/** Gives the device the work that `scanCsv` and `readCsv` do before any query, where that is faster. */

import type { Table } from "../columns/column_data.ts";
import type { GpuEngine } from "../gpu/mod.ts";
import { type CsvSurvey, hostReason, type Surveyor } from "../io/csv/encoded.ts";
import type { CsvFile } from "../io/csv/layout.ts";
import { rereadColumn } from "../io/csv/reread.ts";
import { scanFiles } from "../io/csv/scan.ts";
import type { Selected } from "../io/csv/selection.ts";
import type { Settings } from "../io/csv/settings.ts";
import { CapacityError } from "../plan/engine.ts";
import { host } from "../platform/host.ts";
import { Budget } from "./budget.ts";
import { deviceIsOpen, hardwareDevice } from "./choose_engine.ts";
import { surveyTimes } from "./costs.ts";
import { decodeWhole } from "./large_file.ts";
import { decodedBatchBytes } from "./reader.ts";

/** These have no memory of their own, and a scan's host memory must stay level. */
const INTEGRATED = /apple|intel(?!.*arc)|radeon(?!.*\b(rx|pro)\b)|adreno|mali|tegra/i;
const MOST_KEPT_ON_HOST = 512 * 2 ** 20;

/** The shared device, if it would be done with `files` sooner than the cores. */
async function fasterDevice(
  files: readonly CsvFile[],
  whole: boolean,
): Promise<GpuEngine | undefined> {
  const bytes = files.reduce((sum, { input }) => sum + input.storedSize, 0);
  const { cpuMs, gpuMs } = surveyTimes(
    bytes,
    whole,
    deviceIsOpen(),
    host.cores(),
  );
  return gpuMs < cpuMs ? await hardwareDevice() as GpuEngine | undefined : undefined;
}

/** `undefined` if the device is too small or is lost. */
async function surveyOn(
  engine: GpuEngine,
  survey: CsvSurvey,
  once: boolean,
): Promise<number | undefined> {
  const budget = new Budget(engine),
    most = INTEGRATED.test(engine.info.adapter) ? MOST_KEPT_ON_HOST : Infinity;
  const sizes = {
    batchBytes: decodedBatchBytes(budget),
    keptBytes: Math.min(budget.load, most),
    once,
  };
  try {
    return await engine.surveyCsv(survey, sizes);
  } catch (error) {
    if (!(error instanceof CapacityError || engine.ended)) throw error;
  }
}

/** Finds a scan's types. */
export const surveyor: Surveyor = async (survey) => {
  const engine = await fasterDevice(survey.files, false);
  return engine && await surveyOn(engine, survey, false);
};

/** The table that `readCsv` gives, or `undefined` if the host should read it. */
export async function readLarge(
  file: CsvFile,
  selected: readonly Selected[],
  settings: Settings,
  options: unknown,
): Promise<Table | undefined> {
  if (settings.schema !== undefined || hostReason([file], selected, settings)) return undefined;
  const engine = await fasterDevice([file], true);
  return engine && await readOn(engine, file.input.source as string | URL, options, settings);
}

/** Its columns stay on the device until they are looked at, which the standard readback cannot do. */
export async function readOn(
  engine: GpuEngine,
  path: string | URL,
  options: unknown,
  settings: Settings,
): Promise<Table | undefined> {
  if (engine.info.readback === "standard") return undefined;
  const warnings: string[] = [], { signal } = settings;
  const given = { ...options as object, onWarning: (message: string) => warnings.push(message) };
  let table: Table, onProgress = settings.onProgress;
  try {
    const stream = await scanFiles(
      [path],
      given,
      undefined,
      (survey) => {
        onProgress = undefined;
        return surveyOn(engine, survey, true);
      },
    );
    table = await decodeWhole(engine, path, stream, rereadColumn, { signal, onProgress });
  } catch (error) {
    // The host finds a file's faults in the order of its rows, and has room that the device lacks.
    const refused = [SyntaxError, TypeError, RangeError].some((kind) => error instanceof kind);
    if (refused || engine.ended) return undefined;
    throw error;
  }
  for (const message of warnings) settings.onWarning(message);
  return table;
}
