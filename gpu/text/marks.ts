/** A bit for each byte of a chunk, with counts that let a thread find any mark without a walk. */

import { type Kernel, type KernelBuffer, runKernel } from "../passes/kernel.ts";
import { prefixSums } from "../primitives/scan.ts";
import type { Job } from "../runtime/job.ts";
import { type Region, roundUp } from "../runtime/memory.ts";
import type { TextChunk } from "../storage/device_texts.ts";
import { byteReader, CODE_POINTS, LOW_BYTES } from "../wgsl/bytes.ts";

/** `words` words of bits, then the marks before each word, then perhaps as many words for the caller. */
export interface Marks {
  readonly region: Region;
  readonly words: number;
}

/** WGSL for a kernel that takes {@link marksOf}. */
export const MARKS: string = /* wgsl */ `
fn is_marked(at: u32) -> bool { return ((marks[at >> 5u] >> (at & 31u)) & 1u) != 0u; }

fn marks_before(at: u32) -> u32 {
  let lower = marks[at >> 5u] & ((1u << (at & 31u)) - 1u);
  return marks[args.mark_words + (at >> 5u)] + countOneBits(lower);
}

// The place of the mark that has this many before it, which lies in [lo, hi).
fn mark_place(before: u32, lo: u32, hi: u32) -> u32 {
  var word = lo >> 5u;
  for (var left = ((hi - 1u) >> 5u) - word + 1u; left > 1u; left -= left >> 1u) {
    let middle = word + (left >> 1u);
    word = select(word, middle, marks[args.mark_words + middle] <= before);
  }
  let bits = marks[word];
  let skipped = before - marks[args.mark_words + word];
  var bit = 0u;
  for (var step = 16u; step > 0u; step >>= 1u) {
    bit += select(0u, step, countOneBits(bits & ((1u << (bit + step)) - 1u)) <= skipped);
  }
  return 32u * word + bit;
}`;

const COUNT = /* wgsl */ `
fn run(word: u32) { marks[args.mark_words + word] = countOneBits(marks[word]); }`;

export function marksOf(
  { region, words }: Marks,
  access: KernelBuffer["access"] = "read",
): Required<Pick<Kernel, "params" | "buffers">> {
  return { params: { mark_words: words }, buffers: { marks: { region, access } } };
}

function wordsFor({ bytes }: TextChunk): number {
  return roundUp(bytes.bytes / 32 + 2, 64);
}

/** No marks yet, and the caller's words as zeros. {@link countMarks} must follow the marking. */
export function blankMarks(job: Job, chunk: TextChunk): Marks {
  return { region: job.zeroed(12 * wordsFor(chunk)), words: wordsFor(chunk) };
}

function sumCounts(job: Job, { region, words }: Marks): void {
  const counts = { ...region, offset: region.offset + 4 * words, bytes: 4 * words };
  prefixSums(job, { width: 4, chunkRows: Infinity, chunks: [counts] }, words);
}

export function countMarks(job: Job, marks: Marks): void {
  runKernel(job, { label: "count marks", code: COUNT, ...marksOf(marks, "write") }, marks.words);
  sumCounts(job, marks);
}

/**
 * Marks the start of each character, or with `test` of each for which its `fn is_wanted(at: u32)`
 * holds. Threads take bytes whatever their entry, so what lies between entries is marked too.
 */
export function markCharacters(job: Job, chunk: TextChunk, test?: Omit<Kernel, "label">): Marks {
  const words = wordsFor(chunk), marks = { region: job.allocate(8 * words), words };
  const own = marksOf(marks, "write");
  const sift = /* wgsl */ `for (var left = bits; left != 0u; left &= left - 1u) {
    let bit = firstTrailingBit(left);
    if (!is_wanted(32u * word + bit)) { bits ^= 1u << bit; }
  }`;
  const code = /* wgsl */ `${LOW_BYTES}
${CODE_POINTS}
${byteReader("text")}
${test?.code ?? ""}

fn byte_at(at: u32) -> u32 { return text_byte(at); }

fn run(word: u32) {
  var bits = 0u;
  for (var i = 0u; i < 8u; i++) {
    let bytes = text[8u * word + i];
    let starts = ((~bytes >> 7u) | (bytes >> 6u)) & 0x01010101u;
    bits |= ((starts * 0x01020408u) >> 24u) << (4u * i);
  }
  ${test ? sift : ""}
  marks[word] = bits;
  marks[args.mark_words + word] = countOneBits(bits);
}`;
  runKernel(job, {
    label: "mark characters",
    code,
    params: { ...own.params, ...test?.params },
    buffers: { text: { region: chunk.bytes }, ...own.buffers, ...test?.buffers },
  }, words);
  sumCounts(job, marks);
  return marks;
}
