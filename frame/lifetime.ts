import {
  DEVICE_COPIES,
  type DeviceCopy,
  type DeviceTable,
  RelationshipError,
} from "../plan/engine.ts";
import type { Plan } from "../plan/plan.ts";
import { graphOf } from "../plan/rules/walk.ts";

// A frame on the GPU is freed once it is disposed and the last query that reads it has ended.

const disposed = new WeakSet<DeviceTable>();
const readers = new WeakMap<DeviceTable, number>();

function freeIfUnused(table: DeviceTable): void {
  if (!disposed.has(table) || readers.get(table)) return;
  for (const column of table.columns.values()) column.dispose();
}

export function isDisposed(table: DeviceTable): boolean {
  return disposed.has(table);
}

export function disposeTable(table: DeviceTable): void {
  if (disposed.has(table)) return;
  disposed.add(table);
  freeIfUnused(table);
}

export function checkLive(action: string, table: DeviceTable): void {
  if (disposed.has(table)) throw new TypeError(`Cannot ${action}: its GpuFrame has been disposed`);
}

/** Runs `work`, keeping the device tables of `plan` alive from this call until it settles. */
export async function whileInUse<T>(plan: Plan, work: () => Promise<T>): Promise<T> {
  const tables: DeviceTable[] = [], copies: DeviceCopy[] = [];
  for (const node of graphOf(plan).nodes) {
    if (node.kind === "scan" && node.source.kind === "host") {
      for (const data of node.source.table.columns.values()) {
        if (DEVICE_COPIES.has(data)) copies.push(DEVICE_COPIES.get(data)!);
      }
    }
    if (node.kind !== "scan" || node.source.kind !== "device") continue;
    checkLive("run the query", node.source.table);
    tables.push(node.source.table);
  }
  for (const table of tables) readers.set(table, (readers.get(table) ?? 0) + 1);
  for (const copy of copies) copy.retain();
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof RelationshipError)) throw error;
    throw await (await import("./repeated_key.ts")).withRepeatedKey(error, plan);
  } finally {
    for (const copy of copies) copy.release();
    for (const table of tables) {
      readers.set(table, readers.get(table)! - 1);
      freeIfUnused(table);
    }
  }
}
