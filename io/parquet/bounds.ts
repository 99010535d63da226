import { DataType as ArrowType, TimeUnit } from "apache-arrow";
import type { Scalar } from "../../columns/column_data.ts";
import { isInteger } from "../../columns/types.ts";
import type { Bounds } from "../dataset/skip.ts";
import type { ParquetColumn } from "./column.ts";
import {
  CHUNK,
  chunksOf,
  ELEMENT,
  FILE,
  type Footer,
  META,
  PHYSICAL,
  rowCountOf,
  STATISTICS,
} from "./footer.ts";
import type { Struct } from "./thrift.ts";

// The members of ColumnOrder: the type's own order, and IEEE's total order.
const KNOWN_ORDERS = [1, 2];
const MICROSECONDS = { [TimeUnit.MILLISECOND]: 1000n, [TimeUnit.MICROSECOND]: 1n };
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function boundsOf(footer: Footer, group: Struct, column: ParquetColumn): Bounds | undefined {
  const { stored, type } = column;
  if (typeof type !== "string" || stored.elements.length > 1) return undefined;
  const statistics = chunksOf(group, stored)[0].struct(CHUNK.meta).struct(META.statistics);
  const physical = stored.leaves[0].number(ELEMENT.physical);
  const missing = statistics.number(STATISTICS.missing);
  // The format leaves the limits undefined unless the file states their order.
  const order = footer.file.structs(FILE.orders)[stored.firstLeaf];
  const [least, greatest] = [STATISTICS.min, STATISTICS.max].map((id) => {
    const bytes = KNOWN_ORDERS.some((known) => order?.fields.has(known)) && statistics.bytes(id);
    const limit = bytes ? limitOf(bytes, physical, column) : undefined;
    return Number.isNaN(limit) ? undefined : limit;
  });
  return {
    mayBeMissing: missing !== 0,
    mayBePresent: missing !== rowCountOf(group),
    mayBeNaN: (physical === PHYSICAL.f32 || physical === PHYSICAL.f64) &&
      statistics.number(STATISTICS.nans) !== 0,
    range: least === undefined || greatest === undefined ? undefined : [least, greatest],
  };
}

/** A stored limit as a value of the column's type, if it orders as those do. */
function limitOf(
  bytes: Uint8Array,
  physical: number | undefined,
  { field, type }: ParquetColumn,
): Scalar | undefined {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const arrowType = field.type;
  if (ArrowType.isDecimal(arrowType)) {
    const unscaled = integerOf(bytes, true, physical !== PHYSICAL.i32 && physical !== PHYSICAL.i64);
    if (type === "f64") return Number(`${unscaled}e${-arrowType.scale}`);
    return isInteger(type) && arrowType.scale === 0 ? unscaled : undefined;
  }
  if (physical === PHYSICAL.bool) return bytes[0] === 1;
  if (physical === PHYSICAL.bytes) return type === "string" ? textOf(bytes) : undefined;
  if (physical === PHYSICAL.f32 && bytes.length === 4) return view.getFloat32(0, true);
  if (physical === PHYSICAL.f64 && bytes.length === 8) return view.getFloat64(0, true);
  if (physical !== PHYSICAL.i32 && physical !== PHYSICAL.i64) return undefined;

  if (ArrowType.isInt(arrowType)) return integerOf(bytes, arrowType.isSigned);
  if (type === "date" && physical === PHYSICAL.i32) return integerOf(bytes, true);
  if (type !== "timestamp" || !ArrowType.isTimestamp(arrowType)) return undefined;
  const count = integerOf(bytes, true);
  if (arrowType.unit === TimeUnit.SECOND) return undefined;
  if (arrowType.unit !== TimeUnit.NANOSECOND) return count * MICROSECONDS[arrowType.unit];
  return count / 1000n - BigInt(count % 1000n < 0n);
}

function integerOf(bytes: Uint8Array, signed: boolean, bigEndian = false): bigint {
  const value = BigInt(`0x0${(bigEndian ? bytes : bytes.toReversed()).toHex()}`);
  return signed ? BigInt.asIntN(8 * bytes.length, value) : value;
}

/** A writer may cut a long limit in the middle of a character. */
function textOf(bytes: Uint8Array): string | undefined {
  try {
    return decoder.decode(bytes);
  } catch {
    return undefined;
  }
}
