/** What needs running sums: the values before each row, where some are missing, and deltas. */

import { type KernelBuffer, runKernel } from "../../passes/kernel.ts";
import { prefixSums } from "../../primitives/scan.ts";
import type { Job } from "../../runtime/job.ts";
import { type Region, roundUp } from "../../runtime/memory.ts";
import { ENCODING } from "../../../io/parquet/pages.ts";
import { buffersOf, CHAINS, type Chains } from "./chains.ts";
import type { Layout } from "./layout.ts";
import { constants, search } from "./records.ts";

/** What the kernels that read pages take. */
export interface PageTables {
  readonly params: Readonly<Record<string, number>>;
  readonly buffers: Readonly<Record<string, KernelBuffer>>;
}

/**
 * For a kernel with {@link PageTables}. `sums` holds four arrays, which start at the parameters of
 * their names: a bit for each value that is present, the set bits before each word of those, and the
 * low and high words of the sums of deltas. Sums run on over all pages, and wrap.
 */
export const PAGES: string = /* wgsl */ `${CHAINS}
${constants("ENCODING", ENCODING)}

fn present_count(page: Page) -> u32 {
  if (page.optional < 2u) { return page.count; }
  let first = args.counts + page.first_word;
  return sums[first + (page.count + 31u) / 32u] - sums[first];
}

// The sum of a page's first count deltas, the first of which is its first value.
fn delta_sum(page: Page, count: u32) -> vec2u {
  let at = page.first_delta;
  let before = vec2u(sums[args.lows + at], sums[args.highs + at]);
  return u64_sub(vec2u(sums[args.lows + at + count], sums[args.highs + at + count]), before);
}

struct Miniblock { least: vec2u, start: u32, width: u32, index: u32 }

fn miniblock_of(s: Stream, item: u32) -> Miniblock {
  let token = token_of(s, item);
  let least = signed_varint(token.x);
  let size = s.width / s.parts;
  let part = min(token.y / size, s.parts);
  return Miniblock(least.xy, miniblock_start(s, least.z, part), bytes_byte(least.z + part), token.y % size);
}`;

const LEVELS = /* wgsl */ `${PAGES}
${search("page_of", "pages[i].first_word")}

fn run(word: u32) {
  let index = page_of(0u, args.page_count, word);
  let page = pages[index];
  let s = streams[2u * index];
  let first = 32u * (word - page.first_word);
  let count = min(32u, page.count - first);
  var sound = first + count <= s.total;
  var bits = 0u;
  for (var done = 0u; sound && done < count;) {
    let token = token_of(s, first + done);
    let found = run_at(token.x, 1u);
    let taken = min(count - done, found.count - token.y);
    if (found.is_packed) {
      sound = found.start + (token.y + taken + 7u) / 8u <= s.end;
      bits |= bits_at(found.start, token.y, taken) << done;
    } else {
      sound = found.next <= s.end && bytes_byte(found.start) <= 1u;
      bits |= extractBits(0u - bytes_byte(found.start), 0u, taken) << done;
    }
    done += max(taken, 1u);
  }
  sums[word] = bits;
  sums[args.counts + word] = countOneBits(bits);
  if (countOneBits(bits) < count) { raise(page.column, select(FLAG_MISSING, FLAG_REFUSED, page.optional == 1u)); }
  if (!sound) { raise(page.column, FLAG_REFUSED); }
}`;

const DELTAS = /* wgsl */ `${PAGES}
${search("page_of", "pages[i].first_delta")}

fn delta(page: Page, s: Stream, index: u32) -> vec2u {
  if (index == 0u) {
    if (s.stated != present_count(page)) { raise(page.column, FLAG_REFUSED); }
    return signed_varint(s.head).xy;
  }
  if (index >= s.stated) { return vec2u(); }
  let block = miniblock_of(s, index - 1u);
  let bit = block.index * block.width;
  if (index > s.total || block.width > 64u || block.start + (bit + block.width + 7u) / 8u > s.end) {
    raise(page.column, FLAG_REFUSED);
  }
  let low = bits_at(block.start, bit, min(block.width, 32u));
  return u64_add(block.least, vec2u(low, bits_at(block.start, bit + 32u, max(block.width, 32u) - 32u)));
}

fn run(slot: u32) {
  let index = page_of(0u, args.page_count, slot);
  let page = pages[index];
  let s = streams[2u * index + 1u];
  if (args.phase == 0u) {
    let value = delta(page, s, slot - page.first_delta);
    sums[args.lows + slot] = value.x;
    sums[args.highs + slot] = value.y;
  } else if (page.encoding == ENCODING_DELTA) {
    sums[args.highs + slot] += u32(sums[args.lows + slot + 1u] < sums[args.lows + slot]);
  } else {
    // Lengths have no high words, so their own running sum takes that place.
    let length = sums[args.lows + slot + 1u] - sums[args.lows + page.first_delta];
    sums[args.highs + slot] = min(length, MOST_WEIGHT);
  }
}`;

export function findSums(job: Job, chains: Chains, pages: Region, layout: Layout): PageTables {
  const { words, deltas } = layout, roomFor = (count: number): number => roundUp(count + 1, 64);
  const counts = roomFor(words), lows = 2 * counts, highs = lows + roomFor(deltas);
  const sums = job.allocate(4 * (highs + roomFor(deltas)));
  const params = { page_count: layout.pages.length, counts, lows, highs };
  const read = {
    ...buffersOf(chains),
    pages: { region: pages, element: "Page" },
    sums: { region: sums },
  };
  const buffers = { ...read, sums: { region: sums, access: "write" } } as const;
  const scan = (first: number, count: number): void => {
    const chunk = { ...sums, offset: 4 * first, bytes: 4 * roomFor(count) };
    prefixSums(job, { width: 4, chunkRows: Infinity, chunks: [chunk] }, count + 1);
  };
  runKernel(job, { label: "read definition levels", code: LEVELS, params, buffers }, words);
  if (layout.columns.some(({ sparse }) => sparse)) scan(counts, words);
  for (const phase of deltas > 0 ? [0, 1] : []) {
    runKernel(
      job,
      { label: "read deltas", code: DELTAS, params: { ...params, phase }, buffers },
      deltas,
    );
    scan(phase === 0 ? lows : highs, deltas);
  }
  return { params, buffers: read };
}
