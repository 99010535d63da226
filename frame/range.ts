import { columnOfValues } from "../columns/from_values.ts";
import { columnOfScalars } from "../columns/scalars.ts";
import { MICROS_PER_DAY } from "../columns/types.ts";
import { argumentError, checkOptions, checkWhole } from "../plan/typing/arguments.ts";
import { checkUnit, isClockUnit, MICROS, type TimeUnit } from "../plan/typing/clock.ts";
import {
  adopt,
  besideType,
  type Constant,
  isConstant,
  isTemporal,
  literalOf,
} from "../plan/typing/literals.ts";
import { zoneNamed } from "../plan/typing/zones.ts";
import { host } from "../platform/host.ts";
import { Column } from "./column.ts";
import type { ZoneOptions } from "./methods/dates.ts";

const ACTION = "make a range";
const MAX_LENGTH = 2 ** 31 - 1;

function checkLength(length: number): number {
  if (length <= MAX_LENGTH) return Math.max(0, length);
  throw new RangeError(`Cannot ${ACTION}: it would have ${length} values, more than ${MAX_LENGTH}`);
}

function numbers(start: number, end: unknown, step: unknown): Column {
  for (const [what, value] of Object.entries({ start, end, step })) {
    if (!Number.isFinite(value)) {
      throw argumentError(ACTION, `the ${what} as a finite number`, value);
    }
  }
  if (step === 0) throw new RangeError(`Cannot ${ACTION}: the step is 0`);
  const [last, by] = [end, step] as number[];
  let length = checkLength(Math.ceil((last - start) / by));
  // Rounding may carry the quotient past a whole number, and so the last value on to the end.
  if (length > 0 && (last - (start + (length - 1) * by)) / by <= 1e-10) length--;
  const ends = [start, by, start + (length - 1) * by];
  const type = ends.every((it) => it === (it | 0))
    ? "i32"
    : ends.every(Number.isSafeInteger)
    ? "int"
    : "f64";
  const values = type === "i32" ? new Int32Array(length) : new Float64Array(length);
  for (let i = 0; i < length; i++) values[i] = start + i * by;
  return new Column(columnOfValues(values, type));
}

function momentOf(given: unknown): Constant {
  const moment = besideType(ACTION, literalOf(ACTION, given), "date");
  if (isConstant(moment) && isTemporal(moment.type)) return moment;
  throw argumentError(ACTION, "both ends as numbers, or as dates", given);
}

function moments(start: unknown, end: unknown, step: unknown, options: unknown): Column {
  if (!Array.isArray(step) || step.length !== 2) {
    throw argumentError(ACTION, 'the step as a count and a unit, such as [1, "month"]', step);
  }
  const count = checkWhole(ACTION, "the step", step[0], -MAX_LENGTH, MAX_LENGTH);
  if (count === 0) throw new RangeError(`Cannot ${ACTION}: the step is 0`);
  const unit = checkUnit(ACTION, step[1]),
    { zone = "UTC" } = checkOptions(ACTION, options, ["zone"]);
  const isZoned = zoneNamed(ACTION, zone) !== undefined, ends = [momentOf(start), momentOf(end)];
  const [first, last] = ends.map((moment) => {
    const instant = new (host.temporal().Instant)(
      adopt(moment, "timestamp")!.value as bigint * 1000n,
    );
    if (moment.type !== "date") return instant.toZonedDateTimeISO(zone as string);
    return instant.toZonedDateTimeISO("UTC").toPlainDate().toZonedDateTime(zone as string);
  });
  const microsOf = (time: Temporal.ZonedDateTime): bigint => time.epochNanoseconds / 1000n;
  const from = microsOf(first), span = microsOf(last) - from;
  if (isClockUnit(unit)) {
    const by = MICROS[unit] * BigInt(count);
    const values = new BigInt64Array(
      checkLength(Number((span + by - (count > 0 ? 1n : -1n)) / by)),
    );
    for (let i = 0, at = from; i < values.length; i++, at += by) values[i] = at;
    return new Column(columnOfValues(values, "timestamp"));
  }
  // Each value is counted from the first, so that a 31st is not lost to February.
  const values: bigint[] = [];
  for (let steps = 0;; steps += count) {
    const at = microsOf(
      first.add(unit === "quarter" ? { months: 3 * steps } : { [`${unit}s`]: steps }),
    );
    if (count > 0 ? at - from >= span : at - from <= span) break;
    values.push(at);
  }
  if (isZoned || adopt(ends[0], "date") === undefined) {
    return new Column(columnOfScalars(values, "timestamp"));
  }
  return new Column(columnOfScalars(values.map((at) => Number(at / MICROS_PER_DAY)), "date"));
}

/**
 * The numbers from `start` up to `end`, which is left out, by `step` (1 by default).
 *
 * @example
 * ```ts
 * import { fromColumns, range } from "lacuna";
 *
 * console.log(fromColumns({ even: range(0, 10, 2) }));
 * ```
 */
export function range(start: number, end: number, step?: number): Column<number>;
/**
 * The moments from `start` up to `end`, which is left out, a day apart by default. They are dates if
 * all are midnights in UTC by their start and unit, and otherwise timestamps.
 *
 * @example
 * ```ts
 * import { fromColumns, range } from "lacuna";
 *
 * console.log(fromColumns({ month: range("2024-01-01", "2025-01-01", [1, "month"]) }));
 * ```
 */
export function range(
  start: Date | string,
  end: Date | string,
  step?: readonly [count: number, unit: TimeUnit],
  options?: ZoneOptions,
): Column<Date>;
export function range(start: unknown, end: unknown, step?: unknown, options?: unknown): Column {
  if (typeof start === "number") return numbers(start, end, step ?? 1);
  return moments(start, end, step ?? [1, "day"], options);
}
