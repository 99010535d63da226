import { host } from "../../platform/host.ts";
import type { Texts } from "./texts.ts";

const strict = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const CHUNK_BYTES = 2 ** 16;

/** Whether every entry is UTF-8 with no lone surrogate, as text from outside must be. */
export function isUtf8({ bytes, offsets }: Pick<Texts, "bytes" | "offsets">): boolean {
  const end = offsets[offsets.length - 1];
  const splits = (at: number): boolean => at < end && (bytes[at] & 0xc0) === 0x80;
  let ascii = true;
  try {
    for (let from = offsets[0], to; from < end; from = to) {
      to = Math.min(end, from + CHUNK_BYTES);
      for (let i = 0; i < 3 && splits(to); i++) to++;
      if (strict.decode(host.decodable(bytes.subarray(from, to))).length < to - from) ascii = false;
    }
  } catch (error) {
    if (error instanceof TypeError) return false;
    throw error;
  }
  for (let i = 1; !ascii && i < offsets.length; i++) if (splits(offsets[i])) return false;
  return true;
}

/** Throws unless {@link isUtf8}. `source` is what the column is read from. */
export function checkUtf8(texts: Texts, column: string, source: string): void {
  if (isUtf8(texts)) return;
  throw new SyntaxError(
    `Cannot read column ${JSON.stringify(column)} of ${source}: it holds bytes that are not UTF-8`,
  );
}
