// Runs the tables of plan/pattern/tables.ts on the host, byte by byte.

import {
  ACTION,
  BRANCH,
  DONE,
  END,
  type Finder,
  INSIDE,
  MATCHED,
  type Tester,
} from "../../plan/pattern/tables.ts";

function bytesOf(char: string) {
  const code = char.codePointAt(0)!;
  if (char.isWellFormed()) return [...new TextEncoder().encode(char)];
  return [0xe0 | code >> 12, 0x80 | code >> 6 & 63, 0x80 | code & 63];
}

/** The class of each byte, with the UTF-16 position of its character. */
function classesOf(words: Uint32Array, text: string) {
  let position = 0;
  return Array.from(text).flatMap((char) => {
    const bytes = bytesOf(char), at = position;
    position += char.length;
    return bytes.map((byte, i) => {
      let input = words[byte];
      while (input >= BRANCH) input = words[input - BRANCH + (bytes[++i] & 63)];
      return { input, at };
    });
  });
}

export function test({ words, scan }: Tester, text: string) {
  const inputs = [...classesOf(words, text).map(({ input }) => input), END];
  const step = (state: number, input: number) => words[scan.at + state * scan.width + input];
  return inputs.reduce(step, scan.start) === DONE;
}

/** For each match, the start and end of each group. */
export function find({ words, scan, walk, actions, groups }: Finder, text: string) {
  const inputs = [{ live: scan.start, at: text.length }];
  for (const { input, at } of classesOf(words, text).reverse()) {
    if (input === INSIDE) continue;
    inputs.unshift({ live: words[scan.at + inputs[0].live * scan.width + input], at });
  }
  const matches: (number | undefined)[][] = [], slots: (number | undefined)[] = [];
  let state = walk.start;
  for (const { live, at } of inputs) {
    const move = words[walk.at + state * walk.width + live];
    const action = actions + Math.floor(move / ACTION);
    state = move % ACTION;
    for (const order of words.subarray(action + 1, action + 1 + words[action])) {
      if (order === MATCHED) matches.push([...slots]);
      else slots[order >> 1] = order & 1 ? at : undefined;
    }
  }
  return matches.map((slots) =>
    groups.map((_, i) => slots[2 * i + 1] === undefined ? undefined : slots.slice(2 * i, 2 * i + 2))
  );
}
