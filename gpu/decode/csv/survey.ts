/** The pass that finds the types of a CSV file's columns. */

import type { CsvSurvey, Stretch } from "../../../io/csv/encoded.ts";
import { parsedTypeOf } from "../../../io/csv/selection.ts";
import { type Job, runJob } from "../../runtime/job.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { Cursor, stretchOf } from "./cursor.ts";
import { findFields } from "./fields.ts";
import { KeptWindows } from "./kept.ts";
import { findKinds } from "./kinds.ts";
import { type Records, splitRecords } from "./split.ts";
import { type Loaded, rowsAtOnce, WindowLoader, windowsOf } from "./windows.ts";

export interface SurveySizes {
  /** As queries will decode with. */
  readonly batchBytes: number;
  /** How many of the files' bytes may stay on the device for queries. */
  readonly keptBytes: number;
  /** Whether only one query will want them. */
  readonly once?: boolean;
}

async function surveyOnHost(survey: CsvSurvey, stretch: Stretch): Promise<[number, number]> {
  let rows = 0, end = 0;
  for await (const block of survey.onHost(stretch)) [rows, end] = [rows + block.rows, block.end];
  return [rows, end];
}

/** Starts the device on the records. The result adds to the columns' kinds, and counts the rows. */
function begin(job: Job, survey: CsvSurvey, records: Records): () => Promise<number> {
  // Text stays text, whatever follows.
  const open = survey.columns.filter((column) => parsedTypeOf(column) !== "string");
  const fields = findFields(job, records, open);
  for (const cells of fields.cells) findKinds(job, cells);
  job.pin([fields.reported]);
  job.runtime.recorder.start();
  return async () => {
    const reports = await fields.reports();
    if (reports === undefined) return (await surveyOnHost(survey, stretchOf(records)))[0];
    open.forEach((column, i) => column.kinds |= reports[i][0]);
    return records.rows;
  };
}

/** Adds the kinds of every value to the survey's columns, and counts the rows. */
export async function surveyCsv(
  runtime: Runtime,
  survey: CsvSurvey,
  { batchBytes, keptBytes, once = false }: SurveySizes,
): Promise<number> {
  const { files, width, signal, onProgress } = survey;
  const most = rowsAtOnce(runtime.capabilities, batchBytes, width);
  const windows = windowsOf(files, runtime.capabilities, batchBytes, most);
  const kept = new KeptWindows(windows, runtime.memory, keptBytes, once);
  await using loader = new WindowLoader(windows);
  // If the kept windows fill the device, they go, and the pass takes up from here.
  let done = { cursor: new Cursor(windows, most), rows: 0 };

  async function pass(job: Job): Promise<number> {
    const cursor = done.cursor.copy();
    let { rows } = done, finish: (() => Promise<number>) | undefined;
    /** The window in use, and the next. */
    let loaded: Loaded[] = [];
    const load = async (index: number): Promise<Loaded> => {
      const window = loaded.find(({ original }) => original === windows[index]) ??
        await loader.load(job, index);
      kept.add(window);
      return window;
    };
    for (let step; (step = cursor.next());) {
      let split: (() => Promise<Records>) | undefined;
      if ("index" in step) {
        const wanted = windows.slice(step.index, step.index + 2);
        loaded = loaded.filter(({ original }) => wanted.includes(original));
        job.freeSince(0, loaded.map(({ data }) => data.block));
        const window = await load(step.index);
        split = splitRecords(job, window, step.start, most);
        // The device ends the last window and splits this one while the next is sent.
        loaded = step.index + 1 < windows.length ? [window, await load(step.index + 1)] : [window];
      }
      rows += await finish?.() ?? 0;
      finish = undefined;
      done = { cursor: cursor.copy(), rows };
      onProgress?.({ done: cursor.done, total: cursor.total, unit: "bytes" });
      if (split !== undefined) {
        const records = await split();
        if (records.rows > 0) finish = begin(job, survey, records);
        if (records.rows > 0 && records.rows < most) kept.addRecords(records);
        cursor.passRecords(records);
      } else {
        const [count, end] = await surveyOnHost(survey, step as Stretch);
        rows += count;
        cursor.passStretch(step as Stretch, end);
      }
    }
    rows += await finish?.() ?? 0;
    onProgress?.({ done: cursor.total, total: cursor.total, unit: "bytes" });
    return rows;
  }

  try {
    return await runJob(runtime, { signal, inputs: [] }, pass);
  } catch (error) {
    kept.lease.end();
    throw error;
  }
}
