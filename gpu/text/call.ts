/** Computes a call that needs the bytes of text, once for each case, and gives each row its result. */

import { scalarAt } from "../../columns/scalars.ts";
import type { CallExpr, Expr } from "../../plan/expr.ts";
import { canThrow, failsOtherwise } from "../../plan/semantics/can_throw.ts";
import { failureOf, isTextOp } from "../../plan/semantics/mod.ts";
import { printExpr } from "../../plan/print_expr.ts";
import { originOf } from "../expressions/evaluator.ts";
import { loadValue } from "../expressions/load.ts";
import { comparesCodes } from "../expressions/logic.ts";
import type { Precomputed } from "../expressions/precomputed.ts";
import { storeValue } from "../expressions/store.ts";
import { allOf } from "../expressions/value.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import { missingColumn } from "../primitives/concat.ts";
import { everyNth, gatherColumn } from "../primitives/gather.ts";
import { readExact } from "../runtime/guards.ts";
import type { Job } from "../runtime/job.ts";
import { resident } from "../storage/dictionaries.ts";
import type { Vector } from "../storage/vector.ts";
import { blocksOf, leaf, presenceOf, type Stored } from "../storage/stored.ts";
import { downloadColumns } from "../transfer/download.ts";
import { casesOf, type Dealt } from "./cases.ts";
import { byEntry } from "./columns.ts";
import { FAILED, type Outcome, PRESENT } from "./function.ts";
import { TEXT_FUNCTIONS } from "./functions.ts";
import { computeOnHost } from "./on_host.ts";

/** Whether a call over leaves needs more of text than its codes. */
export function readsBytes(call: CallExpr): boolean {
  if (isTextOp(call.op)) return true;
  return call.op in TEXT_FUNCTIONS && call.args[0].type === "string" && !comparesCodes(call);
}

/** Whether a row has every operand and, with `states`, a case that is in `state`. */
function tester(
  job: Job,
  { rows, variables }: Dealt,
  states: Vector | undefined,
  state: number,
): (pass: RowPass) => string {
  const stateOf = states && byEntry(job, rows, states);
  return (pass) =>
    allOf(
      ...variables.map((column) => loadValue(pass, presenceOf(column).stored).present),
      stateOf ? `(${stateOf(pass)} == ${state}u)` : "true",
    );
}

function resultOf(job: Job, { type }: CallExpr, dealt: Dealt, { values, states }: Outcome): Stored {
  const { rows, variables } = dealt, isPresent = tester(job, dealt, states, PRESENT);
  if ("count" in values) {
    const nullable = variables.filter((column) => column.selectors);
    const selectors = !states && nullable.length <= 1 ? nullable[0]?.selectors : computeVector(
      job,
      "find missing text",
      rows.length,
      (pass) => `u32(${isPresent(pass)})`,
      1,
    );
    return { ...rows, selectors, dictionary: resident(values) };
  }
  const valueOf = byEntry(job, rows, values),
    pass = new RowPass(job, "look up results", rows.length);
  const bits = valueOf(pass), words = values.width === 8 ? [`${bits}.x`, `${bits}.y`] : [bits];
  const result = storeValue(pass, type, { present: isPresent(pass), words });
  runPass(pass);
  return result;
}

/** The case of each row that fails, and how to word that. Nothing, if none does. */
async function failuresOf(
  job: Job,
  call: CallExpr,
  dealt: Dealt,
  states: Vector,
): Promise<{ failed: Stored; fails: Precomputed["fails"] } | undefined> {
  const { rows, cases } = dealt, fails = tester(job, dealt, states, FAILED), any = job.zeroed(4);
  const pass = new RowPass(job, "find text that does not read", rows.length);
  const present = pass.let(fails(pass)), flag = `&${pass.array(any, "atomic")}[0]`;
  pass.do(`if (${present} && atomicLoad(${flag}) == 0u) { atomicStore(${flag}, 1u); }`);
  const failed = storeValue(pass, "u32", { present, words: loadValue(pass, rows).words });
  runPass(pass);
  if ((await readExact(job, any))[0] === 0) return undefined;

  const texts = cases.column(0);
  job.pin(blocksOf([texts]));
  const error = async (index: number): Promise<Error> => {
    const [text] = await downloadColumns(job, [gatherColumn(job, texts, everyNth(1, index))]);
    return failureOf(originOf(call) as CallExpr, scalarAt(text, 0));
  };
  return { failed, fails: { count: cases.count, error } };
}

/** `call`, whose operands are over leaves of `count` rows, as an expression that a pass can compute. */
export async function bindText(job: Job, count: number, call: CallExpr): Promise<Expr> {
  const mark = job.mark(), origin = originOf(call) as CallExpr;
  const isMissing = call.args.some((arg) => arg.kind === "literal" && arg.value === null);
  const dealt = isMissing ? undefined : await casesOf(job, count, call);
  let result: Stored, failures: Awaited<ReturnType<typeof failuresOf>>;
  if (dealt === undefined || dealt.cases.count === 0) {
    result = missingColumn(job, call.type, count);
  } else {
    const { cases } = dealt;
    let outcome = await TEXT_FUNCTIONS[call.op as keyof typeof TEXT_FUNCTIONS](job, call, cases);
    if ("reason" in outcome) {
      const { reason } = outcome;
      job.note(() => `host: ${printExpr(origin)}, for each of ${cases.count} values, as ${reason}`);
      outcome = await computeOnHost(job, call, cases);
    }
    result = resultOf(job, call, dealt, outcome);
    if (outcome.states && failsOtherwise(call)) {
      failures = await failuresOf(job, call, dealt, outcome.states);
    }
  }

  const stored = failures ? [result, failures.failed] : [result];
  job.freeSince(mark, blocksOf(stored));
  const [value, ...failed] = stored.map((column) => leaf(column));
  const args = [value, ...call.args.filter(canThrow), ...failed];
  if (args.length === 1) return value;
  const precomputed: Precomputed = { ...call, args, precomputed: true, fails: failures?.fails };
  return precomputed;
}
