/** Adds to a plan's pipelines the steps that bring rows to the engine, cut them and take them back. */

import type { ColumnData } from "../columns/column_data.ts";
import { textCount } from "../columns/text/texts.ts";
import { DEVICE_COPIES } from "../plan/engine.ts";
import {
  keyNeedsOf,
  type Operator,
  type PhysicalPlan,
  pipelinesOf,
  type Step,
} from "../plan/physical.ts";
import { inputsOf, type Plan, type ScanNode } from "../plan/plan.ts";
import { graphOf, readsOtherRows } from "../plan/rules/walk.ts";
import { fieldOf, namesOf } from "../plan/verbs/schema.ts";
import { isDevice } from "./budget.ts";
import { scansToLoad } from "./load.ts";
import type { Scheduler } from "./scheduler.ts";
import { scanSize } from "./sizes.ts";
import { passesBatches } from "./steps/mod.ts";
import { merges } from "./steps/partial_aggregates.ts";

/** How `scheduler` would run `plan`. It reads no rows. */
export async function physicalPlanOf(scheduler: Scheduler, plan: Plan): Promise<PhysicalPlan> {
  const { engine, budget } = scheduler, onDevice = isDevice(engine), fits = budget.fits(plan);
  const loaded = fits ? new Set() : scansToLoad(scheduler, plan);
  const batched = new Set<Plan>(), readings = new Map<Plan, Step[]>();
  for (const node of graphOf(plan).nodes) {
    if (node.kind !== "scan") {
      if (inputsOf(node).some((input) => batched.has(input))) batched.add(node);
      continue;
    }
    const steps = await readingOf(scheduler, node, !fits && scanSize(node) > budget.slice);
    if (loaded.has(node)) steps.push({ kind: "load", node });
    else if (steps.some(({ kind }) => kind === "decode" || kind === "cut")) batched.add(node);
    readings.set(node, steps);
  }
  const around = (operator: Operator): Step[] => {
    const { node } = operator,
      [before, after] = batched.has(node) ? cuttingOf(node, batched) : [[], []];
    const keys = keyNeedsOf(node)
      .filter(([name]) => onDevice && fieldOf(inputsOf(node)[0].schema, name).type === "string");
    return [
      ...before,
      ...keys.length > 0 ? [{ kind: "encode", node, keys } as const] : [],
      operator,
      ...after,
    ];
  };
  const pipelines = pipelinesOf(plan).map(({ source, steps }) => ({
    source,
    steps: [...typeof source === "number" ? [] : readings.get(source)!, ...steps.flatMap(around)],
  }));
  if (onDevice) pipelines.at(-1)!.steps.push({ kind: "download", node: plan });
  return pipelines;
}

async function readingOf({ engine }: Scheduler, node: ScanNode, isLarge: boolean): Promise<Step[]> {
  const { source, schema } = node,
    upload: Step[] = isDevice(engine) ? [{ kind: "upload", node }] : [];
  if (source.kind === "stream") {
    const request = { columns: namesOf(schema), filters: [] };
    const encoded = isDevice(engine) ? await source.stream.encoded?.(request) : undefined;
    return encoded && !("reason" in encoded)
      ? [{ kind: "decode", node, on: "device", hostWork: encoded.hostWork }]
      : [{ kind: "decode", node, on: "host", reason: encoded?.reason }, ...upload];
  }
  const encodings = schema.flatMap(({ name }) => {
    const encoding = source.kind === "host"
      ? encodingOf(source.table.columns.get(name)!)
      : source.kind === "device" && source.table.columns.get(name)!.encoding;
    return encoding ? [[name, encoding] as const] : [];
  });
  return [
    ...encodings.length > 0 ? [{ kind: "read", node, encodings } as const] : [],
    ...source.kind === "host"
      ? [...isLarge ? [{ kind: "cut", node } as const] : [], ...upload]
      : [],
  ];
}

function encodingOf(data: ColumnData): string | undefined {
  // Looking into a column that is still on a device would download it.
  if (DEVICE_COPIES.has(data) || data.kind !== "text") return undefined;
  if (data.codes === null) return "plain text";
  return `a ${data.texts.distinct ? "dictionary" : "selection"} of ${textCount(data.texts)}`;
}

/** The steps before and after an operator whose input comes in batches. */
function cuttingOf(node: Plan, batched: ReadonlySet<Plan>): [before: Step[], after: Step[]] {
  const partition = (
    keys: readonly string[],
    when: "input" | "right" | "result" = "input",
  ): Step[] => [
    { kind: "partition", node, keys, when },
  ];
  const merge: Step[] = [{ kind: "merge", node }], restore: Step[] = [{ kind: "restore", node }];
  if (readsOtherRows(node)) return [[{ kind: "gather", node }], []];
  switch (node.kind) {
    case "join":
      if (passesBatches(node) && !batched.has(node.right)) return [[], []];
      return [
        partition(node.leftKeys, passesBatches(node) ? "right" : "input"),
        node.ordered === false ? [] : restore,
      ];
    case "sort":
      return [partition(node.by.map(({ name }) => name)), []];
    case "window":
      return [partition(node.keys), node.keys.length > 0 ? restore : []];
    case "aggregate":
      return node.columns.every(merges)
        ? [node.keys.length > 0 ? partition(node.keys, "result") : [], merge]
        : [partition(node.keys), []];
    case "distinct":
      return [partition(node.keys, "result"), merge];
    case "topK":
      return [
        partition(node.keys.length > 0 ? node.keys : node.by.map(({ name }) => name), "result"),
        merge,
      ];
    default:
      return [passesBatches(node) ? [] : partition([]), []];
  }
}
