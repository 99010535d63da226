import { ID } from "../../columns/arrow/arrow_types.ts";
import { isPeriod } from "../../columns/arrow/decode_periods.ts";
import type { Scalar } from "../../columns/column_data.ts";
import { decodeText, isUtf8, viewOf } from "../../columns/text/utf8.ts";
import { type DataType, isInteger, isNumber } from "../../columns/types.ts";
import { host } from "../../platform/host.ts";
import { type Bounds, order } from "../dataset/skip.ts";
import type { Footer } from "./footer.ts";
import { PHYSICAL, UNIT } from "./leaf_types.ts";
import type { Node } from "./schema.ts";

/** What a writer says of some rows of a leaf. Damage may put anything in these. */
export interface Statistics {
  readonly rows: number;
  readonly missing: unknown;
  readonly nans: unknown;
  readonly min: unknown;
  readonly max: unknown;
  /** Whether `max` may be only the start of the greatest value. */
  readonly cut?: boolean;
}

const MICROSECONDS: readonly bigint[] = [1_000_000n, 1000n, 1n];
/** Before version 6, Arrow's writer got the statistics of dictionary columns wrong. */
const OLD_ARROW = /^parquet-cpp(-arrow)? version [0-5]\./;

/** The statistics of a flat column's chunk in `group`. */
export function statisticsOf({ groups }: Footer, group: number, { leaf }: Node): Statistics {
  const { rows, details } = groups[group], stated = details[leaf!.index].field_3.field_12 ?? {};
  const { field_3: missing, field_5: max, field_6: min, field_7: exact, field_9: nans } = stated;
  return { rows, missing, nans, min, max, cut: exact === false };
}

/** What can be trusted of the statistics of a flat column that is read as `type`. */
export function boundsOf(
  footer: Footer,
  node: Node,
  type: DataType,
  statistics: Statistics,
): Bounds | undefined {
  if (node.dictionary && OLD_ARROW.test(footer.writer) || node.type.typeId === ID.null) {
    return undefined;
  }
  const { rows, missing, nans, min, max, cut } = statistics, { index, physical } = node.leaf!;
  // The format leaves the limits undefined unless the file states their order: the type's, or IEEE's.
  const ordered = footer.orders[index]?.field_1 ?? footer.orders[index]?.field_2;
  let [least, greatest] = [min, max].map((bytes) =>
    ordered && bytes instanceof Uint8Array ? limitOf(bytes, node, type) : undefined
  );
  if (cut && typeof greatest === "string") greatest += "\u{10ffff}";
  // Polars orders negative decimals above the others, and some writers do so with unsigned numbers.
  const known = least !== undefined && greatest !== undefined && !Number.isNaN(greatest) &&
    order(least, greatest) <= 0;
  const limited = min instanceof Uint8Array && min.length > 0;
  return {
    mayBeMissing: missing !== 0n && node.definition > 0,
    // A count that a limit or the schema contradicts is of no use.
    mayBePresent: missing !== BigInt(rows) || limited || node.definition === 0,
    mayBeNaN: (physical === PHYSICAL.f32 || physical === PHYSICAL.f64) && nans !== 0n,
    range: known ? [least!, greatest!] : undefined,
  };
}

/** A stored limit as a value of the column's type, if it orders as those do. */
function limitOf(bytes: Uint8Array, node: Node, type: DataType): Scalar | undefined {
  const { physical, width } = node.leaf!, { typeId, scale, unit, isSigned } = node.type;
  if (physical === PHYSICAL.bytes) {
    // A writer may cut a limit in the middle of a character, or compare decimals as bytes.
    const text = type === "string" && typeId !== ID.decimal &&
      isUtf8({ bytes, offsets: Int32Array.of(0, bytes.length) });
    return text ? decodeText(bytes) : undefined;
  }
  if (bytes.length !== width || isPeriod(node)) return undefined;
  if (typeId === ID.decimal) {
    const unscaled = integerOf(bytes, true, physical === PHYSICAL.fixed);
    if (type === "f64") return Number(`${unscaled}e${-scale!}`);
    return isInteger(type) && scale === 0 ? unscaled : undefined;
  }
  if (physical === PHYSICAL.bool) return bytes[0] === 1;
  if (physical === PHYSICAL.f32) return viewOf(bytes).getFloat32(0, true);
  if (physical === PHYSICAL.f64) return viewOf(bytes).getFloat64(0, true);
  if (physical !== PHYSICAL.i32 && physical !== PHYSICAL.i64) return undefined;

  const count = integerOf(bytes, isSigned ?? true);
  if (typeId === ID.int) return isNumber(type) ? count : undefined;
  if (typeId === ID.date) return type === "date" && physical === PHYSICAL.i32 ? count : undefined;
  if (typeId !== ID.timestamp || type !== "timestamp") return undefined;
  return unit === UNIT.nanosecond
    ? count / 1000n - BigInt(count % 1000n < 0n)
    : count * MICROSECONDS[unit!];
}

function integerOf(bytes: Uint8Array, signed: boolean, bigEndian = false): bigint {
  const value = BigInt(`0x0${host.toHex(bigEndian ? bytes : bytes.toReversed())}`);
  return signed ? BigInt.asIntN(8 * bytes.length, value) : value;
}
