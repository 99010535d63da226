import type { ColumnData, FixedData, Scalar } from "../../columns/column_data.ts";
import { columnOfScalars, scalarAt } from "../../columns/scalars.ts";
import { takeColumn } from "../../columns/take.ts";
import type { ScalarType } from "../../columns/types.ts";
import { reinterpretColumn } from "../../columns/views.ts";
import { wordsOf } from "../../columns/words.ts";
import type { CallExpr } from "../../plan/expr.ts";
import { attemptOf } from "../../plan/meaning/mod.ts";
import type { Outcome } from "../../plan/meaning/rule.ts";
import type { CompareOp } from "../../plan/operators.ts";
import { asRows, type Ids } from "../keys/groups.ts";
import { groupLoosely } from "../keys/loose_groups.ts";
import { bothPresent, makeNumbers, type Numbers, presenceOf } from "../numbers.ts";
import { allRows } from "../rows.ts";
import { LOOPS } from "./loops.ts";
import { columnOf, type Faults, type Value, type Vector, vectorOf } from "./vector.ts";

// Preparing a rule may compile a pattern or fill a set, which is not worth repeating for each block.
const attempts = new WeakMap<CallExpr, (...args: (Scalar | null)[]) => Outcome>();

/** A call by its scalar rule, once for each distinct tuple of operands. */
export function callOnTuples(call: CallExpr, args: readonly Vector[], out: Float64Array): Value {
  const { length } = args[0], columns = args.map(columnOf);
  const varying = columns.filter((_, i) => call.args[i].kind !== "literal");
  const { ids, firstRows } = groupLoosely(varying.map(asBits), length);
  const { vector, faults } = callOnRows(call, columns, firstRows);
  return {
    vector: spread(vector, ids, out),
    faults: faults && Array.from(ids, (id) => faults[id]),
  };
}

/** A call that takes or gives an integer that no double holds. */
export function callOnWide(call: CallExpr, args: readonly Vector[]): Value {
  const columns = args.map(columnOf);
  if (call.type === "bool" && columns.length === 2) {
    return { vector: compareWide(call.op as CompareOp, columns as FixedData[]) };
  }
  return callOnRows(call, columns, allRows(args[0].length));
}

function callOnRows(call: CallExpr, columns: readonly ColumnData[], rows: Int32Array): Value {
  const attempt = attempts.get(call) ?? attemptOf(call);
  attempts.set(call, attempt);
  const results = new Array<Scalar | null>(rows.length).fill(null);
  const operands = new Array<Scalar | null>(columns.length);
  let faults: Faults | undefined;
  for (let i = 0; i < rows.length; i++) {
    if (rows[i] < 0) continue;
    for (let k = 0; k < columns.length; k++) operands[k] = scalarAt(columns[k], rows[i]);
    const outcome = attempt(...operands);
    if (outcome === undefined) {
      (faults ??= new Array(rows.length))[i] = { call, operand: operands[0] };
    }
    results[i] = outcome ?? null;
  }
  return { vector: vectorOf(columnOfScalars(results, call.type as ScalarType)), faults };
}

/** Keeps -0 apart from 0, as their texts are. */
function asBits(data: ColumnData): ColumnData {
  if (data.type === "f64") return reinterpretColumn(data, "i64");
  return data.type === "f32" ? reinterpretColumn(data, "i32") : data;
}

function spread(vector: Vector, ids: Ids, values: Float64Array): Vector {
  if (vector.kind !== "numbers") return takeColumn(vector, asRows(ids));
  const from = vector.values, has = vector.present;
  for (let row = 0; row < ids.length; row++) values[row] = from[ids[row]];
  if (has === null) return makeNumbers(vector.type, values, null);
  const present = new Uint8Array(ids.length);
  for (let row = 0; row < ids.length; row++) present[row] = has[ids[row]];
  return makeNumbers(vector.type, values, present);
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
