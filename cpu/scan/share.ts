/** Decodes a share of a Parquet scan and runs a plan over it, so that its rows never leave the thread. */

import type { ColumnData, Table } from "../../columns/column_data.ts";
import { relabel, storageOf } from "../../columns/logical.ts";
import { GrowingDictionary } from "../../io/parquet/join_texts.ts";
import type { Piece, Wanted } from "../../io/parquet/pieces.ts";
import { buffersOf, LEAST_MOVED, runTask, targetOf } from "../../io/parquet/tasks.ts";
import type { Plan } from "../../plan/plan.ts";
import { rewritePlan } from "../../plan/rules/walk.ts";
import { cpuEngineWith } from "../mod.ts";

export interface Share {
  /** Its one scan has no source yet. */
  readonly plan: Plan;
  readonly columns: readonly Wanted[];
  readonly pieces: readonly Piece[];
}

const engine = cpuEngineWith({ threads: 1 });

/** Runs the shares of one query. A worker gives `transfer`, to learn what it can move. */
export function shareRunner(): (share: Share, transfer?: ArrayBufferLike[]) => Promise<Table> {
  // Fresh memory for each share would cost as much as decoding it.
  let spare: ReturnType<typeof targetOf>[] = [];
  return async ({ plan, columns, pieces }, transfer) => {
    const rowCount = pieces.reduce((sum, { from, to }) => sum + to - from, 0), old = spare;
    const rooms = columns.map(({ type }, i) =>
      old[i] && old[i].length >= rowCount ? old[i] : targetOf(type, Math.max(rowCount, LEAST_MOVED))
    );
    spare = [];
    const targets = rooms.map((room) => room?.subarray(0, rowCount));
    const named = (runTask({ columns, pieces, targets }) as ColumnData[]).map((data, i) =>
      [columns[i].name, withDistinctEntries(relabel(data, storageOf(data.type)))] as const
    );
    const source = { kind: "host", table: { rowCount, columns: new Map(named) } } as const;
    const result = await engine.collect(
      rewritePlan(plan, (node) => node.kind === "scan" ? { ...node, source } : node),
    );
    const given = buffersOf([...result.columns.values()]);
    spare = rooms.map((room) => room && given.has(room.buffer) ? undefined : room);
    transfer?.push(...given);
    return result;
  };
}

function withDistinctEntries(data: ColumnData): ColumnData {
  return data.kind === "text" && !data.texts.distinct ? new GrowingDictionary().add(data) : data;
}
