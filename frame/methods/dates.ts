import { quote } from "../../columns/show_value.ts";
import { MICROS_PER_DAY } from "../../columns/types.ts";
import { callExpr, type Expr as Node, literalExpr } from "../../plan/expr.ts";
import { checkText } from "../../plan/typing/arguments.ts";
import {
  balanced,
  caseExpr,
  type Family,
  ifElse,
  operand,
  pick,
  safeCast,
  test,
} from "../../plan/typing/build.ts";
import {
  bigOp,
  dateOf,
  daysOf,
  daysSinceMonday,
  intOp,
  MICROS,
  microsOf,
  partOf,
} from "../../plan/typing/clock.ts";
import { TEMPORAL, WITH_CLOCK } from "../../plan/typing/families.ts";
import { offsetAt, toLocal, type Zone, zoneOption } from "../../plan/typing/zones.ts";
import type { Expr } from "../expr.ts";
import type { Result, Typed } from "../types/operands.ts";
import { method } from "./calls.ts";

/** Whose clock and calendar to use. A date or a time of day is the same in every zone. */
export interface ZoneOptions {
  /** A name such as `"America/New_York"`, or an offset such as `"+05:30"`. UTC by default. */
  readonly zone?: string;
}

/** A date or timestamp, or a time of day. */
export type Clocked = Date | string;
type Field<In> = <A extends In | null>(
  this: Typed<A>,
  options?: ZoneOptions,
) => Expr<Result<number, A>>;

function daysSinceNewYear(date: Node): Node {
  const one = literalExpr(1, "i32");
  const newYear = callExpr("makeDate", "date", [partOf("year", date), one, one]);
  return intOp("sub", daysOf(date), daysOf(newYear));
}

/** An ISO week belongs to the year of its Thursday. */
function thursdayOf(date: Node): Node {
  const days = daysOf(date);
  return safeCast(
    safeCast(intOp("add", intOp("sub", days, daysSinceMonday(days)), 3), "i32"),
    "date",
  );
}

function within(whole: bigint, unit: bigint): (time: Node) => Node {
  return (time) => bigOp("intDiv", bigOp("mod", microsOf(time), whole), unit);
}

/** Each field of a date. */
const DATE_FIELDS = {
  year: (date: Node): Node => partOf("year", date),
  quarter: (date: Node): Node => intOp("intDiv", intOp("add", partOf("month", date), 2), 3),
  month: (date: Node): Node => partOf("month", date),
  isoWeek: (date: Node): Node =>
    intOp("add", intOp("intDiv", daysSinceNewYear(thursdayOf(date)), 7), 1),
  dayOfYear: (date: Node): Node => intOp("add", daysSinceNewYear(date), 1),
  day: (date: Node): Node => partOf("day", date),
  weekday: (date: Node): Node => intOp("add", daysSinceMonday(daysOf(date)), 1),
};

const CLOCK_FIELDS = {
  hour: within(MICROS_PER_DAY, MICROS.hour),
  minute: within(MICROS.hour, MICROS.minute),
  second: within(MICROS.minute, MICROS.second),
};

type DateField = keyof typeof DATE_FIELDS | keyof typeof CLOCK_FIELDS;
function dateField(name: DateField, expr: Node, zone?: Zone): Node {
  const local = (family: Family): Node => toLocal(operand(`use ${name}`, family, expr), zone);
  const value = name === "hour" || name === "minute" || name === "second"
    ? CLOCK_FIELDS[name](local(WITH_CLOCK))
    : DATE_FIELDS[name](dateOf(local(TEMPORAL)));
  return safeCast(value, "i32");
}

function field<Signature>(name: DateField): Signature {
  return method(
    1,
    (self, [options], { action }) => dateField(name, self, zoneOption(action, options)),
  );
}

const MONTH_NAMES =
  "January February March April May June July August September October November December".split(
    " ",
  );
const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
const SHORTHANDS: Readonly<Record<string, string>> = {
  "%F": "%Y-%m-%d",
  "%T": "%H:%M:%S",
  "%R": "%H:%M",
};

/** Part of the result: constant text, computed text, or the one of `texts` at `index`. */
type Piece = string | Node | { readonly index: Node; readonly texts: readonly string[] };

/** The local time, and the seconds by which it is ahead of UTC. */
type Directive = (local: Node, offset: Node) => Piece | Piece[];

const text = (value: string): Node => literalExpr(value, "string");
const digits = (value: Node): Node => callExpr("format", "string", [value]);
const two = (value: number): string => String(value).padStart(2, "0");

function table(index: Node, length: number, spell: (value: number) => string): Piece {
  return { index, texts: Array.from({ length }, (_, value) => spell(value)) };
}

/** A field from 0 up to `length`, spelt by table. */
function spelt(name: DateField, length: number, spell: (value: number) => string = two): Directive {
  return (local) => table(dateField(name, local), length, spell);
}

/** At least four digits, after a minus sign for a year before 0. */
function year(value: Node): Piece[] {
  const size = callExpr("abs", "int", [safeCast(value, "int")]);
  const below = (of: Node, bound: number): Node => test("lt", of, literalExpr(bound, of.type));
  const whole = (count: number): Node => literalExpr(count, "i32");
  const zeros = caseExpr(
    [10, 100, 1000].map((bound, i) => ({ test: below(size, bound), value: whole(3 - i) })),
    whole(0),
  );
  const index = intOp("add", zeros, ifElse(below(value, 0), whole(4), whole(0)));
  return [table(index, 8, (i) => (i < 4 ? "" : "-") + "0".repeat(i % 4)), digits(size)];
}

function fraction(local: Node): Piece[] {
  const micros = bigOp("mod", microsOf(local), MICROS.second);
  return (["intDiv", "mod"] as const).map((op) =>
    table(bigOp(op, micros, 1000n), 1000, (value) => String(value).padStart(3, "0"))
  );
}

function utcOffset(_: Node, offset: Node): Piece[] {
  const minutes = intOp("intDiv", callExpr("abs", "int", [safeCast(offset, "int")]), 60);
  return [
    { index: test("lt", offset, literalExpr(0, "i32")), texts: ["+", "-"] },
    table(intOp("intDiv", minutes, 60), 24, two),
    table(intOp("mod", minutes, 60), 60, two),
  ];
}

const twelve = (hour: number): number => (hour + 11) % 12 + 1;

const DIRECTIVES: Readonly<Record<string, Directive>> = {
  "%Y": (local) => year(dateField("year", local)),
  "%G": (local) => year(dateField("year", thursdayOf(dateOf(local)))),
  "%y": (local) => table(intOp("mod", dateField("year", local), 100), 100, two),
  "%m": spelt("month", 13),
  "%-m": spelt("month", 13, String),
  "%b": spelt("month", 13, (month) => MONTH_NAMES.at(month - 1)!.slice(0, 3)),
  "%B": spelt("month", 13, (month) => MONTH_NAMES.at(month - 1)!),
  "%V": spelt("isoWeek", 54),
  "%j": spelt("dayOfYear", 367, (day) => String(day).padStart(3, "0")),
  "%d": spelt("day", 32),
  "%-d": spelt("day", 32, String),
  "%e": spelt("day", 32, (day) => String(day).padStart(2)),
  "%u": spelt("weekday", 8, String),
  "%a": spelt("weekday", 8, (day) => WEEKDAYS.at(day - 1)!.slice(0, 3)),
  "%A": spelt("weekday", 8, (day) => WEEKDAYS.at(day - 1)!),
  "%H": spelt("hour", 24),
  "%-H": spelt("hour", 24, String),
  "%I": spelt("hour", 24, (hour) => two(twelve(hour))),
  "%-I": spelt("hour", 24, (hour) => String(twelve(hour))),
  "%p": spelt("hour", 24, (hour) => hour < 12 ? "AM" : "PM"),
  "%M": spelt("minute", 60),
  "%S": spelt("second", 60),
  "%f": fraction,
  "%z": utcOffset,
  "%%": () => "%",
};

/** Constant text goes into the table beside it, which saves a pass over the rows. */
function joined(pieces: readonly Piece[]): Node[] {
  const merged: Piece[] = [];
  const isTable = (piece?: Piece): piece is Extract<Piece, { texts: unknown }> =>
    typeof piece === "object" && "texts" in piece;
  for (const piece of pieces) {
    const last = merged.at(-1);
    if (typeof piece === "string" && isTable(last)) {
      merged.splice(-1, 1, { ...last, texts: last.texts.map((it) => it + piece) });
    } else if (typeof last === "string" && isTable(piece)) {
      merged.splice(-1, 1, { ...piece, texts: piece.texts.map((it) => last + it) });
    } else merged.push(piece);
  }
  return merged.map((piece) =>
    typeof piece === "string"
      ? text(piece)
      : isTable(piece)
      ? pick(piece.index, piece.texts, "string")
      : piece
  );
}

/** The fields of dates, timestamps and times of day, as numbers or as text. */
export class DateMethods {
  /** The year. */
  readonly year: Field<Date> = field("year");

  /**
   * The quarter of the year, from 1.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.quarter() })).collect());
   * ```
   */
  readonly quarter: Field<Date> = field("quarter");

  /** The month, from 1. */
  readonly month: Field<Date> = field("month");

  /**
   * The week of ISO 8601, from 1 to 53. Week 1 holds the year's first Thursday.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.isoWeek() })).collect());
   * ```
   */
  readonly isoWeek: Field<Date> = field("isoWeek");

  /**
   * The day of the year, from 1.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.dayOfYear({ zone: "America/New_York" }) })).collect());
   * ```
   */
  readonly dayOfYear: Field<Date> = field("dayOfYear");

  /** The day of the month, from 1. */
  readonly day: Field<Date> = field("day");

  /** The hour, from 0 to 23. */
  readonly hour: Field<Clocked> = field("hour");

  /** The minute of the hour. */
  readonly minute: Field<Clocked> = field("minute");

  /** The whole second of the minute. */
  readonly second: Field<Clocked> = field("second");

  /** Monday 1 to Sunday 7. */
  readonly weekday: Field<Date> = field("weekday");

  /**
   * As text, by a pattern such as `%d/%m/%Y`.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.format("%a %-d %b %Y, %H:%M") })).collect());
   * ```
   */
  readonly format: <A extends Clocked | null>(
    this: Typed<A>,
    pattern: string,
    options?: ZoneOptions,
  ) => Expr<Result<string, A>> = method(2, (expr, [given, options], { action }) => {
    const zone = zoneOption("use format", options);
    const time = operand(action, WITH_CLOCK, expr);
    const pattern = checkText(action, "a pattern", given).replace(
      /%./g,
      (it) => SHORTHANDS[it] ?? it,
    );
    const local = toLocal(time, zone);
    const offset = local === time ? literalExpr(0, "i32") : offsetAt(time, zone!);
    const pieces = (pattern.match(/%-?.?|[^%]+/gsu) ?? [""]).flatMap((token) => {
      if (token[0] !== "%") return token;
      if (Object.hasOwn(DIRECTIVES, token)) return DIRECTIVES[token](local, offset);
      const known = [...Object.keys(DIRECTIVES), ...Object.keys(SHORTHANDS)].join(" ");
      throw new SyntaxError(`Cannot ${action}: ${quote(token)} is not one of ${known}`);
    });
    const whole = balanced(joined(pieces), (a, b) => callExpr("concat", "string", [a, b]));
    // A pattern that reads no field must still be missing with its operand.
    const readsField = /%[^%z]/.test(pattern.replaceAll("%%", ""));
    return readsField ? whole : ifElse(test("isMissing", time), literalExpr(null, "string"), whole);
  });
}
