import type { ForwardReader } from "./input.ts";
import { CR, LF, QUOTE } from "./split.ts";

const STEP_BYTES = 2 ** 16;

/** The byte that ends lines, by a file's first bytes: a carriage return only if no line feed does. */
export function findNewline(opening: Uint8Array): number {
  if (!opening.includes(LF)) return opening.subarray(0, -1).includes(CR) ? CR : LF;
  let quoted = false, returns = false;
  for (const byte of opening) {
    if (byte === QUOTE) quoted = !quoted;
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
