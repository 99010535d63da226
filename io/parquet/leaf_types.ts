import { ID } from "../../columns/arrow/arrow_types.ts";
import type { Struct } from "./footer.ts";
import type { Hint } from "./hints.ts";

/** Parquet's physical types. */
export const PHYSICAL = {
  bool: 0,
  i32: 1,
  i64: 2,
  i96: 3,
  f32: 4,
  f64: 5,
  bytes: 6,
  fixed: 7,
} as const;

/** An Arrow type as plain data: the properties of apache-arrow's, and its text as `name`. */
export interface ArrowType {
  readonly typeId: number;
  readonly name: string;
  readonly isSigned?: boolean;
  readonly bitWidth?: number;
  readonly byteWidth?: number;
  readonly precision?: number;
  readonly scale?: number;
  readonly unit?: number;
  readonly listSize?: number;
}

/** apache-arrow's `TimeUnit`. */
export const UNIT = { second: 0, millisecond: 1, microsecond: 2, nanosecond: 3 } as const;
const UNIT_NAMES = ["SECOND", "MILLISECOND", "MICROSECOND", "NANOSECOND"];
/** parquet.thrift's ConvertedType, which files have from before there were logical types. */
const OLD = {
  text: [0, 4, 19],
  decimal: 5,
  date: 6,
  times: 7,
  unsigned: 11,
  signed: 15,
  interval: 21,
};
const INTERVAL_ID = 11;
/** Past this, a decimal's text would be mostly zeros, and its width is no writer's. */
const MOST_SCALE = 400;

/** The Arrow type that a leaf's SchemaElement stands for. An unknown annotation is passed over. */
export function leafType(element: Struct, hint: Hint | undefined): ArrowType {
  const { field_1: physical, field_2: width, field_6: old, field_10: logical = {} } = element;
  if (logical.field_11) return { typeId: ID.null, name: "Null" };
  if (
    (logical.field_5 || old === OLD.decimal) &&
    ![PHYSICAL.bool, PHYSICAL.i96, PHYSICAL.f32, PHYSICAL.f64].includes(physical)
  ) {
    const { field_1: scale = element.field_7 ?? 0, field_2: precision = element.field_8 } =
      logical.field_5 ?? {};
    if (!(Number.isInteger(scale) && Math.abs(scale) <= MOST_SCALE)) {
      throw new SyntaxError(`a decimal has a scale of ${scale}`);
    }
    return { typeId: ID.decimal, name: "Decimal", precision, scale, bitWidth: 32 };
  }
  switch (physical) {
    case PHYSICAL.bool:
      return { typeId: ID.bool, name: "Bool" };
    case PHYSICAL.i32:
    case PHYSICAL.i64:
      return wholeType(physical === PHYSICAL.i32 ? 32 : 64, old, logical, hint);
    case PHYSICAL.i96:
      return timeType(ID.timestamp, UNIT.microsecond);
    case PHYSICAL.f32:
      return { typeId: ID.float, name: "Float32", precision: 1 };
    case PHYSICAL.f64:
      return { typeId: ID.float, name: "Float64", precision: 2 };
    case PHYSICAL.bytes: {
      const text = logical.field_1 || logical.field_4 || logical.field_12 ||
        OLD.text.includes(old) ||
        [ID.utf8, ID.largeUtf8, ID.utf8View].includes(hint?.typeId as never);
      return text ? { typeId: ID.utf8, name: "Utf8" } : { typeId: ID.binary, name: "Binary" };
    }
    case PHYSICAL.fixed:
      if (logical.field_15 && width === 2) {
        return { typeId: ID.float, name: "Float16", precision: 0 };
      }
      if (old === OLD.interval) return { typeId: INTERVAL_ID, name: "Interval" };
      return { typeId: ID.fixedBinary, name: `FixedSizeBinary[${width}]`, byteWidth: width };
    default:
      throw new SyntaxError(`a column has the unknown type ${physical}`);
  }
}

function wholeType(bits: 32 | 64, old: number, logical: Struct, hint: Hint | undefined): ArrowType {
  const time = timeTypeOf(old, logical, hint);
  if (time !== undefined) {
    if (time.bitWidth === bits) return time;
    // A hint may be left from before another program changed the column.
    if (timeTypeOf(old, logical, undefined)) throw new SyntaxError(`${time.name} has ${bits} bits`);
  }
  let { field_1: bitWidth = bits, field_2: isSigned = true } = logical.field_10 ?? {};
  if (!logical.field_10 && old >= OLD.unsigned && old < OLD.signed + 4) {
    [bitWidth, isSigned] = [8 << (old - OLD.unsigned) % 4, old >= OLD.signed];
  }
  if (!(bits === 64 ? [64] : [8, 16, 32]).includes(bitWidth)) {
    throw new SyntaxError(`an integer of ${bitWidth} bits is stored in ${bits}`);
  }
  return { typeId: ID.int, name: `${isSigned ? "Int" : "Uint"}${bitWidth}`, isSigned, bitWidth };
}

function timeTypeOf(old: number, logical: Struct, hint: Hint | undefined): ArrowType | undefined {
  const clock: Struct | undefined = logical.field_7 ?? logical.field_8;
  if (clock !== undefined) {
    const unit = [1, 2, 3].find((unit) => clock.field_2[`field_${unit}`]);
    return unit === undefined
      ? undefined
      : timeType(logical.field_7 ? ID.time : ID.timestamp, unit);
  }
  if (logical.field_6 || old === OLD.date) return timeType(ID.date, 0);
  if (old >= OLD.times && old < OLD.unsigned) {
    return timeType(old < OLD.times + 2 ? ID.time : ID.timestamp, 1 + (old - OLD.times) % 2);
  }
  const hinted = [ID.date, ID.time, ID.timestamp, ID.duration].includes(hint?.typeId as never);
  return hinted && hint!.parameter! <= UNIT.nanosecond
    ? timeType(hint!.typeId, hint!.parameter!)
    : undefined;
}

function timeType(typeId: number, unit: number): ArrowType {
  if (typeId === ID.date) {
    const bitWidth = unit === 0 ? 32 : 64;
    return {
      typeId,
      name: `Date${bitWidth}<${unit === 0 ? "DAY" : "MILLISECOND"}>`,
      unit,
      bitWidth,
    };
  }
  const bitWidth = typeId === ID.time && unit <= UNIT.millisecond ? 32 : 64;
  const kind = typeId === ID.time
    ? `Time${bitWidth}`
    : typeId === ID.duration
    ? "Duration"
    : "Timestamp";
  return { typeId, name: `${kind}<${UNIT_NAMES[unit]}>`, unit, bitWidth };
}
