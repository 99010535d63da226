/** Finds the entries of a text column where they lie in its pages, and checks that they are UTF-8. */

import { runKernel } from "../../passes/kernel.ts";
import type { Job } from "../../runtime/job.ts";
import type { TextChunk } from "../../storage/device_texts.ts";
import { CODE_POINTS } from "../../wgsl/bytes.ts";
import type { ColumnLayout } from "./layout.ts";
import { search } from "./records.ts";
import { PAGES, type PageTables } from "./sums.ts";

const TEXTS = /* wgsl */ `${PAGES}
${CODE_POINTS}
${search("page_of", "pages[i].first_entry")}
${search("entry_at", "spans[i].x")}

// A page has an entry for each row, and those that missing values leave over are empty.
fn find(entry: u32) {
  let index = page_of(args.first_page, args.end_page, entry);
  let page = pages[index];
  let s = streams[2u * index + 1u];
  let item = entry - page.first_entry;
  var span = vec2u(s.end);
  if (item < present_count(page)) {
    var sound = true;
    if (s.kind == KIND_LENGTHS) {
      let at = token_of(s, item).x;
      span = at + 4u + vec2u(0u, min(bytes_word(at), MOST_WEIGHT));
      sound = item < s.total;
    } else {
      var start = s.start;
      if (s.stated > 1u) {
        let last = miniblock_of(s, s.stated - 2u);
        start = min(s.end, last.start + last.width * (s.width / s.parts / 8u));
      }
      let first = args.highs + page.first_delta;
      span = start + vec2u(sums[first + item], sums[first + item + 1u]) - sums[first];
    }
    if (!sound || span.x > span.y || span.y > s.end) {
      raise(page.column, FLAG_REFUSED);
      span = vec2u(s.end);
    }
    keep_greatest(page.column, 3u, span.y - span.x);
  }
  spans[entry] = span;
}

// Whether a character is spelt rightly from at, and ends by end.
fn is_character(at: u32, end: u32) -> bool {
  let word = bytes_word(at);
  let size = countLeadingZeros(~(word << 24u));
  let point = point_of(word);
  let least = select(select(0x10000u, 0x800u, size == 3u), 0x80u, size == 2u);
  let continued = ((word ^ 0x80808000u) & 0xc0c0c000u & low_bytes(size)) == 0u;
  return size - 2u < 3u && at + size <= end && continued && point >= least && point <= 0x10ffffu &&
    point - 0xd800u >= 0x800u;
}

fn check(word: u32) {
  if ((bytes[word] & 0x80808080u) == 0u) { return; }
  for (var at = 4u * word; at < 4u * word + 4u; at++) {
    if (bytes_byte(at) < 128u) { continue; }
    let span = spans[entry_at(0u, args.entries, at)];
    if (at < span.x || at >= span.y) { continue; }
    var lead = at;
    while (lead > span.x && at - lead < 3u && !starts_point(bytes_byte(lead))) { lead--; }
    if (!is_character(lead, span.y) || lead + point_size(bytes_word(lead)) <= at) {
      raise(args.column, FLAG_REFUSED);
    }
  }
}

fn run(item: u32) {
  if (args.phase == 0u) { find(item); } else { check(item); }
}`;

/** The column's entries, over a copy of the pages that hold them. The status tells their longest. */
export function findTexts(
  job: Job,
  tables: PageTables,
  column: ColumnLayout,
): Omit<TextChunk, "first" | "longest"> {
  const { index, firstPage, endPage, entries, textStart, textEnd } = column;
  const spans = job.allocate(8 * entries), bytes = job.allocate(textEnd - textStart + 8);
  const buffers = {
    ...tables.buffers,
    spans: { region: spans, element: "vec2u", access: "write" },
  } as const;
  const params = {
    ...tables.params,
    column: index,
    first_page: firstPage,
    end_page: endPage,
    entries,
  };
  runKernel(
    job,
    { label: "find texts", code: TEXTS, params: { ...params, phase: 0 }, buffers },
    entries,
  );
  if (entries > 0) {
    runKernel(
      job,
      { label: "check UTF-8", code: TEXTS, params: { ...params, phase: 1 }, buffers },
      textEnd / 4,
      textStart / 4,
    );
    const pages = { ...tables.buffers.bytes.region, offset: textStart, bytes: textEnd - textStart };
    job.runtime.recorder.copy(pages, bytes.block.buffer, 0);
  }
  return { count: entries, bytes, spans, stride: 2, base: textStart };
}
