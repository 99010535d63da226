import { quote } from "../columns/show_value.ts";

const SIGNATURES: readonly (readonly [start: RegExp, format: string, advice: string])[] = [
  [/^PAR1/, "Parquet", "use readParquet"],
  [/^(ARROW1|\xff{4})/, "Arrow", "use readArrow"],
  [/^FEA1/, "Feather 1", "save it as Feather 2, which is Arrow"],
  // deno-lint-ignore no-control-regex
  [/^\x1f\x8b/, "gzip", "a name that ends in .gz is decompressed"],
  [/^(\xff\xfe|\xfe\xff)/, "UTF-16", "save it as UTF-8"],
  [/^(\xef\xbb\xbf)?\s*[[{]/, "JSON", "use readJson"],
];

/** The first `count` bytes from `at`, a character each. */
export function markAt(bytes: Uint8Array, at: number, count: number): string {
  return String.fromCharCode(...bytes.subarray(Math.max(0, at), at + count));
}

/** The error for a file that begins with `head` and is not of `format`. */
export function wrongFormat(label: string, format: string, head: Uint8Array): SyntaxError {
  const [, found, advice] = SIGNATURES.find(([start]) => start.test(markAt(head, 0, 8))) ?? [];
  const state = head.length === 0
    ? "it is empty"
    : found === undefined
    ? `it is something else, which begins ${quote(markAt(head, 0, 8))}`
    : `it looks like ${found}; ${advice}`;
  return new SyntaxError(`Cannot read ${label} as ${format}: ${state}`);
}

/** The error for a file that a decoder of `format` failed on. */
export function damagedFile(label: string, format: string, cause: unknown): SyntaxError {
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new SyntaxError(
    `Cannot read ${label} as ${format}: it is damaged, or uses what Lacuna lacks (${reason})`,
    { cause },
  );
}

/** The error for a file that begins as `format` does and ends too soon. */
export function truncatedFile(label: string, format: string): SyntaxError {
  return new SyntaxError(
    `Cannot read ${label} as ${format}: its end is missing, so it is cut short or still being written`,
  );
}
