import type { CallExpr } from "../../plan/expr.ts";
import type { Job } from "../runtime/job.ts";
import type { DeviceTexts } from "../storage/device_texts.ts";
import type { Vector } from "../storage/vector.ts";
import type { Stored } from "../storage/stored.ts";
import type { Operand } from "./pieces.ts";

/**
 * The operands of a call, for each of `count` cases: the entries of a dictionary, the tuples of a few
 * values, or rows. Where one is missing the result is ignored, so anything will do there.
 */
export interface Cases {
  readonly count: number;
  /** The first operand, if it is text, with an entry for each case. */
  subject(): Promise<DeviceTexts>;
  text(operand: number): Promise<Operand>;
  /** An `int` operand, as `i32`s that stop at the ends of that range. */
  position(operand: number): Vector;
  column(operand: number): Stored;
}

/** How a case turned out. */
export const MISSING = 0, PRESENT = 1, FAILED = 2;

/** A call's result for each case. */
export interface Outcome {
  /** An entry for text. Otherwise the words of `storage/layout.ts`, in a vector of 4 or 8 bytes. */
  readonly values: DeviceTexts | Vector;
  /** A word for each case. Absent if all are present. */
  readonly states?: Vector;
}

/** Why the host must compute a call, as a clause for `explain`. */
export interface Refusal {
  readonly reason: string;
}

export type TextFunction = (job: Job, call: CallExpr, cases: Cases) => Promise<Outcome | Refusal>;
