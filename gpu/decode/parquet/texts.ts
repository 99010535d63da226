/** Finds the entries of a text column where they lie in its pages, and checks that they are UTF-8. */

import { runKernel } from "../../passes/kernel.ts";
import type { Job } from "../../runtime/job.ts";
import type { Region } from "../../runtime/memory.ts";
import type { TextChunk } from "../../storage/device_texts.ts";
import { CODE_POINTS } from "../../wgsl/bytes.ts";
import type { ColumnLayout } from "./layout.ts";
import { measurePrefixed } from "./prefixes.ts";
import { search, STATUS } from "./records.ts";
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
    keep_greatest(page.column, ${STATUS.longest}u, span.y - span.x);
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

/** A column's entries. The status tells their longest. */
export interface FoundTexts {
  chunk: Omit<TextChunk, "first" | "longest">;
  /** For prefixed texts, whose size the status must tell first. It has to be read again after. */
  expand?(size: number): void;
}

/** Unless they are prefixed, the entries are over a copy of the pages that hold them. */
export function findTexts(
  job: Job,
  tables: PageTables,
  column: ColumnLayout,
  mostBytes: number,
): FoundTexts {
  const { index, firstPage, endPage, entries, textStart, textEnd, prefixed } = column;
  const spans = job.allocate(8 * entries), pages = tables.buffers.bytes.region;
  const params = { column: index, first_page: firstPage, end_page: endPage, entries };
  const run = (label: string, phase: number, region: Region, to: number, from = 0): void =>
    runKernel(
      job,
      {
        label,
        code: TEXTS,
        params: { ...tables.params, ...params, phase },
        buffers: {
          ...tables.buffers,
          bytes: { region },
          spans: { region: spans, element: "vec2u", access: "write" },
        },
      },
      to,
      from,
    );
  run("find texts", 0, pages, entries);
  const bytes = job.allocate((prefixed ? 0 : textEnd - textStart) + 8);
  const found: FoundTexts = { chunk: { count: entries, bytes, spans, stride: 2, base: textStart } };
  if (prefixed) {
    const write = measurePrefixed(job, tables, column, spans, mostBytes);
    found.expand = (size): void => {
      found.chunk = { ...found.chunk, bytes: write(size), base: 0 };
      run("check UTF-8", 1, found.chunk.bytes, Math.ceil(size / 4));
    };
  } else if (entries > 0) {
    run("check UTF-8", 1, pages, textEnd / 4, textStart / 4);
    const held = { ...pages, offset: textStart, bytes: textEnd - textStart };
    job.runtime.recorder.copy(held, bytes.block.buffer, 0);
  }
  return found;
}
