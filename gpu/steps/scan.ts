import type { ScanNode } from "../../plan/plan.ts";
import { checkRows } from "../../plan/size.ts";
import { aligned } from "../primitives/gather.ts";
import { type Rows, rowsOf } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { blocksOf, type Stored } from "../storage/stored.ts";
import { tuneColumn, uploadColumn } from "../transfer/upload.ts";

/** The storage of the device columns that each scan reads. */
export type Residents = ReadonlyMap<ScanNode, readonly Stored[]>;

/** With `stays`, uploaded columns are prepared for many queries. */
export async function scan(
  job: Job,
  node: ScanNode,
  residents: Residents,
  stays: boolean,
): Promise<Rows> {
  const { source, schema } = node;
  if (source.kind === "device") {
    const columns = residents.get(node)!.map((column) => aligned(job, column));
    return rowsOf(source.table.rowCount, schema.map(({ name }, i) => [name, columns[i]]));
  }
  if (source.kind !== "host") {
    throw new TypeError(
      `Cannot read a ${source.kind} source on the GPU: it must arrive in batches`,
    );
  }
  const { rowCount, columns } = source.table, uploaded = new Map<string, Stored>();
  checkRows("upload the frame", rowCount);
  for (const { name } of schema) {
    const mark = job.mark(), raw = uploadColumn(job, columns.get(name)!);
    const column = stays ? await tuneColumn(job, raw) : raw;
    job.freeSince(mark, blocksOf([column]));
    uploaded.set(name, column);
    await job.checkCancelled();
  }
  return rowsOf(rowCount, uploaded);
}
