/** Computes on the host the calls that no kernel can, such as a pattern with a back-reference. */

import { columnOfScalars, scalarAt } from "../../columns/scalars.ts";
import { textsOf } from "../../columns/text/texts.ts";
import type { ScalarType } from "../../columns/types.ts";
import type { CallExpr } from "../../plan/expr.ts";
import { attemptOf } from "../../plan/semantics/mod.ts";
import type { Job } from "../runtime/job.ts";
import { hostWords } from "../storage/host_words.ts";
import { wordCount } from "../storage/layout.ts";
import { downloadColumns } from "../transfer/download.ts";
import { uploadTexts } from "../transfer/texts.ts";
import { uploadVector } from "../transfer/upload.ts";
import { type Cases, FAILED, MISSING, type Outcome, PRESENT } from "./function.ts";

export async function computeOnHost(job: Job, call: CallExpr, cases: Cases): Promise<Outcome> {
  const variables = call.args.flatMap(({ kind }, i) => kind === "literal" ? [] : i);
  const columns = await downloadColumns(job, variables.map((i) => cases.column(i)));
  const attempt = attemptOf(call), states = new Uint32Array(cases.count);
  const results = Array.from(states, (_, row) => {
    const operands = call.args.map((arg, i) =>
      arg.kind === "literal" ? arg.value : scalarAt(columns[variables.indexOf(i)], row)
    );
    const outcome = attempt(...operands);
    states[row] = outcome === undefined ? FAILED : outcome === null ? MISSING : PRESENT;
    return outcome ?? null;
  });
  const type = call.type as ScalarType;
  const values = type === "string"
    ? uploadTexts(job, textsOf(results))
    : uploadVector(job, hostWords(columnOfScalars(results, type)), wordCount(type) === 2 ? 8 : 4);
  return { values, states: uploadVector(job, states, 4) };
}
