import { quote } from "../../columns/show_value.ts";
import type { ScalarType } from "../../columns/types.ts";
import type { TextOp } from "../../plan/operators.ts";
import { printExpr } from "../../plan/print_expr.ts";
import { SPACES } from "../pattern/characters.ts";
import { translatePattern, translateReplacement } from "../pattern/translate.ts";
import { formatRule } from "./format.ts";
import { fieldRule, parseText } from "./parse.ts";
import { parseMoment } from "./parse_moment.ts";
import { builtIn, orFail, type Rule, type Site } from "./rule.ts";
import { listOf } from "./tables.ts";
import { cast, choose, fn, INTEGER, MAX_INTEGER, strict, STRING, type Term } from "./terms.ts";

const characters = (text: Term): Term => fn("regexp_extract_all", text, "(?s).", 0);

/** A position that Spark's 32-bit functions take, and that picks the same part of any text. */
function clamp(position: Term, least: number): Term {
  return cast(fn("greatest", fn("least", position, MAX_INTEGER - 1), least), INTEGER);
}

const substring: Rule = (args) => {
  const [text, ...bounds] = args;
  const [start, end = MAX_INTEGER - 1] = bounds.map((bound) => clamp(bound, 0));
  const from = fn("+", fn("least", start, end), 1);
  return strict(args, fn("substring", text, from, fn("abs", fn("-", end, start))));
};

function replaceText(args: readonly Term[]): Term {
  const [text, found, by] = args;
  const edged = fn("concat", by, fn("array_join", characters(text), by), by);
  const everywhere = choose(fn("==", text, ""), by, edged);
  return strict(args, choose(fn("==", found, ""), everywhere, fn("replace", text, found, by)));
}

function replacePattern([text, by]: readonly Term[], { call, context }: Site): Term {
  const pattern = call.options.pattern!, given = call.args[1];
  if (given.kind === "literal" && given.value !== null) {
    const replacement = translateReplacement(given.value as string, pattern);
    return fn("regexp_replace", text, translatePattern(pattern, replacement.use), replacement.text);
  }
  const refusal = context.fail((value) =>
    new RangeError(
      `Cannot compute ${printExpr(call)} on Spark: the replacement ${quote(value)} ` +
        "comes from a column and holds a $ pattern",
    ), by);
  const escaped = fn("regexp_replace", by, "[\\\\$]", "\\\\$0");
  const checked = choose(fn("rlike", by, "\\$[$&`'<0-9]"), refusal, escaped);
  return fn("regexp_replace", text, translatePattern(pattern, "extent"), checked);
}

const extract: Rule = ([text], { call: { options } }) => {
  const index = options.index!;
  const java = translatePattern(options.pattern!, index === 0 ? "extent" : "groups", index);
  // Spark gives empty text for a group that took no part. A reference to such a group fails.
  const found = index === 0 ? java : `\\A(?>(?s:.*?)${java})\\k<mark>`;
  return choose(fn("rlike", text, found), fn("regexp_extract", text, java, index));
};

const splitPart: Rule = (args, { share }) => {
  const [text, separator, position] = args, given = clamp(position, 1 - MAX_INTEGER);
  const without = fn("length", fn("replace", text, separator, ""));
  const separators = fn("div", fn("-", fn("length", text), without), fn("length", separator));
  const parts = choose(fn("==", separator, ""), fn("length", text), fn("+", separators, 1));
  const index = share(cast(choose(fn("<", given, 0), fn("+", given, parts), given), INTEGER));
  // Spark gives empty text past either end.
  const exists = fn("and", fn(">=", index, 0), fn("<=", index, separators));
  const part = choose(exists, fn("split_part", text, separator, fn("+", index, 1)));
  return strict(args, choose(fn("==", separator, ""), fn("get", characters(text), index), part));
};

export const TEXT_RULES: Record<TextOp, Rule> = {
  lower: builtIn("lower"),
  upper: builtIn("upper"),
  trim: ([text]) => fn("btrim", text, SPACES),
  length: builtIn("length"),
  startsWith: builtIn("startswith"),
  endsWith: builtIn("endswith"),
  contains: builtIn("contains"),
  concat: builtIn("concat"),
  substring,
  matches: ([text], { call }) =>
    fn("rlike", text, translatePattern(call.options.pattern!, "presence")),
  replace: (args, site) => (site.call.options.pattern ? replacePattern : replaceText)(args, site),
  extract,
  splitPart,
  parseDate: fieldRule(parseMoment),
  parseTimestamp: fieldRule(parseMoment),
  indexIn([text], site): Term {
    const values = site.call.options.values as string[];
    const place = values.length === 0 ? 0 : fn("array_position", listOf(values, "string"), text);
    const index = site.share(cast(fn("-", place, 1), INTEGER));
    return orFail(choose(fn(">=", index, 0), index), [text], site, text);
  },
  parse: fieldRule((text, { call, share }) => parseText(text, call.type as ScalarType, share)),
  format: formatRule,
  encode: ([text]) => fn("decode", cast(text, { binary: {} }), "ISO-8859-1"),
  decode: ([text]) => cast(fn("encode", text, "ISO-8859-1"), STRING),
};
