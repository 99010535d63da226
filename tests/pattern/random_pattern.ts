import type { Random } from "../support/random.ts";

const LETTERS = [..."aaabbbcAB1 -\n", ..."éÉſKkß語🙂😀𐐀𐐨", "\ud800", "\udfff"];
const ATOMS = String
  .raw`a a a b b c A k é 語 🙂 𐐨 . . \d \w \W \s \S \n [ab] [^a] [a-c1] [^\w🙂] [^]`
  .split(" ");
const UNICODE = String.raw`\p{L} \P{Ll} [^\p{Lu}b] \u{1F600} \ud800 [\u{80}-\u{1F610}]`.split(" ");
const SETS = String.raw`[\w--[ab]] [\p{L}&&[^a-b]] [\q{ab|abc|}b] [[\q{ab|ba}c]--\q{ab}]`.split(
  " ",
);
const ASSERTIONS = ["^", "$", "\\b", "\\B"];
const REPEATS = ["*", "*", "+", "?", "{2}", "{0,2}", "{1,3}", "{2,}", "{0}"];

export function randomText(random: Random, most = 8) {
  const letters = random.chance(0.5) ? [..."aabbc"] : LETTERS;
  return Array.from({ length: random.between(0, most) }, () => random.pick(letters)).join("");
}

/** A pattern that automata can run. */
export function randomPattern(random: Random, depth = 3) {
  const mode = random.pick(["", "u", "v"]);
  const flags = [..."ims"].filter(() => random.chance(0.25)).join("") + mode;
  const atoms = mode === "v" ? [...ATOMS, ...SETS] : [...ATOMS];
  if (mode) atoms.push(...UNICODE);
  const some = (least: number, most: number, make: () => string) =>
    Array.from({ length: random.between(least, most) }, make);
  const term = (depth: number): string => {
    if (random.chance(0.1)) return random.pick(ASSERTIONS);
    const opener = random.pick(["(", "(", "(", "(", "(?:", "(?:", "(?s:", "(?m-s:"]);
    const atom = depth > 0 && random.chance(0.4)
      ? `${opener}${either(depth - 1)})`
      : random.pick(random.chance(0.5) ? ["a", "b"] : atoms);
    return random.chance(0.55) ? atom : atom + random.pick(REPEATS) + random.pick(["", "", "?"]);
  };
  const either = (depth: number) =>
    some(1, random.chance(0.4) ? 3 : 1, () => some(0, 3, () => term(depth)).join("")).join("|");
  return new RegExp(random.chance(0.2) ? `^(?:${either(depth)})` : either(depth), flags);
}
