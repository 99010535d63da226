/** The tables that tell kernels where pages lie, and the WGSL that all of them share. */

import { bytesOf } from "../../../columns/column_data.ts";
import type { Job } from "../../runtime/job.ts";
import type { Region } from "../../runtime/memory.ts";
import { byteReader, LOW_BYTES } from "../../wgsl/bytes.ts";

/** What a stream is made of. Those from `snappy` on are chains of tokens; see `chains.ts`. */
export const KIND = {
  plain: 0,
  split: 1,
  snappy: 2,
  lz4: 3,
  lengths: 4,
  levels: 5,
  codes: 6,
  flags: 7,
  deltas: 8,
} as const;

/** How a stream stands to the levels that begin a version 1 page with their size. */
export const LEVELS = { none: 0, inside: 1, after: 2 } as const;

/** A run of bytes: a compressed page, or a page's levels or values. */
const STREAM_FIELDS = [
  "kind",
  "column",
  "start",
  "end",
  "levels",
  "first_segment",
  // The most items that are wanted of it, and how many it is found to have.
  "count",
  "total",
  // For a compressed page, where its bytes go.
  "place",
  // The bits of a value in runs, or the values in a block of deltas.
  "width",
  // Of deltas: the miniblocks in a block, the stated count, and where the first value lies.
  "parts",
  "stated",
  "head",
  // 1 or 2, if it is the first or second of two streams of deltas that its bytes hold.
  "half",
] as const;

/**
 * Page `i` has its levels in stream `2 * i`, and its values in the next. DELTA_BYTE_ARRAY takes two
 * records: one for the lengths of its prefixes, which has no rows, and one for its suffixes.
 */
const PAGE_FIELDS = [
  "column",
  "encoding",
  // Its values, the missing ones included, and those before the first that is wanted.
  "count",
  "skipped",
  // Where it starts among its column's rows and texts, and among all bitmap words and deltas.
  "first_row",
  "first_entry",
  "first_word",
  "first_delta",
  // 0 if it has no levels, 1 if they must show every value present, and 2 if they need not.
  "optional",
  // Its dictionary's first byte, or for text its first entry.
  "dictionary",
  "dictionary_count",
  // A value's physical type and bytes, and then its `Conversion`.
  "physical",
  "size",
  "bits",
  "extends_sign",
  "least_low",
  "least_high",
  "most_low",
  "most_high",
  "step",
  "divisor_low",
  "divisor_high",
] as const;

export type StreamRecord = Partial<Record<typeof STREAM_FIELDS[number], number>>;
export type PageRecord = Partial<Record<typeof PAGE_FIELDS[number], number>>;

/** A column's words of status: flags, the extremes of its integers, and the bytes of its texts. */
export const STATUS = { flags: 0, greatest: 1, least: 2, longest: 3, size: 4 } as const;
export const STATUS_WORDS = 5;
/** `refused`: the host must decode the column, and will word the fault if there is one. */
export const FLAG = { refused: 1, missing: 2, wide: 4 } as const;

export function uploadStreams(job: Job, records: readonly StreamRecord[]): Region {
  return upload(job, STREAM_FIELDS, records);
}

export function uploadPages(job: Job, records: readonly PageRecord[]): Region {
  return upload(job, PAGE_FIELDS, records);
}

function upload(
  job: Job,
  fields: readonly string[],
  records: readonly Record<string, number>[],
): Region {
  const words = new Uint32Array(fields.length * Math.max(1, records.length));
  records.forEach((record, i) => {
    for (const field in record) words[i * fields.length + fields.indexOf(field)] = record[field];
  });
  const region = job.allocate(words.byteLength);
  job.runtime.recorder.write(region, bytesOf(words));
  return region;
}

/** Declares each of `values` as a constant named `PREFIX_NAME`. */
export function constants(prefix: string, values: Readonly<Record<string, number>>): string {
  return Object.entries(values).map(([name, value]) =>
    `const ${prefix}_${name.toUpperCase()} = ${value}u;`
  ).join("\n");
}

/** Defines `name(from, to, item)`: the last index in `[from, to)` whose `key` is at most `item`. */
export function search(name: string, key: string): string {
  return /* wgsl */ `
fn ${name}(start: u32, end: u32, item: u32) -> u32 {
  var low = start;
  var high = end;
  while (low + 1u < high) {
    let i = low + (high - low) / 2u;
    if (${key} <= item) { low = i; } else { high = i; }
  }
  return low;
}`;
}

const struct = (name: string, fields: readonly string[]): string =>
  `struct ${name} { ${fields.map((field) => `${field}: u32`).join(", ")} }`;

/** For a kernel with the buffers `bytes` and `status`. */
export const SHARED: string = /* wgsl */ `
${struct("Stream", STREAM_FIELDS)}
${struct("Page", PAGE_FIELDS)}
${constants("KIND", KIND)}
${constants("FLAG", FLAG)}
${LOW_BYTES}
${byteReader("bytes")}

fn raise(column: u32, flags: u32) {
  let at = ${STATUS_WORDS}u * column;
  if ((atomicLoad(&status[at]) & flags) != flags) { atomicOr(&status[at], flags); }
}

fn keep_greatest(column: u32, word: u32, value: u32) {
  let at = ${STATUS_WORDS}u * column + word;
  if (value > atomicLoad(&status[at])) { atomicMax(&status[at], value); }
}

// Up to 32 bits, from bit number bit after byte at.
fn bits_at(at: u32, bit: u32, count: u32) -> u32 {
  let byte = at + (bit >> 3u);
  let shift = 8u * (byte & 3u) + (bit & 7u);
  let word = (bytes[byte >> 2u] >> shift) | ((bytes[(byte >> 2u) + 1u] << 1u) << (31u - shift));
  return extractBits(word, 0u, count);
}`;
