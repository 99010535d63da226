/**
 * Snappy, LZ4, runs, texts that follow their lengths, and blocks of deltas are all chains: each token
 * says where the next starts, and stands for some items. This ranks chains in parallel. It gives each
 * byte the items of the tokens that start before it, so a search finds the token of any item.
 *
 * 1. A thread for each segment finds, from every byte of it, the last token that starts within it.
 * 2. A thread for each stream hops from segment to segment, which tells where each is entered.
 * 3. A thread for each segment walks it from there.
 */

import { type KernelBuffer, runKernel } from "../../passes/kernel.ts";
import type { Job } from "../../runtime/job.ts";
import type { Region } from "../../runtime/memory.ts";
import { HEADERS } from "./headers.ts";
import { KIND, search, SHARED, type StreamRecord, uploadStreams } from "./records.ts";
import { TOKENS } from "./tokens.ts";

/** Streams in `bytes`, and a word of `ranks` for each of their bytes. */
export interface Chains {
  readonly bytes: Region;
  readonly streams: Region;
  readonly ranks: Region;
  /** For each segment: its first token, the items before that, and LZ4's literals in its last. */
  readonly segments: Region;
  readonly status: Region;
}

/** Under the 1,035 bytes from which LZ4's literals have a long length, so those end a segment. */
export const SEGMENT_BYTES = 1024;

const RANK = /* wgsl */ `${SHARED}
${TOKENS}
${HEADERS}
${search("stream_of", "streams[i].first_segment")}
const SEGMENT = ${SEGMENT_BYTES}u;

// Where the next token starts, and this one's items. Unless whole, MOST_WEIGHT may stand for fewer.
fn token_step(s: Stream, at: u32, whole: bool) -> vec2u {
  var step: vec2u;
  if (s.kind == KIND_LENGTHS) {
    step = vec2u(at + 4u + min(bytes_word(at), MOST_WEIGHT), 1u);
  } else if (s.kind == KIND_SNAPPY) {
    let sequence = snappy_sequence(at);
    step = vec2u(sequence.next, sequence.literals + sequence.copied);
  } else if (s.kind == KIND_LZ4) {
    let sequence = lz4_sequence(at, s.end, whole);
    step = vec2u(sequence.next, sequence.literals + sequence.copied);
  } else if (s.kind == KIND_DELTAS) {
    step = vec2u(miniblock_start(s, signed_varint(at).z, s.parts), s.width);
  } else {
    let found = run_at(at, s.width);
    step = vec2u(found.next, found.count);
  }
  return min(step, vec2u(s.end + 1u, MOST_WEIGHT));
}

// Each byte gets the items from it to the segment's last token, above that token's position.
fn survey(s: Stream, low: u32, high: u32) {
  var at = high;
  while (at > low) {
    at--;
    let step = token_step(s, at, false);
    var found = at - low;
    if (step.x < high && step.y < MOST_WEIGHT) {
      let later = ranks[step.x];
      let items = step.y + later / SEGMENT;
      if (items <= 0xffffffffu / SEGMENT) { found = items * SEGMENT + later % SEGMENT; }
    }
    ranks[at] = found;
  }
  if (at > low) { raise(s.column, FLAG_REFUSED); }
}

fn hop(index: u32) {
  let s = streams[index];
  if (s.kind < KIND_SNAPPY) { return; }
  let count = (s.end - s.start + SEGMENT - 1u) / SEGMENT;
  var at = s.start;
  var total = 0u;
  var segment = 0u;
  var exact = true;
  while (segment < count || at < s.end) {
    if (segment < count && at >= s.start + segment * SEGMENT) {
      segments[s.first_segment + segment] = vec4u(at, total, 0u, 0u);
      segment++;
    }
    if (at < min(s.end, s.start + segment * SEGMENT)) {
      let found = ranks[at];
      let step = token_step(s, at - (at - s.start) % SEGMENT + found % SEGMENT, true);
      total += found / SEGMENT + step.y;
      at = step.x;
      if (total >= s.count && at < s.end) {
        exact = false;
        at = s.end;
      }
    }
  }
  // llvmpipe ends a long loop early.
  let ended = segment == count && at >= s.end;
  if (!ended || (s.kind <= KIND_LZ4 && !(exact && at == s.end && total == s.count))) {
    raise(s.column, FLAG_REFUSED);
  }
  streams[index].total = total;
}

fn walk(s: Stream, segment: u32, low: u32, high: u32) {
  var next = segments[segment].x;
  var total = segments[segment].y;
  var last = high;
  var at = low;
  for (; at < high; at++) {
    ranks[at] = total;
    if (at == next) {
      let step = token_step(s, at, true);
      last = at;
      next = step.x;
      total = min(total + step.y, 2u * MOST_WEIGHT);
    }
  }
  if (s.kind == KIND_LZ4 && last < high) {
    segments[segment].z = lz4_length(bytes_byte(last) >> 4u, last + 1u, s.end, true).x;
  }
  if (at < high) { raise(s.column, FLAG_REFUSED); }
}

fn run(item: u32) {
  if (args.phase == 0u) {
    open(item);
  } else if (args.phase == 2u) {
    hop(item);
  } else {
    let s = streams[stream_of(0u, args.stream_count, item)];
    let low = s.start + (item - s.first_segment) * SEGMENT;
    if (low >= s.end) { return; }
    if (args.phase == 1u) { survey(s, low, min(low + SEGMENT, s.end)); }
    else { walk(s, item, low, min(low + SEGMENT, s.end)); }
  }
}`;

/** For a kernel with {@link buffersOf} chains. */
export const CHAINS: string = /* wgsl */ `${SHARED}
${TOKENS}
${search("last_ranked", "ranks[i]")}

// Where the token with this item starts, and the item's number in it. It must be under the total.
fn token_of(s: Stream, item: u32) -> vec2u {
  let at = last_ranked(s.start, s.end, item);
  return vec2u(at, item - ranks[at]);
}`;

export function buffersOf(
  { bytes, streams, ranks, status }: Omit<Chains, "segments">,
): Record<string, KernelBuffer> {
  return {
    bytes: { region: bytes },
    streams: { region: streams, element: "Stream" },
    ranks: { region: ranks },
    status: { region: status, access: "atomic" },
  };
}

/** Ranks the streams of `records`, whose chains do not overlap. `ranks` has a word for each byte. */
export function rankChains(
  job: Job,
  records: StreamRecord[],
  { bytes, ranks, status }: Pick<Chains, "bytes" | "ranks" | "status">,
): Chains {
  let count = 0;
  for (const record of records) {
    record.first_segment = count;
    if (record.kind! >= KIND.snappy) {
      count += Math.ceil((record.end! - record.start!) / SEGMENT_BYTES);
    }
  }
  const streams = uploadStreams(job, records), segments = job.allocate(16 * count);
  const buffers: Record<string, KernelBuffer> = {
    bytes: { region: bytes },
    streams: { region: streams, element: "Stream", access: "write" },
    ranks: { region: ranks, access: "write" },
    segments: { region: segments, element: "vec4u", access: "write" },
    status: { region: status, access: "atomic" },
  };
  ["open streams", "survey segments", "hop over segments", "rank tokens"].forEach(
    (label, phase) => {
      const params = { phase, stream_count: records.length };
      runKernel(
        job,
        { label, code: RANK, params, buffers },
        phase % 2 === 0 ? records.length : count,
      );
    },
  );
  return { bytes, streams, ranks, segments, status };
}
