import { ARRAY_OF } from "../columns/column_data.ts";
import {
  type DataType,
  isList,
  isScalar,
  isStruct,
  isTextType,
  partsOf,
} from "../columns/types.ts";
import { SizeLimitError } from "./engine.ts";
import type { Schema } from "./plan.ts";

/** About how many bytes a row takes in memory, leaving out texts and the elements of variable lists. */
export function bytesPerRow(schema: Schema): number {
  return schema.reduce((bytes, { type }) => bytes + bytesPerValue(type), 0);
}

function bytesPerValue(type: DataType): number {
  if (isScalar(type)) return isTextType(type) ? 4 : ARRAY_OF[type].BYTES_PER_ELEMENT;
  if (isList(type)) return type.size === undefined ? 8 : type.size * bytesPerValue(type.list);
  const parts = partsOf(type).map(([, part]) => bytesPerValue(part));
  return isStruct(type) ? parts.reduce((sum, part) => sum + part, 0) : 5 + Math.max(0, ...parts);
}

/** Every engine numbers rows in 32 signed bits. */
export const MAX_ROWS = 2 ** 31 - 1;

/** A join may multiply its inputs' rows until its result takes this much. */
export const MAX_JOIN_BYTES = 8 * 2 ** 30;

export function checkRows(action: string, rows: number): void {
  if (rows <= MAX_ROWS) return;
  const [found, most] = [rows, MAX_ROWS].map((count) => count.toLocaleString("en-US"));
  throw new SizeLimitError(
    `Cannot ${action}: it would take ${found} rows, and a step takes at most ${most}. ` +
      `Work on slices, or stream the rows from files`,
  );
}
