import type { ColumnData, FixedData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { sliceColumn, takeColumn } from "../../columns/take.ts";
import { isDictionary } from "../../columns/text/encodings.ts";
import { rehashed } from "../../columns/text/interner.ts";
import { BLOCK_ROWS } from "../numbers.ts";
import { missingRows, pick } from "../rows.ts";
import { scratch, withScratch } from "../scratch.ts";
import { blank } from "../threads/memory.ts";
import type { Kernel, Team } from "../threads/team.ts";
import { groupRows } from "./groups.ts";
import { hashesOf, randomSeed, sameDigits } from "./hash_table.ts";
import { statisticsOf } from "./statistics.ts";
import { halvesOf, hasTwoWords, keyWords } from "./words.ts";

// Keys that are far apart but repeat often are numbered where they lie, which costs much less than
// dealing their rows into parts. Each thread numbers those it meets, and the numbers are then made one.

interface Numbering {
  readonly keys: readonly ColumnData[];
  readonly ids: Int32Array;
  readonly most: number;
  /** Set once any thread has met more than `most` groups. */
  readonly givenUp: Int32Array;
}

/** The first rows of all threads' groups, and the number of each among all groups. */
interface Renumbering {
  readonly rows: Int32Array;
  readonly numbers: Int32Array;
}

/** Each row's group as a number under `count`, or `undefined` if there are many more than `expected`. */
export async function numberRepeatedKeys(
  team: Team,
  keys: readonly ColumnData[],
  expected: number,
): Promise<{ ids: FixedData; count: number } | undefined> {
  const { length } = keys[0];
  // Rows in the order of a key are cut into parts where they lie.
  const suits = (key: ColumnData): boolean =>
    key.kind === "text" ? isDictionary(key) : key.kind === "fixed" && !statisticsOf(key)?.ascending;
  if (!keys.every(suits) || estimateGroups(keys, team.morselRows / 8) > expected) return undefined;
  const args = {
    keys,
    ids: blank(Int32Array, length),
    most: 2 * expected,
    givenUp: blank(Int32Array, 1),
  };
  const firstRows = await team.overRows(NUMBER, args, length, 10 * keys.length);
  if (args.givenUp[0] === 1) return undefined;
  const rows = new Int32Array(firstRows.reduce((sum, own) => sum + own.length, 0));
  firstRows.reduce((at, own) => (rows.set(own, at), at + own.length), 0);
  const { ids: numbers, count } = groupRows(keys.map((key) => takeColumn(key, rows)), rows.length);
  if (count > args.most) return undefined;
  if (firstRows.length > 1) await team.deliver({ rows, numbers });
  return { ids: { kind: "fixed", type: "i32", length, validity: null, values: args.ids }, count };
}

/** Chao's estimate, from the groups that a sample has once and twice. One common key does not mislead it. */
function estimateGroups(keys: readonly ColumnData[], size: number): number {
  const sample = new Int32Array(size).map(() => Math.random() * keys[0].length);
  const { ids, count } = groupRows(keys.map((key) => takeColumn(key, sample)), size);
  const sizes = new Int32Array(count);
  for (const id of ids) sizes[id]++;
  const [once, twice] = [1, 2].map((times) => sizes.filter((rows) => rows === times).length);
  return count + once * (once - 1) / (2 * (twice + 1));
}

/** The same number of words for every block, and the same words for all missing rows. */
function wordsOfBlock(key: ColumnData, from: number, to: number): Int32Array[] {
  const block = sliceColumn(key, from, to);
  const words = hasTwoWords(block) ? halvesOf(block) : keyWords(block, false);
  if (key.validity === null) return words;
  const missing = missingRows(block.validity, block.length);
  return [...words, undefined].map((given) => {
    const own = scratch(Int32Array, block.length);
    if (given) own.set(given);
    else own.fill(1);
    for (let i = 0; i < missing.length; i++) own[missing[i]] = 0;
    return own;
  });
}

/** One thread's groups. `later` has each one's words but the first, which its hash implies. */
interface Known {
  slots: Int32Array;
  count: number;
  readonly firstRows: Int32Array;
  readonly later: Int32Array[];
}

// Most rows find their group in the first slot. With no branch, many loads are under way at once.

const guessGroups = hot((slots: Int32Array, hashes: Int32Array, ids: Int32Array): void => {
  for (let row = 0, mask = slots.length - 2; row < ids.length; row++) {
    const at = hashes[row] << 1 & mask;
    ids[row] = slots[at + 1] - 1 | 0 - +(slots[at] !== hashes[row]);
  }
});

const checkGuesses = hot((known: Int32Array, words: Int32Array, ids: Int32Array): void => {
  for (let row = 0; row < ids.length; row++) {
    const id = ids[row];
    ids[row] = id | 0 - +(known[id & ~(id >> 31)] !== words[row]);
  }
});

/** Finds or adds the groups of the rows whose `ids` are negative. */
const numberOthers = hot(
  (known: Known, hashes: Int32Array, later: Int32Array[], from: number, ids: Int32Array): void => {
    let { slots } = known;
    for (let row = 0; row < hashes.length; row++) {
      if (ids[row] >= 0) continue;
      const hash = hashes[row], mask = slots.length - 2;
      let at = hash << 1 & mask, id;
      while ((id = slots[at + 1] - 1) >= 0) {
        if (slots[at] === hash && sameDigits(later, row, known.later, id)) break;
        at = at + 2 & mask;
      }
      if (id < 0) {
        known.firstRows[id = known.count++] = from + row;
        for (let i = 0; i < later.length; i++) known.later[i][id] = later[i][row];
        slots[at] = hash;
        slots[at + 1] = id + 1;
        if (6 * id > slots.length) known.slots = slots = rehashed(slots, 2 * slots.length);
      }
      ids[row] = id;
    }
  },
);

export const NUMBER: Kernel<Numbering, Int32Array> = {
  name: "number",
  start({ keys, ids, most, givenUp }) {
    const room = Math.ceil(most) + BLOCK_ROWS, seed = randomSeed(), done: Int32Array[] = [];
    const firstRows = new Int32Array(room);
    const known: Known = { slots: new Int32Array(1024), count: 0, firstRows, later: [] };
    const number = (from: number, to: number): void => {
      const words = keys.flatMap((key) => wordsOfBlock(key, from, to)), later = words.slice(1);
      while (known.later.length < later.length) known.later.push(new Int32Array(room));
      const hashes = hashesOf(words, seed), own = ids.subarray(from, to);
      guessGroups(known.slots, hashes, own);
      later.forEach((some, i) => checkGuesses(known.later[i], some, own));
      numberOthers(known, hashes, later, from, own);
      if (known.count > most) Atomics.store(givenUp, 0, 1);
    };
    return {
      run(from, to) {
        done.push(ids.subarray(from, to));
        for (; from < to && Atomics.load(givenUp, 0) === 0; from += BLOCK_ROWS) {
          withScratch(() => number(from, Math.min(to, from + BLOCK_ROWS)));
        }
      },
      finish: () => firstRows.slice(0, known.count),
      deliver({ rows, numbers }: Renumbering) {
        const own = numbers.subarray(rows.indexOf(firstRows[0]));
        for (const some of done) pick(own, some, some);
      },
    };
  },
};
