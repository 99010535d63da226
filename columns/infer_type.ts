import { checkType, MAX_MEMBERS, MAX_TYPE_DEPTH, MAX_TYPE_PARTS } from "./check_type.ts";
import {
  elementValues,
  fieldValues,
  isAbsent,
  isSequence,
  isTagged,
  partPlace,
  type Place,
  valueMessage,
} from "./place.ts";
import { isRecord } from "./show_value.ts";
import { type DataType, holdsList, INTEGER_RANGE } from "./types.ts";

/** The type that holds all of `values` unchanged. With none present, it is `bool`. */
export function inferType(values: ArrayLike<unknown>, place: Place): DataType {
  return checkType(infer(values, place, 0, { parts: 0 }));
}

function kindOf(value: unknown): string {
  if (typeof value !== "object") return typeof value;
  if (value instanceof Date) return "Date";
  if (isSequence(value)) return "array";
  return isRecord(value) ? "object" : "other";
}

function infer(
  values: ArrayLike<unknown>,
  place: Place,
  depth: number,
  count: { parts: number },
): DataType {
  let first = 0;
  while (first < values.length && isAbsent(values[first])) first++;
  if (first === values.length) return "bool";
  const kind = kindOf(values[first]);
  for (let i = first + 1; i < values.length; i++) {
    if (isAbsent(values[i]) || kindOf(values[i]) === kind) continue;
    const problem = `unlike the ${kind} in row ${place.rowOf(first)}. Values that mix need a union`;
    throw new TypeError(valueMessage(place, i, values[i], problem));
  }

  const message = (problem: string): string => valueMessage(place, first, values[first], problem);
  const inner = (parts: ArrayLike<unknown>, at: Place): DataType => {
    if (depth < MAX_TYPE_DEPTH && ++count.parts <= MAX_TYPE_PARTS) {
      return infer(parts, at, depth + 1, count);
    }
    throw new RangeError(
      message(`past the limits of ${MAX_TYPE_DEPTH} levels and ${MAX_TYPE_PARTS} parts in a type`),
    );
  };
  switch (kind) {
    case "boolean":
      return "bool";
    case "string":
      return "string";
    case "Date":
      return "timestamp";
    case "number":
      return inferNumbers(values);
    case "bigint":
      return Array.prototype.some.call(values, (value) => value > INTEGER_RANGE.i64[1])
        ? "u64"
        : "i64";
    case "array": {
      if (isBinary(values, values[first] as ArrayLike<unknown>)) return "binary";
      const size = (values[first] as ArrayLike<unknown>).length;
      const isFixed = size > 0 &&
        Array.prototype.every.call(values, (list) => isAbsent(list) || list.length === size);
      const elements = elementValues(values, isFixed ? size : undefined, place);
      return { list: inner(elements.values, elements.place), ...isFixed && { size } };
    }
    case "object":
      return inferUnion(values, place, inner) ?? inferStruct(values, place, inner);
    default:
      throw new TypeError(message("which no column type holds"));
  }
}

type Infer = (values: ArrayLike<unknown>, place: Place) => DataType;

/** Byte arrays that all have one length are lists, as other typed arrays are. */
function isBinary(values: ArrayLike<unknown>, first: ArrayLike<unknown>): boolean {
  const present = Array.from(values).filter((value) => !isAbsent(value));
  return present.every((value) => value instanceof Uint8Array) &&
    present.some(({ length }) => length === 0 || length !== first.length);
}

function inferNumbers(values: ArrayLike<unknown>): DataType {
  let type: DataType = "i32";
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value !== "number") continue;
    if (!Number.isSafeInteger(value) || Object.is(value, -0)) return "f64";
    if ((value | 0) !== value) type = "int";
  }
  return type;
}

function inferUnion(values: ArrayLike<unknown>, place: Place, inner: Infer): DataType | undefined {
  const rowsByTag = new Map<string, number[]>();
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (isAbsent(value)) continue;
    if (!isTagged(value)) return undefined;
    if (!rowsByTag.has(value.tag)) rowsByTag.set(value.tag, []);
    if (rowsByTag.size > MAX_MEMBERS) return undefined;
    rowsByTag.get(value.tag)!.push(i);
  }
  const members = Array.from(rowsByTag, ([tag, rows]): [string, DataType] => {
    const held = rows.map((row) => (values[row] as { value: unknown }).value);
    return [tag, inner(held, partPlace(place, tag, rows))];
  });
  const union = { union: Object.fromEntries(members) };
  return holdsList(union) ? undefined : union;
}

function inferStruct(values: ArrayLike<unknown>, place: Place, inner: Infer): DataType {
  const names = new Set<string>();
  for (let i = 0; i < values.length; i++) {
    for (const name of Object.keys(values[i] ?? {})) names.add(name);
    if (names.size > MAX_TYPE_PARTS) {
      const problem = `which takes the struct past ${MAX_TYPE_PARTS} fields`;
      throw new RangeError(valueMessage(place, i, values[i], problem));
    }
  }
  return {
    struct: Object.fromEntries(
      Array.from(names, (name) => [name, inner(fieldValues(values, name), partPlace(place, name))]),
    ),
  };
}
