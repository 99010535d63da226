import type { ColumnData, Table } from "../columns/column_data.ts";
import { concatTables } from "../columns/concat.ts";
import { compactUnion, sliceTable } from "../columns/take.ts";
import { textSize } from "../columns/text/texts.ts";

const GROUP_BYTES = 32 * 2 ** 20;

/**
 * The same rows in groups of `rowCount`, or fewer where they are large, so that a writer's memory
 * does not depend on how they arrived. With no rows there is one empty group.
 */
export async function* regroup(
  batches: Iterable<Table> | AsyncIterable<Table>,
  rowCount: number,
): AsyncGenerator<Table> {
  let held: Table[] = [], rows = 0, bytes = 0, empty: Table | undefined, given = false;
  for await (const batch of batches) {
    if (batch.rowCount === 0) empty = batch;
    for (let from = 0, step = rowCount; from < batch.rowCount;) {
      const count = Math.min(step, rowCount - rows, batch.rowCount - from);
      const piece = sliceTable(batch, from, from + count), size = sizeOfAll(piece.columns.values());
      if (size > GROUP_BYTES && count > 1) {
        step = Math.ceil(count / 2);
        continue;
      }
      if (size < GROUP_BYTES / 4) step *= 2;
      held.push(piece);
      [from, rows, bytes] = [from + count, rows + count, bytes + size];
      if (rows < rowCount && bytes < GROUP_BYTES) continue;
      yield concatTables(held);
      [held, rows, bytes, given] = [[], 0, 0, true];
    }
  }
  if (held.length > 0) yield concatTables(held);
  else if (!given) yield empty!;
}

function sizeOfAll(columns: Iterable<ColumnData>): number {
  let size = 0;
  for (const column of columns) size += sizeOf(column);
  return size;
}

/** Roughly the bytes of `data` with its text written out. */
function sizeOf(data: ColumnData): number {
  switch (data.kind) {
    case "fixed":
      return data.values.byteLength;
    case "text": {
      const { codes, texts: { offsets } } = data;
      if (codes === null) return 4 * data.length + textSize(data.texts);
      let size = codes.byteLength;
      for (let row = 0; row < codes.length; row++) {
        size += offsets[codes[row] + 1] - offsets[codes[row]] || 0;
      }
      return size;
    }
    case "struct":
      return sizeOfAll(data.fields);
    case "union":
      return data.length * data.members.length + sizeOfAll(compactUnion(data).members);
    case "list":
      return (data.offsets?.byteLength ?? 0) + sizeOf(data.elements);
  }
}
