import type { ForwardReader } from "./input.ts";
import { CR, LF, QUOTE, SPACE } from "./split.ts";

const STEP_BYTES = 2 ** 16;

/** The byte that ends lines, by a file's first bytes: a carriage return only if no line feed does. */
export function findNewline(opening: Uint8Array, quote: boolean): number {
  if (!opening.includes(LF)) return opening.subarray(0, -1).includes(CR) ? CR : LF;
  let quoted = false, returns = false;
  for (const byte of opening) {
    if (quote && byte === QUOTE) quoted = !quoted;
    else if (byte === LF && !quoted) return LF;
    else if (byte === CR && !quoted) returns = true;
  }
  return returns ? CR : LF;
}

/** Where the line begins that is `count` lines past `from`. */
export async function skipLines(
  reader: ForwardReader,
  from: number,
  count: number,
  newline: number,
): Promise<number> {
  while (count > 0) {
    const bytes = await reader.read(from, from + STEP_BYTES);
    if (bytes.length === 0) break;
    let at = 0;
    while (count > 0 && at < bytes.length) if (bytes[at++] === newline) count--;
    reader.release(from += at);
  }
  return from;
}

/** No label above a table is longer, so a quote that is still open after this much is a stray one. */
const MOST_QUOTED_BYTES = 2 ** 20;

/**
 * If a quoted field holds the end of the `count` lines at `from`, how many lines there are to the
 * end of its record. A quote that no delimiter or line end closes is only a character.
 */
export async function linesPastQuotes(
  reader: ForwardReader,
  from: number,
  count: number,
  newline: number,
  delimiters: string,
): Promise<number | undefined> {
  const ends = new Set([newline, ...Array.from(delimiters, (it) => it.charCodeAt(0))]);
  let lines = 0, fieldStart = true;
  while (true) {
    const bytes = await reader.read(from, from + 2 * MOST_QUOTED_BYTES);
    if (bytes.length === 0) return lines >= count ? lines + 1 : undefined;
    let at = 0;
    while (at < Math.min(bytes.length, MOST_QUOTED_BYTES)) {
      const close: number = fieldStart && bytes[at] === QUOTE ? closingQuote(bytes, at, ends) : at;
      for (; at < close; at++) if (bytes[at] === newline) lines++;
      fieldStart = ends.has(bytes[at]) || (fieldStart && bytes[at] === SPACE);
      if (bytes[at++] === newline && ++lines >= count) return lines > count ? lines : undefined;
    }
    reader.release(from += at);
  }
}

/** The quote that closes the field which opens at `open`, or `open` if none does. */
function closingQuote(bytes: Uint8Array, open: number, ends: ReadonlySet<number>): number {
  let close = bytes.indexOf(QUOTE, open + 1);
  while (close >= 0 && bytes[close + 1] === QUOTE) close = bytes.indexOf(QUOTE, close + 2);
  let next = close + 1;
  while (!ends.has(bytes[next]) && (bytes[next] === SPACE || bytes[next] === CR)) next++;
  return close >= 0 && (next === bytes.length || ends.has(bytes[next])) ? close : open;
}
