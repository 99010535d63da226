// Text to a scalar. One thread reads an entry, so automata first find what matters in long ones.

import { type FixedType, type IntegerType, isFloat } from "../../../columns/types.ts";
import { spelledType } from "../../../plan/expr.ts";
import { compilePattern } from "../../../plan/pattern/mod.ts";
import type { Finder } from "../../../plan/pattern/tables.ts";
import type { Job } from "../../runtime/job.ts";
import { type DeviceTexts, longestOf } from "../../storage/device_texts.ts";
import { integerLimits, parseExpression } from "../../wgsl/parse/mod.ts";
import { MISSING, type Outcome, type TextFunction } from "../function.ts";
import { trim } from "../parts.ts";
import { load } from "../pattern/automaton.ts";
import { replaceMatches } from "../pattern/replace.ts";
import { searchTexts } from "../pattern/search.ts";
import { runPieces, wholeEntries } from "../pieces.ts";
import { type Results, resultsOf } from "./results.ts";

const LABEL = "read values from text";
const MOST_BYTES = 4096;

/** The sign; of the whole part and of the fraction, all digits and those that matter; the power. */
const DECIMAL =
  /^([+-]?)(0*([1-9](?:\d*[1-9])?)?0*)(?:\.(0*([1-9](?:\d*[1-9])?)?0*))?(?:[eE]([+-]?)0*(\d+))?$/;
const LONG_FRACTION = /(\.\d{9})0+/;

const LONG_DECIMAL = /* wgsl */ `
fn long_decimal() -> DecimalText {
  let whole = group_span(1u);
  let mark = whole.y;
  let first = select(group_span(4u).x, group_span(2u).x, took_part(2u));
  let end = select(group_span(2u).y, group_span(4u).y, took_part(4u));
  let digits = group_span(6u);
  var power = 0;
  for (var at = digits.x; at < min(digits.y, digits.x + 10u); at++) {
    power = min(power, 100000000) * 10 + i32(byte_at(at) - 0x30u);
  }
  if (byte_before(group_span(5u).x, group_span(5u).y) == 0x2du) { power = -power; }
  let count = end - first - u32(took_part(2u) && took_part(4u));
  let exponent = select(power + i32(mark - end) + i32(took_part(4u)), 0, count == 0u);
  let ok = whole.x < mark || group_span(3u).x < group_span(3u).y;
  let negative = byte_at(piece.start) == 0x2du;
  return DecimalText(ok, negative, first, count, exponent, whole.x, mark, max(mark, group_span(3u).y));
}`;

function shortCode(type: FixedType): string {
  return /* wgsl */ `
fn each(p: Piece) {
  if (p.end - p.start > ${MOST_BYTES}u) { return; }
  let span = trim_span(vec2u(p.start, p.end));
  let size = span.y - span.x;
  if (size == 0u || (size == 2u && (text_word(span.x) & 0xffffu) == 0x414eu)) {
    states[p.slot] = ${MISSING}u;
  } else {
    answer(p.slot, ${parseExpression(type, "span")});
  }
}`;
}

async function readLongNumbers(
  job: Job,
  texts: DeviceTexts,
  type: FixedType,
  { vectors, code }: Results,
): Promise<void> {
  const finder = (await compilePattern(DECIMAL)).finder([1, 2, 3, 4, 5, 6, 7], "first") as Finder;
  const value = isFloat(type)
    ? `decimal_float(long_decimal(), ${type === "f32"})`
    : `decimal_integer(long_decimal(), vec4u(${
      integerLimits(type as IntegerType).map((word) => `${word}u`)
    }))`;
  searchTexts(job, texts, load(job, finder), {
    label: LABEL,
    code: `${code}${LONG_DECIMAL}
fn found() {
  if (piece.end - piece.start > ${MOST_BYTES}u) { answer(piece.slot, ${value}); }
}`,
    vectors,
  });
}

export const parse: TextFunction = async (job, call, cases) => {
  const type = spelledType(call) as FixedType;
  const results = resultsOf(job, call.type as FixedType, cases.count);
  let texts = await cases.subject();
  const isLong = (): boolean => longestOf(texts) > MOST_BYTES;
  if (isLong()) texts = (await trim(job, call, cases) as Outcome).values as DeviceTexts;
  if (isLong() && type === "timestamp") {
    const pattern = await compilePattern(LONG_FRACTION);
    texts = await replaceMatches(job, () => Promise.resolve(texts), pattern, "$1") as DeviceTexts;
  }
  const kernel = { label: LABEL, code: results.code + shortCode(type), vectors: results.vectors };
  for (const chunk of texts.chunks) runPieces(job, wholeEntries(chunk), kernel);
  if (isLong() && !["bool", "date", "timestamp"].includes(type)) {
    await readLongNumbers(job, texts, type, results);
  }
  return results.outcome;
};
