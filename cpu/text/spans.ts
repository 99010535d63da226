import type { TextData } from "../../columns/column_data.ts";
import { type Offsets, TextsBuilder } from "../../columns/text/texts.ts";
import { viewOf } from "../../columns/text/utf8.ts";
import { missingRows } from "../rows.ts";
import { scratch } from "../scratch.ts";

/** Text whatever its encoding: row `i` is `bytes[starts[i], ends[i])`, which is anything if missing. */
export interface Spans {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly starts: Offsets;
  readonly ends: Offsets;
}

export function spansOf({ texts: { bytes, offsets }, codes, validity, length }: TextData): Spans {
  const view = viewOf(bytes);
  if (codes === null) {
    return { bytes, view, starts: offsets.subarray(0, length), ends: offsets.subarray(1) };
  }
  const Type = offsets.constructor as Int32ArrayConstructor, count = offsets.length - 1;
  const starts = scratch(Type, length), ends = scratch(Type, length);
  for (let row = 0; row < length; row++) {
    const code = codes[row];
    if (code >>> 0 >= count) continue;
    starts[row] = offsets[code];
    ends[row] = offsets[code + 1];
  }
  for (const row of missingRows(validity, length)) starts[row] = ends[row] = 0;
  return { bytes, view, starts, ends };
}

/** A builder in scratch memory for a text for each row, about as long as those of `parts` together. */
export function builderFor(...parts: readonly Spans[]): TextsBuilder {
  let size = 0;
  for (const { starts, ends } of parts) {
    for (let row = 0; row < starts.length; row++) size += ends[row] - starts[row];
  }
  const room = Math.min(Math.ceil(1.25 * size) + 1024, 2 ** 22 - 128);
  return new TextsBuilder(parts[0].starts.length, scratch(Uint8Array, room));
}
