// Which code points a part of a pattern matches. Unicode's tables are the host's own: it is asked.

import type { AST } from "@eslint-community/regexpp";
import { NoAutomaton } from "./limits.ts";
import {
  casedCharacters,
  complement,
  intersection,
  LAST_CODE_POINT,
  merged,
  type Range,
  rangesOf,
  textOf,
} from "./ranges.ts";

export type CharacterNode =
  | AST.Character
  | AST.CharacterSet
  | AST.CharacterClass
  | AST.ExpressionCharacterClass;

export const LINE_ENDS: readonly Range[] = rangesOf("\n\r\u2028\u2029");
export const WORD: readonly Range[] = [[48, 57], [65, 90], [95, 95], [97, 122]];
/** What `\b` takes for a letter under the flags `iu`: the long s and the Kelvin sign too. */
export const FOLDED_WORD: readonly Range[] = [...WORD, ...rangesOf("\u017f\u212a")];

const SPACES: readonly Range[] = merged([
  ...rangesOf("\t\v\f \u00a0\u1680\u202f\u205f\u3000\ufeff"),
  ...LINE_ENDS,
  [0x2000, 0x200a],
]);
const ESCAPES = { digit: [[48, 57]], space: SPACES, word: WORD } as const;

/** Where Unicode has characters. The split keeps surrogates from pairing. */
const ASSIGNED: readonly Range[] = [[0, 0xdbff], [0xdc00, 0x33fff], [0xe0000, 0xe0fff]];

let assigned: string[] | undefined;
const properties = new Map<string, Range[]>();

function propertySet(escape: string): Range[] {
  const runs = new RegExp(`(${escape})${escape}*(?<=(${escape}))`, "gu"), ranges: Range[] = [];
  for (const text of assigned ??= ASSIGNED.map((range) => textOf([range]))) {
    for (const [, first, last] of text.matchAll(runs)) {
      ranges.push([first.codePointAt(0)!, last.codePointAt(0)!]);
    }
  }
  // In the rest of each plane, only the last two code points differ from the first.
  const one = new RegExp(escape, "u");
  for (let plane = 0x30000; plane < LAST_CODE_POINT; plane += 0x10000) {
    const rest: Range[] = [[plane, plane + 0xfffd], [plane + 0xfffe, plane + 0xffff]];
    for (const range of rest.flatMap((part) => intersection([part], complement(ASSIGNED)))) {
      if (one.test(String.fromCodePoint(range[0]))) ranges.push(range);
    }
  }
  return merged(ranges);
}

function escapeSet(node: AST.EscapeCharacterSet | AST.UnicodePropertyCharacterSet): Range[] {
  if (node.kind !== "property") return [...ESCAPES[node.kind]];
  if (node.strings) throw new NoAutomaton(`${node.raw} stands for strings, not characters`);
  const escape = `\\p${node.raw.slice(2)}`;
  if (!properties.has(escape)) properties.set(escape, propertySet(escape));
  return properties.get(escape)!;
}

/** The set without regard to flags. Adds to `strings` those of `\q{…}` that are no one character. */
function plainSet(node: AST.Node, strings: string[]): readonly Range[] {
  const of = (child: AST.Node): readonly Range[] => plainSet(child, strings);
  const negated = (ranges: readonly Range[]): readonly Range[] =>
    "negate" in node && node.negate ? complement(ranges) : ranges;
  switch (node.type) {
    case "Character":
      return [[node.value, node.value]];
    case "CharacterClassRange":
      return [[node.min.value, node.max.value]];
    case "CharacterSet":
      return node.kind === "any" ? complement(LINE_ENDS) : negated(escapeSet(node));
    case "CharacterClass":
      return negated(merged(node.elements.flatMap(of)));
    case "ExpressionCharacterClass":
      return negated(of(node.expression));
    case "ClassIntersection":
      return intersection(of(node.left), of(node.right));
    case "ClassSubtraction":
      return intersection(of(node.left), complement(of(node.right)));
    case "ClassStringDisjunction":
      return merged(node.alternatives.flatMap(({ elements }) => {
        if (elements.length === 1) return of(elements[0]);
        strings.push(elements.map(({ value }) => String.fromCodePoint(value)).join(""));
        return [];
      }));
    default:
      throw new NoAutomaton(`it holds ${node.raw}`);
  }
}

let uncased: Range[] | undefined;

/** `ranges`, with the verdict on each letter left to the host's reading of `source`. */
function ignoringCase(ranges: readonly Range[], source: string, mode: string): Range[] {
  const cased = casedCharacters(), one = new RegExp(`^${source}$`, `i${mode}`);
  const letters = source.includes("\\q{")
    ? Array.from(cased).filter((char) => one.test(char))
    : cased.match(new RegExp(source, `gi${mode}`)) ?? [];
  uncased ??= complement(rangesOf(cased));
  const rest = source.startsWith("\\u{") && letters.length > 0 ? [] : intersection(ranges, uncased);
  return merged([...rest, ...rangesOf(letters.join(""))]);
}

/** What `node` matches: sequences of sets, in the order that they are tried. */
export function choicesOf(
  node: CharacterNode,
  { ignoreCase, dotAll }: { readonly ignoreCase: boolean; readonly dotAll: boolean },
  mode: "u" | "v",
): (readonly Range[])[][] {
  if (node.raw === ".") return [[complement(dotAll ? [] : LINE_ENDS)]];
  const letter = (code: number): readonly Range[] =>
    ignoreCase ? ignoringCase([[code, code]], `\\u{${code.toString(16)}}`, mode) : [[code, code]];
  if (node.type === "Character") return [[letter(node.value)]];

  const strings: string[] = [], plain = plainSet(node, strings);
  const choices = [[ignoreCase ? ignoringCase(plain, node.raw, mode) : plain]];
  if (strings.length === 0) return choices;
  const whole = new RegExp(`^${node.raw}$`, ignoreCase ? "iv" : "v");
  for (const text of strings.filter((text) => whole.test(text))) {
    choices.push(Array.from(text, (char) => letter(char.codePointAt(0)!)));
  }
  return choices.sort((a, b) => b.length - a.length);
}
