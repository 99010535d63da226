import { quote } from "../../columns/show_value.ts";
import { callExpr, type Expr, literalExpr } from "../expr.ts";
import { checkText } from "./arguments.ts";
import { balanced, caseExpr, ifElse, operand, pick, safeCast, test } from "./build.ts";
import { bigOp, dateOf, intOp, MICROS, microsOf } from "./clock.ts";
import { type DateField, dateField, thursdayOf, WITH_CLOCK } from "./dates.ts";
import { offsetAt, toLocal, type Zone } from "./zones.ts";

const MONTHS =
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
type Piece = string | Expr | { readonly index: Expr; readonly texts: readonly string[] };

/** The local time, and the seconds by which it is ahead of UTC. */
type Directive = (local: Expr, offset: Expr) => Piece | Piece[];

const text = (value: string): Expr => literalExpr(value, "string");
const digits = (value: Expr): Expr => callExpr("format", "string", [value]);
const two = (value: number): string => String(value).padStart(2, "0");

function table(index: Expr, length: number, spell: (value: number) => string): Piece {
  return { index, texts: Array.from({ length }, (_, value) => spell(value)) };
}

/** A field from 0 up to `length`, spelt by table. */
function field(name: DateField, length: number, spell: (value: number) => string = two): Directive {
  return (local) => table(dateField(name, local), length, spell);
}

/** At least four digits, after a minus sign for a year before 0. */
function year(value: Expr): Piece[] {
  const size = callExpr("abs", "int", [safeCast(value, "int")]);
  const below = (of: Expr, bound: number): Expr => test("lt", of, literalExpr(bound, of.type));
  const whole = (count: number): Expr => literalExpr(count, "i32");
  const zeros = caseExpr(
    [10, 100, 1000].map((bound, i) => ({ test: below(size, bound), value: whole(3 - i) })),
    whole(0),
  );
  const index = intOp("add", zeros, ifElse(below(value, 0), whole(4), whole(0)));
  return [table(index, 8, (i) => (i < 4 ? "" : "-") + "0".repeat(i % 4)), digits(size)];
}

function fraction(local: Expr): Piece[] {
  const micros = bigOp("mod", microsOf(local), MICROS.second);
  return (["intDiv", "mod"] as const).map((op) =>
    table(bigOp(op, micros, 1000n), 1000, (value) => String(value).padStart(3, "0"))
  );
}

function utcOffset(_: Expr, offset: Expr): Piece[] {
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
  "%m": field("month", 13),
  "%-m": field("month", 13, String),
  "%b": field("month", 13, (month) => MONTHS.at(month - 1)!.slice(0, 3)),
  "%B": field("month", 13, (month) => MONTHS.at(month - 1)!),
  "%V": field("isoWeek", 54),
  "%j": field("dayOfYear", 367, (day) => String(day).padStart(3, "0")),
  "%d": field("day", 32),
  "%-d": field("day", 32, String),
  "%e": field("day", 32, (day) => String(day).padStart(2)),
  "%u": field("weekday", 8, String),
  "%a": field("weekday", 8, (day) => WEEKDAYS.at(day - 1)!.slice(0, 3)),
  "%A": field("weekday", 8, (day) => WEEKDAYS.at(day - 1)!),
  "%H": field("hour", 24),
  "%-H": field("hour", 24, String),
  "%I": field("hour", 24, (hour) => two(twelve(hour))),
  "%-I": field("hour", 24, (hour) => String(twelve(hour))),
  "%p": field("hour", 24, (hour) => hour < 12 ? "AM" : "PM"),
  "%M": field("minute", 60),
  "%S": field("second", 60),
  "%f": fraction,
  "%z": utcOffset,
  "%%": () => "%",
};

/** Constant text goes into the table beside it, which saves a pass over the rows. */
function joined(pieces: readonly Piece[]): Expr[] {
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

export function formatDate(expr: Expr, given: unknown, zone?: Zone): Expr {
  const action = "use format", time = operand(action, WITH_CLOCK, expr);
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
}
