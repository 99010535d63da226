/** Unicode's case rules as a table of words, taken from the runtime so that the engines agree. */

import { encodeText } from "../../columns/text/utf8.ts";

export const CASED = 1, IGNORABLE = 2;
const BLOCK = 128;
/** Case concerns the first two planes, and the tags and selectors of plane 14. */
const RANGES = [[0, 0xd800], [0xe000, 0x20000], [0xe0000, 0xe0200]] as const;
const BLOCKS = RANGES[2][1] / BLOCK + 1;

/**
 * Defines `case_entry(point)` over `cases`. An entry has the flags above, then from bit 2 the bytes in
 * the mapping, which are 0 if there is none, and from bit 8 the word at which those start.
 */
export const CASE_ENTRY: string = /* wgsl */ `
fn case_entry(point: u32) -> u32 {
  return cases[cases[min(point / ${BLOCK}u, ${BLOCKS - 1}u)] + point % ${BLOCK}u];
}`;

const tables = new Map<string, Uint32Array>();

function allCharacters(): string {
  const units = new Uint16Array(4 * RANGES[1][1]);
  let length = 0;
  for (const [from, to] of RANGES) {
    for (let point = from; point < to; point++) {
      if (point > 0xffff) units[length++] = 0xd7c0 + (point >> 10);
      units[length++] = point > 0xffff ? 0xdc00 | point & 1023 : point;
    }
  }
  return new TextDecoder("utf-16le").decode(units.subarray(0, length));
}

function build(op: "lower" | "upper"): Uint32Array {
  // Every block starts as the shared one of zeros.
  const words: number[] = new Array(BLOCKS + BLOCK).fill(0).fill(BLOCKS, 0, BLOCKS);
  const add = (character: string, bits: number): void => {
    const point = character.codePointAt(0)!, block = Math.floor(point / BLOCK);
    if (words[block] === BLOCKS) words[block] = words.push(...new Array(BLOCK).fill(0)) - BLOCK;
    words[words[block] + point % BLOCK] |= bits;
  };
  const all = allCharacters(), each = (pattern: RegExp): string[] => all.match(pattern)!;
  for (const character of each(/\p{Changes_When_Casemapped}/gu)) {
    const bytes = encodeText(op === "lower" ? character.toLowerCase() : character.toUpperCase());
    const padded = new Uint32Array(Math.ceil(bytes.length / 4));
    new Uint8Array(padded.buffer).set(bytes);
    add(character, bytes.length << 2 | words.push(...padded) - padded.length << 8);
  }
  if (op === "lower") {
    for (const character of each(/\p{Cased}/gu)) add(character, CASED);
    for (const character of each(/\p{Case_Ignorable}/gu)) add(character, IGNORABLE);
  }
  return Uint32Array.from(words);
}

/** The mappings of `op`, and for `lower` the flags that tell a final sigma. */
export function caseTable(op: "lower" | "upper"): Uint32Array {
  if (!tables.has(op)) tables.set(op, build(op));
  return tables.get(op)!;
}
