// Text to a date or timestamp by a format, as `plan/semantics/date_format.ts` reads it: the same
// pattern finds the fields, and a list says which directive each group is.

import { datePattern } from "../../../plan/semantics/date_format.ts";
import { compilePattern } from "../../../plan/pattern/mod.ts";
import { MISSING, type TextFunction } from "../function.ts";
import { load } from "../pattern/automaton.ts";
import { searchTexts } from "../pattern/search.ts";
import { resultsOf } from "./results.ts";

function letters(text: string): string {
  return Array.from(text, (char) => `${char.charCodeAt(0)}u`).join(", ");
}

/** The first three letters of each month, as words. */
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ").map((name) =>
  Array.from(name).reduceRight((word, char) => word << 8 | char.charCodeAt(0), 0)
);

const READ = /* wgsl */ `
fn month_of(word: u32) -> u32 {
  let name = (word | 0x202020u) & 0xffffffu;
  return ${MONTHS.map((word, i) => `${i + 1}u * u32(name == ${word}u)`).join(" + ")};
}

// The number that a span's digits spell, and how many there are.
fn digits_in(span: vec2u) -> vec2u {
  var found = vec2u();
  for (var at = span.x; at < span.y; at++) {
    let digit = text_byte(at) - 0x30u;
    if (digit < 10u) { found = vec2u(10u * found.x + digit, found.y + 1u); }
  }
  return found;
}

fn found() {
  if (took_part(0u)) {
    states[piece.slot] = ${MISSING}u;
    return;
  }
  var date = vec3u(1970u, 1u, 1u);
  var clock = vec3u();
  var micros = 0u;
  var east = 0;
  var day_of_year = -1;
  var half_day = -1;
  for (var group = 1u; group < args.slots / 2u; group++) {
    let span = group_span(group);
    let word = text_word(span.x);
    let digits = digits_in(span);
    let n = digits.x;
    switch tables[args.extra + group - 1u] {
      case ${letters("Y")}: { date.x = n; }
      case ${letters("y")}: { date.x = n + select(1900u, 2000u, n < 69u); }
      case ${letters("m")}: { date.y = n; }
      case ${letters("bB")}: { date.y = month_of(word); }
      case ${letters("de")}: { date.z = n; }
      case ${letters("j")}: { day_of_year = i32(n); }
      case ${letters("HI")}: { clock.x = n; }
      case ${letters("p")}: { half_day = i32((word & 0xdfu) == 0x50u); }
      case ${letters("M")}: { clock.y = n; }
      case ${letters("S")}: { clock.z = n; }
      case ${letters("f")}: {
        micros = n;
        for (var count = digits.y; count < 9u; count++) { micros *= 10u; }
        micros /= 1000u;
      }
      case ${letters("z")}: {
        let minutes = i32(select(60u * n, n / 100u * 60u + n % 100u, digits.y == 4u));
        east = select(minutes, -minutes, (word & 255u) == 0x2du);
      }
      default: {}
    }
  }
  if (day_of_year >= 0) { date = vec3u(date.x, 1u, 1u); }
  let first = date_from_parts(i32(date.x), i32(date.y), i32(date.z));
  let days = bitcast<i32>(first.value.x) + select(0, day_of_year - 1, day_of_year >= 0);
  let fits = all(clock <= vec3u(select(23u, 12u, half_day >= 0), 59u, 59u));
  if (half_day >= 0) { clock.x = clock.x % 12u + 12u * u32(half_day); }
  let seconds = i32(3600u * clock.x + 60u * clock.y + clock.z) - 60 * east;
  let ok = first.ok && fits && date_parts(days).x == i32(date.x);
  answer(piece.slot, Checked(moment(days, seconds, micros), ok));
}`;

const DATE = /* wgsl */ `
fn moment(days: i32, seconds: i32, micros: u32) -> vec2u {
  return i64_from_i32(days + i32(seconds >= 86400) - i32(seconds < 0));
}`;

const TIMESTAMP = /* wgsl */ `
fn moment(days: i32, seconds: i32, micros: u32) -> vec2u {
  let whole = u64_add(u64_mul(i64_from_i32(days), vec2u(86400u, 0u)), i64_from_i32(seconds));
  return u64_add(u64_mul(whole, vec2u(1000000u, 0u)), vec2u(micros, 0u));
}`;

export const parseMoment: TextFunction = async (job, { op, options }, cases) => {
  const { pattern, directives } = datePattern(options.format!);
  // The first group is text that stands for missing.
  const field = new RegExp(`^\\s*(?:((?-i:NA)?)|${pattern.source.slice(1, -1)})\\s*$`, "i");
  const groups = Array.from({ length: 1 + directives.length }, (_, i) => i + 1);
  const finder = (await compilePattern(field)).finder(groups, "first");
  if (finder.kind === "refusal") return finder;
  const isDate = op === "parseDate", texts = await cases.subject();
  const { outcome, vectors, code } = resultsOf(job, isDate ? "i32" : "i64", cases.count);
  const list = Uint32Array.from(directives, (directive) => directive.charCodeAt(1));
  searchTexts(job, texts, load(job, finder, list), {
    label: "read dates from text",
    code: code + READ + (isDate ? DATE : TIMESTAMP),
    vectors,
  });
  return outcome;
};
