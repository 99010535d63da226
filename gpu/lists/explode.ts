import type { ExplodeNode } from "../../plan/plan.ts";
import { gatherColumn, picksOf } from "../primitives/gather.ts";
import { applyFilters, pickRows, type Rows } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { type Leaf, leaf } from "../storage/stored.ts";
import { elementsAt, elementsOf, isPacked, ownersOf, runsOf, spanOf } from "./spans.ts";

export async function explode(job: Job, { name, schema }: ExplodeNode, input: Rows): Promise<Rows> {
  const rows = await applyFilters(job, input), others = new Map(rows.columns);
  const { stored: lists } = others.get(name) as Leaf;
  others.delete(name);
  const runs = await runsOf(job, rows.count, (pass) => `max(${spanOf(pass, lists).size}, 1u)`);
  const { total } = runs;
  let elements = elementsOf(lists), repeated: Rows["columns"] = others;
  const inPlace = isPacked(lists) && total === elements.length;
  if (!inPlace || others.size > 0) {
    const owners = ownersOf(job, runs);
    repeated = pickRows(job, { ...rows, columns: others }, picksOf(owners, total)).columns;
    if (!inPlace) {
      const picks = picksOf(elementsAt(job, lists, runs, owners), total, true);
      elements = gatherColumn(job, elements, picks);
    }
  }
  const columns = schema.map((of) =>
    [of.name, repeated.get(of.name) ?? leaf(elements, name)] as const
  );
  return { count: total, filters: [], columns: new Map(columns) };
}
