import type { Table } from "../columns/column_data.ts";
import { missingColumn } from "../columns/scalars.ts";
import type { Engine } from "../plan/engine.ts";
import { optimise } from "../plan/optimise_at_once.ts";
import { inputsOf, type Plan, type Schema, type Source, withInputs } from "../plan/plan.ts";
import { printPlan } from "../plan/print_plan.ts";
import { foldGraph, graphOf, rewritePlan } from "../plan/rules/walk.ts";
import { SPARK_TYPES, toStorage } from "../plan/storage.ts";
import { keepFields, scanNode } from "../plan/verbs/nodes.ts";
import type { JobOptions } from "../spark/connect/session.ts";
import type { SparkEngine } from "../spark/mod.ts";

// Divides a query between a cluster and this machine.

interface Split {
  /** What the cluster computes. */
  readonly remote: Plan;
  /** The parts of `remote` that are computed here first, and sent. */
  readonly inputs: readonly Plan[];
  /** What is left to do here, given where the result of `remote` is. */
  readonly rest: (result: Source) => Plan;
  /** Why something is left. */
  readonly obstacle?: string;
}

function ownerOf(node: Plan): Engine | undefined {
  return node.kind === "scan" && node.source.kind === "remote" ? node.source.engine : undefined;
}

/** The cluster that is `named` or that `plan` reads, if there is one. */
export function clusterFor(
  plan: Plan,
  named: SparkEngine | undefined,
  localIsNamed: boolean,
): SparkEngine | undefined {
  const [cluster, other] = new Set([named, ...graphOf(plan).nodes.map(ownerOf)].filter(Boolean));
  if (other !== undefined) {
    throw new TypeError(
      "Cannot run the query: it uses two Spark connections. Open its sources through one, or " +
        "collect() one side first",
    );
  }
  if (cluster && localIsNamed) {
    throw new TypeError(
      "Cannot run the query on a local engine: it reads from Spark. Leave engine out, or call " +
        "collect() or toGpu() on the part that reads from Spark first",
    );
  }
  return cluster as SparkEngine | undefined;
}

/** The largest parts that read no cluster. In a plan that reads none, its scans. */
function localInputs(plan: Plan): Plan[] {
  const graph = graphOf(plan), inputs = new Set<Plan>();
  const readsCluster = foldGraph<boolean>(graph, (node, isRemote) => {
    if (!inputsOf(node).some(isRemote)) return ownerOf(node) !== undefined;
    for (const input of inputsOf(node)) if (!isRemote(input)) inputs.add(input);
    return true;
  });
  return readsCluster ? [...inputs] : graph.nodes.filter((node) => node.kind === "scan");
}

/** The first thing in `plan`, outside its local inputs, that the cluster cannot compute. */
function obstacleIn(plan: Plan, cluster: SparkEngine): string | undefined {
  const steps = new Set([plan]), local = new Set(localInputs(plan));
  for (const step of steps) {
    const obstacle = cluster.obstacleIn(step);
    if (obstacle !== undefined) return obstacle;
    for (const input of inputsOf(step)) if (!local.has(input)) steps.add(input);
  }
}

function isRowByRow(node: Plan): node is Plan & { readonly input: Plan } {
  return node.kind === "filter" || node.kind === "project" || node.kind === "explode";
}

/** Keeps for this machine the last steps that go row by row, from the first that Spark cannot run. */
function splitTail(plan: Plan, cluster: SparkEngine): Split | string {
  const steps: Plan[] = [];
  let cut = plan, length = 0, obstacle: string | undefined;
  for (let node = plan; isRowByRow(node); node = node.input) {
    steps.push(node);
    const found = cluster.obstacleIn(node);
    if (found !== undefined) [cut, length, obstacle] = [node.input, steps.length, found];
  }
  // Optimising the tail over a stand-in tells which columns it reads.
  const standIn = scanNode(resultSource(cluster), cut.schema);
  const tail = optimise(
    steps.slice(0, length).reduceRight<Plan>((input, step) => withInputs(step, [input]), standIn),
  );
  const { schema } = graphOf(tail).nodes[0];
  const remote = optimise(keepFields(cut, schema));
  const rest = (result: Source): Plan =>
    rewritePlan(tail, (node) => node.kind === "scan" ? scanNode(result, schema) : node);
  return obstacleIn(remote, cluster) ?? { remote, inputs: localInputs(remote), rest, obstacle };
}

function resultSource(engine: Engine): Source {
  return { kind: "remote", engine, label: "Spark's result", handle: null };
}

function split(given: Plan, cluster: SparkEngine): Split {
  const plan = toStorage(given, SPARK_TYPES);
  // The optimiser may move a step out of the last place, as well as into it.
  let parts = splitTail(optimise(plan), cluster);
  if (typeof parts === "string") parts = splitTail(plan, cluster);
  if (typeof parts !== "string") return parts;
  throw new TypeError(
    `Cannot run the query on Spark: Spark cannot compute ${parts}, and other steps follow it. ` +
      "Move it to the end, or call collect() or toGpu() before it",
  );
}

/** `remote` with each local input replaced by a scan of its table. */
function withTables({ remote }: Split, tables: ReadonlyMap<Plan, Table>): Plan {
  return foldGraph<Plan>(graphOf(remote), (node, resultOf) => {
    const table = tables.get(node);
    if (table !== undefined) return scanNode({ kind: "host", table }, node.schema);
    return withInputs(node, inputsOf(node).map(resultOf));
  });
}

/** Runs the cluster's part of `plan`, and gives the rest, optimised, over its result. */
export async function bringHome(
  plan: Plan,
  cluster: SparkEngine,
  collectLocal: (plan: Plan) => Promise<Table>,
  options: JobOptions = {},
): Promise<Plan> {
  const parts = split(plan, cluster);
  const tables = new Map<Plan, Table>();
  for (const input of parts.inputs) {
    const held = input.kind === "scan" && input.source.kind === "host" && input.source.table;
    tables.set(input, held || await collectLocal(input));
  }
  const table = await cluster.collect(withTables(parts, tables), options);
  return parts.rest({ kind: "host", table });
}

/** Lines that show each part of `plan` and where it runs. */
export async function explainSplit(plan: Plan, cluster: SparkEngine): Promise<string[]> {
  const parts = split(plan, cluster);
  const section = (title: string, lines: readonly string[]): string[] => [
    `${title}:`,
    ...lines.map((line) => `  ${line}`),
  ];
  const steps = (part: Plan): string[] => printPlan(part).split("\n");
  const empty = new Map(parts.inputs.map((input) => [input, placeholder(input.schema)]));
  return [
    ...parts.inputs.flatMap((input) => section("Here first, then sent to Spark", steps(input))),
    ...section(`On Spark at ${cluster.endpoint}`, steps(parts.remote)),
    ...parts.obstacle === undefined ? [] : section(
      `Here last, since Spark cannot compute ${parts.obstacle}`,
      steps(parts.rest(resultSource(cluster))),
    ),
    ...section("Spark's own plan", await cluster.explain(withTables(parts, empty))),
  ];
}

/** One missing row. With none, Spark would optimise the plan away. */
function placeholder(schema: Schema): Table {
  return { rowCount: 1, columns: new Map(schema.map((f) => [f.name, missingColumn(f.type, 1)])) };
}
