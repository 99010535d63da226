import fc from "fast-check";
import type { ColumnData, Table } from "../../columns/column_data.ts";
import { columnOfValues } from "../../columns/from_values.ts";
import { sliceColumn } from "../../columns/take.ts";
import {
  type DataType,
  INTEGER_RANGE,
  isFactor,
  isList,
  isScalar,
  isStruct,
  partsOf,
  type ScalarType,
} from "../../columns/types.ts";
import { runs, SEED } from "./random.ts";

export const SCALAR_TYPES: readonly ScalarType[] = [
  ...Object.keys(INTEGER_RANGE) as ScalarType[],
  ...["bool", "string", "f32", "f64", "date", "timestamp"] as const,
];

/** The parameters of `fc.assert`, from `LACUNA_SEED` and `LACUNA_RUNS`. */
export function seeded(usualRuns: number): { seed: number; numRuns: number } {
  return { seed: SEED, numRuns: runs(usualRuns) };
}

/** With the types that engines and older programs know only by their storage. */
export const EVERY_SCALAR: readonly ScalarType[] = [
  ...SCALAR_TYPES,
  ...["duration", "time", "binary", { factor: ["z", "", "NA", "é,\n"] }] as const,
];

export interface TypeLimits {
  /** How deep structs, unions and lists may nest; 0 gives scalars. By default 3. */
  readonly depth?: number;
  readonly scalars?: readonly ScalarType[];
  readonly lists?: boolean;
  readonly names?: readonly string[];
}

const NAMES = ["a", "b", "c", "x y", "x.y", "é", "__proto__", "constructor", "2", "1", "value", ""];

/** Valid column types. */
export function arbitraryType(limits: TypeLimits = {}): fc.Arbitrary<DataType> {
  const { depth = 3, scalars = EVERY_SCALAR, lists = true, names = NAMES } = limits;
  const scalar = fc.constantFrom(...scalars);
  if (depth === 0) return scalar;
  const parts = (part: fc.Arbitrary<DataType>): fc.Arbitrary<Record<string, DataType>> =>
    fc.uniqueArray(fc.tuple(fc.constantFrom(...names), part), {
      minLength: 1,
      maxLength: 4,
      selector: ([name]) => name,
    }).map(Object.fromEntries);
  const inner = arbitraryType({ ...limits, depth: depth - 1 });
  const member = arbitraryType({ ...limits, depth: Math.max(0, depth - 2), lists: false });
  return fc.oneof(
    { weight: 4, arbitrary: scalar },
    parts(inner).map((struct) => ({ struct })),
    parts(arbitraryType({ ...limits, depth: depth - 1, lists: false })).map((union) => ({ union })),
    parts(parts(member).map((struct) => ({ struct })))
      .map((union) => ({ union, discriminator: "kind" })),
    ...lists
      ? [
        fc.record({ list: inner, size: fc.integer({ min: 1, max: 3 }) }, {
          requiredKeys: ["list"],
        }),
      ]
      : [],
  ).map((type) => isScalar(type as DataType) ? type : { ...type as object }) as fc.Arbitrary<
    DataType
  >;
}

const FLOATS = [0, -0, 1, -1, 0.1, 2.5, NaN, Infinity, -Infinity];
const TEXTS = [
  "",
  " ",
  "a",
  "b",
  "NA",
  "null",
  "NaN",
  "007",
  '"',
  "a,b\n",
  "\0",
  "\ufeffx",
  "\uffff",
];
const LAST_DAY = 100_000_000;

function arbitraryScalar(type: ScalarType): fc.Arbitrary<unknown> {
  switch (type) {
    case "bool":
      return fc.boolean();
    case "string":
      return fc.oneof(fc.constantFrom(...TEXTS), fc.string({ unit: "binary", maxLength: 16 }));
    case "f32":
      return fc.oneof(fc.constantFrom(...FLOATS.map(Math.fround)), fc.float());
    case "f64":
      return fc.oneof(fc.constantFrom(...FLOATS, 2 ** 53, Number.MIN_VALUE), fc.double());
    case "date":
      return near(-LAST_DAY, LAST_DAY, 30_000).map((day) => new Date(day * 86_400_000));
    case "timestamp":
      return near(-8.64e15, 8.64e15, 2e12).map((time) => new Date(time));
    case "duration":
      return near(-1e14, 1e14, 1e7).map((micros) => micros / 1000);
    case "time":
      return fc.constantFrom("00:00:00", "13:05:00", "23:59:59.999999", "07:00:00.250");
    case "binary":
      return fc.uint8Array({ maxLength: 5 });
    default: {
      if (isFactor(type)) return fc.constantFrom(...type.factor);
      const [min, max] = INTEGER_RANGE[type];
      const big = fc.oneof(fc.bigInt(0n, 5n), fc.constantFrom(min, max), fc.bigInt(min, max));
      return type === "i64" || type === "u64" ? big : big.map(Number);
    }
  }
}

/** Whole numbers from `min` to `max`, half of them within `usual` of zero. */
function near(min: number, max: number, usual: number): fc.Arbitrary<number> {
  return fc.oneof(fc.integer({ min: -usual, max: usual }), fc.integer({ min, max }));
}

function arbitraryPresent(type: DataType): fc.Arbitrary<unknown> {
  if (isScalar(type)) return arbitraryScalar(type);
  if (isList(type)) {
    return fc.array(arbitraryValue(type.list), {
      minLength: type.size ?? 0,
      maxLength: type.size ?? 4,
    });
  }
  const parts = partsOf(type);
  if (isStruct(type)) {
    return fc.tuple(...parts.map(([, field]) => arbitraryValue(field)))
      .map((values) => Object.fromEntries(parts.map(([name], i) => [name, values[i]])));
  }
  const { discriminator } = type;
  return fc.oneof(
    ...parts.map(([tag, member]) =>
      arbitraryPresent(member).map((value) =>
        discriminator === undefined ? { tag, value } : { [discriminator]: tag, ...value as object }
      )
    ),
  );
}

/** A JavaScript value of `type` exactly as a column gives it back, or `null`. */
export function arbitraryValue(type: DataType): fc.Arbitrary<unknown> {
  return fc.option(arbitraryPresent(type), { freq: 5 });
}

/** `length` values, of which some, none or all are missing. */
export function arbitraryValues(type: DataType, length: number): fc.Arbitrary<unknown[]> {
  const size = { minLength: length, maxLength: length };
  return fc.oneof(
    { weight: 6, arbitrary: fc.array(arbitraryValue(type), size) },
    { weight: 3, arbitrary: fc.array(arbitraryPresent(type), size) },
    fc.array(fc.constant(null), size),
  );
}

export interface Sample {
  readonly type: DataType;
  readonly values: unknown[];
  /** The values as a column, most often a slice of a longer one. */
  readonly data: ColumnData;
}

function arbitrarySample(type: DataType, length: number): fc.Arbitrary<Sample> {
  return fc.nat(11).chain((before) =>
    arbitraryValues(type, before + length + before % 3).map((all) => ({
      type,
      values: all.slice(before, before + length),
      data: sliceColumn(columnOfValues(all, type), before, before + length),
    }))
  );
}

/** A column of any of `types`, with its values. */
export function arbitraryColumn(types = arbitraryType(), maxLength = 40): fc.Arbitrary<Sample> {
  return fc.tuple(types, fc.nat(maxLength)).chain(([type, length]) =>
    arbitrarySample(type, length)
  );
}

/** A table of one to four columns named `c0`, `c1`…, with the type and values of each. */
export function arbitraryTable(
  types = arbitraryType(),
  maxLength = 40,
): fc.Arbitrary<{ table: Table; samples: Sample[] }> {
  return fc.tuple(fc.array(types, { minLength: 1, maxLength: 4 }), fc.nat(maxLength))
    .chain(([chosen, length]) => fc.tuple(...chosen.map((type) => arbitrarySample(type, length))))
    .map((samples) => {
      const columns = new Map(samples.map(({ data }, i) => [`c${i}`, data]));
      return { table: { rowCount: samples[0].values.length, columns }, samples };
    });
}
