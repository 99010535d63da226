import type { CallExpr } from "../../plan/expr.ts";
import type { RowPass } from "../passes/row_pass.ts";
import type { BoundsFinder } from "./bounds.ts";
import type { Value } from "./value.ts";

export interface Operands {
  readonly pass: RowPass;
  readonly call: CallExpr;
  readonly args: readonly Value[];
  /** Whether every operand is present. */
  readonly given: string;
  readonly bounds: BoundsFinder;
}

export interface Result {
  readonly words: readonly string[];
  /** By default, whether every operand is present. */
  readonly present?: string;
  /** False where the result does not fit its type. Absent if it always does. */
  readonly ok?: string;
}

/** Writes the WGSL of one operator. */
export type Operator = (operands: Operands) => Result;
