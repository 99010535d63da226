/** Gives text the codes that grouping, sorting and joining need, so that they never see its bytes. */

import type { Expr } from "../../plan/expr.ts";
import type { Need } from "../../plan/physical.ts";
import { dictionaryOf } from "../expressions/dictionary_of.ts";
import { loadValue } from "../expressions/load.ts";
import { recode } from "../expressions/recode.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { computeVector } from "../passes/run_pass.ts";
import { applyFilters, type Rows, storeColumns } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import type { DeviceTexts } from "../storage/device_texts.ts";
import { NO_TEXT } from "../storage/dictionaries.ts";
import { blocksOf, leaf, type Stored } from "../storage/stored.ts";
import { byEntry, renumbered, withoutUnusedEntries, withOwnBytes } from "./columns.ts";
import { entriesOf } from "./entries.ts";
import { matchTexts, numberTexts } from "./equality.ts";
import { rankTexts } from "./order.ts";

/** From this many entries, it pays to drop repeats and filtered rows before sorting or hashing. */
const MANY_ENTRIES = 2 ** 16;

export function lacks(expr: Expr, need: Need): boolean {
  return expr.type === "string" && !dictionaryOf(expr)[need];
}

async function numbered(job: Job, given: Stored, need: Need): Promise<Stored> {
  const { dictionary } = given, isMany = dictionary.count >= MANY_ENTRIES;
  if (dictionary[need]) return given;
  const column = need === "sorted" && isMany ? await numbered(job, given, "distinct") : given;
  const own = await withOwnBytes(job, column), texts = await entriesOf(job, own.dictionary);
  const numbering = await (need === "sorted" ? rankTexts : numberTexts)(job, texts);
  return renumbered(job, own, numbering, need === "sorted");
}

/** `expr`, over leaves of `count` rows, with codes that meet `need`. */
export async function asKey(job: Job, count: number, expr: Expr, need: Need): Promise<Expr> {
  if (!lacks(expr, need)) return expr;
  const mark = job.mark(), [stored] = storeColumns(job, count, [expr]);
  const column = await numbered(job, await withoutUnusedEntries(job, stored), need);
  job.freeSince(mark, blocksOf([column]));
  return leaf(column);
}

/** The same rows, where each column of `needs` has codes that meet its need. */
export async function withKeys(
  job: Job,
  input: Rows,
  needs: readonly (readonly [name: string, need: Need])[],
): Promise<Rows> {
  const unmet = needs.filter(([name, need]) => lacks(input.columns.get(name)!, need));
  if (unmet.length === 0) return input;
  const isCheap = unmet.every(([name]) => {
    const expr = input.columns.get(name)!;
    return expr.kind === "column" && dictionaryOf(expr).count < MANY_ENTRIES;
  });
  const rows = isCheap ? input : await applyFilters(job, input), columns = new Map(rows.columns);
  for (const [name, need] of unmet) {
    columns.set(name, await asKey(job, rows.count, columns.get(name)!, need));
  }
  return { ...rows, columns };
}

/**
 * The text keys of a join's sides as numbers that are equal when the text is. One of `probe` that
 * `build` lacks is out of the range of that side's.
 */
export async function joinCodes(job: Job, build: Stored, probe?: Stored): Promise<Stored[]> {
  const asNumbers = (column: Stored, count: number, code?: (pass: RowPass) => string): Stored => ({
    ...column,
    type: "u32",
    dictionary: NO_TEXT,
    signed: false,
    payload: code ? [computeVector(job, "look up text keys", column.length, code)] : column.payload,
    statistics: new Map([["", { min: 0n, max: BigInt(Math.max(count - 1, 0)), measured: true }]]),
  });
  const from = probe?.dictionary ?? build.dictionary, to = build.dictionary;
  if (from === to ? to.distinct : from.kind === "listed" && to.kind === "listed") {
    const code = (pass: RowPass): string =>
      recode(pass, "string", loadValue(pass, probe!), from, to).words[0];
    const probing = probe ? [asNumbers(probe, to.count, from === to ? undefined : code)] : [];
    return [asNumbers(build, to.count), ...probing];
  }

  const mark = job.mark(), sides: Stored[] = [], lists: DeviceTexts[] = [];
  for (const side of probe ? [build, probe] : [build]) {
    sides.push(job.mayRead ? await withoutUnusedEntries(job, side) : side);
    lists.push(await entriesOf(job, sides.at(-1)!.dictionary));
  }
  const matches = await matchTexts(job, lists[0], lists[1]);
  const keys = sides.map((side, i) =>
    asNumbers(side, lists[0].count, byEntry(job, side, matches[i]))
  );
  job.freeSince(mark, blocksOf(keys));
  return keys;
}
