import { holdsList, isStruct, type ListType } from "../../columns/types.ts";
import type { CallExpr, Expr } from "../../plan/expr.ts";
import { sharingDictionary } from "../primitives/concat.ts";
import { everyNth, gatherColumn } from "../primitives/gather.ts";
import { storeColumns } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { isLeaf, leaf, presenceOf, storedOf } from "../storage/stored.ts";

/** Passes cannot hold a list, so whatever touches one works on whole columns. */
export function bindNested(job: Job, count: number, call: CallExpr): Expr {
  const { op, type, args: [first], options: { index = 0 } } = call;
  if (op === "struct" && holdsList(type)) {
    return leaf(storedOf(type, count, sharingDictionary(job, storeColumns(job, count, call.args))));
  }
  if (first === undefined || !isLeaf(first)) return call;
  const { stored } = first;
  if (op === "field" && isStruct(stored.type)) return leaf(stored.children[index]);
  if (op === "isMissing") return { ...call, args: [presenceOf(stored)] };
  if (op !== "get") return call;
  const picks = everyNth(count, index, (stored.type as ListType).size!);
  return leaf(gatherColumn(job, stored.children[0], picks));
}
