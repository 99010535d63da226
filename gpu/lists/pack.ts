/** Lists with elements of their own, in the order of their rows. */

import { holdsVariableList } from "../../columns/types.ts";
import { gatherColumn, picksOf } from "../primitives/gather.ts";
import type { Job } from "../runtime/job.ts";
import { blocksOf, type Stored } from "../storage/stored.ts";
import { leanText } from "../text/columns.ts";
import { forDownload } from "../transfer/dictionaries.ts";
import {
  elementsAt,
  elementsOf,
  isPacked,
  listsOfOffsets,
  ownersOf,
  runsOf,
  spanOf,
} from "./spans.ts";

/** Lists of either kind as variable ones, packed unless they use over `most` elements. */
export async function packLists(job: Job, lists: Stored, most = Infinity): Promise<Stored> {
  if (isPacked(lists)) return lists;
  const mark = job.mark(), { length, selectors } = lists;
  const runs = await runsOf(job, length, (pass) => spanOf(pass, lists).size, most);
  let result = lists;
  if (runs.total <= most) {
    const picks = picksOf(elementsAt(job, lists, runs, ownersOf(job, runs)), runs.total);
    const elements = gatherColumn(job, elementsOf(lists), picks);
    result = listsOfOffsets(job, length, runs.offsets, elements, selectors);
  }
  job.freeSince(mark, blocksOf([result]));
  return result;
}

/** `column` with `change` made to each of its outermost variable lists. */
async function mapLists(
  column: Stored,
  change: (lists: Stored) => Promise<Stored>,
): Promise<Stored> {
  if (column.elements) return await change(column);
  if (!holdsVariableList(column.type)) return column;
  const children: Stored[] = [];
  for (const child of column.children) children.push(await mapLists(child, change));
  return { ...column, children };
}

/** The same values, with all their lists as the host keeps them. */
export function listsForDownload(job: Job, column: Stored): Promise<Stored> {
  return mapLists(column, async (given) => {
    const lists = await packLists(job, given), inner = await listsForDownload(job, lists.elements!);
    return { ...lists, elements: await forDownload(job, inner) };
  });
}

/** For a column that will stay: it keeps alive at most twice the elements that its rows use. */
export function leanLists(job: Job, column: Stored): Promise<Stored> {
  return mapLists(column, async (given) => {
    const lists = await packLists(job, given, given.elements!.length / 2);
    return { ...lists, elements: await leanText(job, await leanLists(job, lists.elements!)) };
  });
}
