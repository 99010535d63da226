import { packBitmap } from "../../columns/bitmap.ts";
import type { ListData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { textColumn } from "../../columns/text/encodings.ts";
import type { TextsBuilder } from "../../columns/text/texts.ts";
import { pointSize } from "../../columns/text/utf8.ts";
import type { ListType } from "../../columns/types.ts";
import { find } from "./search.ts";
import { builderFor, type Spans } from "./spans.ts";

const addParts = hot((
  out: TextsBuilder,
  { bytes, view, starts, ends }: Spans,
  separator: Spans,
  present: Uint8Array | null,
  offsets: Int32Array,
): void => {
  for (let row = 0; row < starts.length; offsets[++row] = out.count) {
    if (present !== null && present[row] === 0) continue;
    const start = separator.starts[row], size = separator.ends[row] - start, end = ends[row];
    let from = starts[row];
    if (size === 0) {
      while (from < end) out.add(view, from, from += pointSize(bytes[from]));
      continue;
    }
    for (let to; (to = find(view, from, end, separator.view, start, size)) >= 0; from = to + size) {
      out.add(view, from, to);
    }
    out.add(view, from, end);
  }
});

/** The parts of each present text, between its separators. */
export function splitTexts(
  type: ListType,
  [text, separator]: readonly Spans[],
  present: Uint8Array | null,
): ListData {
  const { length } = text.starts, out = builderFor(text), offsets = new Int32Array(length + 1);
  addParts(out, text, separator, present, offsets);
  const elements = textColumn(out.snapshot(), null, null);
  return {
    kind: "list",
    type,
    length,
    validity: present && packBitmap(present),
    offsets,
    elements,
  };
}
