import { packBitmap } from "../../columns/bitmap.ts";
import {
  ARRAY_OF,
  type ColumnData,
  type FixedArray,
  type FixedData,
} from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { missingColumn } from "../../columns/missing.ts";
import { type DataType, type FixedType, isScalar } from "../../columns/types.ts";
import { bytesOf } from "../../columns/words.ts";
import { writeNumbers } from "../numbers.ts";
import { presentIn, type Vector } from "./vector.ts";

/** Takes the blocks of a column in order. */
export interface ColumnWriter {
  write(block: Vector, from: number): void;
  finish(): ColumnData;
}

export function columnWriter(type: DataType, length: number): ColumnWriter {
  if (isScalar(type) && type !== "string") return fixedWriter(type, length);
  const blocks: ColumnData[] = [];
  return {
    write: (block) => void blocks.push(block as ColumnData),
    finish: () => blocks.length === 0 ? missingColumn(type, 0) : concatColumns(blocks),
  };
}

function fixedWriter(type: FixedType, length: number): ColumnWriter {
  const values: FixedArray = new ARRAY_OF[type](length);
  let present: Uint8Array | null = null;
  return {
    write(block, from) {
      const target = values.subarray(from, from + block.length), marks = presentIn(block);
      if (block.kind === "numbers") writeNumbers(block.values, target);
      else bytesOf(target).set(bytesOf((block as FixedData).values));
      if (marks !== null) (present ??= new Uint8Array(length).fill(1)).set(marks, from);
    },
    finish: () => ({
      kind: "fixed",
      type,
      length,
      validity: present && packBitmap(present),
      values,
    }),
  };
}
