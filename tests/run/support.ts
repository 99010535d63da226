import { deepStrictEqual } from "node:assert/strict";
import type { ColumnData, Table } from "../../columns/column_data.ts";
import { columnOfValues } from "../../columns/from_values.ts";
import { planOf, queryOfSource } from "../../frame/internal.ts";
import type { DataFrame, Query } from "../../mod.ts";
import type { BatchRequest, BatchSource } from "../../plan/engine.ts";

/** What a test source has been asked, and what it has done. */
export interface Log {
  readonly requests: BatchRequest[];
  /** The batches that it has begun to read. */
  read: number;
  /** The readings that have begun and not ended. */
  open: number;
}

/**
 * `frame` as a stream of batches, each with dictionaries of its own, whose lengths cycle through
 * `sizes`. `before` runs ahead of reading each batch.
 */
export function streamOf(
  frame: DataFrame,
  sizes: readonly number[],
  before?: (batch: number) => unknown,
  estimatedRows: number = frame.rowCount,
): { query: Query; log: Log } {
  const { schema } = planOf(frame), total = frame.rowCount;
  const log: Log = { requests: [], read: 0, open: 0 };
  const slice = (name: string, from: number, to: number): ColumnData => {
    const part = frame.column(name).slice(from, to);
    return columnOfValues(part.toArray(), part.type);
  };
  const stream: BatchSource = {
    label: "test stream",
    schema,
    estimatedRows,
    async *batches(request): AsyncGenerator<Table> {
      log.requests.push(request);
      log.open++;
      try {
        for (let from = 0, i = 0; from < total; i++) {
          log.read++;
          await before?.(i);
          request.signal?.throwIfAborted();
          const to = Math.min(total, from + sizes[i % sizes.length]);
          const columns = new Map(request.columns.map((name) => [name, slice(name, from, to)]));
          request.onProgress?.({ done: to, total, unit: "rows" });
          yield { rowCount: to - from, columns };
          from = to;
        }
      } finally {
        log.open--;
      }
    },
  };
  return { query: queryOfSource({ kind: "stream", stream }, schema), log };
}

/** Equality of types and of values, in which 0 is not -0. */
export function assertSameFrame(found: DataFrame, expected: DataFrame, label?: string): void {
  deepStrictEqual([found.types, found.toRows()], [expected.types, expected.toRows()], label);
}
