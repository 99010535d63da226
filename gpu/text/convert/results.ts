import type { FixedType } from "../../../columns/types.ts";
import { computeVector } from "../../passes/run_pass.ts";
import type { Job } from "../../runtime/job.ts";
import { wordCount } from "../../storage/layout.ts";
import { type Vector, zeroedVector } from "../../storage/vector.ts";
import { FAILED, PRESENT } from "../function.ts";
import type { TextKernel } from "../pieces.ts";

/** Where kernels put the values that they read from text. An entry that none answers has failed. */
export interface Results {
  readonly outcome: { readonly values: Vector; readonly states: Vector };
  readonly vectors: TextKernel["vectors"];
  /** Defines `answer(slot, value: Checked)`. */
  readonly code: string;
}

export function resultsOf(job: Job, type: FixedType, count: number): Results {
  const wide = wordCount(type) === 2, values = zeroedVector(job, count, wide ? 8 : 4);
  const states = computeVector(job, "fill", count, (pass) => pass.param(FAILED));
  return {
    outcome: { values, states },
    vectors: {
      values: { vector: values, access: "write", element: wide ? "vec2u" : "u32" },
      states: { vector: states, access: "write" },
    },
    code: /* wgsl */ `
fn answer(slot: u32, read: Checked) {
  if (!read.ok) { return; }
  values[slot] = read.value${wide ? "" : ".x"};
  states[slot] = ${PRESENT}u;
}`,
  };
}
