import type { Scalar } from "../../columns/column_data.ts";
import { formatScalar } from "../../columns/format_scalar.ts";
import { MISSING_TEXTS, parseScalar } from "../../columns/parse_scalar.ts";
import { decodeText, encodeText } from "../../columns/text/utf8.ts";
import { bytesOfText, textOfBytes } from "../../columns/text_types.ts";
import { MICROS_PER_DAY } from "../../columns/types.ts";
import { spelledType } from "../expr.ts";
import type { TextOp } from "../operators.ts";
import { forHost } from "../pattern/code_points.ts";
import { compileDateFormat } from "./date_format.ts";
import type { Outcome, Rule } from "./rule.ts";

const SURROGATE = /[\ud800-\udfff]/;

function substring(text: string, start: number, end = Infinity): string {
  if (!SURROGATE.test(text)) return text.substring(start, end);
  const from = Math.max(0, Math.min(start, end)), to = Math.max(0, start, end);
  return Array.from(text).slice(from, to).join("");
}

/** An empty separator falls between code points, never inside one. */
export function split(text: string, separator: string): string[] {
  return separator === "" ? Array.from(text) : text.split(separator);
}

function replaceText(text: string, found: string, by: string): string {
  return (found === "" ? ["", ...text, ""] : text.split(found)).join(by);
}

/** Reads text as a CSV field: spaces round it are dropped, and nothing or `NA` is missing. */
function asField(read: (text: string) => Outcome): (text: string) => Outcome {
  return (text) => {
    const field = text.trim();
    return MISSING_TEXTS.includes(field) ? null : read(field);
  };
}

export const TEXT_RULES: Record<TextOp, Rule> = {
  lower: () => (text: string) => text.toLowerCase(),
  upper: () => (text: string) => text.toUpperCase(),
  trim: () => (text: string) => text.trim(),
  length: () => (text: string) => SURROGATE.test(text) ? Array.from(text).length : text.length,
  startsWith: () => (text: string, part: string) => text.startsWith(part),
  endsWith: () => (text: string, part: string) => text.endsWith(part),
  contains: () => (text: string, part: string) => text.includes(part),
  concat: () => (a: string, b: string) => a + b,
  substring: () => substring,
  matches: ({ options }) => {
    const pattern = forHost(options.pattern!);
    return (text: string) => pattern.test(text);
  },
  replace: ({ options: { pattern } }) => {
    if (pattern === undefined) return replaceText;
    const everyMatch = forHost(pattern, "g");
    return (text: string, by: string) => text.replace(everyMatch, by);
  },
  extract: ({ options }) => {
    const pattern = forHost(options.pattern!);
    return (text: string) => pattern.exec(text)?.[options.index!] ?? null;
  },
  splitPart: () => (text: string, separator: string, index: number) =>
    split(text, separator).at(index) ?? null,
  parseDate: ({ options }) => {
    const read = compileDateFormat(options.format!);
    return asField((text) => {
      const moment = read(text);
      return moment && moment.days + Math.floor(moment.micros / Number(MICROS_PER_DAY));
    });
  },
  parseTimestamp: ({ options }) => {
    const read = compileDateFormat(options.format!);
    return asField((text) => {
      const moment = read(text);
      return moment && BigInt(moment.days) * MICROS_PER_DAY + BigInt(moment.micros);
    });
  },
  indexIn({ options }) {
    const places = new Map(options.values!.map((value, place) => [value, place]));
    return (text: string) => places.get(text);
  },
  encode: () => (text: string) => textOfBytes(encodeText(text.toWellFormed())),
  decode: () => (text: string) => decodeText(bytesOfText(text)),
  parse: (call) => asField((text) => parseScalar(text, spelledType(call))),
  format: (call) => (value: Scalar) => formatScalar(value, spelledType(call)),
};
