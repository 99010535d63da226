/**
 * Decodes CSV on the device. Each window of a file is split into records, those into fields, and the
 * wanted fields are converted. The host reader takes any stretch that the device refuses: it words the
 * fault, or reads the record that was too long.
 */

import { relabel, storageOf } from "../../../columns/logical.ts";
import type { FixedType } from "../../../columns/types.ts";
import type { EncodedCsv, Stretch } from "../../../io/csv/encoded.ts";
import type { DecodeOptions, DeviceEngine, DeviceTable } from "../../../plan/engine.ts";
import { toStorage } from "../../../plan/storage.ts";
import { scanNode } from "../../../plan/verbs/nodes.ts";
import { ResidentColumn } from "../../resident_column.ts";
import { type Job, runJob } from "../../runtime/job.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Stored } from "../../storage/stored.ts";
import { uploadColumn } from "../../transfer/upload.ts";
import { Cursor, type Place, stretchOf } from "./cursor.ts";
import { findFields } from "./fields.ts";
import { KeptWindows } from "./kept.ts";
import { type Records, splitRecords } from "./split.ts";
import { convertTexts } from "./texts.ts";
import { convertValues, REFUSED } from "./values.ts";
import { rowsAtOnce, WindowLoader, windowsOf } from "./windows.ts";

/** The records' columns, unless the host must look at them. */
async function convert(
  job: Job,
  records: Records,
  { schema, columns, folderColumn }: EncodedCsv,
): Promise<Stored[] | undefined> {
  const fields = findFields(job, records, columns);
  const conversions = fields.cells.map((cells, i) => {
    const { type } = columns[i];
    return type === "string"
      ? convertTexts(job, cells)
      : convertValues(job, cells, type as FixedType);
  });
  const reports = await fields.reports(), stored = new Map<string, Stored>();
  if (reports === undefined || reports.some(([flags]) => flags & REFUSED)) return undefined;
  for (const [i, finish] of conversions.entries()) {
    stored.set(columns[i].name, finish(reports[i]));
  }
  const all = schema.map(({ name, type }) =>
    stored.get(name) ??
      uploadColumn(
        job,
        relabel(folderColumn(name, records.window.file, records.rows), storageOf(type)),
      )
  );
  await job.read([]);
  return all;
}

export async function* decodeCsv(
  engine: DeviceEngine,
  runtime: Runtime,
  encoded: EncodedCsv,
  { batchBytes, signal, onProgress, onHostWork }: DecodeOptions,
): AsyncGenerator<DeviceTable> {
  const { files, columns, schema } = encoded, { capabilities, memory } = runtime;
  const most = rowsAtOnce(capabilities, batchBytes, columns.length);
  const kept = KeptWindows.of(files, memory, batchBytes);
  const wanted = new Set(files);
  const windows = kept?.windows.filter(({ file }) => wanted.has(file)) ??
    windowsOf(files, capabilities, batchBytes, most);
  encoded.begin();
  const cursor = new Cursor(windows, most);
  await using loader = new WindowLoader(windows, kept);

  async function onDevice(job: Job, place: Place): Promise<[Records, DeviceTable?]> {
    const known = kept?.lendRecords(job, windows[place.index], place.start, most);
    const window = await loader.load(job, place.index);
    const records = known
      ? { ...known, window }
      : await splitRecords(job, window, place.start, most)();
    const stored = records.rows === 0 ? undefined : await convert(job, records, encoded);
    loader.hold(records.rows === most ? records.window : undefined);
    if (stored === undefined) return [records];
    const resident = schema.map(({ name, blank = false }, i) =>
      [name, new ResidentColumn(engine, runtime, stored[i], blank)] as const
    );
    return [records, { engine, rowCount: records.rows, columns: new Map(resident) }];
  }

  async function* onHost(stretch: Stretch): AsyncGenerator<DeviceTable, number> {
    onHostWork?.("reads the rows near a very long record, or a rare spelling");
    let reached = 0;
    for await (const { table, end } of encoded.onHost(stretch)) {
      yield await engine.hold(toStorage(scanNode({ kind: "host", table }, schema)), { signal });
      reached = end;
    }
    return reached;
  }

  for (let step; (step = cursor.next());) {
    if ("index" in step) {
      const place = step;
      const [records, table] = await runJob(
        runtime,
        { signal, inputs: [] },
        (job) => onDevice(job, place),
      );
      if (table !== undefined) yield table;
      else if (records.rows > 0) yield* onHost(stretchOf(records));
      cursor.passRecords(records);
    } else cursor.passStretch(step, yield* onHost(step));
    onProgress?.({ done: cursor.done, total: cursor.total, unit: "bytes" });
  }
}
