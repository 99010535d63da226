import { JoinSizeError, SizeLimitError } from "../../plan/engine.ts";
import { joinSizeMessage } from "../../plan/errors.ts";
import { bytesPerRow, MAX_JOIN_BYTES, MAX_ROWS } from "../../plan/size.ts";
import { isGathered } from "../expressions/gathered.ts";
import type { Rows } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { formatBytes, OutOfMemoryError } from "../runtime/memory.ts";
import { isLeaf, rowsPerRow, type Stored, vectorsOf } from "../storage/stored.ts";

/** From this size, a shortage of memory that follows a join is put down to the join. */
const LARGE_RESULT_BYTES = 2 ** 26;

function storedBytes(column: Stored): number {
  let bytes = 0;
  for (const child of column.children) bytes += rowsPerRow(column.type) * storedBytes(child);
  return vectorsOf(column).reduce((sum, { width }) => sum + width, bytes);
}

/** The bytes in a row of a side, and in its number. */
function rowBytes({ columns }: Rows): number {
  let bytes = 4;
  for (const [name, expr] of columns) {
    const stored = isLeaf(expr) ? expr.stored : isGathered(expr) && expr.source;
    bytes += stored ? storedBytes(stored) : bytesPerRow([{ name, type: expr.type }]);
  }
  return bytes;
}

/** Refuses a join of `sides` whose result, of `rows` rows, cannot be held. */
export function checkSize(job: Job, rows: bigint, sides: readonly Rows[], orMore = false): void {
  const { bytesInUse, options: { limit } } = job.runtime.memory;
  const bytes = Number(rows) *
    sides.reduce((sum, side) => sum + rowBytes(side), 0);
  if (rows > MAX_ROWS) {
    throw new SizeLimitError(
      joinSizeMessage(rows, `the ${MAX_ROWS.toLocaleString("en-US")} a frame holds`, orMore),
    );
  }
  const isRunaway = bytes > MAX_JOIN_BYTES && rows > sides[0].count + sides[1].count;
  if (bytesInUse + bytes > limit) {
    const Refusal = isRunaway ? SizeLimitError : JoinSizeError;
    throw new Refusal(joinSizeMessage(rows, `fit in ${formatBytes(limit)} of GPU memory`, orMore));
  }
  if (bytes < LARGE_RESULT_BYTES) return;
  const Shortage = isRunaway ? SizeLimitError : OutOfMemoryError;
  job.shortage = new Shortage(joinSizeMessage(rows, "fit in the GPU's memory", orMore));
}
