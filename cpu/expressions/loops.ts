import { civilOf } from "../../columns/format_scalar.ts";
import { daysOf } from "../../columns/parse_scalar.ts";
import { farTangent, floatIntDiv, floatMod, roundAway } from "../../plan/semantics/numbers.ts";
import type { BitOp, CompareOp, DateOp, NumberOp } from "../../plan/operators.ts";

// Each operator has a loop of its own: one loop that took a function would not be inlined.

/**
 * Fills `out` from its operands. For an integer result it may give up on a row, by writing NaN or
 * anything out of range, and that row is then computed by the operator's scalar rule.
 */
export type Loop = (out: Float64Array, a: Float64Array, b: Float64Array, c: Float64Array) => void;

/** The operators that are a plain loop over doubles. */
export type LoopOp = CompareOp | Exclude<NumberOp, "cast"> | BitOp | DateOp | "not";

const WORD = 2 ** 32;

/** Calls a loop that is not marked as `hot`, and as that does, keeps V8 from inlining it. */
export function runLoop<Args extends unknown[]>(
  loop: (...args: Args) => void,
  ...args: Args
): void {
  Reflect.apply(loop, undefined, args.slice());
}

const less: Loop = (out, a, b) => {
  for (let i = 0; i < out.length; i++) {
    out[i] = +(a[i] < b[i]) | +(a[i] === a[i]) & +(b[i] !== b[i]);
  }
};
const atMost: Loop = (out, a, b) => {
  for (let i = 0; i < out.length; i++) out[i] = +(a[i] <= b[i]) | +(b[i] !== b[i]);
};

const below: Loop = (out, a, b) => {
  for (let i = 0; i < out.length; i++) out[i] = +(a[i] < b[i]);
};
const notAbove: Loop = (out, a, b) => {
  for (let i = 0; i < out.length; i++) out[i] = +(a[i] <= b[i]);
};

/** Comparisons whose second operand is never NaN. */
export const ORDERED_LOOPS: Partial<Record<LoopOp, Loop>> = {
  eq(out, a, b) {
    for (let i = 0; i < out.length; i++) out[i] = +(a[i] === b[i]);
  },
  ne(out, a, b) {
    for (let i = 0; i < out.length; i++) out[i] = +(a[i] !== b[i]);
  },
  lt: below,
  le: notAbove,
  gt(out, a, b) {
    for (let i = 0; i < out.length; i++) out[i] = 1 - +(a[i] <= b[i]);
  },
  ge(out, a, b) {
    for (let i = 0; i < out.length; i++) out[i] = 1 - +(a[i] < b[i]);
  },
};

function high(x: number): number {
  return Math.floor(x / WORD);
}

function powerOfTwo(count: number): number {
  return (1 << count >>> 0) * (count & 32 ? WORD : 1);
}

/** Loops for floats, and for integers where the later tables have none. Bits are 64 wide. */
export const LOOPS: Record<LoopOp, Loop> = {
  eq(out, a, b) {
    for (let i = 0; i < out.length; i++) {
      out[i] = +(a[i] === b[i]) | +(a[i] !== a[i]) & +(b[i] !== b[i]);
    }
  },
  ne(out, a, b, c) {
    runLoop(LOOPS.eq, out, a, b, c);
    runLoop(LOOPS.not, out, out, b, c);
  },
  lt: less,
  le: atMost,
  gt: (out, a, b, c) => runLoop(less, out, b, a, c),
  ge: (out, a, b, c) => runLoop(atMost, out, b, a, c),
  not(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = 1 - a[i];
  },
  add(out, a, b) {
    for (let i = 0; i < out.length; i++) out[i] = a[i] + b[i];
  },
  sub(out, a, b) {
    for (let i = 0; i < out.length; i++) out[i] = a[i] - b[i];
  },
  mul(out, a, b) {
    for (let i = 0; i < out.length; i++) out[i] = a[i] * b[i];
  },
  div(out, a, b) {
    for (let i = 0; i < out.length; i++) out[i] = a[i] / b[i];
  },
  neg(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = -a[i];
  },
  intDiv(out, a, b) {
    for (let i = 0; i < out.length; i++) out[i] = floatIntDiv(a[i], b[i]);
  },
  mod(out, a, b) {
    for (let i = 0; i < out.length; i++) out[i] = floatMod(a[i], b[i]);
  },
  pow(out, a, b) {
    for (let i = 0; i < out.length; i++) out[i] = Math.pow(a[i], b[i]);
  },
  abs(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = Math.abs(a[i]);
  },
  sqrt(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = Math.sqrt(a[i]);
  },
  exp(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = Math.exp(a[i]);
  },
  log(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = Math.log(a[i]);
  },
  sin(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = Math.sin(a[i]);
  },
  cos(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = Math.cos(a[i]);
  },
  farTan(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = farTangent(a[i]);
  },
  floor(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = Math.floor(a[i]);
  },
  ceil(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = Math.ceil(a[i]);
  },
  round(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = roundAway(a[i]);
  },
  isNaN(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = +(a[i] !== a[i]);
  },
  bitAnd(out, a, b) {
    for (let i = 0; i < out.length; i++) {
      out[i] = (high(a[i]) & high(b[i])) * WORD + ((a[i] & b[i]) >>> 0);
    }
  },
  bitOr(out, a, b) {
    for (let i = 0; i < out.length; i++) {
      out[i] = (high(a[i]) | high(b[i])) * WORD + ((a[i] | b[i]) >>> 0);
    }
  },
  bitXor(out, a, b) {
    for (let i = 0; i < out.length; i++) {
      out[i] = (high(a[i]) ^ high(b[i])) * WORD + ((a[i] ^ b[i]) >>> 0);
    }
  },
  shiftLeft(out, a, b) {
    for (let i = 0; i < out.length; i++) out[i] = a[i] * powerOfTwo(b[i]);
  },
  shiftRight(out, a, b) {
    for (let i = 0; i < out.length; i++) out[i] = Math.floor(a[i] / powerOfTwo(b[i]));
  },
  year(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = civilOf(a[i]).year;
  },
  month(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = civilOf(a[i]).month;
  },
  day(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = civilOf(a[i]).day;
  },
  makeDate(out, a, b, c) {
    for (let i = 0; i < out.length; i++) out[i] = daysOf(a[i], b[i], c[i]) ?? NaN;
  },
};

/** Division of safe integers, whose rounded quotient never crosses a whole number. */
export const INTEGER_LOOPS: Partial<Record<LoopOp, Loop>> = {
  intDiv(out, a, b) {
    for (let i = 0; i < out.length; i++) out[i] = Math.floor(a[i] / b[i]);
  },
  mod(out, a, b) {
    for (let i = 0; i < out.length; i++) {
      const multiple = Math.floor(a[i] / b[i]) * b[i];
      out[i] = Math.abs(multiple) <= Number.MAX_SAFE_INTEGER ? a[i] - multiple : NaN;
    }
  },
};

/** Bits that are 32 wide. The other operators give the same as at 64 bits. */
export const WORD_LOOPS: Record<"i32" | "u32", Partial<Record<LoopOp, Loop>>> = {
  i32: {
    bitAnd(out, a, b) {
      for (let i = 0; i < out.length; i++) out[i] = a[i] & b[i];
    },
    bitOr(out, a, b) {
      for (let i = 0; i < out.length; i++) out[i] = a[i] | b[i];
    },
    bitXor(out, a, b) {
      for (let i = 0; i < out.length; i++) out[i] = a[i] ^ b[i];
    },
    shiftLeft(out, a, b) {
      for (let i = 0; i < out.length; i++) out[i] = a[i] << b[i];
    },
    shiftRight(out, a, b) {
      for (let i = 0; i < out.length; i++) out[i] = a[i] >> b[i];
    },
  },
  u32: {
    bitOr(out, a, b) {
      for (let i = 0; i < out.length; i++) out[i] = (a[i] | b[i]) >>> 0;
    },
    bitXor(out, a, b) {
      for (let i = 0; i < out.length; i++) out[i] = (a[i] ^ b[i]) >>> 0;
    },
    shiftLeft(out, a, b) {
      for (let i = 0; i < out.length; i++) out[i] = a[i] << b[i] >>> 0;
    },
    shiftRight(out, a, b) {
      for (let i = 0; i < out.length; i++) out[i] = a[i] >>> b[i];
    },
  },
};

/** Casts to the types that not every double fits. */
export const CAST_LOOPS: Record<"integer" | "bool" | "f32", Loop> = {
  integer(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = Math.trunc(a[i]);
  },
  bool(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = +(a[i] !== 0);
  },
  f32(out, a) {
    for (let i = 0; i < out.length; i++) out[i] = Math.fround(a[i]);
  },
};
