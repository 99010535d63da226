import type { ColumnData } from "../columns/column_data.ts";
import {
  DEVICE_COPIES,
  type DeviceColumn,
  type DeviceEngine,
  type DeviceTable,
  type Engine,
} from "../plan/engine.ts";
import { nodesOf, type UserExpr } from "../plan/expr.ts";
import { expressionsOf, type Plan, type ScanNode } from "../plan/plan.ts";
import { printExpr } from "../plan/print_expr.ts";
import { graphOf, rewritePlan } from "../plan/rules/walk.ts";
import { scanNode } from "../plan/verbs/nodes.ts";
import { namesOf } from "../plan/verbs/schema.ts";
import { host } from "../platform/host.ts";
import { lazy } from "../platform/lazy.ts";
import { estimateTimes } from "./costs.ts";
import { readsStream, scansOf } from "./sizes.ts";

/** An engine on this machine, as `collect` and `toGpu` name one. */
export type LocalChoice = "auto" | "cpu" | "gpu" | DeviceEngine;

/** The engine for a plan, and the reason as `explain` gives it. */
export interface Placement<E extends Engine = Engine> {
  readonly engine: E;
  readonly reason: string;
  /** Whether the GPU was chosen for speed alone, so that the CPU may take over. */
  readonly optional?: boolean;
}

type DeviceScan = ScanNode & { readonly source: { readonly kind: "device" } };

export const cpuEngine: () => Promise<Engine> = lazy(async () =>
  (await import("../cpu/mod.ts")).cpuEngine
);

const gpuModule = lazy(() => import("../gpu/mod.ts"));

let shared: DeviceEngine | undefined, opening: Promise<DeviceEngine> | undefined;

/** The device that `"gpu"` and `"auto"` share. It lasts as long as the process, unless it is lost. */
async function sharedDevice(): Promise<DeviceEngine> {
  if (shared && !shared.ended) return shared;
  opening ??= gpuModule().then(({ openGpu }) => openGpu()).finally(() => opening = undefined);
  return shared = await opening;
}

/** A machine with no GPU learns so without loading the engine. */
const hasHardware = lazy(async () =>
  await (await import("../gpu/runtime/device.ts")).hasHardwareAdapter()
);

export function deviceIsOpen(): boolean {
  return shared?.ended === false;
}

/** The shared device, if it is a real GPU that opens. */
export async function hardwareDevice(): Promise<DeviceEngine | undefined> {
  return await hasHardware() ? await sharedDevice().catch(() => undefined) : undefined;
}

/** What a scan of a host table reads, if a device that decoded it still has it all. */
function copyOf(node: Plan): DeviceTable | undefined {
  if (node.kind !== "scan" || node.source.kind !== "host") return undefined;
  const { table } = node.source, columns = new Map<string, DeviceColumn>();
  let engine: DeviceEngine | undefined;
  for (const { name } of node.schema) {
    const column = DEVICE_COPIES.get(table.columns.get(name)!)?.column;
    if (column === undefined || column.engine !== (engine ??= column.engine)) return undefined;
    columns.set(name, column);
  }
  return engine?.ended === false ? { engine, rowCount: table.rowCount, columns } : undefined;
}

function deviceScans(plan: Plan): DeviceScan[] {
  return graphOf(plan).nodes
    .filter((node): node is DeviceScan => node.kind === "scan" && node.source.kind === "device");
}

/** The calls of user functions in `plan`. */
export function userCalls(plan: Plan): UserExpr[] {
  const nodes = nodesOf(graphOf(plan).nodes.flatMap(expressionsOf));
  return [...nodes].filter((expr) => expr.kind === "user");
}

/** The device that holds the largest of the plan's inputs, so that the least has to move. */
function homeOf(plan: Plan): Placement<DeviceEngine> | undefined {
  const size = ({ source, schema }: DeviceScan): number => source.table.rowCount * schema.length;
  const [largest] = deviceScans(plan).sort((a, b) => size(b) - size(a));
  return largest && { engine: largest.source.table.engine, reason: "its input is on that device" };
}

/** The device for an optimised plan that has to run on one. */
export async function chooseDevice(
  plan: Plan,
  choice: LocalChoice,
): Promise<Placement<DeviceEngine>> {
  const reason = "it was asked for";
  if (typeof choice !== "string") return { engine: choice, reason };
  return homeOf(plan) ?? { engine: await sharedDevice(), reason };
}

/** Those of `scans` whose files a device would decode. */
async function decodedAmong(scans: readonly ScanNode[]): Promise<Set<Plan>> {
  const decoded = new Set<Plan>();
  for (const scan of scans) {
    if (scan.source.kind !== "stream") continue;
    const request = { columns: namesOf(scan.schema), filters: [] };
    if ((await scan.source.stream.encoded?.(request))?.format !== undefined) decoded.add(scan);
  }
  return decoded;
}

async function fasterEngine(plan: Plan): Promise<Placement> {
  const scans = scansOf(plan),
    engine = scans.map(copyOf).find((copy) => copy !== undefined)?.engine;
  if (engine) return { engine, reason: "its input was decoded on that device", optional: true };
  const known = { deviceIsOpen: deviceIsOpen(), cores: host.cores() };
  // Asking a file costs a little, so first see whether its best answer would matter.
  let { cpuMs, gpuMs } = estimateTimes(plan, { ...known, decoded: new Set(scans) });
  if (gpuMs < cpuMs && readsStream(plan)) {
    const { foldedSteps } = await import("./steps/fold_in_scan.ts");
    const folded = foldedSteps(plan), decoded = await decodedAmong(scans);
    ({ cpuMs, gpuMs } = estimateTimes(plan, { ...known, decoded, folded }));
  }
  const times = `it should take ${Math.ceil(cpuMs)} ms on the CPU and ${Math.ceil(gpuMs)} ms on ` +
    `a GPU, with start-up, decoding and transfers`;
  const onCpu = async (reason: string): Promise<Placement> => ({
    engine: await cpuEngine(),
    reason,
  });
  if (cpuMs <= gpuMs) return await onCpu(times);
  if (!await hasHardware()) return await onCpu("there is no hardware adapter");
  try {
    return { engine: await sharedDevice(), reason: times, optional: true };
  } catch (error) {
    return await onCpu(`the GPU did not open (${(error as Error).message})`);
  }
}

/** The engine for an optimised plan that reads no cluster. */
export async function chooseEngine(
  plan: Plan,
  choice: LocalChoice,
): Promise<Placement> {
  if (choice !== "auto" && choice !== "cpu") return await chooseDevice(plan, choice);
  const home = choice === "auto" && homeOf(plan);
  if (home) return home;
  const [call] = userCalls(plan);
  if (choice === "auto") {
    if (call === undefined) return await fasterEngine(plan);
    return { engine: await sharedDevice(), reason: "WGSL runs nowhere else" };
  }
  if (call === undefined) return { engine: await cpuEngine(), reason: "it was asked for" };
  throw new TypeError(
    `Cannot run ${printExpr(call)} on the CPU: a WGSL function runs on the GPU alone. ` +
      `Use engine "auto" or "gpu"`,
  );
}

/** The scans of `plan` that lie on a device other than `engine`. */
export function foreignScans(plan: Plan, engine: Engine): DeviceScan[] {
  return deviceScans(plan).filter(({ source }) => source.table.engine !== engine);
}

/** `plan` with the columns that it reads from other devices downloaded, and with those that
 * `engine` has copies of read there. */
export async function withinReach(plan: Plan, engine: Engine, signal?: AbortSignal): Promise<Plan> {
  const moved = new Map<Plan, Plan>();
  for (const scan of foreignScans(plan, engine)) {
    const { rowCount, columns: held } = scan.source.table;
    const columns = new Map<string, ColumnData>();
    for (const { name } of scan.schema) {
      signal?.throwIfAborted();
      columns.set(name, await held.get(name)!.download());
    }
    moved.set(scan, scanNode({ kind: "host", table: { rowCount, columns } }, scan.schema));
  }
  for (const node of graphOf(plan).nodes) {
    const table = copyOf(node);
    if (table?.engine === engine) moved.set(node, scanNode({ kind: "device", table }, node.schema));
  }
  return moved.size === 0 ? plan : rewritePlan(plan, (node) => moved.get(node) ?? node);
}
