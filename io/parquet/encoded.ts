import { ID } from "../../columns/arrow/arrow_types.ts";
import { isPeriod } from "../../columns/arrow/decode_periods.ts";
import { quote } from "../../columns/show_value.ts";
import { formatType, INTEGER_RANGE, isInteger } from "../../columns/types.ts";
import type { Encoded, HostOnly } from "../../plan/engine.ts";
import type { Schema } from "../../plan/plan.ts";
import { CODEC } from "./codecs.ts";
import { PHYSICAL, UNIT } from "./leaf_types.ts";
import { ENCODING } from "./pages.ts";
import type { Part, Piece, Wanted } from "./pieces.ts";
import type { Node } from "./schema.ts";

/** The pieces of a scan, for a device to decode. They hold the rows that the host would give. */
export interface EncodedParquet extends Encoded {
  readonly format: "parquet";
  readonly columns: readonly (Wanted & { readonly blank: boolean })[];
  readonly pieces: readonly Piece[];
  /** The rows of the files, the skipped ones included. */
  readonly total: number;
  readonly hostWork: readonly string[];
}

/** How a stored number becomes a value of its column's type. */
export interface Conversion {
  /** Of a 32-bit word, how many low bits count, and whether they extend with their sign. */
  readonly bits: number;
  readonly signed: boolean;
  /** The host must see a number outside these, as a signed one of 64 bits. */
  readonly range: readonly [least: bigint, most: bigint];
  readonly step: "none" | "millis" | "nanos" | "exactNanos" | "fraction";
  /** What a fraction is divided by. */
  readonly divisor: number;
}

export const DEVICE_CODECS: readonly number[] = [CODEC.none, CODEC.snappy, CODEC.lz4];
/** Decimals of up to 15 digits over a power of ten up to this one give the nearest `f64`. */
const EXACT_POWER = 22, DIGITS = 10n ** 15n - 1n;
const MOST_DECIMAL_BYTES = 16;
const UNCHANGED: Conversion = {
  bits: 32,
  signed: false,
  range: INTEGER_RANGE.i64,
  step: "none",
  divisor: 1,
};

/** For a flat column, if a device can give the wanted type. Text needs no converting. */
export function conversionOf(node: Node, { type, asked }: Wanted): Conversion | undefined {
  if (node.leaf === undefined || isPeriod(node)) return undefined;
  const { physical, width } = node.leaf,
    { typeId, bitWidth = 32, isSigned = true, scale = 0, unit } = node.type;
  const whole = { ...UNCHANGED, bits: Math.min(bitWidth, 32), signed: isSigned };
  switch (typeId) {
    case ID.utf8:
    case ID.binary:
      return type === "string" ? UNCHANGED : undefined;
    case ID.bool:
      return UNCHANGED;
    case ID.float:
      return type === ["", "f32", "f64"][node.type.precision!] ? UNCHANGED : undefined;
    case ID.date:
      return type === "date" && physical === PHYSICAL.i32 ? whole : undefined;
    case ID.timestamp:
    case ID.duration:
    case ID.time: {
      const own = typeId === ID.time ? "time" : typeId === ID.duration ? "duration" : "timestamp";
      if (type === "i64" && physical === PHYSICAL.i64) return whole;
      if (type !== own || unit === UNIT.second) return undefined;
      const fine = unit === UNIT.nanosecond || physical === PHYSICAL.i96;
      const step = fine
        ? asked === own ? "nanos" : "exactNanos"
        : unit === UNIT.millisecond
        ? "millis"
        : "none";
      const day = 86_400n * 1000n ** BigInt(unit!),
        scaled = step === "millis" || physical === PHYSICAL.i96;
      return {
        ...whole,
        step,
        range: own === "time" ? [0n, day] : scaled ? INTEGER_RANGE.int : INTEGER_RANGE.i64,
      };
    }
    case ID.int:
    case ID.decimal: {
      if (width === 0 || width > MOST_DECIMAL_BYTES || scale < 0 || scale > EXACT_POWER) {
        return undefined;
      }
      if (type === "u64" && !isSigned) return whole;
      const floor = isSigned ? INTEGER_RANGE.i64[0] : 0n;
      const within = (
        least: bigint,
        most: bigint,
      ): Conversion["range"] => [
        least > floor ? least : floor,
        most < INTEGER_RANGE.i64[1] ? most : INTEGER_RANGE.i64[1],
      ];
      if (isInteger(type) && scale === 0) {
        return { ...whole, range: within(...INTEGER_RANGE[type]) };
      }
      if (type !== "f64") return undefined;
      return {
        ...whole,
        range: within(-DIGITS, DIGITS),
        step: "fraction",
        divisor: Number(`1e${scale}`),
      };
    }
    default:
      return undefined;
  }
}

/** Why the host must decode a part, as a clause. */
export function hostReason(part: Part, wanted: Wanted): string | undefined {
  if (part.kind !== "stored") return "no page stores it";
  if (conversionOf(part.node, wanted) === undefined) {
    return `the GPU cannot read ${part.node.type.name} as ${formatType(wanted.type)}`;
  }
  const prefixed = part.chunks[0].encodings >> ENCODING.deltaBytes & 1;
  const ofNumbers = prefixed && part.node.leaf!.width > 0;
  return ofNumbers ? "its values of fixed width share prefixes (DELTA_BYTE_ARRAY)" : undefined;
}

export function encodedOf(
  wanted: readonly Wanted[],
  pieces: readonly Piece[],
  { schema, total }: { schema: Schema; total: number },
): EncodedParquet | HostOnly {
  const hostWork: string[] = [], codecs = new Set<number>();
  let onDevice = wanted.length === 0 || pieces.length === 0;
  wanted.forEach((column, i) => {
    let reason: string | undefined;
    for (const { parts: { [i]: part } } of pieces) {
      const found = hostReason(part, column);
      reason ??= found;
      if (found !== undefined || part.kind !== "stored") continue;
      onDevice = true;
      codecs.add(part.chunks[0].codec);
    }
    if (reason !== undefined) hostWork.push(`decodes ${quote(column.name)}, since ${reason}`);
  });
  if (!onDevice) return { reason: "the GPU decodes none of its columns" };
  for (const [name, codec] of Object.entries(CODEC)) {
    if (codecs.has(codec) && !DEVICE_CODECS.includes(codec)) hostWork.push(`undoes ${name}`);
  }
  const blanks = new Set(schema.filter(({ blank }) => blank).map(({ name }) => name));
  const columns = wanted.map((column) => ({ ...column, blank: blanks.has(column.name) }));
  return { format: "parquet", columns, pieces, total, hostWork };
}
