/** The code points from one to another, both included. */
export type Range = readonly [from: number, to: number];

export const LAST_CODE_POINT = 0x10ffff;

/** The same code points in sorted ranges that neither touch nor overlap. */
export function merged(ranges: readonly Range[]): Range[] {
  const result: [number, number][] = [];
  for (const [from, to] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && from <= last[1] + 1) last[1] = Math.max(last[1], to);
    else result.push([from, to]);
  }
  return result;
}

export function complement(ranges: readonly Range[]): Range[] {
  const result: Range[] = [];
  let next = 0;
  for (const [from, to] of merged([...ranges, [LAST_CODE_POINT + 1, Infinity]])) {
    if (from > next) result.push([next, from - 1]);
    next = to + 1;
  }
  return result;
}

export function intersection(a: readonly Range[], b: readonly Range[]): Range[] {
  return complement([...complement(a), ...complement(b)]);
}

/** Every code point of `ranges`, in order. A low surrogate must not follow a high one. */
export function textOf(ranges: readonly Range[]): string {
  let text = "";
  for (const [from, to] of ranges) {
    for (let first = from; first <= to; first += 4096) {
      const codes = new Array<number>(Math.min(4096, to + 1 - first));
      for (let i = 0; i < codes.length; i++) codes[i] = first + i;
      text += String.fromCodePoint(...codes);
    }
  }
  return text;
}

export function rangesOf(text: string): Range[] {
  return merged(Array.from(text, (char) => [char.codePointAt(0)!, char.codePointAt(0)!]));
}

/** Blocks that hold every letter with another case. Leaving out the rest saves milliseconds. */
const CASED_BLOCKS: readonly Range[] = [
  [0x41, 0x5ff],
  [0x1000, 0x13ff],
  [0x1c00, 0x2dff],
  [0xa600, 0xabff],
  [0xfb00, 0xffff],
  [0x10400, 0x10dff],
  [0x11800, 0x118ff],
  [0x16e00, 0x16eff],
  [0x1e900, 0x1e9ff],
];

let cased: string | undefined;

/** The characters to which the flag `i` can make a difference. */
export function casedCharacters(): string {
  return cased ??= textOf(CASED_BLOCKS).replace(/[^\p{CWCM}\p{CWCF}]+/gu, "");
}
