import type { ScalarType } from "../../columns/types.ts";
import { greatest, least } from "../../mod.ts";
import { within } from "../support/compare.ts";
import { testEngines } from "../support/engines.ts";
import { order } from "../support/reference.ts";
import { byDepth } from "./depth.ts";
import {
  edgesOf,
  fit,
  isBig,
  isFloat,
  NUMBERS,
  SCALARS,
  THROWS,
  type Value,
  wide,
} from "./edges.ts";
import { checkOperators, type Operator, operator } from "./operator_table.ts";

// Two units in the last place from the truth, which JavaScript's own answer may miss by one.
const near = within(3 * 2 ** -52, 3 * 5e-324);

const floorMod = (a: bigint, b: bigint) => (a % b + b) % b;
const roundAway = (x: number) => Math.abs(x % 1) === 0.5 ? x + x % 1 : Math.round(x);

function floatMod(a: number, b: number): number {
  return a % b === 0 ? 0 : a % b + (Math.sign(a % b) === Math.sign(b) ? 0 : b);
}

function floatIntDiv(a: number, b: number): number {
  const plain = !Number.isFinite(b) || !(Math.abs(a / b) < 2 ** 52);
  return plain ? Math.floor(a / b) : roundAway((a - floatMod(a, b)) / b) + 0;
}

function comparisons(): Operator[] {
  const signs = { eq: [0], ne: [-1, 1], lt: [-1], le: [-1, 0], gt: [1], ge: [0, 1] };
  return Object.entries(signs)
    .map(([name, wanted]) => operator(name, "bool", (a, b) => wanted.includes(order(a, b))));
}

function arithmetic(left: ScalarType, right: ScalarType): Operator[] {
  const floats = (name: string, apply: Operator["reference"], rest = {}) =>
    operator(name, "f64", (a, b) => apply(Number(a), Number(b)), rest);
  const always = [floats("div", (a, b) => a / b)];
  const ring = {
    add: (a: Value, b: Value) => a + b,
    sub: (a: Value, b: Value) => a - b,
    mul: (a: Value, b: Value) => a * b,
  };
  if (isFloat(left) || isFloat(right)) {
    const all = { ...ring, mod: floatMod, intDiv: floatIntDiv };
    return [...always, ...Object.entries(all).map(([name, apply]) => floats(name, apply))];
  }
  if (wide(left) !== wide(right)) return always;
  const type = wide(left),
    all = {
      ...ring,
      mod: (a: bigint, b: bigint) => b === 0n ? null : floorMod(a, b),
      intDiv: (a: bigint, b: bigint) => b === 0n ? null : (a - floorMod(a, b)) / b,
    };
  return always.concat(
    Object.entries(all).map(([name, apply]) =>
      operator(name, type, (a, b) => {
        const exact = apply(BigInt(a), BigInt(b));
        return exact === null ? null : fit(exact, type);
      })
    ),
  );
}

function bitOperators(left: ScalarType, right: ScalarType): Operator[] {
  if (isFloat(left) || isFloat(right)) return [];
  const type = left === "u32" || left === "int" || isBig(left) ? left : "i32";
  const width = type === "i32" || type === "u32" ? 32 : 64;
  const wrap = type[0] === "u" ? BigInt.asUintN : BigInt.asIntN;
  const all: Record<string, (a: bigint, b: bigint) => bigint> = {
    bitAnd: (a, b) => a & b,
    bitOr: (a, b) => a | b,
    bitXor: (a, b) => a ^ b,
    shiftLeft: (a, b) => a << floorMod(b, BigInt(width)),
    shiftRight: (a, b) => a >> floorMod(b, BigInt(width)),
  };
  return Object.entries(all).map(([name, apply]) =>
    operator(name, type, (a, b) => fit(wrap(width, apply(BigInt(a), BigInt(b))), type))
  );
}

function choices(type: ScalarType): Operator[] {
  const listed = edgesOf(type).filter((value, i) => value !== null && i % 2 === 1);
  return [
    operator("least", type, (a, b) => order(a, b) <= 0 ? a : b, { build: least }),
    operator("greatest", type, (a, b) => order(a, b) >= 0 ? a : b, { build: greatest }),
    operator("fillMissing", type, (a, b) => a ?? b, { seesMissing: true }),
    operator("isMissing", "bool", (a) => a === null, {
      seesMissing: true,
      build: (a) => a.isMissing(),
    }),
    operator("isIn", "bool", (a) => a === null ? null : listed.some((x) => order(a, x) === 0), {
      seesMissing: true,
      build: (a) => a.isIn(listed),
    }),
  ];
}

function castTo(type: ScalarType): (value: Value) => Value {
  if (type === "bool") return (value) => Number(value) !== 0;
  if (type === "f64") return Number;
  if (type === "f32") {
    return (value) => {
      const single = Math.fround(Number(value));
      return Number.isFinite(Number(value)) && !Number.isFinite(single) ? THROWS : single;
    };
  }
  return (value) => {
    if (typeof value !== "number") return fit(BigInt(value), type);
    return Number.isFinite(value) ? fit(BigInt(Math.trunc(value)), type) : THROWS;
  };
}

function casts(): Operator[] {
  return [...NUMBERS, "bool" as const].flatMap((type) => [
    operator(`cast to ${type}`, type, castTo(type), { build: (a) => a.cast(type) }),
    operator(
      `lenient cast to ${type}`,
      type,
      (a) => castTo(type)(a) === THROWS ? null : castTo(type)(a),
      {
        build: (a) => a.cast(type, { invalid: "missing" }),
      },
    ),
  ]);
}

function unary(type: ScalarType): Operator[] {
  const whole = { floor: Math.floor, ceil: Math.ceil, round: roundAway };
  const signed = (apply: (a: Value) => Value) => (a: Value) =>
    isFloat(type) ? apply(a) : fit(apply(BigInt(a)), wide(type));
  return [
    operator("neg", wide(type), signed((a) => -a)),
    operator("abs", wide(type), signed((a) => a < 0 || Object.is(a, -0) ? -a : a)),
    operator("sqrt", "f64", (a) => Math.sqrt(Number(a))),
    operator("isNaN", "bool", Number.isNaN),
    ...Object.entries(whole).map(([name, apply]) =>
      isFloat(type) ? operator(name, "f64", apply) : operator(name, type, (a) => a)
    ),
  ];
}

const PAIRS = NUMBERS.flatMap((left) => NUMBERS.map((right) => [left, right]));

// Operands are converted first, so these pairs reach nearly all that the others do.
const FEW_PAIRS: ScalarType[][] = [
  ["i8", "u32"],
  ["int", "int"],
  ["i64", "i64"],
  ["u64", "u64"],
  ["f64", "f64"],
  ["u64", "f32"],
];

testEngines("comparisons, arithmetic and bit operations on edge values", async (engine) => {
  for (const [left, right] of byDepth(engine, PAIRS, FEW_PAIRS)) {
    const operators = [comparisons(), arithmetic(left, right), bitOperators(left, right)];
    await checkOperators(engine, [left, right], operators.flat());
  }
});

testEngines("comparisons and choices between values of every type", async (engine) => {
  for (const type of byDepth<ScalarType[]>(engine, SCALARS, ["f32", "string", "timestamp"])) {
    await checkOperators(engine, [type, type], [...comparisons(), ...choices(type)]);
  }
});

testEngines("casts and operators of one number on edge values", async (engine) => {
  for (const type of byDepth<ScalarType[]>(engine, NUMBERS, ["i64", "f64"])) {
    await checkOperators(engine, [type], [...unary(type), ...casts()]);
  }
  await checkOperators(engine, ["bool"], casts());
});

testEngines("pow, exp, log, sin and cos on edge values", async (engine) => {
  for (const name of ["exp", "log", "sin", "cos"] as const) {
    await checkOperators(engine, ["f64"], [operator(name, "f64", Math[name], { near })]);
  }
  await checkOperators(engine, ["f64", "f64"], [operator("pow", "f64", Math.pow, { near })]);
});

testEngines("three-valued logic", async (engine) => {
  const decidedBy = (winner: boolean) => (a: Value, b: Value) =>
    a === winner || b === winner ? winner : a === null || b === null ? null : !winner;
  await checkOperators(engine, ["bool", "bool"], [
    operator("and", "bool", decidedBy(false), { seesMissing: true }),
    operator("or", "bool", decidedBy(true), { seesMissing: true }),
  ]);
  await checkOperators(engine, ["bool"], [operator("not", "bool", (a) => !a)]);
});
