import type {
  DataType as ArrowType,
  Date_,
  Decimal,
  Dictionary,
  Field,
  FixedSizeBinary,
  FixedSizeList,
  Float,
  Int,
  Time,
  Timestamp,
  Union,
} from "apache-arrow";
import { MAX_TYPE_DEPTH } from "../check_type.ts";
import { missingColumn } from "../scalars.ts";
import { quote } from "../show_value.ts";
import { type DataType, isFactor, isList, isScalar, isUnion, partsOf } from "../types.ts";
import { ID, nameOfArrowType, nameOfField } from "./arrow_types.ts";
import { decimalDecoder } from "./decode_decimals.ts";
import {
  itemTypeOf,
  listDecoder,
  memberStructDecoder,
  type Part,
  structDecoder,
  unionDecoder,
} from "./decode_nested.ts";
import * as numbers from "./decode_numbers.ts";
import {
  dictionaryDecoder,
  factorDecoder,
  isText,
  textDecoder,
  uuidDecoder,
} from "./decode_text.ts";
import { converting, type Decoder, Refusal } from "./decoder.ts";

/** How values may differ from those that are stored. */
export interface Reading {
  /** From one type of number or time to another that is wanted. */
  readonly converted?: boolean;
  /** From 64-bit integers to `int`, where no type is wanted. */
  readonly numbers?: boolean;
}

/**
 * The decoder of an Arrow type. Where there are several readings, it is the one that gives `wanted`
 * if any does; otherwise it is the one that loses nothing.
 */
export function decoderOf(
  type: ArrowType,
  wanted: DataType | undefined,
  reading: Reading,
  depth = 0,
): Decoder {
  if (depth > MAX_TYPE_DEPTH) {
    throw new Refusal(RangeError, `its type nests more than ${MAX_TYPE_DEPTH} deep`);
  }
  const decoder = closestDecoder(
    type,
    wanted,
    (part, as) => decoderOf(part, as, reading, depth + 1),
  );
  if (reading.numbers && wanted === undefined && isBigint(decoder.type)) {
    return decoderOf(type, "int", reading, depth);
  }
  return reading.converted ? converting(decoder, wanted) : decoder;
}

export function isBigint(type: DataType): boolean {
  return type === "i64" || type === "u64";
}

type Choose = (type: ArrowType, wanted: DataType | undefined) => Decoder;

function closestDecoder(type: ArrowType, wanted: DataType | undefined, choose: Choose): Decoder {
  const lacking = (): never => {
    const problem = `it holds ${nameOfArrowType(type)}, a type that Lacuna lacks`;
    throw new Refusal(TypeError, problem);
  };
  switch (type.typeId as number) {
    case ID.null:
      return missingDecoder(wanted ?? "bool");
    case ID.bool:
      return numbers.boolDecoder();
    case ID.int:
      return numbers.intDecoder(type as Int, wanted) ?? lacking();
    case ID.float:
      return numbers.floatDecoder(type as Float);
    case ID.decimal:
      return decimalDecoder(type as Decimal, wanted);
    case ID.date:
      return numbers.dateDecoder(type as Date_, wanted);
    case ID.timestamp:
      return numbers.timestampDecoder(type as Timestamp, wanted);
    case ID.time:
    case ID.duration: {
      const count = (type as Time).bitWidth === 32 ? "i32" : "i64";
      if (wanted === count) return numbers.fixedDecoder(count);
      return numbers.spanDecoder(
        type.typeId as number === ID.time ? "time" : "duration",
        type as Time,
        wanted,
      );
    }
    case ID.utf8:
    case ID.largeUtf8:
    case ID.utf8View:
      if (wanted !== undefined && isFactor(wanted)) return factorDecoder(textDecoder(), wanted);
      return textDecoder(wanted === "binary" ? wanted : "string");
    case ID.binary:
    case ID.largeBinary:
    case ID.binaryView:
      return textDecoder(wanted === "string" ? "string" : "binary");
    case ID.fixedBinary:
      return wanted === "string" && (type as FixedSizeBinary).byteWidth === 16
        ? uuidDecoder()
        : textDecoder("binary");
    case ID.dictionary: {
      const { dictionary } = type as Dictionary;
      // An entry that no row uses need not be a level.
      if (wanted !== undefined && isFactor(wanted) && isText(dictionary.typeId)) {
        return factorDecoder(dictionaryDecoder(textDecoder()), wanted);
      }
      return dictionaryDecoder(choose(dictionary, wanted));
    }
    case ID.fixedList:
    case ID.list:
    case ID.map:
    case ID.largeList: {
      const list = wanted !== undefined && isList(wanted) ? wanted : undefined;
      const own = (type as FixedSizeList).listSize;
      const size = list && list.size === undefined ? undefined : own ?? list?.size;
      const inner = choose(itemTypeOf(type), list?.list);
      return listDecoder({ list: inner.type, ...size ? { size } : {} }, inner);
    }
    case ID.struct:
    case ID.union:
      return nestedDecoder(type, wanted, choose);
    default:
      return lacking();
  }
}

function missingDecoder(type: DataType): Decoder {
  return { type, decode: ({ length }) => missingColumn(type, length) };
}

/** The first name that `fields` have twice. */
export function repeatedName(fields: readonly Field[]): string | undefined {
  const seen = new Set<string>();
  return fields.map(nameOfField).find((name) => seen.has(name) || !seen.add(name));
}

function nestedDecoder(type: ArrowType, wanted: DataType | undefined, choose: Choose): Decoder {
  const asked = wanted === undefined || isScalar(wanted) || isList(wanted) ? undefined : wanted;
  const askedParts = new Map(asked && partsOf(asked));
  const union = asked && isUnion(asked) ? asked : undefined;
  const native = type.typeId === ID.union, fields = type.children ?? [];
  // Some writers name no member of a union.
  const repeated = repeatedName(fields);
  if (repeated !== undefined && !native) {
    throw new Refusal(TypeError, `it has two fields named ${quote(repeated)}`);
  }

  const found = new Map<string, Part>();
  fields.forEach((field, child) => {
    const name = repeated === undefined ? nameOfField(field) : String(child);
    // A Null member only marks missing rows, and DuckDB keeps a union's tag in a first field.
    const marker = native
      ? field.typeId === ID.null
      : union !== undefined && child === 0 && String(field.type) === "Uint8";
    if (marker && !askedParts.has(name)) return;
    found.set(name, { child, decoder: choose(field.type, askedParts.get(name)) });
  });
  if (native && found.size === 0) return missingDecoder(wanted ?? "bool");

  // An object puts names such as "1" first, so the parts follow its order and not Arrow's.
  const types = Object.fromEntries(Array.from(found, ([name, part]) => [name, part.decoder.type]));
  const parts = Object.keys(types).map((name) => found.get(name)!);
  if (!native && union === undefined) return structDecoder({ struct: types }, parts);
  const result = { ...union, union: types };
  return native ? unionDecoder(result, parts, type as Union) : memberStructDecoder(result, parts);
}
