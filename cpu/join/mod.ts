import type { Table } from "../../columns/column_data.ts";
import { concatTables } from "../../columns/concat.ts";
import { missingColumn } from "../../columns/scalars.ts";
import { SizeLimitError } from "../../plan/engine.ts";
import { joinSizeMessage, relationshipError } from "../../plan/errors.ts";
import type { JoinNode } from "../../plan/plan.ts";
import { bytesPerRow, MAX_JOIN_BYTES, MAX_ROWS } from "../../plan/size.ts";
import { collect } from "../pipeline/collect.ts";
import { drive } from "../pipeline/drive.ts";
import {
  keepsRows,
  type Pipeline,
  pipelineOf,
  type ProbeStage,
  slotsNamed,
  slotsOf,
} from "../pipeline/pipeline.ts";
import { takeTable } from "../pipeline/take.ts";
import { columnsNamed, markedRows, selectColumns } from "../rows.ts";
import type { Team } from "../threads/team.ts";
import { buildIndex } from "./build.ts";
import { type JoinIndex, matchKeys } from "./index.ts";

interface Side {
  pipeline: Pipeline;
  readonly keys: readonly string[];
}

/**
 * One side is collected and indexed, and the other streams past it. The result has the columns
 * `needed`, and unless it is `ordered`, its rows may come in any order that the data alone decides.
 */
export async function join(
  team: Team,
  node: JoinNode,
  inputs: readonly Pipeline[],
  needed: ReadonlySet<string>,
  ordered: boolean,
): Promise<Pipeline> {
  const { how, relationship } = node;
  const left: Side = { pipeline: inputs[0], keys: node.leftKeys };
  const right: Side = { pipeline: inputs[1], keys: node.rightKeys };
  const wanted = ({ pipeline }: Side): string[] =>
    [...pipeline.columns.keys()].filter((name) => needed.has(name));
  const store = async (side: Side): Promise<Table> => {
    const table = await collect(team, side.pipeline, new Set([...side.keys, ...wanted(side)]));
    side.pipeline = pipelineOf(table);
    return table;
  };
  const indexOf = async (side: Side, other: Side, listsRows: boolean): Promise<JoinIndex> =>
    buildIndex(
      team,
      columnsNamed(await store(side), side.keys),
      other.pipeline.rowCount,
      listsRows,
    );

  const pairs = how !== "semi" && how !== "anti", keepsRight = how === "right" || how === "full";
  let [streamed, indexed] = [left, right];
  // A filter may leave few rows of a left side that starts a little larger.
  const mayBeSmaller = async ({ pipeline }: Side): Promise<boolean> =>
    pipeline.rowCount < right.pipeline.rowCount ||
    !keepsRows(pipeline) && pipeline.rowCount < 2 * (await store(right)).rowCount;
  if (relationship === undefined && !keepsRight && await mayBeSmaller(left)) {
    const { rowCount } = await store(left), others = right.pipeline.rowCount;
    if (how === "inner" && !ordered && rowCount < others) [streamed, indexed] = [right, left];
    else if (4 * rowCount < others && (how !== "left" || 16 * rowCount < others)) {
      // Most of the right side has no partner, and need not be indexed.
      right.pipeline = probing(right, await indexOf(left, right, false), "semi");
    }
  }
  const index = await indexOf(indexed, streamed, pairs || relationship !== undefined);
  if (relationship !== undefined && index.starts !== null) throw relationshipError(node, "right");
  if (relationship === "one-to-one" && (await indexOf(left, right, true)).starts !== null) {
    throw relationshipError(node, "left");
  }
  if (!pairs) return probing(streamed, index, how);

  const table = selectColumns(await store(indexed), wanted(indexed));
  const kind = how === "left" || how === "full" ? "left" : "inner";
  const affordable = Math.floor(MAX_JOIN_BYTES / (bytesPerRow(node.schema) + 8));
  if (index.starts !== null) {
    // A second join that multiplies rows could not tell how many reach it.
    const multiplied = streamed.pipeline.stages.reduce(
      (rows, stage) => stage.kind === "probe" ? rows * stage.index.longest : rows,
      streamed.pipeline.rowCount,
    );
    if (multiplied * index.longest > Math.min(affordable, MAX_ROWS)) {
      const { rowCount } = await store(streamed);
      checkSize(countPairs(streamed, index, kind), Math.max(rowCount + table.rowCount, affordable));
    }
  }
  const matched = keepsRight ? new Uint8Array(table.rowCount) : undefined;
  const joined = probing(streamed, index, kind, matched),
    stage = joined.stages.at(-1) as ProbeStage;
  const added = slotsOf(table.columns, joined.stages.length, kind === "left");
  const pipeline = { ...joined, columns: new Map([...joined.columns, ...added]) };
  if (!keepsRight) return pipeline;

  const paired = await collect(team, pipeline, needed);
  const rest = await takeTable(team, table, markedRows(stage.matched!.map((mark) => 1 - mark)));
  const columns = new Map(
    Array.from(
      paired.columns,
      ([name, { type }]) => [name, rest.columns.get(name) ?? missingColumn(type, rest.rowCount)],
    ),
  );
  return pipelineOf(concatTables([paired, { rowCount: rest.rowCount, columns }]));
}

function probing(
  { pipeline, keys }: Side,
  index: JoinIndex,
  how: ProbeStage["how"],
  matched?: Uint8Array,
): Pipeline {
  const stage: ProbeStage = {
    kind: "probe",
    keys: slotsNamed(pipeline, keys),
    index,
    how,
    matched,
  };
  return { ...pipeline, stages: [...pipeline.stages, stage] };
}

function countPairs({ pipeline, keys }: Side, index: JoinIndex, kind: "inner" | "left"): bigint {
  const slots = slotsNamed(pipeline, keys), starts = index.starts!;
  let total = 0n;
  drive(pipeline, (batch) => {
    const [, ids] = matchKeys(index, slots.map((slot) => batch.column(slot)), true);
    let count = kind === "left" ? batch.length - ids.length : 0;
    for (let i = 0; i < ids.length; i++) count += starts[ids[i] + 1] - starts[ids[i]];
    total += BigInt(count);
  })(0, pipeline.rowCount);
  return total;
}

export function checkSize(rows: bigint, affordable: number, orMore = false): void {
  const limit = Math.min(MAX_ROWS, affordable);
  if (rows <= limit) return;
  const allowed = `the ${
    limit.toLocaleString("en-US")
  } that the CPU engine allows for these columns`;
  throw new SizeLimitError(joinSizeMessage(rows, allowed, orMore));
}
