import { byCodePoint } from "../../plan/pattern/code_points.ts";
import { Unsupported } from "../lower/context.ts";
import { ESCAPE, translateCharacter, translateClass } from "./characters.ts";

// Spark runs Java's regular expressions. What cannot be made to mean the same is refused.

/** What is read of a match. The more that is, the more the two dialects differ. */
export type Use = "presence" | "extent" | "groups";

const WORD = "[0-9A-Z_a-z]", IN_LINE = "[^\\n\\r\\u2028\\u2029]";
const QUANTIFIER = /^(?:[*+?]|\{\d+(?:,\d*)?\})\??$/;
const UNBOUNDED = /^(?:[*+]|\{\d+,\})/;
/** After an empty match Java steps one UTF-16 unit, which may be into a surrogate pair. */
const WHOLE_CHARACTER = "(?![\\x{dc00}-\\x{dfff}])";
/** Java looks behind by code point only if the pattern goes on to hold a surrogate pair. */
const LOOK_BY_CODE_POINT = "\u{10000}{0}";

function tokensOf({ source }: RegExp): string[] {
  const group = String.raw`\((?:\?(?:<?[=!]|<[^>]*>|[^:]*:))?`;
  const quantifier = String.raw`(?:[*+?]|\{\d+(?:,\d*)?\})\??`;
  const token = String.raw`${ESCAPE}|\[(?:\\[^]|[^\]\\])*\]|${group}|${quantifier}|[^]`;
  return source.match(new RegExp(token, "gu"))!;
}

const captures = (token: string): boolean => /^\((?:\?<[^=!].*)?$/.test(token);

function translateToken(token: string, pattern: RegExp): string | undefined {
  if (token === "|" || QUANTIFIER.test(token)) return token;
  if (token[0] === "[") return translateClass(token);
  switch (token) {
    case ".":
      return pattern.dotAll ? "(?s:.)" : IN_LINE;
    case "^":
      return pattern.multiline ? `(?<!${IN_LINE})` : "\\A";
    case "$":
      return pattern.multiline ? `(?!${IN_LINE})` : "\\z";
    case "\\b":
      return `(?:(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD}))`;
    case "\\B":
      return `(?:(?<=${WORD})(?=${WORD})|(?<!${WORD})(?!${WORD}))`;
    default:
      return translateCharacter(token);
  }
}

/** Whether the group that `tokens` spell, under the token `next`, behaves alike in both dialects. */
function isShared(tokens: readonly string[], next: string, flags: string, use: Use): boolean {
  const inner = tokens.slice(1, -1), looks = /^\(\?<?[=!]$/.test(tokens[0]);
  const behind = looks && tokens[0][2] === "<", repeated = QUANTIFIER.test(next);
  const unmeasured = (token: string, i: number): boolean =>
    UNBOUNDED.test(token) || inner[i - 1] === ")" && QUANTIFIER.test(token);
  if (behind && inner.some(unmeasured)) return false;
  if (use === "presence") return true;
  // JavaScript forgets inner groups on each round, and refuses a round that matches nothing.
  if (use === "groups" && (looks || repeated && next[0] !== "?") && inner.some(captures)) {
    return false;
  }
  return !repeated || !new RegExp(`^${tokens.join("")}$`, flags).test("");
}

/**
 * `pattern` for Java, where group `n` is named `gn`. The empty group `mark` takes part in a match
 * exactly when group `marked` does.
 */
export function translatePattern(given: RegExp, use: Use, marked?: number): string {
  const refuse = (part: string): never => {
    throw new Unsupported(`${part} in the regular expression ${given}`);
  };
  const pattern = byCodePoint(given);
  if (pattern.unicodeSets) refuse("the flag v");
  const tokens = tokensOf(pattern), open: { at: number; number?: number }[] = [];
  let count = 0;
  const parts = tokens.map((token, at) => {
    if (captures(token)) {
      open.push({ at, number: ++count });
      return `${count === marked ? "(?:" : ""}(?<g${count}>`;
    }
    if (token[0] === "(") {
      open.push({ at });
      return /^\(\?(?::|<?[=!])$/.test(token) ? token : refuse(token);
    }
    if (token !== ")") return translateToken(token, pattern) ?? refuse(token);
    const group = open.pop()!, spelled = tokens.slice(group.at, at + 1);
    if (!isShared(spelled, tokens[at + 1] ?? "", pattern.flags, use)) refuse(spelled.join(""));
    return marked !== undefined && group.number === marked ? ")(?<mark>))" : ")";
  });
  const body = parts.join(""), tail = /\(\?<[=!]/.test(body) ? LOOK_BY_CODE_POINT : "";
  return `${WHOLE_CHARACTER}(?${pattern.ignoreCase ? "iu" : ""}:${body})${tail}`;
}

/** A replacement in Java's syntax, and whether it reads a group. */
export function translateReplacement(by: string, pattern: RegExp): { text: string; use: Use } {
  const names = tokensOf(byCodePoint(pattern)).filter(captures).map((token) => token.slice(3, -1));
  const escape = (text: string): string => text.replace(/[\\$\d]/g, "\\$&");
  let use: Use = "extent";
  const group = (number: number): string => {
    use = "groups";
    return `\${g${number}}`;
  };
  const exists = (digits: string): boolean => +digits >= 1 && +digits <= names.length;
  const named = names.some(Boolean) ? "|<[^>]*>" : "";
  const text = by.replace(new RegExp(`\\$(?:[$&\`']|\\d\\d?${named})|[^]`, "g"), (token) => {
    const rest = token.slice(1);
    if (rest === "" || rest === "$") return escape(token[0]);
    if (rest === "&") return "$0";
    if (rest === "`" || rest === "'") throw new Unsupported(`${token} in a replacement`);
    if (rest[0] === "<") {
      const name = rest.slice(1, -1);
      return names.map((other, i) => other && other === name ? group(i + 1) : "").join("");
    }
    if (exists(rest)) return group(+rest);
    return exists(rest[0]) ? group(+rest[0]) + escape(rest.slice(1)) : escape(token);
  });
  return { text, use };
}
