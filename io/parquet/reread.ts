import type { ColumnData } from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { missingColumn } from "../../columns/scalars.ts";
import type { KeptFile } from "../kept_file.ts";
import type { EncodedParquet } from "./encoded.ts";
import type { Range } from "./footer.ts";
import { decodePart } from "./pieces.ts";

/** A column of one file that has been read before without fault. It takes no `await`. */
export function rereadColumn(
  { columns, pieces }: EncodedParquet,
  kept: KeptFile,
  name: string,
): ColumnData {
  const i = columns.findIndex((column) => column.name === name);
  const parts = pieces.map((piece) => {
    // Read first, since the decoder would word a changed file as a damaged one.
    const part = piece.parts[i], chunks = part.kind === "stored" ? part.chunks : [];
    const stored = new Map<Range, Uint8Array>(
      chunks.map((it) => [it, kept.read(it.start, it.size)]),
    );
    return decodePart({ read: (chunk) => stored.get(chunk)! }, piece, part, columns[i]);
  });
  return concatColumns([missingColumn(columns[i].type, 0), ...parts]);
}
