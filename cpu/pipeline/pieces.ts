import type { Bitmap } from "../../columns/bitmap.ts";
import {
  ARRAY_OF,
  bytesOf,
  type ColumnData,
  type FixedArray,
  type FixedData,
} from "../../columns/column_data.ts";
import { concatColumns, concatValidity } from "../../columns/concat.ts";
import type { FixedType } from "../../columns/types.ts";
import { writeRows } from "../expressions/vector.ts";
import { replaceArrays } from "../scratch.ts";
import { blank } from "../threads/memory.ts";
import type { Team } from "../threads/team.ts";

// A task whose rows cannot be counted beforehand leaves a piece of the result on its thread. Once all
// are counted, each thread copies its own pieces into place.

/** A column, or a number for the `i32` values that count up from it. */
type Part = ColumnData | number;

/** What is told of a column of fixed width, whose values stay where they are. */
interface Header {
  readonly kind: "header";
  readonly type: FixedType;
  readonly length: number;
  readonly validity: Bitmap | null;
}

export interface Piece<Column = Part | Header> {
  readonly task: number;
  readonly length: number;
  readonly columns: Column[];
}

interface Places {
  /** The first row of each task's piece. */
  readonly starts: Int32Array;
  readonly targets: (FixedArray | null)[];
}

export function rowsColumn(values: Int32Array): FixedData {
  return { kind: "fixed", type: "i32", length: values.length, validity: null, values };
}

/** The end of a job that makes `pieces`, none of which is in scratch memory. */
export function keepingPieces(
  pieces: readonly Piece<Part>[],
): { finish(): Piece[]; deliver(places: Places): void } {
  const headerOf = (part: Part): Part | Header =>
    typeof part === "number" || part.kind !== "fixed"
      ? part
      : { kind: "header", type: part.type, length: part.length, validity: part.validity };
  return {
    finish() {
      const told = pieces.map((piece) => ({ ...piece, columns: piece.columns.map(headerOf) }));
      // What is told may move to another thread, and must not take the values that stay.
      const moving = new Set<ArrayBufferLike>();
      replaceArrays(told, (array) => (moving.add(array.buffer), array));
      for (const { columns } of pieces) {
        columns.forEach((part, i) => {
          if (typeof part === "number" || part.kind !== "fixed") return;
          if (moving.has(part.values.buffer)) columns[i] = { ...part, values: part.values.slice() };
        });
      }
      return told;
    },
    deliver({ starts, targets }) {
      for (const { task, length, columns } of pieces) {
        targets.forEach((target, i) => {
          const part = columns[i], at = starts[task];
          if (target === null) return;
          if (typeof part === "number") {
            writeRows({ from: part, length, list: null }, target as Int32Array, at);
          } else {
            bytesOf(target.subarray(at)).set(bytesOf((part as FixedData).values));
          }
        });
      }
    },
  };
}

export function lengthOf(pieces: readonly Piece[]): number {
  return pieces.reduce((sum, piece) => sum + piece.length, 0);
}

/**
 * The columns of the team's latest job, which made at least one piece, and where each task's rows
 * start in them. A column that is not `wanted` is `undefined`.
 */
export async function joinPieces(
  team: Team,
  pieces: readonly Piece[],
  wanted: (column: number) => boolean = () => true,
): Promise<{ columns: ColumnData[]; starts: Int32Array }> {
  const sorted = pieces.toSorted((a, b) => a.task - b.task), length = lengthOf(pieces);
  const starts = new Int32Array(sorted.at(-1)!.task + 2);
  for (const piece of sorted) starts[piece.task + 1] = piece.length;
  for (let task = 1; task < starts.length; task++) starts[task] += starts[task - 1];
  const types = sorted[0].columns.map((part) =>
    typeof part === "number" ? "i32" : part.kind === "header" ? part.type : null
  );
  const targets = types.map((type, i) =>
    type && wanted(i) ? blank<FixedArray>(ARRAY_OF[type], length) : null
  );
  await team.deliver({ starts, targets } satisfies Places);
  const columns = types.map((type, i) => {
    if (!wanted(i)) return undefined!;
    if (type === null) return concatColumns(sorted.map(({ columns }) => columns[i] as ColumnData));
    const parts = sorted.map(({ length, columns }) => (
      { length, validity: (columns[i] as Header).validity ?? null }
    ));
    const validity = concatValidity(parts, length);
    return { kind: "fixed", type, length, validity, values: targets[i]! } as const;
  });
  return { columns, starts };
}
