import type { Table } from "../columns/column_data.ts";
import { concatTables } from "../columns/concat.ts";
import { sliceTable } from "../columns/take.ts";
import { type Plan, sliceRange } from "../plan/plan.ts";
import { checkRows } from "../plan/size.ts";
import { type Demand, namesOf, ORDER } from "./demands.ts";
import { filtered, type Pipeline, pipelineOf, projected } from "./pipeline/pipeline.ts";
import type { Team } from "./threads/team.ts";

/** The columns `names` of what comes out of a pipeline. */
export async function tableOf(
  team: Team,
  pipeline: Pipeline,
  names: Iterable<string>,
): Promise<Table> {
  if (pipeline.stages.length > 0) {
    return await (await import("./pipeline/collect.ts")).collect(team, pipeline, names);
  }
  const columns = new Map(Array.from(names, (name) => [name, pipeline.columns.get(name)!.data]));
  return { rowCount: pipeline.rowCount, columns } as Table;
}

/**
 * The rows of one node, given those of its inputs, with at least the columns in demand. A step that
 * goes row by row only adds a stage. The others run their inputs, and are loaded when needed.
 */
export async function runStep(
  team: Team,
  node: Plan,
  inputs: readonly Pipeline[],
  demand: Demand,
): Promise<Pipeline> {
  const [input] = inputs;
  if (node.kind !== "slice") {
    checkRows(`run ${node.kind}`, inputs.reduce((rows, { rowCount }) => rows + rowCount, 0));
  }
  switch (node.kind) {
    case "scan":
      if (node.source.kind === "host") return pipelineOf(node.source.table, demand.columns);
      throw new TypeError(`Cannot run on the CPU: a ${node.source.kind} source is not in memory`);
    case "filter":
      return filtered(input, node.predicate);
    case "project": {
      const columns = node.columns.filter(({ name }) => demand.columns.has(name));
      const makesText = columns.some(({ expr }) =>
        expr.kind !== "column" && expr.type === "string"
      );
      return makesText && input.rowCount > team.morselRows
        ? (await import("./text/respell.ts")).projectedByEntries(input, columns)
        : projected(input, columns);
    }
    case "join":
      return await (await import("./join/mod.ts")).join(
        team,
        node,
        inputs,
        demand.columns,
        demand.order === ORDER.exact && node.ordered !== false,
      );
    default:
      return pipelineOf(await breakPipeline(team, node, inputs, demand));
  }
}

async function breakPipeline(
  team: Team,
  node: Exclude<Plan, { kind: "scan" | "filter" | "project" | "join" }>,
  inputs: readonly Pipeline[],
  { columns: wanted, order }: Demand,
): Promise<Table> {
  const [input] = inputs;
  const read = (...others: string[]): Promise<Table> =>
    tableOf(team, input, new Set([...wanted, ...others]));
  const ordering = (): Promise<typeof import("./steps/order.ts")> => import("./steps/order.ts");
  switch (node.kind) {
    case "aggregate": {
      const sorts = node.ordered && node.keys.length > 0 && order !== ORDER.any;
      const table = await (await import("./steps/aggregate.ts")).aggregate(
        team,
        node,
        input,
        !sorts && order !== ORDER.any,
      );
      if (!sorts) return table;
      const { sort, ascending } = await ordering();
      return await sort(team, table, ascending(node.keys), wanted);
    }
    case "window": {
      const kept = namesOf(node.input).filter((name) => wanted.has(name));
      return await (await import("./steps/aggregate.ts")).addWindows(team, node, input, kept);
    }
    case "slice": {
      const table = await read();
      return sliceTable(table, ...sliceRange(table.rowCount, node.start, node.end));
    }
    case "distinct":
      return await (await ordering()).distinct(team, await read(...node.keys), node.keys, wanted);
    case "sort":
      return await (await ordering()).sort(
        team,
        await read(...node.by.map(({ name }) => name)),
        node.by,
        wanted,
      );
    case "topK":
      return await (await ordering()).topK(
        team,
        node,
        await read(...node.keys, ...node.by.map(({ name }) => name)),
        wanted,
      );
    case "concat": {
      const tables: Table[] = [];
      for (const part of inputs) tables.push(await tableOf(team, part, wanted));
      checkRows("run concat", tables.reduce((rows, { rowCount }) => rows + rowCount, 0));
      return concatTables(tables);
    }
    case "pair":
      return await (await import("./join/runs.ts")).pair(team, node, inputs, wanted);
    case "describe":
      return (await import("./steps/describe.ts")).describe(
        team,
        node,
        await tableOf(team, input, namesOf(node.input)),
      );
    case "explode":
      return (await import("./steps/explode.ts")).explode(team, node, await read(node.name));
    case "unpivot":
      return (await import("./steps/unpivot.ts")).unpivot(
        node,
        await tableOf(team, input, namesOf(node.input)),
      );
  }
}
