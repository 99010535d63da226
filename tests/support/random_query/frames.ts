import type { DataType, IntegerType } from "../../../columns/types.ts";
import type { Random } from "../random.ts";

/** Types that combine freely. `int` is every integer type whose values are numbers. */
export type Kind =
  | "bool"
  | "int"
  | "i64"
  | "u64"
  | "float"
  | "text"
  | "date"
  | "timestamp"
  | "union"
  | "struct"
  | "list";

/** What the generator knows of a value. */
export interface Facts {
  readonly kind: Kind;
  /** An integer's size is at most two to this, which is how queries steer clear of overflow. */
  readonly bits: number;
  /** Engines may round it differently, so no later step may depend on it. */
  readonly approximate?: boolean;
}

export interface Field extends Facts {
  readonly name: string;
}

export interface Sample extends Field {
  readonly type: DataType;
  readonly values: readonly unknown[];
}

const POINT = { struct: { n: "i32", s: "string" } } as const;
export const UNION = {
  union: { Whole: "i16", Real: "f64", Word: "string", Point: POINT },
} as const;
export const NESTED = { union: UNION, struct: POINT, list: { list: "i32", size: 2 } } as const;

export const WORDS = ["", "a", "b", "ab", "Ab", " b ", "a-b", "b-12", "é", "\uffee", "😀", "it's"];
const SPECIAL = [NaN, Infinity, -Infinity, -0, 0];
const DAY = 86_400_000;

type Maker = Facts & { readonly type: DataType; make(random: Random): unknown };

function integers(type: IntegerType, least: number, most: number): Maker {
  const bits = Math.log2(Math.max(-least, most));
  return { type, kind: "int", bits, make: (random) => random.between(least, most) };
}

function bigints(type: "i64" | "u64", bits: number): Maker {
  const wrap = type === "i64" ? BigInt.asIntN : BigInt.asUintN;
  const make = (random: Random): bigint =>
    wrap(bits, BigInt(random.word()) << 32n | BigInt(random.word()));
  return { type, kind: type, bits, make };
}

function maker(type: DataType, kind: Kind, make: Maker["make"]): Maker {
  return { type, kind, bits: 0, make };
}

function orMissing(random: Random, value: unknown): unknown {
  return random.chance(0.15) ? null : value;
}

function point(random: Random): unknown {
  return { n: orMissing(random, random.between(-9, 9)), s: orMissing(random, random.pick(WORDS)) };
}

const SCALARS: readonly Maker[] = [
  maker("bool", "bool", (random) => random.chance(0.5)),
  integers("i8", -128, 127),
  integers("u8", 0, 255),
  integers("i16", -32768, 32767),
  integers("u16", 0, 65535),
  integers("i32", -3, 9),
  integers("i32", 1000, 200_000),
  integers("i32", -(2 ** 31), 2 ** 31 - 1),
  integers("u32", 0, 2 ** 32 - 1),
  integers("int", -(2 ** 40), 2 ** 40),
  integers("int", 2 ** 33, 2 ** 33 + 50),
  bigints("i64", 30),
  bigints("i64", 64),
  bigints("u64", 64),
  maker("f32", "float", (random) => Math.fround(20 * random.fraction() - 10)),
  maker("f64", "float", (random) => random.between(-1000, 9000) / 100),
  maker("f64", "float", (random) => (random.fraction() - 0.5) * 10 ** random.between(-9, 9)),
  maker("f64", "float", (random) => random.pick([...SPECIAL, random.between(-40, 40) / 4, 1.5])),
  maker("string", "text", (random) => random.pick(WORDS)),
  maker("string", "text", (random) => random.pick(WORDS) + random.between(0, 99_999)),
  maker("date", "date", (random) => new Date(random.between(-20_000, 30_000) * DAY)),
  maker("timestamp", "timestamp", (random) => new Date(random.between(-400 * DAY, 20_000 * DAY))),
];

const RIDERS: readonly Maker[] = [
  maker(UNION, "union", (random) =>
    random.pick([
      { tag: "Whole", value: random.between(-99, 99) },
      { tag: "Real", value: random.between(-99, 99) / 10 },
      { tag: "Word", value: random.pick(WORDS) },
      { tag: "Point", value: point(random) },
    ])),
  maker(POINT, "struct", point),
  maker(NESTED.list, "list", (random) => [orMissing(random, random.between(0, 9)), 7]),
];

/** Rows drawn from `pool`, some missing, and now and then nearly all the same. */
function sample(random: Random, name: string, from: Maker, pool: unknown[], rows: number): Sample {
  const missing = random.pick([0, 0, 0.05, 0.05, 0.3]), skew = random.pick([0, 0, 0, 0, 0.9]);
  const values = Array.from(
    { length: rows },
    () => random.chance(missing) ? null : random.chance(skew) ? pool[0] : random.pick(pool),
  );
  return { name, type: from.type, kind: from.kind, bits: from.bits, values };
}

/** Two frames. The columns `k0` to `k2` are in both, with most of their values in common. */
export function randomFrames(random: Random, rows: number): Record<"x" | "y", Sample[]> {
  const x: Sample[] = [], y: Sample[] = [];
  const otherRows = random.pick([Math.ceil(rows / 20), Math.ceil(rows / 3), rows + 7]);
  const poolOf = (from: Maker, size: number): unknown[] =>
    Array.from({ length: Math.ceil(size) + 1 }, () => from.make(random));
  [4, 30, rows / 3].forEach((size, i) => {
    const from = random.pick(SCALARS), pool = poolOf(from, size);
    const shifted = [...pool.slice(0, Math.ceil(0.8 * pool.length)), ...poolOf(from, size / 5)];
    x.push(sample(random, `k${i}`, from, pool, rows));
    y.push(sample(random, `k${i}`, from, shifted, otherRows));
  });
  const add = (to: Sample[], name: string, choices: readonly Maker[]): void => {
    const from = random.pick(choices), { length } = to[0].values;
    to.push(sample(random, name, from, poolOf(from, random.pick([9, length])), length));
  };
  add(x, "a", SCALARS.filter(({ kind }) => kind === "int"));
  add(x, "b", SCALARS.filter(({ kind }) => kind === "float"));
  add(x, "d", SCALARS);
  if (random.chance(0.5)) add(x, "u", [RIDERS[0], ...RIDERS]);
  add(y, "b", SCALARS.filter(({ kind }) => kind === "float"));
  add(y, "e", random.chance(0.3) ? RIDERS : SCALARS);
  return { x, y };
}
