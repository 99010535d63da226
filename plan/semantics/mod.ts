import type { Scalar } from "../../columns/column_data.ts";
import { quote, showValue } from "../../columns/show_value.ts";
import { formatType } from "../../columns/types.ts";
import { overflowError } from "../errors.ts";
import { type CallExpr, spelledType } from "../expr.ts";
import type { ListOp, NestedOp, Op, TextOp } from "../operators.ts";
import { printExpr } from "../print_expr.ts";
import { BIT_RULES } from "./bits.ts";
import { DATE_RULES } from "./dates.ts";
import { COMPARE_RULES, LOGIC_RULES } from "./logic.ts";
import { NUMBER_RULES } from "./numbers.ts";
import type { Outcome, Rule } from "./rule.ts";
import { TABLE_RULES } from "./tables.ts";
import { TEXT_RULES } from "./text.ts";

/** An operator that takes and gives scalars. */
type ScalarOp = Exclude<Op, NestedOp | ListOp>;

const RULES: Record<ScalarOp, Rule> = {
  ...COMPARE_RULES,
  ...LOGIC_RULES,
  ...NUMBER_RULES,
  ...BIT_RULES,
  ...DATE_RULES,
  ...TABLE_RULES,
  ...TEXT_RULES,
};

const SEES_MISSING: ReadonlySet<Op> = new Set(["and", "or", "isMissing"]);

export function isScalarOp(op: Op): op is ScalarOp {
  return Object.hasOwn(RULES, op);
}

export function isTextOp(op: Op): op is TextOp {
  return Object.hasOwn(TEXT_RULES, op);
}

/** What a call of a {@link ScalarOp} gives for one row's operands; `undefined` where it fails. */
export function attemptOf(call: CallExpr): (...args: (Scalar | null)[]) => Outcome {
  if (!isScalarOp(call.op)) {
    throw new TypeError(
      `Cannot compute ${printExpr(call)} on scalars: it works on parts of values`,
    );
  }
  const apply = RULES[call.op](call) as (...args: (Scalar | null)[]) => Outcome;
  if (SEES_MISSING.has(call.op)) return apply;
  if (call.options.invalid === "missing") {
    return (...args) => args.includes(null) ? null : apply(...args) ?? null;
  }
  return (...args) => args.includes(null) ? null : apply(...args);
}

/** The error of a call that fails with `first` as its first operand. */
export function failureOf(call: CallExpr, first: Scalar | null): RangeError {
  if (typeof first !== "string") return overflowError(call);
  const { format, refusal } = call.options,
    text = refusal && call.op === "parse" ? first.slice(1) : first;
  const wanted = formatType(spelledType(call)) + (format ? ` in the format ${quote(format)}` : "");
  const problem = refusal
    ? `${refusal.subject}: ${showValue(text)} is not ${refusal.expected}`
    : `compute ${printExpr(call)}: ${showValue(text)} does not read as ${wanted}`;
  return new RangeError(`Cannot ${problem}. Pass { invalid: "missing" } to make such text missing`);
}
