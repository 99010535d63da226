// Patterns match code points. Adding the flag `u` is not enough for that: it refuses `\-` and a bare
// `{`, reads `\p{L}` and `\u{3}` otherwise, and lets `/k/i` match the Kelvin sign. So a pattern
// without it is spelled anew, with each letter's cases written out.

import { casedCharacters, intersection, merged, type Range, rangesOf } from "./ranges.ts";

/** What matches one character. `sets` holds escapes such as `\d`. */
interface Atom {
  readonly ranges: readonly Range[];
  readonly sets: string;
  readonly negated?: boolean;
}

const HIGH: Range = [0xd800, 0xdbff], LOW: Range = [0xdc00, 0xdfff];
const CONTROLS: Readonly<Record<string, number>> = { b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };
const ESCAPE = String.raw`\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|[0-3][0-7]{0,2}|[4-7][0-7]?|[^c])`;
const CHARACTER = new RegExp(String.raw`${ESCAPE}|\\c[a-zA-Z]|[^]`, "y");
const MEMBER = String.raw`(${ESCAPE}|\\c\w|[^])`;
const MEMBERS = new RegExp(`${MEMBER}(?:-${MEMBER})?`, "g");
const CLASS = /\[(\^?)((?:\\[^]|[^\]\\])*)\]/y;
const GROUP = /\((?:\?(?:<?[=!]|<[^>]*>|([ims]*)-?([ims]*):))?/y;
const REFERENCE = /\\(?:([1-9]\d*)|k<[^>]*>)/y;
const UNCHANGED = /[|^$.*+?]|\{\d+(?:,\d*)?\}|\\[bB]/y;

function single(code: number): Atom {
  return { ranges: [[code, code]], sets: "" };
}

function atomOf(token: string): Atom {
  if (token.length === 1) return single(token.charCodeAt(0));
  const [, letter] = token;
  if (/[dsw]/i.test(letter)) return { ranges: [], sets: token };
  if (/[0-7]/.test(letter)) return single(parseInt(token.slice(1), 8));
  if (token.length === 2) return single(CONTROLS[letter] ?? letter.charCodeAt(0));
  return single(letter === "c" ? token.charCodeAt(2) % 32 : parseInt(token.slice(2), 16));
}

function within(ranges: readonly Range[], [least, most]: Range): boolean {
  return ranges.length > 0 && ranges.every(([from, to]) => from >= least && to <= most);
}

function pairOf(high: number, low: number): number {
  return 0x10000 + (high - HIGH[0] << 10) + low - LOW[0];
}

/** The characters whose first half is in `highs` and whose second is in `lows`. */
function pairsOf(highs: readonly Range[], lows: readonly Range[]): Range[] {
  const pairs: Range[] = [];
  for (const [first, last] of highs) {
    for (let high = first; high <= last; high++) {
      for (const [from, to] of lows) pairs.push([pairOf(high, from), pairOf(high, to)]);
    }
  }
  return pairs;
}

function classOf(body: string, negated: boolean): Atom {
  const ranges: Range[] = [];
  let sets = "", high: number | undefined;
  for (const [, first, last] of body.matchAll(MEMBERS)) {
    const from = atomOf(first), to = last === undefined ? from : atomOf(last);
    if (from.sets || to.sets) {
      sets += from.sets + (last === undefined ? "" : to.sets);
      if (last !== undefined) ranges.push(...from.ranges, ...to.ranges, ...rangesOf("-"));
    } else if (high !== undefined && last === undefined && within(from.ranges, LOW)) {
      const [start] = ranges.pop()!, code = pairOf(high, from.ranges[0][0]);
      ranges.push([start === high ? code : start, code]);
    } else ranges.push([from.ranges[0][0], to.ranges[0][0]]);
    high = within(to.ranges, HIGH) && (from === to || from.ranges[0]?.[0] < HIGH[0])
      ? to.ranges[0][0]
      : undefined;
  }
  // `[\u0080-\uffff]` took both halves of an emoji, so it takes the emoji.
  const pairs = pairsOf(intersection(ranges, [HIGH]), intersection(ranges, [LOW]));
  return { ranges: [...ranges, ...pairs], sets, negated };
}

function spellCode(code: number): string {
  const char = String.fromCodePoint(code);
  return /[a-z]/i.test(char) ? char : `\\u{${code.toString(16)}}`;
}

function spellRanges(ranges: readonly Range[], spell: (code: number) => string): string {
  return merged(ranges).map(([from, to]) => spell(from) + (to > from ? `-${spell(to)}` : ""))
    .join("");
}

function otherCases(ranges: readonly Range[]): Range[] {
  const unit = (code: number): string => `\\u${code.toString(16).padStart(4, "0")}`;
  const units = spellRanges(intersection(ranges, [[0, HIGH[0] - 1], [LOW[1] + 1, 0xffff]]), unit);
  return rangesOf(casedCharacters().match(new RegExp(`[${units}]`, "gi"))?.join("") ?? "");
}

function spellAtom({ ranges, sets, negated }: Atom, ignoreCase: boolean): string {
  const all = merged(ignoreCase ? [...ranges, ...otherCases(ranges)] : ranges);
  const body = spellRanges(all, spellCode) + sets;
  const alone = all.length === 0 ? sets.length === 2 : body === spellCode(all[0][0]);
  return alone && !negated ? body : `[${negated ? "^" : ""}${body}]`;
}

function respell({ source, flags, ignoreCase }: RegExp): RegExp {
  const { length: groups, groups: named } = new RegExp(`|${source}`).exec("")!;
  const open = [{ ignoreCase, end: "" }];
  let at = 0, spelled = "";
  const take = (token: RegExp): RegExpExecArray | null => {
    token.lastIndex = at;
    const found = token.exec(source);
    if (found) at = token.lastIndex;
    return found;
  };
  const takeAtom = (): Atom => {
    const found = take(CLASS);
    return found ? classOf(found[2], found[1] === "^") : atomOf(take(CHARACTER)![0]);
  };
  const isPlain = (atom: Atom, half: Range): boolean =>
    !atom.negated && !atom.sets && within(atom.ranges, half);

  while (at < source.length) {
    const { ignoreCase } = open.at(-1)!, start = at;
    let found: RegExpExecArray | null;
    if ((found = take(UNCHANGED))) spelled += found[0];
    else if (take(/\)/y)) spelled += open.pop()!.end;
    else if ((found = take(GROUP))) {
      const [token, on, off] = found, ahead = /^\(\?[=!]/.test(token);
      const ignores = on?.includes("i") || ignoreCase && !off?.includes("i");
      // Under `u`, only a group round a look-ahead may be repeated.
      open.push({ ignoreCase: ignores, end: ahead ? "))" : ")" });
      if (on === undefined) spelled += ahead ? `(?:${token}` : token;
      else spelled += token.replace("i", "").replace("-:", ":");
    } else if ((found = take(REFERENCE)) && (found[1] ? +found[1] < groups : named)) {
      spelled += ignoreCase ? `(?i:${found[0]})` : found[0];
    } else {
      at = start;
      let atom = takeAtom();
      if (isPlain(atom, HIGH) && at < source.length) {
        const between = at, next = takeAtom();
        if (isPlain(next, LOW)) atom = { ranges: pairsOf(atom.ranges, next.ranges), sets: "" };
        else at = between;
      }
      spelled += spellAtom(atom, ignoreCase);
    }
  }
  return new RegExp(spelled, `${flags.replace("i", "")}u`);
}

/** A pattern with the flag `u` or `v` that means what `pattern` does, but by code point. */
export function byCodePoint(pattern: RegExp): RegExp {
  return pattern.unicode || pattern.unicodeSets ? pattern : respell(pattern);
}

/** `pattern` for the host's `exec` and `replace`, with `flags` added. Only `g` gives it a memory. */
export function forHost(pattern: RegExp, flags = ""): RegExp {
  const { source, flags: own } = byCodePoint(pattern);
  // V8 tries these between the halves of a character too, where no character can be read.
  const guarded = /\\B|\(\?<?!/.test(source) ? `(?:${source})(?=[\\s\\S]|$)` : source;
  return new RegExp(guarded, own.replace(/[gy]/g, "") + flags);
}
