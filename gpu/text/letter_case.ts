import { bytesOf } from "../../columns/column_data.ts";
import { CASE_ENTRY, CASED, caseTable, IGNORABLE } from "./case_table.ts";
import type { TextFunction } from "./function.ts";
import { markCharacters, MARKS, marksOf } from "./marks.ts";
import { rewriteTexts } from "./rewrite.ts";

/** `first` is the ASCII letter that starts the range to change. `special` may emit a character. */
function mapping(first: string, special = ""): string {
  const each = (byte: number): string => `${(0x80 - byte) * 0x01010101}u`;
  const code = first.charCodeAt(0);
  return /* wgsl */ `${CASE_ENTRY}

fn rewrite(p: Piece) {
  for (var cursor = text_cursor(p.lo); cursor.x < p.hi;) {
    let at = cursor.x;
    let size = min(p.hi - at, 4u);
    let word = text_next(&cursor);
    let ascii = min(countTrailingZeros(word & 0x80808080u) >> 3u, size);
    if (ascii > 0u) {
      let bytes = word & 0x7f7f7f7fu;
      let letters = (bytes + ${each(code)}) & ~(bytes + ${each(code + 26)}) & 0x80808080u;
      emit(bytes ^ (letters >> 2u), ascii);
      if (ascii < size) { cursor = text_cursor(at + ascii); }
      continue;
    }
    cursor = text_cursor(at + point_size(word));
    if (!starts_point(word)) { continue; }
    ${special}
    let entry = case_entry(point_of(word));
    let mapped = (entry >> 2u) & 63u;
    if (mapped == 0u) { emit(word, point_size(word)); }
    for (var i = 0u; i < mapped; i += 4u) { emit(cases[(entry >> 8u) + i / 4u], min(mapped - i, 4u)); }
  }
}`;
}

const NOT_IGNORABLE = /* wgsl */ `${CASE_ENTRY}

fn is_wanted(at: u32) -> bool { return (case_entry(point_of(text_word(at))) & ${IGNORABLE}u) == 0u; }`;

const UPPER = mapping("a");

// Σ is final after a cased letter and before none, with case-ignorable characters passed over.
const LOWER = /* wgsl */ `${MARKS}

fn is_cased(p: Piece, before: u32) -> bool {
  return (case_entry(point_of(text_word(mark_place(before, p.start, p.end)))) & ${CASED}u) != 0u;
}

fn is_final(p: Piece, at: u32) -> bool {
  let own = marks_before(at);
  if (own == marks_before(p.start) || !is_cased(p, own - 1u)) { return false; }
  return own + 1u == marks_before(p.end) || !is_cased(p, own + 1u);
}
${
  mapping("A", "if (point_of(word) == 0x3a3u && is_final(p, at)) { emit(0x82cfu, 2u); continue; }")
}`;

export const changeCase: TextFunction = async (job, { op }, cases) => {
  const table = caseTable(op as "lower" | "upper"), region = job.allocate(table.byteLength);
  job.runtime.recorder.write(region, bytesOf(table));
  const buffers = { cases: { region } }, label = "change case";
  const values = await rewriteTexts(job, await cases.subject(), ({ chunk }) => {
    if (op === "upper") return { label, code: UPPER, buffers };
    const marks = marksOf(markCharacters(job, chunk, { code: NOT_IGNORABLE, buffers }));
    return { label, code: LOWER, params: marks.params, buffers: { ...buffers, ...marks.buffers } };
  });
  return { values };
};
