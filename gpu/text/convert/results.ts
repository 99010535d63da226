import type { FixedType } from "../../../columns/types.ts";
import { computePlane } from "../../passes/run_pass.ts";
import type { Job } from "../../runtime/job.ts";
import { wordCount } from "../../storage/layout.ts";
import { type Plane, zeroedPlane } from "../../storage/plane.ts";
import { FAILED, PRESENT } from "../function.ts";
import type { TextKernel } from "../pieces.ts";

/** Where kernels put the values that they read from text. An entry that none answers has failed. */
export interface Results {
  readonly outcome: { readonly values: Plane; readonly states: Plane };
  readonly planes: TextKernel["planes"];
  /** Defines `answer(slot, value: Checked)`. */
  readonly code: string;
}

export function resultsOf(job: Job, type: FixedType, count: number): Results {
  const wide = wordCount(type) === 2, values = zeroedPlane(job, count, wide ? 8 : 4);
  const states = computePlane(job, "fill", count, (pass) => pass.param(FAILED));
  return {
    outcome: { values, states },
    planes: {
      values: { plane: values, access: "write", element: wide ? "vec2u" : "u32" },
      states: { plane: states, access: "write" },
    },
    code: /* wgsl */ `
fn answer(slot: u32, read: Checked) {
  if (!read.ok) { return; }
  values[slot] = read.value${wide ? "" : ".x"};
  states[slot] = ${PRESENT}u;
}`,
  };
}
