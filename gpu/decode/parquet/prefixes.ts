/**
 * DELTA_BYTE_ARRAY: each text is some of the one before it, and then a suffix. The suffixes are found
 * as any texts are. Each byte of a prefix then links to the byte before it, as in `inflate.ts`.
 */

import { runKernel } from "../../passes/kernel.ts";
import { prefixSums } from "../../primitives/scan.ts";
import type { Job } from "../../runtime/job.ts";
import type { Region } from "../../runtime/memory.ts";
import { byteReader, LOW_BYTES } from "../../wgsl/bytes.ts";
import { FOLLOW, followLinks } from "./inflate.ts";
import type { ColumnLayout } from "./layout.ts";
import { search, STATUS } from "./records.ts";
import { PAGES, type PageTables } from "./sums.ts";

const SIZES = /* wgsl */ `${PAGES}
${search("page_of", "pages[i].first_entry")}

fn length_in(page: Page, item: u32) -> u32 {
  let at = args.highs + page.first_delta + item;
  return sums[at + 1u] - sums[at];
}

fn measure(entry: u32) {
  let index = page_of(args.first_page, args.end_page, entry);
  let page = pages[index];
  let item = entry - page.first_entry;
  var size = spans[entry].y - spans[entry].x;
  if (page.encoding == ENCODING_DELTABYTES && item < present_count(page)) {
    let prefixes = pages[index - 1u];
    var before = 0u;
    if (item > 0u) { before = length_in(prefixes, item - 1u) + length_in(page, item - 1u); }
    let prefix = length_in(prefixes, item);
    if (prefix > before || prefix >= MOST_WEIGHT) { raise(args.column, FLAG_REFUSED); }
    size += prefix;
  }
  offsets[entry] = size;
  keep_greatest(args.column, ${STATUS.longest}u, size);
}

fn run(entry: u32) {
  if (args.phase == 0u) {
    measure(entry);
  } else if (offsets[entry + 1u] < offsets[entry] || offsets[entry + 1u] > args.most_bytes) {
    raise(args.column, FLAG_REFUSED);
  } else if (entry + 1u == args.entries) {
    keep_greatest(args.column, ${STATUS.size}u, offsets[entry + 1u]);
  }
}`;

const EXPAND = /* wgsl */ `${LOW_BYTES}
${byteReader("bytes")}
${FOLLOW}
${search("entry_at", "offsets[i]")}

fn link(at: u32) -> u32 {
  if (at >= offsets[args.entries]) { return LITERAL; }
  let entry = entry_at(0u, args.entries, at);
  let suffix = spans[entry];
  let to_end = offsets[entry + 1u] - at;
  if (to_end <= suffix.y - suffix.x) { return LITERAL | (suffix.y - to_end); }
  return offsets[entry - 1u] + at - offsets[entry];
}

fn run(item: u32) {
  if (args.phase == 0u) {
    for (var at = 4u * item; at < 4u * item + 4u; at++) { atomicStore(&links[at], link(at)); }
  } else if (args.phase == 3u) {
    spans[item] = vec2u(offsets[item], offsets[item + 1u]);
  } else {
    follow_word(item);
  }
}`;

/**
 * Starts to measure the texts whose suffixes are `spans`. Once the status tells their size, the
 * result writes them out, and points `spans` at them.
 */
export function measurePrefixed(
  job: Job,
  tables: PageTables,
  { index, firstPage, endPage, entries }: ColumnLayout,
  spans: Region,
  mostBytes: number,
): (size: number) => Region {
  const offsets = job.allocate(4 * (entries + 1));
  const params = { column: index, first_page: firstPage, end_page: endPage, entries };
  const measure = (label: string, phase: number): void =>
    runKernel(job, {
      label,
      code: SIZES,
      params: { ...tables.params, ...params, most_bytes: mostBytes, phase },
      buffers: {
        ...tables.buffers,
        spans: { region: spans, element: "vec2u" },
        offsets: { region: offsets, access: "write" },
      },
    }, entries);
  measure("measure prefixed texts", 0);
  prefixSums(job, { width: 4, chunkRows: Infinity, chunks: [offsets] }, entries + 1);
  measure("check their size", 1);

  return (size) => {
    const words = Math.ceil(size / 4), full = job.allocate(size + 8), mark = job.mark();
    const buffers = {
      bytes: tables.buffers.bytes,
      offsets: { region: offsets },
      spans: { region: spans, element: "vec2u", access: "write" },
      links: { region: job.allocate(16 * words), access: "atomic" },
      full: { region: full, access: "write" },
    } as const;
    const run = (label: string, phase: number, count = words): void =>
      runKernel(job, { label, code: EXPAND, params: { phase, entries }, buffers }, count);
    followLinks(run, entries);
    run("point at the whole texts", 3, entries);
    job.freeSince(mark);
    return full;
  };
}
