/** Runs the kernels over a staged load. */

import { bytesOf } from "../../../columns/column_data.ts";
import { storageOf } from "../../../columns/logical.ts";
import { isInteger, type ScalarType } from "../../../columns/types.ts";
import { concatBytes } from "../../../io/parquet/codecs.ts";
import type { EncodedParquet } from "../../../io/parquet/encoded.ts";
import { encodingOf } from "../../expressions/store.ts";
import type { Job } from "../../runtime/job.ts";
import { textsOfChunks } from "../../storage/device_texts.ts";
import { resident } from "../../storage/dictionaries.ts";
import type { Bounds } from "../../storage/statistics.ts";
import { type Stored, storedOf } from "../../storage/stored.ts";
import { checkEntrySize } from "../../text/lay_out.ts";
import { rankChains } from "./chains.ts";
import { inflate } from "./inflate.ts";
import type { ColumnLayout } from "./layout.ts";
import { FLAG, STATUS, STATUS_WORDS, uploadPages } from "./records.ts";
import { BIAS, writeRows } from "./rows.ts";
import type { Staged } from "./stage.ts";
import { findSums, type PageTables } from "./sums.ts";
import { findTexts, type FoundTexts } from "./texts.ts";

/** Starts decoding. The result waits for the columns, by number, and lacks those that were refused. */
export function decodeLoad(
  job: Job,
  { columns }: EncodedParquet,
  { stored, layout }: Staged,
): () => Promise<Map<number, Stored>> {
  if (layout.columns.length === 0) return () => Promise.resolve(new Map());

  const status = job.zeroed(4 * STATUS_WORDS * columns.length);
  const bytes = job.allocate(layout.finish() + 16), ranks = job.allocate(4 * bytes.bytes);
  job.runtime.recorder.write(
    { ...bytes, offset: layout.bytes },
    concatBytes(layout.codes.map(bytesOf)),
  );
  const pages = uploadPages(job, layout.pages);
  inflate(job, layout.inflations, { stored, full: bytes, links: ranks, status });
  const tables = findSums(
    job,
    rankChains(job, layout.streams, { bytes, ranks, status }),
    pages,
    layout,
  );
  const started = layout.columns.map((column) => {
    const { index } = column, type = storageOf(columns[index].type) as ScalarType;
    const texts = type === "string" && !column.listed
      ? findTexts(job, tables, column, layout.limits.mostBytes)
      : undefined;
    return { index, texts, finish: decodeColumn(job, tables, column, type, texts) };
  });
  job.runtime.recorder.start();

  return async () => {
    let words = await job.readWords(status);
    const reportOf = (index: number): Uint32Array => words.subarray(STATUS_WORDS * index);
    const sound = (): typeof started =>
      started.filter(({ index }) => (reportOf(index)[STATUS.flags] & FLAG.refused) === 0);
    const prefixed = sound().filter(({ texts }) => texts?.expand);
    for (const { index, texts } of prefixed) texts!.expand!(reportOf(index)[STATUS.size]);
    if (prefixed.length > 0) words = await job.readWords(status);
    return new Map(sound().map(({ index, finish }) => [index, finish(reportOf(index))]));
  };
}

function decodeColumn(
  job: Job,
  tables: PageTables,
  column: ColumnLayout,
  type: ScalarType,
  texts: FoundTexts | undefined,
): (report: Uint32Array) => Stored {
  const { bounds, listed, rows } = column, measures = isInteger(type);
  const dictionaryOf = (longest: number): Stored["dictionary"] | undefined =>
    texts ? resident(textsOfChunks([{ ...texts.chunk, longest }])) : listed;
  const { width, signed } = encodingOf(type, { bounds, dictionary: dictionaryOf(0) });
  const { payload, selectors } = writeRows(job, tables, column, width, measures);
  return ([flags, greatest, least, longest]) => {
    checkEntrySize(job, longest);
    const statistics = new Map<string, Bounds>(),
      min = BigInt((~least >>> 0) - BIAS),
      max = BigInt(greatest - BIAS);
    // A u64 near its greatest looks like a small negative number.
    if (measures && !(flags & FLAG.wide) && min <= max && (signed || min >= 0n)) {
      statistics.set("", { min, max, measured: true });
    } else if (bounds) statistics.set("", bounds);
    return storedOf(type, rows, {
      payload: [payload],
      signed,
      selectors: flags & FLAG.missing ? selectors : undefined,
      dictionary: dictionaryOf(longest),
      statistics,
    });
  };
}
