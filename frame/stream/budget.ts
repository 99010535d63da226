import { bytesPerRow } from "../../plan/size.ts";
import {
  CapacityError,
  type DeviceEngine,
  type DeviceTable,
  type Engine,
} from "../../plan/engine.ts";
import type { Plan, ScanNode } from "../../plan/plan.ts";
import { graphOf } from "../../plan/rules/walk.ts";

/** A batch this large already hides the cost of starting one. */
const MOST_BATCH_BYTES = 256 * 2 ** 20;

export function isDevice(engine: Engine): engine is DeviceEngine {
  return engine.kind === "gpu";
}

export function release(table: DeviceTable): void {
  for (const column of table.columns.values()) column.dispose();
}

export function scansOf(plan: Plan): ScanNode[] {
  return graphOf(plan).nodes.filter((node) => node.kind === "scan");
}

export function readsStream(plan: Plan): boolean {
  return scansOf(plan).some(({ source }) => source.kind === "stream");
}

/** The bytes that a scan takes from a host table. */
export function hostBytes({ source, schema }: ScanNode): number {
  return source.kind === "host" ? source.table.rowCount * bytesPerRow(schema) : 0;
}

function freeBytes(engine: Engine): number {
  return isDevice(engine) ? Math.max(0, engine.memoryLimit - engine.bytesInUse) : Infinity;
}

/** Whether the host tables of `plan` would leave the engine too little room to work on them. */
export function isTooLarge(plan: Plan, engine: Engine): boolean {
  return scansOf(plan).reduce((bytes, scan) => bytes + hostBytes(scan), 0) > freeBytes(engine) / 2;
}

/** The most input that one batch should hold. The rest of the memory is for work and results. */
export function batchBytesFor(engine: Engine): number {
  return isDevice(engine) ? Math.min(MOST_BATCH_BYTES, freeBytes(engine) / 4) : Infinity;
}

/** Whether smaller batches might avoid `error`. A join too large to hold stays too large. */
export function isShortage(error: unknown, engine: Engine): error is CapacityError {
  return isDevice(engine) && error instanceof CapacityError &&
    !error.message.startsWith("Cannot join");
}
