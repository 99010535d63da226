/**
 * Undoes Snappy and LZ4 with a thread for each word of output. Every byte first links to the byte that
 * it is a copy of. Threads then follow links, and shorten them as they go, to a literal in the input.
 */

import { type KernelBuffer, runKernel } from "../../passes/kernel.ts";
import type { Job } from "../../runtime/job.ts";
import type { Region } from "../../runtime/memory.ts";
import { buffersOf, CHAINS, rankChains, SEGMENT_BYTES } from "./chains.ts";
import { KIND, search, type StreamRecord } from "./records.ts";

/** After `n` rounds, each link leads `HOPS ** n` copies back, or to its literal. */
const HOPS = 32;

/** Phases 1 and 2 of a kernel whose phase 0 gives each byte of `full` a word of `links`. */
export const FOLLOW: string = /* wgsl */ `
// Marks a place in bytes. Any other link is to a byte of full.
const LITERAL = 0x80000000u;
// In the first link of a word that needed no decompressing.
const WRITTEN = 0xffffffffu;

// A link only ever changes to one further along, so the order of threads does not matter.
fn follow(at: u32) -> u32 {
  var source = atomicLoad(&links[at]);
  for (var hop = 0u; hop < ${HOPS}u && source < LITERAL; hop++) {
    source = atomicLoad(&links[source]);
    atomicStore(&links[at], source);
  }
  return source;
}

fn follow_word(word: u32) {
  if (atomicLoad(&links[4u * word]) == WRITTEN) { return; }
  var value = 0u;
  for (var i = 0u; i < 4u; i++) {
    let source = follow(4u * word + i);
    if (args.phase == 2u) { value |= bytes_byte(source & ~LITERAL) << (8u * i); }
  }
  if (args.phase == 2u) { full[word] = value; }
}`;

const INFLATE = /* wgsl */ `${CHAINS}
${search("stream_at", "streams[i].place")}
${FOLLOW}

fn sequence_at(s: Stream, at: u32) -> Sequence {
  if (s.kind == KIND_SNAPPY) { return snappy_sequence(at); }
  var found = lz4_sequence(at, s.end, false);
  if (found.literals == MOST_WEIGHT) {
    found.literals = segments[s.first_segment + (at - s.start) / ${SEGMENT_BYTES}u].z;
    found.start = at + 2u + (found.literals - 15u) / 255u;
    found.distance = bytes_word(found.start + found.literals) & 0xffffu;
  }
  return found;
}

fn link(word: u32) {
  let s = streams[stream_at(0u, args.stream_count, 4u * word)];
  let first = 4u * word - s.place;
  if (s.kind == KIND_PLAIN) {
    full[word] = bytes_word(s.start + first) & low_bytes(s.count - first);
    atomicStore(&links[4u * word], WRITTEN);
    return;
  }
  var sequence: Sequence;
  var begins = 0u;
  var ends = 0u;
  for (var item = first; item < first + 4u; item++) {
    var source = LITERAL;
    if (item < s.count) {
      if (item >= ends) {
        let token = token_of(s, item);
        sequence = sequence_at(s, token.x);
        begins = item - token.y;
        ends = select(s.count, ranks[token.x + 1u], token.x + 1u < s.end);
      }
      let copy = begins + sequence.literals;
      if (item < copy) {
        source = LITERAL | (sequence.start + item - begins);
      } else if (sequence.distance - 1u < copy) {
        source = s.place + copy - sequence.distance + (item - copy) % sequence.distance;
      } else {
        raise(s.column, FLAG_REFUSED);
      }
    }
    atomicStore(&links[s.place + item], source);
  }
}

fn run(word: u32) {
  if (args.phase == 0u) { link(word); } else { follow_word(word); }
}`;

/** Runs the phases of a kernel that has {@link FOLLOW}, whose links lead at most `longest` back. */
export function followLinks(run: (label: string, phase: number) => void, longest: number): void {
  run("link copied bytes", 0);
  for (let reach = HOPS; reach < longest; reach *= HOPS) run("shorten links", 1);
  if (longest > 0) run("gather bytes", 2);
}

export interface Inflation {
  readonly stored: Region;
  readonly full: Region;
  /** Room for a word for each byte of `full`. */
  readonly links: Region;
  readonly status: Region;
}

/** Each record's bytes go to its `place`. Places are multiples of 4, in order and with no gaps. */
export function inflate(
  job: Job,
  records: StreamRecord[],
  { stored, full, links, status }: Inflation,
): void {
  const last = records.at(-1);
  if (last === undefined) return;
  const longest = records.reduce(
    (most, { kind, count }) => kind === KIND.plain ? most : Math.max(most, count!),
    0,
  );
  const mark = job.mark(), ranks = job.allocate(longest > 0 ? 4 * stored.bytes : 4);
  const chains = rankChains(job, records, { bytes: stored, ranks, status });
  const buffers: Record<string, KernelBuffer> = {
    ...buffersOf(chains),
    segments: { region: chains.segments, element: "vec4u" },
    links: { region: links, access: "atomic" },
    full: { region: full, access: "write" },
  };
  const run = (label: string, phase: number): void =>
    runKernel(job, {
      label,
      code: INFLATE,
      params: { phase, stream_count: records.length },
      buffers,
    }, Math.ceil((last.place! + last.count!) / 4));
  followLinks(run, longest);
  job.freeSince(mark);
}
