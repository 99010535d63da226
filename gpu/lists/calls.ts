/** The operators on lists. None loops over a list: threads take rows or elements. */

import { isVariableList } from "../../columns/types.ts";
import { type CallExpr, ELEMENT_NAMES, type Expr } from "../../plan/expr.ts";
import { canThrow } from "../../plan/semantics/can_throw.ts";
import type { ListOp } from "../../plan/operators.ts";
import { loadValue } from "../expressions/load.ts";
import { storeValue } from "../expressions/store.ts";
import { allOf, isTrue } from "../expressions/value.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import { gatherColumn, picksOf } from "../primitives/gather.ts";
import { type Rows, rowsOf, storeColumns } from "../primitives/rows.ts";
import { Selection } from "../primitives/selection.ts";
import type { Job } from "../runtime/job.ts";
import { NO_ROW } from "../storage/vector.ts";
import { presenceOf, type Stored, storedOf } from "../storage/stored.ts";
import { packLists } from "./pack.ts";
import { elementsOf, ownersOf, runsOf, spanOf } from "./spans.ts";

/** Binds the expression over elements, which may itself hold lists. */
export type Binder = (job: Job, rows: Rows, exprs: readonly Expr[]) => Promise<{ exprs: Expr[] }>;

/** Computes a call whose operands are over leaves of `count` rows. */
type ListCall = (job: Job, count: number, call: CallExpr, bind: Binder) => Stored | Promise<Stored>;

/** An operand that fails here may lie in a branch not taken. The call still carries its fault. */
function onColumns(
  compute: (
    job: Job,
    args: readonly Stored[],
    call: CallExpr,
    bind: Binder,
  ) => Stored | Promise<Stored>,
): ListCall {
  return (job, count, call, bind) =>
    compute(job, storeColumns(job, count, call.args, { quiet: true }), call, bind);
}

function scalarOf(
  job: Job,
  lists: Stored,
  { type }: Expr,
  word: (pass: RowPass) => string,
): Stored {
  const pass = new RowPass(job, "summarise lists", lists.length);
  const { present } = loadValue(pass, presenceOf(lists).stored);
  const result = storeValue(pass, type, { present, words: [pass.let(word(pass))] });
  runPass(pass);
  return result;
}

/** This row's span among the selected elements alone. */
function selectedSpan(pass: RowPass, lists: Stored, selection: Selection): string {
  const { start, size } = spanOf(pass, lists), first = selection.before(pass, start);
  return `vec2u(${first}, ${selection.before(pass, `${start} + ${size}`)} - ${first})`;
}

export const LIST_CALLS: Record<ListOp, ListCall> = {
  listLength: onColumns((job, [lists], call) =>
    scalarOf(job, lists, call, (pass) => spanOf(pass, lists).size)
  ),
  anyElement: onColumns((job, [lists], call) => {
    const tests = elementsOf(lists);
    const passed = new Selection(job, "find true elements", tests.length, (pass) => {
      return isTrue(loadValue(pass, tests));
    });
    return scalarOf(
      job,
      lists,
      call,
      (pass) => `u32(${selectedSpan(pass, lists, passed)}.y != 0u)`,
    );
  }),
  elementAt: onColumns((job, [lists, indices]) => {
    const picked = computeVector(job, "find an element of each list", lists.length, (pass) => {
      const { start, size } = spanOf(pass, lists);
      const { present, words: [low, high] } = loadValue(pass, indices);
      const at = pass.let(`${low} + select(0u, ${size}, ${high} != 0u)`);
      const fits = allOf(present, `(${high} == 0u - (${low} >> 31u))`, `(${at} < ${size})`);
      return `select(${NO_ROW}, ${start} + ${at}, ${fits})`;
    });
    return gatherColumn(job, elementsOf(lists), picksOf(picked, lists.length, true));
  }),
  dropMissing: onColumns(async (job, [lists], { type }) => {
    const all = elementsOf(lists), { length, selectors } = lists;
    if (lists.elements && !all.selectors) return lists;
    const present = new Selection(job, "keep present elements", all.length, (pass) => {
      return loadValue(pass, presenceOf(all).stored).present;
    });
    const count = await present.count();
    const elements = gatherColumn(job, all, picksOf(present.indices(count), count));
    const spans = computeVector(job, "move spans", length, (pass) => {
      return selectedSpan(pass, lists, present);
    }, 8);
    return storedOf(type, length, { payload: [spans], selectors, elements });
  }),
  eachElement: onColumns(async (job, [given, ...others], { type, options }, bind) => {
    const changed = async (operands: readonly Stored[]): Promise<Stored> => {
      const { length } = operands[0];
      const rows = rowsOf(length, operands.map((column, i) => [ELEMENT_NAMES[i], column]));
      return storeColumns(job, length, (await bind(job, rows, [options.each!])).exprs)[0];
    };
    if (!isVariableList(type)) {
      const elements = await changed(given.children);
      return { ...given, children: [elements], dictionary: elements.dictionary };
    }
    // Lists go on sharing their elements, unless those that no row uses could fail or are most.
    const shares = given.elements && others.length === 0 && !canThrow(options.each!);
    const lists = await packLists(job, given, shares ? given.elements.length / 2 : Infinity);
    const { length } = lists.elements!, operands = [lists.elements!];
    if (others.length > 0) {
      const runs = await runsOf(job, lists.length, (pass) => spanOf(pass, lists).size);
      const picks = picksOf(ownersOf(job, runs), length);
      operands.push(...others.map((other) => gatherColumn(job, other, picks)));
    }
    return { ...lists, type, elements: await changed(operands) };
  }),
  joinText: onColumns(async (job, [lists, separators]) =>
    (await import("./join_text.ts")).joinText(job, lists, separators)
  ),
  split: async (job, count, call) => (await import("./text_parts.ts")).textParts(job, count, call),
  extractAll: (...args) => LIST_CALLS.split(...args),
};
