import type { Scalar } from "../../columns/column_data.ts";
import type { CallExpr } from "../expr.ts";

/** A value, `null` for missing, or `undefined` where the operator fails. */
export type Outcome = Scalar | null | undefined;

/**
 * Prepares an operator's function for one call. Type rules have already fixed the operands' types,
 * so each function names the types that it is given.
 */
export type Rule = (call: CallExpr) => (...args: never[]) => Outcome;
