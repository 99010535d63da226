import type { ColumnData } from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { missingColumn } from "../../columns/scalars.ts";
import type { KeptFile } from "../kept_file.ts";
import { taskOf } from "./blocks.ts";
import type { EncodedCsv } from "./encoded.ts";
import { BlockParser } from "./parse_block.ts";
import { columnOf } from "./scan_passes.ts";
import { TextMerger } from "./text_merger.ts";

const BLOCK_BYTES = 4 * 2 ** 20;

/** A column of one file that has been read before without fault. It takes no `await`. */
export function rereadColumn(
  { files: [file], columns }: EncodedCsv,
  kept: KeptFile,
  name: string,
): ColumnData {
  const column = columns.find((it) => it.name === name)!, size = file.input.size!;
  const parser = new BlockParser(0), merger = new TextMerger(false);
  const parts = [missingColumn(column.type!, 0)];
  const rest = taskOf(file, [column], [file.names.indexOf(name)], {
    budget: { rows: size / file.rowBytes, bytes: BLOCK_BYTES },
  });
  for (let from = file.start, span = BLOCK_BYTES; from < size;) {
    const limit = Math.min(from + span, size);
    const extent = { bytes: kept.read(from, limit - from), final: limit === size };
    const { end, rows, columns: [part] } = parser.parse({
      ...rest,
      extent,
      from,
      limit,
      exact: true,
    });
    if (rows > 0) {
      merger.absorb(parser.id, part);
      parts.push(columnOf(part, merger));
    }
    if (extent.final) break;
    // No record ended in the block.
    if (end === from) span *= 4;
    from = end;
  }
  return concatColumns(parts);
}
