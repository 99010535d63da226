import { CapacityError } from "../../plan/engine.ts";
import type { Plan } from "../../plan/plan.ts";
import { printStep } from "../../plan/print_plan.ts";
import { readsOtherRows } from "../../plan/rules/walk.ts";

/** A step that needs all of an input at once, and why. */
export interface Blocker {
  readonly node: Plan;
  readonly reason: string;
}

export const RIGHT_SIDE = "the right frame of a join is held whole";

/** The most that a streamed query reads into memory for one step without being asked to. */
export const MOST_GATHERED_BYTES = 256 * 2 ** 20;
export const GATHER_LIMIT = `${MOST_GATHERED_BYTES / 2 ** 20} MiB`;

const LONGEST_STEP = 100;

/** A step in a few words. */
export function stepName(node: Plan): string {
  const step = printStep(node);
  return step.length > LONGEST_STEP ? `${step.slice(0, LONGEST_STEP)}…` : step;
}

function remedy({ node }: Blocker): string {
  if (node.kind === "join") return "Put the larger frame on the left, filter or aggregate first";
  return node.kind === "sort" ? "Use topK, filter or aggregate first" : "Filter or aggregate first";
}

/** The rows that a file gives to a step that cannot stream are too many to hold unasked. */
export function gatherError(blocker: Blocker): RangeError {
  return new RangeError(
    `Cannot stream ${stepName(blocker.node)}: ${blocker.reason}, and its input is over ` +
      `${GATHER_LIMIT}. ${remedy(blocker)}, or call collect() before this step to hold its input ` +
      `in memory`,
  );
}

/** The input of a step that cannot stream does not fit on the device. */
export function shortageError(blocker: Blocker, cause: CapacityError): CapacityError {
  const elsewhere = readsOtherRows(blocker.node) ? "" : `, use engine "cpu"`;
  return new CapacityError(
    `Cannot stream ${stepName(blocker.node)}: ${blocker.reason}, and the GPU lacks the memory. ` +
      `${remedy(blocker)}${elsewhere}, or raise memoryLimit. (${cause.message})`,
    { cause },
  );
}
