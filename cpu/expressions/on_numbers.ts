import type { Scalar } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import {
  type DataType,
  type FixedType,
  INTEGER_RANGE,
  isFloat,
  isInteger,
} from "../../columns/types.ts";
import type { CallExpr } from "../../plan/expr.ts";
import { integerTypeOf } from "../../plan/semantics/cast.ts";
import { attemptOf } from "../../plan/semantics/mod.ts";
import { bothPresent, makeNumbers, type Numbers } from "../numbers.ts";
import { scratch } from "../scratch.ts";
import {
  CAST_LOOPS,
  INTEGER_LOOPS,
  type Loop,
  type LoopOp,
  LOOPS,
  ORDERED_LOOPS,
  runLoop,
  WORD_LOOPS,
} from "./loops.ts";
import type { Faults, Value } from "./vector.ts";

const GREATEST_F32 = 3.4028234663852886e38;

/** A call on doubles, or `undefined` if one of its results is an integer that no double holds. */
export function callOnNumbers(
  call: CallExpr,
  args: readonly Numbers[],
  out: Float64Array,
): Value | undefined {
  const [a, b = a, c = a] = args, type = call.type as FixedType;
  if (call.op === "and" || call.op === "or") {
    return { vector: connect(out, a, b, +(call.op === "or")) };
  }
  const present = bothPresent(bothPresent(a.present, b.present), args[2]?.present ?? null);
  if (
    call.op === "cast" &&
    (type === "f64" || call.options.implicit && isInteger(a.type) && isInteger(type))
  ) {
    return { vector: makeNumbers(type, a.values, present) };
  }
  runLoop(loopOf(call), out, a.values, b.values, c.values);
  const vector = makeNumbers(type, out, present), range = rangeOf(type);
  if (range === undefined) return { vector };
  if (type !== "f32") dropNegativeZeros(out);
  const row = nextOutside(vector, 0, range[0], range[1]);
  return row < 0 ? { vector } : repair(call, args, vector, row, range);
}

function loopOf({ op, type, options, args: [, b] }: CallExpr): Loop {
  if (op === "cast") return CAST_LOOPS[type === "bool" || type === "f32" ? type : "integer"];
  if (op === "isIn") return memberLoop(options.values!);
  const name = op as LoopOp;
  const ordered = b && (!isFloat(b.type) || b.kind === "literal" && !Number.isNaN(b.value));
  if (ordered && name in ORDERED_LOOPS) return ORDERED_LOOPS[name]!;
  return (type === "i32" || type === "u32" ? WORD_LOOPS[type][name] : undefined) ??
    (isInteger(type) ? INTEGER_LOOPS[name] : undefined) ?? LOOPS[name];
}

const sets = new WeakMap<readonly Scalar[], Set<number>>();

function memberLoop(values: readonly Scalar[]): Loop {
  // A bigint that rounds here is unsafe, and so still differs from every operand.
  const set = sets.get(values) ?? new Set(values.map(Number));
  sets.set(values, set);
  if (set.size > FEW_MEMBERS || set.has(NaN)) return (out, a) => lookUpMembers(out, a, set);
  return (out, a) => {
    out.fill(0);
    for (const member of set) countEqual(out, a, member);
  };
}

const FEW_MEMBERS = 12;

const lookUpMembers = hot((out: Float64Array, values: Float64Array, set: Set<number>): void => {
  for (let i = 0; i < out.length; i++) out[i] = +set.has(values[i]);
});

const countEqual = hot((out: Float64Array, values: Float64Array, member: number): void => {
  for (let i = 0; i < out.length; i++) out[i] += +(values[i] === member);
});

/** Three-valued logic, in which `decisive` decides the result whatever the other operand is. */
function connect(out: Float64Array, a: Numbers, b: Numbers, decisive: number): Numbers {
  const x = a.values, y = b.values;
  if (a.present === null && b.present === null) {
    runLoop(decisive ? either : LOOPS.mul, out, x, y, y);
    return makeNumbers("bool", out, null);
  }
  const present = scratch(Uint8Array, a.length).fill(1);
  combineLogic(out, present, x, y, a.present ?? present, b.present ?? present, decisive);
  return makeNumbers("bool", out, present);
}

const either: Loop = (out, a, b) => {
  for (let i = 0; i < out.length; i++) out[i] = a[i] + b[i] - a[i] * b[i];
};

const combineLogic = hot((
  out: Float64Array,
  present: Uint8Array,
  x: Float64Array,
  y: Float64Array,
  hasX: Uint8Array,
  hasY: Uint8Array,
  decisive: number,
): void => {
  for (let i = 0; i < out.length; i++) {
    const decided = hasX[i] & +(x[i] === decisive) | hasY[i] & +(y[i] === decisive);
    out[i] = decided ^ decisive ^ 1;
    present[i] = decided | hasX[i] & hasY[i];
  }
});

/** The values of `type` that a loop can be trusted with; `undefined` if that is all of them. */
function rangeOf(type: DataType): [least: number, greatest: number] | undefined {
  if (type === "f32") return [-GREATEST_F32, GREATEST_F32];
  const integer = integerTypeOf(type);
  if (integer === undefined) return undefined;
  const [least, greatest] = INTEGER_RANGE[integer].map(Number);
  return [Math.max(least, -Number.MAX_SAFE_INTEGER), Math.min(greatest, Number.MAX_SAFE_INTEGER)];
}

const dropNegativeZeros = hot((values: Float64Array): void => {
  for (let i = 0; i < values.length; i++) values[i] += 0;
});

function nextOutside(numbers: Numbers, from: number, least: number, greatest: number): number {
  const { values, present } = numbers;
  for (let row = from; row < values.length; row++) {
    if (values[row] >= least && values[row] <= greatest) continue;
    if (present === null || present[row] === 1) return row;
  }
  return -1;
}

/** Applies the scalar rule to each row on which the loop gave up, from `row` on. */
function repair(
  call: CallExpr,
  args: readonly Numbers[],
  vector: Numbers,
  row: number,
  [least, greatest]: readonly [number, number],
): Value | undefined {
  const attempt = attemptOf(call);
  const present = vector.present?.slice() ?? new Uint8Array(vector.length).fill(1);
  const overflow = { call, operand: null };
  let faults: Faults | undefined;
  for (; row >= 0; row = nextOutside(vector, row + 1, least, greatest)) {
    // Rules for numbers take a safe integer as a number or a bigint alike.
    const outcome = attempt(...args.map((arg) => arg.values[row]));
    if (outcome === undefined) (faults ??= new Array(vector.length))[row] = overflow;
    if (outcome === undefined || outcome === null) present[row] = 0;
    else if (typeof outcome === "bigint" && !Number.isSafeInteger(Number(outcome))) {
      return undefined;
    } else vector.values[row] = Number(outcome);
  }
  return { vector: makeNumbers(vector.type, vector.values, present), faults };
}
