import { storageOf } from "../../columns/logical.ts";
import {
  type DataType,
  formatType,
  type IntegerType,
  isInteger,
  isList,
  isScalar,
  isUnion,
  partsOf,
  sameType,
  type ScalarType,
} from "../../columns/types.ts";
import { SPARK_TYPES } from "../../plan/storage.ts";
import type { SparkField, SparkType } from "../connect/protocol.ts";
import { build } from "../lower/nested.ts";
import { constant, fit, sparkTypeOf } from "../lower/storage.ts";
import {
  apply,
  cast,
  choose,
  DECIMAL,
  DOUBLE,
  fn,
  INTEGER,
  LONG,
  partOf,
  present,
  strict,
  type Term,
} from "../lower/terms.ts";

/** How a column of Spark's becomes one of Lacuna's. */
interface Conversion {
  readonly type: DataType;
  /** `fail` gives a term that fails the query, for the reason given. */
  convert(term: Term, fail: (reason: string) => Term): Term;
}

const PLAIN: Readonly<Record<string, ScalarType>> = {
  boolean: "bool",
  byte: "i8",
  short: "i16",
  integer: "i32",
  long: "i64",
  float: "f32",
  double: "f64",
  string: "string",
  char: "string",
  varchar: "string",
  date: "date",
  timestamp: "timestamp",
  timestampNtz: "timestamp",
};
/** Every decimal of this many digits is the shortest text of its nearest `f64`. */
const SAFE_DIGITS = 15;

const kindOf = (type: SparkType): string => Object.keys(type)[0] ?? "unknown";

/** The cast also drops a collation, under which unequal texts would be equal. */
function byCast(type: ScalarType): Conversion {
  return { type, convert: (x) => cast(x, sparkTypeOf(type)) };
}

function toInteger(type: IntegerType, wide: SparkType): Conversion {
  const reason = `a value does not fit in ${type}`;
  return {
    type,
    convert: (x, fail) => fn("coalesce", fit(cast(x, wide), type), strict([x], fail(reason))),
  };
}

function fromDecimal(source: SparkType, wanted: DataType | undefined): Conversion {
  const { precision, scale } = source.decimal!;
  if (wanted === "f64" || wanted === "string") return byCast(wanted);
  if (scale === 0) {
    // Spark reads Parquet's unsigned 64-bit integers as decimals of 20 digits.
    const usual = precision <= SAFE_DIGITS ? "int" : precision === 20 ? "u64" : "i64";
    return toInteger(wanted && isInteger(wanted) ? wanted : usual, DECIMAL);
  }
  if (precision <= SAFE_DIGITS) return byCast("f64");
  const reason = 'a decimal has more digits than f64 keeps; "f64" rounds it, and "string" keeps it';
  return {
    type: "f64",
    convert(x, fail) {
      const nearest = cast(x, DOUBLE);
      return choose(fn("<=>", cast(nearest, source), x), nearest, fail(reason));
    },
  };
}

function fromArray(element: SparkType, wanted: DataType | undefined): Conversion {
  if (wanted === undefined || !isList(wanted) || wanted.size === undefined) {
    throw new TypeError(
      "it holds lists of any size, which a scan on Spark lacks; { list, size } reads lists of one size",
    );
  }
  const inner = conversionOf(element, wanted.list), { size } = wanted;
  return {
    type: wanted,
    convert(x, fail) {
      const elements = Array.from({ length: size }, (_, i) => inner.convert(partOf(x, i), fail));
      const wrongSize = strict([x], fail(`a list does not have ${size} elements`));
      return choose(fn("==", fn("size", x), size), apply("array", elements), wrongSize);
    },
  };
}

/** A struct, or if one is wanted a union, stored as a struct of its members. */
function fromStruct(fields: readonly SparkField[], wanted: DataType | undefined): Conversion {
  const asked = wanted === undefined || isScalar(wanted) || isList(wanted) ? undefined : wanted;
  const askedParts = new Map(asked && partsOf(asked));
  const found = new Map(
    fields.map(({ name, dataType }) => [name, conversionOf(dataType, askedParts.get(name))]),
  );
  const types = Object.fromEntries(Array.from(found, ([name, part]) => [name, part.type]));
  const type = asked && isUnion(asked) ? { ...asked, union: types } : { struct: types };
  return {
    type,
    convert(x, fail) {
      const names = Object.keys(types), sources = names.map((name) => partOf(x, name));
      const parts = names.map((name, i) => found.get(name)!.convert(sources[i], fail));
      if (!isUnion(type)) return strict([x], build(type, new Map(parts.entries())));
      const held = sources.map(present);
      const tag = apply("when", held.flatMap((test, i) => [test, constant(i, "i8")]));
      const count = held.map((test) => cast(test, INTEGER)).reduce((a, b) => fn("+", a, b));
      const union = build(type, new Map([tag, ...parts].entries()));
      const twice = fail("a row has two members of its union");
      return fn("when", fn("==", count, 1), union, fn(">", count, 1), twice);
    },
  };
}

function closest(source: SparkType, wanted: DataType | undefined): Conversion {
  const kind = kindOf(source), plain = PLAIN[kind];
  if (source.decimal) return fromDecimal(source, wanted);
  if (source.array) return fromArray(source.array.elementType, wanted);
  if (source.struct) return fromStruct(source.struct.fields, wanted);
  if (kind === "null") {
    return {
      type: wanted ?? "bool",
      convert: () => constant(null, wanted ?? "bool"),
    };
  }
  if (plain === undefined) throw new TypeError(`it holds ${kind}, a type that Lacuna lacks`);
  const narrowed = isInteger(plain) && wanted !== undefined && wanted !== plain &&
    isInteger(wanted);
  return narrowed ? toInteger(wanted, LONG) : byCast(plain);
}

/** Throws a `TypeError` with a phrase for its message if `source` cannot be read, or not as `wanted`. */
export function conversionOf(source: SparkType, wanted: DataType | undefined): Conversion {
  if (wanted !== undefined && storageOf(wanted, SPARK_TYPES) !== wanted) {
    throw new TypeError(`a scan on Spark cannot give ${formatType(wanted)}; use cast after it`);
  }
  const conversion = closest(source, wanted);
  if (wanted === undefined || sameType(conversion.type, wanted)) return conversion;
  throw new TypeError(`it reads as ${formatType(conversion.type)}, not as ${formatType(wanted)}`);
}
