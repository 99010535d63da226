import { callExpr, type Expr as Node, literalExpr } from "../../plan/expr.ts";
import { compileDateFormat } from "../../plan/semantics/date_format.ts";
import { argumentError, checkText, checkWhole } from "../../plan/typing/arguments.ts";
import { ifElse, operand, test } from "../../plan/typing/build.ts";
import { conversionOptions } from "../../plan/typing/cast.ts";
import { dateOf, intOp } from "../../plan/typing/clock.ts";
import { convert } from "../../plan/typing/convert.ts";
import { INTEGER, TEXT } from "../../plan/typing/families.ts";
import { isConstant } from "../../plan/typing/literals.ts";
import { concatText, position, substring, textCall } from "../../plan/typing/text.ts";
import { fromLocal, toLocal } from "../../plan/typing/zones.ts";
import type { Expr } from "../expr.ts";
import type { Binary, Numeric, Operand, Plain, Result, Typed, Unary } from "../types/operands.ts";
import { method, ofOperands } from "./calls.ts";
import type { ZoneOptions } from "./dates.ts";
import type { InvalidOptions } from "./logic.ts";

type Text = string | null;
type Pad = <A extends string | null>(
  this: Typed<A>,
  width: number,
  filler?: string,
) => Expr<Result<string, A>>;
type Parser = (
  this: Typed<Text>,
  format: string,
  options?: InvalidOptions & ZoneOptions,
) => Expr<Date | null>;

/** The widest that text is padded. */
const MAX_WIDTH = 10_000;

/** A copy without the flags that make a RegExp remember where it stopped. */
export function patternOf(action: string, pattern: unknown): RegExp {
  if (!(pattern instanceof RegExp)) throw argumentError(action, "a RegExp", pattern);
  return new RegExp(pattern.source, pattern.flags.replace(/[gy]/g, ""));
}

function pad(name: "padStart" | "padEnd", expr: Node, size: unknown, given: unknown): Node {
  const action = `use ${name}`, subject = operand(action, TEXT, expr);
  const width = checkWhole(action, "the width", size, 0, MAX_WIDTH);
  const points = Array.from(checkText(action, "the filler", given));
  if (points.length === 0 || width === 0) return subject;
  const most = Array.from({ length: width }, (_, i) => points[i % points.length]).join("");
  const lacking = intOp("sub", literalExpr(width, "int"), textCall("length", [subject]));
  const padding = substring(literalExpr(most, "string"), [literalExpr(0, "int"), lacking]);
  return name === "padStart" ? concatText(padding, [subject]) : concatText(subject, [padding]);
}

function replacePattern(text: Node, pattern: RegExp, by: Node): Node {
  const action = "use replace";
  const args = [text, by].map((arg) => operand(action, TEXT, arg));
  return callExpr("replace", "string", args, { pattern: patternOf(action, pattern) });
}

function constantText(expr: Node): string | undefined {
  return expr.kind === "literal" && typeof expr.value === "string" ? expr.value : undefined;
}

/** Between constants, `$&` and its kin mean what they do in JavaScript. Text from data stays text. */
function replaceText(text: Node, find: Node, by: Node): Node {
  const found = constantText(find);
  if (found === undefined || !/\$[$&`']/.test(constantText(by) ?? "")) {
    return textCall("replace", [text, find, by]);
  }
  return replacePattern(text, new RegExp(found.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "u"), by);
}

function parseTime(
  op: "parseDate" | "parseTimestamp",
  text: Node,
  given: unknown,
  options: unknown,
): Node {
  const action = `use ${op}`;
  const format = checkText(action, "a format", given);
  // An unknown directive is refused now, not when the query runs.
  compileDateFormat(format);
  const [settings, zone] = conversionOptions(action, options);
  const parse = (op: "parseDate" | "parseTimestamp"): Node =>
    callExpr(op, op === "parseDate" ? "date" : "timestamp", [operand(action, TEXT, text)], {
      format,
      ...settings,
    });
  // Text that states its offset is an instant already.
  if (zone === undefined || !format.replaceAll("%%", "").includes("%z")) {
    return fromLocal(parse(op), zone);
  }
  return op === "parseDate" ? dateOf(toLocal(parse("parseTimestamp"), zone)) : parse(op);
}

/** Text, with positions counted in code points from 0. */
export class TextMethods {
  /** In lower case. */
  readonly lower: Unary<string, string> = ofOperands((text) => textCall("lower", [text]));

  /** In upper case. */
  readonly upper: Unary<string, string> = ofOperands((text) => textCall("upper", [text]));

  /** Without white space at either end. */
  readonly trim: Unary<string, string> = ofOperands((text) => textCall("trim", [text]));

  /** Whether it starts with the given text. */
  readonly startsWith: Binary<string | Uint8Array, string | Uint8Array, boolean> = ofOperands((
    text,
    part,
  ) => textCall("startsWith", [text, part]));

  /** Whether it ends with the given text. */
  readonly endsWith: Binary<string | Uint8Array, string | Uint8Array, boolean> = ofOperands((
    text,
    part,
  ) => textCall("endsWith", [text, part]));

  /** The text followed by `parts`. Those of other types are cast to text. */
  readonly concat: <A extends Text, B extends readonly Operand<Plain>[]>(
    this: Typed<A>,
    ...parts: B
  ) => Expr<Result<string, A, B[number]>> = method(
    Infinity,
    (text, parts, { node }) => concatText(text, parts.map(node)),
  );

  /** From `start` up to `end`, or to the end of the text. */
  readonly substring: <
    A extends Text,
    B extends Operand<Numeric>,
    C extends Operand<Numeric> = number,
  >(
    this: Typed<A>,
    start: B,
    end?: C,
  ) => Expr<Result<string, A, B | C>> = method(
    2,
    (text, [start, end], { node }) =>
      substring(text, (end === undefined ? [start] : [start, end]).map(node)),
  );

  /**
   * From `start` up to `end`, or to the end of the text. Negative positions count from the end.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ file: ["a.csv", "b.json"] });
   * console.log(await data.derive((c) => ({ tail: c.file.slice(-3) })).collect());
   * ```
   */
  readonly slice: <A extends Text, B extends Operand<Numeric>, C extends Operand<Numeric> = number>(
    this: Typed<A>,
    start: B,
    end?: C,
  ) => Expr<Result<string, A, B | C>> = method(2, (expr, [from, to], { action, node }) => {
    const given = (to === undefined ? [from] : [from, to]).map(node);
    const subject = operand(action, TEXT, expr);
    const length = textCall("length", [subject]);
    const [start, end] = given.map((bound) => {
      const at = convert(action, operand(action, INTEGER, bound), "int");
      if (isConstant(at)) return at.value as number < 0 ? intOp("add", length, at) : at;
      return ifElse(test("lt", at, literalExpr(0, "int")), intOp("add", length, at), at);
    });
    if (end === undefined) return substring(subject, [start]);
    // `substring` would swap bounds that are the wrong way round.
    if (isConstant(start) && isConstant(end)) {
      return substring(subject, [start, end.value < start.value ? start : end]);
    }
    return substring(subject, [start, ifElse(test("lt", end, start), start, end)]);
  });

  /**
   * With `filler`, a space by default, repeated before it up to `width` code points in all.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ zip: ["501", "90210"] });
   * console.log(await data.derive((c) => ({ zip: c.zip.padStart(5, "0") })).collect());
   * ```
   */
  readonly padStart: Pad = method(
    2,
    (self, [width, filler = " "]) => pad("padStart", self, width, filler),
  );

  /**
   * With `filler`, a space by default, repeated after it up to `width` code points in all.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ name: ["Al", "Barbara"] });
   * console.log(await data.derive((c) => ({ name: c.name.padEnd(8, ".") })).collect());
   * ```
   */
  readonly padEnd: Pad = method(
    2,
    (self, [width, filler = " "]) => pad("padEnd", self, width, filler),
  );

  /** Whether `pattern` matches anywhere. */
  readonly matches: <A extends Text>(this: Typed<A>, pattern: RegExp) => Expr<Result<boolean, A>> =
    method(1, (text, [pattern], { action }) => {
      const options = { pattern: patternOf(action, pattern) };
      return callExpr("matches", "bool", [operand(action, TEXT, text)], options);
    });

  /** The text with every match of `find` replaced. */
  readonly replace: <A extends Text, B extends Operand<string> | RegExp, C extends Operand<string>>(
    this: Typed<A>,
    find: B,
    by: C,
  ) => Expr<Result<string, A, B | C>> = method(
    2,
    (text, [find, by], { node }) =>
      find instanceof RegExp
        ? replacePattern(text, find, node(by))
        : replaceText(text, node(find), node(by)),
  );

  /** A group (1 by default, 0 for the whole) of the first match, or missing. */
  readonly extract: (this: Typed<Text>, pattern: RegExp, group?: number) => Expr<Text> = method(
    2,
    (text, [given, group = 1], { action }) => {
      const pattern = patternOf(action, given);
      // An empty first alternative matches at once, with an entry for every group.
      const groups = new RegExp(`|${pattern.source}`, pattern.flags).exec("")!.length - 1;
      const index = checkWhole(action, "the group", group, 0, Number.MAX_SAFE_INTEGER);
      if (index > groups) {
        throw new RangeError(
          `Cannot ${action}: ${pattern} has no group ${index}; 0 is the whole match`,
        );
      }
      return callExpr("extract", "string", [operand(action, TEXT, text)], { pattern, index });
    },
  );

  /**
   * Part number `index` between separators, or missing if there is none. -1 is the last.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ path: ["2024/03/rain.csv"] });
   * console.log(await data.derive((c) => ({ name: c.path.splitPart("/", -1) })).collect());
   * ```
   */
  readonly splitPart: (
    this: Typed<Text>,
    separator: Operand<string>,
    index: Operand<Numeric>,
  ) => Expr<Text> = ofOperands((text, separator, index) => {
    const action = "use splitPart";
    const strings = [text, separator].map((arg) => operand(action, TEXT, arg));
    return callExpr("splitPart", "string", [...strings, position(action, index)]);
  });

  /** The date that the text gives in a format such as `%d/%m/%Y`. */
  readonly parseDate: Parser = method(
    2,
    (text, [format, options]) => parseTime("parseDate", text, format, options),
  );

  /** The timestamp that the text gives in a format such as `%d/%m/%Y %H:%M`. */
  readonly parseTimestamp: Parser = method(
    2,
    (text, [format, options]) => parseTime("parseTimestamp", text, format, options),
  );
}
