import type { WindowExpr } from "../../plan/expr.ts";
import { bitsOf, constantValue } from "../expressions/value.ts";
import { computeVector } from "../passes/run_pass.ts";
import { blocksOfVectors } from "../storage/vector.ts";
import { type Stored, storedOf } from "../storage/stored.ts";
import type { Frame } from "./frames.ts";

const FAN_IN = 8;

/** Each pass joins eight adjoining sums of the last, until the weight of older rows underflows. */
export function decayedSum({ partition }: Frame, { decay }: WindowExpr, column: Stored): Stored {
  const { job, count } = partition, mark = job.mark();
  let [sums] = column.payload;
  for (let covered = 1; covered < count && decay! ** covered > 0; covered *= FAN_IN) {
    sums = computeVector(job, "widen decaying sums", count, (pass) => {
      const weight = pass.let(bitsOf(constantValue(pass, "f64", decay! ** covered)));
      const step = pass.param(covered);
      pass.do(`var back = min((row - ${partition.start(pass)}) / ${step}, ${FAN_IN - 1}u) * ${step};
  var sum = ${pass.readAt(sums, "row - back")};
  while (back > 0u) {
    back -= ${step};
    sum = f64_add(f64_mul(sum, ${weight}), ${pass.readAt(sums, "row - back")});
  }`);
      return "sum";
    }, 8);
    job.freeSince(mark, blocksOfVectors([sums]));
  }
  return storedOf("f64", count, { payload: [sums] });
}
