import { isPresent } from "../../../columns/bitmap.ts";
import type { ColumnData, FixedData } from "../../../columns/column_data.ts";
import { isFloat } from "../../../columns/types.ts";
import type { ColumnStatistics, DeviceColumn, DeviceEngine } from "../../engine.ts";
import type { Plan, ScanNode } from "../../plan.ts";
import { copiesOf, graphOf } from "../walk.ts";

const SAMPLE_ROWS = 512;

/** Columns never change, so what is learnt of one holds for as long as it lives. */
const known = new WeakMap<ColumnData | DeviceColumn, ColumnStatistics>();

function columnOf({ source }: ScanNode, name: string): ColumnData | DeviceColumn | undefined {
  return "table" in source ? source.table.columns.get(name) : undefined;
}

/** What {@link learnStatistics} has found out about a column of a scan. */
export function statisticsOf(scan: ScanNode, name: string): ColumnStatistics | undefined {
  const column = columnOf(scan, name);
  return column && known.get(column);
}

/** Every name under which a key of a join or a grouping may come from a scan. */
function keyNames(nodes: readonly Plan[]): Set<string> {
  const names = new Set<string>();
  for (const node of nodes.toReversed()) {
    if (node.kind === "project") {
      for (const [name, from] of copiesOf(node, true)) if (names.has(name)) names.add(from);
    }
    const keys = node.kind === "join" ? node.leftKeys.concat(node.rightKeys) : [];
    for (const name of node.kind === "aggregate" ? node.keys : keys) names.add(name);
  }
  return names;
}

/** Finds the statistics of the columns that `plan` scans. Only keys are checked for repeats. */
export async function learnStatistics(plan: Plan): Promise<void> {
  const { nodes } = graphOf(plan), keys = keyNames(nodes);
  const waiting = new Map<DeviceEngine, Map<DeviceColumn, boolean>>();
  for (const node of nodes) {
    for (const { name } of node.kind === "scan" ? node.schema : []) {
      const column = columnOf(node as ScanNode, name), isKey = keys.has(name);
      const found = column && known.get(column);
      if (column === undefined || found && !(isKey && found.unique === undefined)) continue;
      if ("kind" in column) known.set(column, hostStatistics(column, isKey));
      else if (isKey || !waiting.get(column.engine)?.has(column)) {
        waiting.set(column.engine, (waiting.get(column.engine) ?? new Map()).set(column, isKey));
      }
    }
  }
  for (const [engine, columns] of waiting) {
    const found = await engine.statistics([...columns.keys()], [...columns.values()]);
    [...columns.keys()].forEach((column, i) => known.set(column, found[i]));
  }
}

function hostStatistics(data: ColumnData, isKey: boolean): ColumnStatistics {
  const { length } = data, unchecked = isKey ? false : undefined;
  if (data.kind !== "fixed") {
    const coded = data.kind === "text" && data.codes !== null;
    return { distinct: coded ? data.texts.offsets.length - 1 : length, unique: unchecked };
  }
  const step = Math.ceil(length / SAMPLE_ROWS), sample: number[] = [];
  for (let row = 0; row < length; row += step) {
    if (isPresent(data.validity, row)) sample.push(Number(data.values[row]));
  }
  const seen = new Set(sample).size, min = Math.min(...sample), max = Math.max(...sample);
  if (!Number.isFinite(max - min)) return { distinct: Math.max(seen, 1), unique: unchecked };
  const whole = !isFloat(data.type);
  const distinct = seen < sample.length / 2
    ? seen
    : Math.min(length, whole ? max - min + 1 : length);
  const mayBeUnique = whole && data.validity === null && seen === sample.length;
  return { distinct, min, max, unique: isKey ? mayBeUnique && isUnique(data) : undefined };
}

/** Whether no value repeats. It answers `false` for values too sparse to mark in a bitmap. */
function isUnique({ values, length }: FixedData): boolean {
  let row = 1;
  while (row < length && values[row - 1] < values[row]) row++;
  if (row >= length) return true;
  if (values[row - 1] === values[row]) return false;
  let min = Infinity, max = -Infinity;
  for (row = 0; row < length; row++) {
    const value = Number(values[row]);
    if (value < min) min = value;
    if (value > max) max = value;
  }
  if (max - min + 1 < length || max - min >= Math.min(64 * length, 2 ** 32)) return false;
  const bits = new Int32Array((max - min >>> 5) + 1);
  for (row = 0; row < length; row++) {
    const at = Number(values[row]) - min;
    if (bits[at >>> 5] & 1 << at) return false;
    bits[at >>> 5] |= 1 << at;
  }
  return true;
}
