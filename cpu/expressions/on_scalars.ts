import {
  type ColumnData,
  type FixedData,
  type Scalar,
  wordsOf,
} from "../../columns/column_data.ts";
import { columnOfScalars, scalarReader } from "../../columns/scalars.ts";
import type { ScalarType } from "../../columns/types.ts";
import type { CallExpr } from "../../plan/expr.ts";
import { attemptOf } from "../../plan/semantics/mod.ts";
import type { Outcome } from "../../plan/semantics/rule.ts";
import type { CompareOp } from "../../plan/operators.ts";
import { bothPresent, makeNumbers, type Numbers, presenceOf } from "../numbers.ts";
import { LOOPS } from "./loops.ts";
import { columnOf, type Faults, type Value, type Vector, vectorOf } from "./vector.ts";

type Attempt = (...args: (Scalar | null)[]) => Outcome;

const attempts = new WeakMap<CallExpr, Attempt>();

/** Preparing a rule may compile a pattern or fill a set, which is not worth repeating for each block. */
export function attemptFor(call: CallExpr): Attempt {
  if (!attempts.has(call)) attempts.set(call, attemptOf(call));
  return attempts.get(call)!;
}

/** A call that takes or gives an integer that no double holds. */
export function callOnWide(call: CallExpr, args: readonly Vector[]): Value {
  const columns = args.map(columnOf);
  if (call.type === "bool" && columns.length === 2) {
    return { vector: compareWide(call.op as CompareOp, columns as FixedData[]) };
  }
  return callOnRows(call, columns);
}

/** A call by its scalar rule, row after row. */
export function callOnRows(call: CallExpr, columns: readonly ColumnData[]): Value {
  const { length } = columns[0], reads = columns.map(scalarReader), attempt = attemptFor(call);
  const results = new Array<Scalar | null>(length).fill(null);
  const operands = new Array<Scalar | null>(columns.length);
  let faults: Faults | undefined;
  for (let i = 0; i < length; i++) {
    for (let k = 0; k < columns.length; k++) operands[k] = reads[k](i);
    const outcome = attempt(...operands);
    if (outcome === undefined) {
      (faults ??= new Array(length))[i] = { call, operand: operands[0] };
    }
    results[i] = outcome ?? null;
  }
  return { vector: vectorOf(columnOfScalars(results, call.type as ScalarType)), faults };
}

/** Compares a number that has the sign of each difference with zero. */
function compareWide(op: CompareOp, [a, b]: readonly FixedData[]): Numbers {
  const { length } = a, x = wordsOf(a.values), y = wordsOf(b.values);
  const flip = a.type === "u64" ? 1 << 31 : 0;
  const out = new Float64Array(length), zeros = new Float64Array(length);
  for (let i = 0; i < length; i++) {
    out[i] = (x[2 * i + 1] ^ flip) - (y[2 * i + 1] ^ flip) || (x[2 * i] >>> 0) - (y[2 * i] >>> 0);
  }
  LOOPS[op](out, out, zeros, zeros);
  const present = bothPresent(presenceOf(a.validity, length), presenceOf(b.validity, length));
  return makeNumbers("bool", out, present);
}
