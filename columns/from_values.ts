import { packBitmap } from "./bitmap.ts";
import { checkType } from "./check_type.ts";
import {
  ARRAY_OF,
  bytesOf,
  type ColumnData,
  type FixedArray,
  type FixedData,
} from "./column_data.ts";
import { scalarColumnOfValues } from "./from_scalar_values.ts";
import { inferType } from "./infer_type.ts";
import {
  elementValues,
  fieldValues,
  isAbsent,
  isSequence,
  partPlace,
  type Place,
  placeOf,
  valueMessage,
} from "./place.ts";
import { isRecord, quote, showValue } from "./show_value.ts";
import {
  type DataType,
  isFixed,
  isList,
  isScalar,
  isStruct,
  MICROS_PER_DAY,
  partsOf,
  type StructType,
  type UnionType,
} from "./types.ts";
import { firstUnsafeRow } from "./views.ts";

const ARRAY_TYPES = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64"] as const;

/**
 * A column of the JavaScript values that users give. With no `type`, it follows from the values.
 * A typed array that already stores `type` is adopted, not copied. `name` is for error messages.
 */
export function columnOfValues(
  values: ArrayLike<unknown>,
  type?: DataType,
  name?: string,
): ColumnData {
  if (!isSequence(values)) {
    const column = name === undefined ? "a column" : `column ${quote(name)}`;
    throw new TypeError(`Cannot make ${column} from ${showValue(values)}: it is not an array`);
  }
  const place = placeOf(name);
  const source = values instanceof Uint8ClampedArray ? bytesOf(values) : values;
  const checked = type !== undefined
    ? checkType(type)
    : ARRAY_TYPES.find((own) => source instanceof ARRAY_OF[own]) ?? inferType(source, place);
  return adopt(source, checked, place) ?? build(source, checked, place);
}

function adopt(source: ArrayLike<unknown>, type: DataType, place: Place): FixedData | undefined {
  if (!isFixed(type) || !(source instanceof ARRAY_OF[type])) return undefined;
  const values = source as FixedArray;
  const data: FixedData = { kind: "fixed", type, length: values.length, validity: null, values };
  let row = -1;
  if (type === "int") row = firstUnsafeRow(data);
  if (type === "bool") row = (values as Uint8Array).findIndex((value) => value > 1);
  if (type === "time") row = values.findIndex((value) => value < 0 || value >= MICROS_PER_DAY);
  if (row < 0) return data;
  throw new RangeError(valueMessage(place, row, values[row], `which does not fit in ${type}`));
}

function build(values: ArrayLike<unknown>, type: DataType, place: Place): ColumnData {
  if (isScalar(type)) return scalarColumnOfValues(values, type, place);
  if (isStruct(type)) return buildStruct(values, type, place);
  if (!isList(type)) return buildUnion(values, type, place);
  const elements = elementValues(values, type.size, place);
  return {
    kind: "list",
    type,
    ...rowsOf(values),
    ...type.size === undefined && { offsets: elements.offsets },
    elements: build(elements.values, type.list, elements.place),
  };
}

function rowsOf(values: ArrayLike<unknown>): Pick<ColumnData, "length" | "validity"> {
  const present = new Uint8Array(values.length);
  for (let row = 0; row < values.length; row++) present[row] = +!isAbsent(values[row]);
  return { length: values.length, validity: packBitmap(present) };
}

function buildStruct(
  values: ArrayLike<unknown>,
  type: StructType,
  place: Place,
  discriminator?: string,
): ColumnData {
  const names = Object.keys(type.struct);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (isAbsent(value)) continue;
    if (!isRecord(value)) throw new TypeError(valueMessage(place, row, value, "not an object"));
    // Fields may be left out, and others ignored, but both at once is most likely a misspelling.
    const lacking = names.find((name) => !(name in value));
    if (lacking === undefined) continue;
    const unknown = Object.keys(value)
      .find((key) => key !== discriminator && !Object.hasOwn(type.struct, key));
    if (unknown === undefined) continue;
    const problem = `which lacks ${showValue(lacking)} and has the unknown ${showValue(unknown)}`;
    throw new TypeError(valueMessage(place, row, value, problem));
  }
  const fields = partsOf(type)
    .map(([name, field]) => build(fieldValues(values, name), field, partPlace(place, name)));
  return { kind: "struct", type, ...rowsOf(values), fields };
}

function buildUnion(values: ArrayLike<unknown>, type: UnionType, place: Place): ColumnData {
  const { length } = values, { discriminator } = type, key = discriminator ?? "tag";
  const parts = partsOf(type);
  const indexOf = new Map<unknown, number>(parts.map(([tag], index) => [tag, index]));
  const held = parts.map((): unknown[] => []), rows = parts.map((): number[] => []);
  const present = new Uint8Array(length);
  const tags = new Int8Array(length), offsets = new Int32Array(length);

  for (let row = 0; row < length; row++) {
    const value = values[row];
    if (isAbsent(value)) continue;
    if (
      !isRecord(value) || !(key in value) || (discriminator === undefined && !("value" in value))
    ) {
      const form = discriminator === undefined ? "{ tag, value }" : `an object with ${key}`;
      throw new TypeError(valueMessage(place, row, value, `not ${form}`));
    }
    const index = indexOf.get(value[key]);
    if (index === undefined) {
      const problem = `not one of the tags ${parts.map(([tag]) => showValue(tag)).join(", ")}`;
      throw new TypeError(valueMessage(partPlace(place, key), row, value[key], problem));
    }
    const member = discriminator === undefined ? value.value : value;
    if (isAbsent(member)) continue;
    present[row] = 1;
    tags[row] = index;
    offsets[row] = held[index].push(member) - 1;
    rows[index].push(row);
  }

  const members = parts.map(([tag, member], index) => {
    const at = partPlace(place, tag, rows[index]);
    return isStruct(member)
      ? buildStruct(held[index], member, at, discriminator)
      : build(held[index], member, at);
  });
  return { kind: "union", type, length, validity: packBitmap(present), tags, offsets, members };
}
