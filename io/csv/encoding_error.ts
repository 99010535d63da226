import type { Input } from "./input.ts";
import { CR, LF } from "./split.ts";

export const GIVE_ENCODING =
  'If it is text, give its encoding, such as encoding: "windows-1252" or "utf-16le"';

/** The first line of the `saved` bytes that the input's decoder refuses, if there is one. */
export async function encodingError(
  input: Input,
  saved: AsyncIterable<Uint8Array>,
): Promise<SyntaxError | undefined> {
  const decoder = new TextDecoder(input.encoding, { fatal: true });
  let line = 1, afterReturn = false;
  const count = (text: string): void => {
    for (let at = 0; at < text.length; at++) {
      const unit = text.charCodeAt(at);
      if (unit === CR || (unit === LF && !afterReturn)) line++;
      afterReturn = unit === CR;
    }
  };
  try {
    for await (const chunk of saved) {
      // Each piece ends with a line, so the lines before a refused piece have all been counted.
      for (let from = 0, at = 0; from < chunk.length; from = at) {
        while (at < chunk.length && chunk[at] !== LF && chunk[at] !== CR) at++;
        at += chunk[at + 1] === 0 ? 2 : 1;
        count(decoder.decode(chunk.subarray(from, at), { stream: true }));
      }
    }
    decoder.decode();
  } catch (cause) {
    if (!(cause instanceof TypeError)) throw cause;
    return new SyntaxError(
      `Cannot read ${input.label}: line ${line} is not valid ${input.encoding.toUpperCase()}. ` +
        GIVE_ENCODING,
      { cause },
    );
  }
}
