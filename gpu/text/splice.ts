/** Functions that join parts of several texts. */

import { runKernel } from "../passes/kernel.ts";
import { computeVector } from "../passes/run_pass.ts";
import { readExact } from "../runtime/guards.ts";
import type { Job } from "../runtime/job.ts";
import { formatBytes } from "../runtime/memory.ts";
import { type DeviceTexts, longestOf } from "../storage/device_texts.ts";
import { NO_ROW } from "../storage/vector.ts";
import { byteReader, LOW_BYTES } from "../wgsl/bytes.ts";
import { rowNumbers } from "./columns.ts";
import { copyTexts, operandSizes } from "./copy.ts";
import type { Refusal, TextFunction } from "./function.ts";
import { MARKS, marksOf } from "./marks.ts";
import { type Operand, PIECE_BYTES } from "./pieces.ts";
import { rewriteTexts } from "./rewrite.ts";
import { markOccurrences } from "./search.ts";

/** A thread handles a separator or a replacement whole, and inserts at most this many bytes. */
const LONGEST_OPERAND = 2 ** 16;

const IS_PAIR = /* wgsl */ `
fn is_pair(at: u32) -> bool {
  return (text_word(at) & 0xff00f0ffu) == 0xed00a0edu && (text_byte(at + 4u) & 0xf0u) == 0xb0u;
}`;

const FIND_PAIRS = /* wgsl */ `${LOW_BYTES}
${byteReader("text")}
${IS_PAIR}

fn run(word: u32) {
  let leads = text[word] ^ 0xededededu;
  if (((leads - 0x01010101u) & ~leads & 0x80808080u) == 0u) { return; }
  for (var at = 4u * word; at < 4u * word + 4u; at++) {
    if (is_pair(at)) { atomicStore(&found[0], 1u); }
  }
}`;

const JOIN_PAIRS = /* wgsl */ `${IS_PAIR}

fn rewrite(p: Piece) {
  for (var at = p.lo; at < p.hi; at++) {
    let word = text_word(at);
    if (!starts_point(word) || (at >= p.start + 3u && is_pair(at - 3u))) { continue; }
    if (at + 6u > p.end || !is_pair(at)) {
      emit(word, point_size(word));
      continue;
    }
    let point = 0x10000u + ((point_of(word) & 1023u) << 10u) + (point_of(text_word(at + 3u)) & 1023u);
    let sixes = (vec4u(point) >> vec4u(18u, 12u, 6u, 0u)) & vec4u(63u);
    emit(0x808080f0u | dot(sixes, vec4u(1u, 0x100u, 0x10000u, 0x1000000u)), 4u);
  }
}`;

const REPLACE = /* wgsl */ `${MARKS}

fn rewrite(p: Piece) {
  for (var at = p.lo; at < p.hi;) {
    let marked = marks[at >> 5u] >> (at & 31u);
    let covered = marks[2u * args.mark_words + (at >> 5u)] >> (at & 31u);
    if ((marked & 1u) != 0u) { emit_other(other_span.x, other_span.y); }
    // The bytes up to the next mark, or to where a match starts or ends, all fare alike.
    let changes = (marked & ~1u) | select(covered, ~covered, (covered & 1u) != 0u);
    let end = min(at + min(countTrailingZeros(changes), 32u - (at & 31u)), p.hi);
    if ((covered & 1u) == 0u) { emit_text(at, end); }
    at = end;
  }
}`;

/** Halves of a surrogate pair that now lie side by side become one character, as in JavaScript. */
export async function joinSurrogates(job: Job, texts: DeviceTexts): Promise<DeviceTexts> {
  const found = job.zeroed(4);
  for (const { bytes } of texts.chunks) {
    runKernel(job, {
      label: "look for surrogate pairs",
      code: FIND_PAIRS,
      buffers: { text: { region: bytes }, found: { region: found, access: "atomic" } },
    }, bytes.bytes / 4);
  }
  if ((await readExact(job, found))[0] === 0) return texts;
  return await rewriteTexts(job, texts, () => ({ label: "join surrogates", code: JOIN_PAIRS }));
}

export function refuseLong(...operands: readonly Operand[]): Refusal | undefined {
  if (operands.every(({ texts }) => longestOf(texts) <= LONGEST_OPERAND)) return undefined;
  return { reason: `the text to find or to insert is over ${formatBytes(LONGEST_OPERAND)}` };
}

export const concat: TextFunction = async (job, _, cases) => {
  const texts = await copyTexts(job, cases.count, await cases.text(0), await cases.text(1));
  return { values: await joinSurrogates(job, texts) };
};

/** Empty text also occurs at the end of an entry, where there is no byte to mark. */
function endEmptyMatches(
  job: Job,
  texts: DeviceTexts,
  find: Operand,
  by: Operand,
): Promise<DeviceTexts> {
  const { count } = texts, sizes = operandSizes(job, find, count);
  const codes = computeVector(job, "find empty text", count, (pass) => {
    return `select(${NO_ROW}, ${by.codes ? pass.read(by.codes) : "0u"}, ${pass.read(sizes)} == 0u)`;
  });
  return copyTexts(job, count, { texts, codes: rowNumbers(job, count) }, { ...by, codes });
}

export const replaceText: TextFunction = async (job, { args }, cases) => {
  const find = await cases.text(1), other = await cases.text(2), refusal = refuseLong(find, other);
  if (refusal) return refusal;
  const pieceBytes = Math.min(PIECE_BYTES, Math.floor(LONGEST_OPERAND / longestOf(other.texts)));
  const texts = await rewriteTexts(job, await cases.subject(), async (pieces) => {
    const marks = await markOccurrences(job, pieces, find);
    return { label: "replace text", code: REPLACE, ...marksOf(marks), other };
  }, pieceBytes);
  const mayBeEmpty = args[1].kind !== "literal" || args[1].value === "";
  const ended = mayBeEmpty ? await endEmptyMatches(job, texts, find, other) : texts;
  return { values: await joinSurrogates(job, ended) };
};
