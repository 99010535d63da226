import { callExpr, type Expr } from "../expr.ts";
import { compileDateFormat } from "../semantics/date_format.ts";
import { argumentError, checkText, checkWhole } from "./arguments.ts";
import { balanced, operand, safeCast } from "./build.ts";
import { cast, conversionOptions } from "./cast.ts";
import { dateOf } from "./clock.ts";
import { convert } from "./convert.ts";
import { INTEGER, SCALAR, TEXT } from "./families.ts";
import { fromLocal, toLocal } from "./zones.ts";

const RESULTS = {
  lower: "string",
  upper: "string",
  trim: "string",
  length: "i32",
  startsWith: "bool",
  endsWith: "bool",
  contains: "bool",
  replace: "string",
} as const;

export function position(action: string, expr: Expr): Expr {
  return convert(action, operand(action, INTEGER, expr), "int");
}

/** A copy without the flags that make a RegExp remember where it stopped. */
export function patternOf(action: string, pattern: unknown): RegExp {
  if (!(pattern instanceof RegExp)) throw argumentError(action, "a RegExp", pattern);
  return new RegExp(pattern.source, pattern.flags.replace(/[gy]/g, ""));
}

/** A call whose operands are all strings. */
export function textCall(op: keyof typeof RESULTS, args: readonly Expr[]): Expr {
  // Binary is stored with a character for each byte, so these measure and search it as it is.
  const onBytes = RESULTS[op] !== "string" && args.every(({ type }) => type === "binary");
  const texts = args.map((arg) =>
    onBytes ? safeCast(arg, "string") : operand(`use ${op}`, TEXT, arg)
  );
  return callExpr(op, RESULTS[op], texts);
}

/** Parts after the first may be any scalars, which are written as CSV writes them. */
export function concatText(first: Expr, rest: readonly Expr[]): Expr {
  const parts = rest.map((part) => cast(operand("use concat", SCALAR, part), "string"));
  const head = operand("use concat", TEXT, first);
  return balanced([head, ...parts], (a, b) => callExpr("concat", "string", [a, b]));
}

export function substring(text: Expr, bounds: readonly Expr[]): Expr {
  const action = "use substring";
  const args = [operand(action, TEXT, text), ...bounds.map((bound) => position(action, bound))];
  return callExpr("substring", "string", args);
}

export function matches(text: Expr, pattern: unknown): Expr {
  const action = "use matches";
  const options = { pattern: patternOf(action, pattern) };
  return callExpr("matches", "bool", [operand(action, TEXT, text)], options);
}

export function replacePattern(text: Expr, pattern: RegExp, by: Expr): Expr {
  const action = "use replace";
  const args = [text, by].map((arg) => operand(action, TEXT, arg));
  return callExpr("replace", "string", args, { pattern: patternOf(action, pattern) });
}

function constantText(expr: Expr): string | undefined {
  return expr.kind === "literal" && typeof expr.value === "string" ? expr.value : undefined;
}

/** Between constants, `$&` and its kin mean what they do in JavaScript. Text from data stays text. */
export function replaceText(text: Expr, find: Expr, by: Expr): Expr {
  const found = constantText(find);
  if (found === undefined || !/\$[$&`']/.test(constantText(by) ?? "")) {
    return textCall("replace", [text, find, by]);
  }
  return replacePattern(text, new RegExp(found.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "u"), by);
}

export function extract(text: Expr, given: unknown, group: unknown): Expr {
  const action = "use extract";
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
}

export function splitPart(text: Expr, separator: Expr, index: Expr): Expr {
  const action = "use splitPart";
  const strings = [text, separator].map((arg) => operand(action, TEXT, arg));
  return callExpr("splitPart", "string", [...strings, position(action, index)]);
}

export function parseTime(
  op: "parseDate" | "parseTimestamp",
  text: Expr,
  given: unknown,
  options: unknown,
): Expr {
  const action = `use ${op}`;
  const format = checkText(action, "a format", given);
  // An unknown directive is refused now, not when the query runs.
  compileDateFormat(format);
  const [settings, zone] = conversionOptions(action, options);
  const parse = (op: "parseDate" | "parseTimestamp"): Expr =>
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
