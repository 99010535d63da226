import {
  type ColumnData,
  type FixedData,
  integerAt,
  type TextData,
  wordsOf,
} from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { sliceColumn, takeColumn } from "../../columns/take.ts";
import { isDictionary } from "../../columns/text/encodings.ts";
import { hashBytes } from "../../columns/text/interner.ts";
import { compareBytes } from "../../columns/text/utf8.ts";
import type { Selection } from "../expressions/vector.ts";
import { isWide, readNumbers } from "../numbers.ts";
import { missingRows, pick } from "../rows.ts";
import { scratch, withScratch } from "../scratch.ts";
import { type Spans, spansOf } from "../text/spans.ts";
import { blank } from "../threads/memory.ts";
import type { Kernel, Team } from "../threads/team.ts";
import { mix } from "./hash_table.ts";
import { sortedRows } from "./sort.ts";
import { statisticsOf } from "./statistics.ts";
import { keyWords } from "./words.ts";

/** Rows dealt into `count` parts, so that equal keys are in the same one. */
export interface Partitions {
  readonly count: number;
  /** Each morsel's rows, by part and then in order; `null` if each part is a run of rows. */
  readonly rows: Int32Array | null;
  /** For each morsel, `count + 1` positions in `rows`. Or else those of the runs. */
  readonly starts: Int32Array;
}

interface Dealing extends Partitions {
  readonly keys: readonly ColumnData[];
  /** Ascending values of the one key, between the parts. Without them, keys are hashed. */
  readonly bounds?: ColumnData;
  readonly descending?: boolean;
  /** With it, the one key is text, and goes by the top bits of the hash that its index will use. */
  readonly seed?: number;
}

/** With more, a morsel would have too few rows for each part. */
const MOST_PARTS = 512, SAMPLES_PER_PART = 16;

export function partCount(team: Team, rowCount: number): number {
  return Math.min(MOST_PARTS, 2 ** Math.ceil(Math.log2(2 * rowCount / team.morselRows)));
}

function dealingCost(key: ColumnData): number {
  return key.kind === "text" && !isDictionary(key) ? 40 : 8;
}

export async function deal(
  team: Team,
  rule: Pick<Dealing, "keys" | "bounds" | "descending" | "seed">,
  count: number,
): Promise<Partitions> {
  const { length } = rule.keys[0], morsels = Math.ceil(length / team.morselRows);
  const args = {
    ...rule,
    count,
    rows: blank(Int32Array, length),
    starts: blank(Int32Array, morsels * (count + 1)),
  };
  await team.overRows(
    DEAL,
    args,
    length,
    rule.keys.reduce((sum, key) => sum + dealingCost(key), 0),
  );
  return { count, rows: args.rows, starts: args.starts };
}

/** Parts that hold whole groups. */
export function partitionByKeys(
  team: Team,
  keys: readonly ColumnData[],
): Promise<Partitions> | Partitions {
  const { length } = keys[0],
    sorted = keys.find((key) => statisticsOf(key)?.ascending) as FixedData | undefined;
  if (sorted === undefined) return deal(team, { keys }, partCount(team, length));
  const starts = [0];
  for (let end = 0; end < length; starts.push(end)) {
    end = Math.min(length, end + team.morselRows / 2);
    while (end < length && sorted.values[end] === sorted.values[end - 1]) end++;
  }
  return { count: starts.length - 1, rows: null, starts: Int32Array.from(starts) };
}

/** Parts that follow each other in the order of `key`, missing last. */
export function partitionByRange(
  team: Team,
  key: ColumnData,
  descending: boolean,
): Promise<Partitions> {
  const count = partCount(team, key.length), size = count * SAMPLES_PER_PART;
  const sample = new Int32Array(size).map(() => Math.random() * key.length);
  const order = pick(sample, sortedRows([takeColumn(key, sample)], size));
  const present = size - missingRows(takeColumn(key, sample).validity, size).length;
  const picks = new Int32Array(present && count - 1).map((_, i) =>
    order[Math.floor((i + 1) * present / count)]
  );
  return deal(team, { keys: [key], bounds: takeColumn(key, picks), descending }, count);
}

/** Where the rows of one part lie in `rows`, or in the table if each part is a run. */
export function placesOfPart({ count, rows, starts }: Partitions, part: number): Selection {
  if (rows === null) {
    return { from: starts[part], length: starts[part + 1] - starts[part], list: null };
  }
  let length = 0;
  for (let at = part; at < starts.length; at += count + 1) length += starts[at + 1] - starts[at];
  const list = scratch(Int32Array, length);
  for (let at = part, end = 0; at < starts.length; at += count + 1) {
    for (let place = starts[at]; place < starts[at + 1]; place++) list[end++] = place;
  }
  return { from: 0, length, list };
}

export const DEAL: Kernel<Dealing, void> = {
  name: "deal",
  start: ({ keys, bounds, descending, seed, count, rows, starts }) => ({
    run: (from, to, morsel) =>
      withScratch(() => {
        const own = keys.map((key) => sliceColumn(key, from, to));
        const parts = bounds
          ? partsByRange(own[0], bounds, descending!, count)
          : seed === undefined
          ? partsByHash(own, count)
          : partsByBytes(spansOf(own[0] as TextData), seed, count);
        listByPart(
          parts,
          from,
          rows!,
          starts.subarray(morsel * (count + 1), (morsel + 1) * (count + 1)),
        );
      }),
    finish() {},
  }),
};

/** Lists the rows of a morsel, which starts at `from`, by their `parts`. */
export const listByPart = hot(
  (parts: Int32Array, from: number, rows: Int32Array, starts: Int32Array): void => {
    const next = new Int32Array(starts.length);
    next[0] = from;
    for (let i = 0; i < parts.length; i++) next[parts[i] + 1]++;
    for (let part = 1; part < next.length; part++) next[part] += next[part - 1];
    starts.set(next);
    for (let i = 0; i < parts.length; i++) rows[next[parts[i]]++] = from + i;
  },
);

function partsByHash(keys: readonly ColumnData[], count: number): Int32Array {
  const { length } = keys[0],
    hashes = scratch(Int32Array, length).fill(0),
    words = scratch(Int32Array, length);
  for (const key of keys) {
    if (key.kind === "text" && !isDictionary(key)) sampleBytes(spansOf(key), words);
    else if (key.kind === "fixed" && typeof key.values[0] === "bigint") {
      foldWords(wordsOf(key.values), words);
    } else words.set(keyWords(key, false)[0]);
    for (const row of missingRows(key.validity, length)) words[row] = 0;
    mix(hashes, words);
  }
  for (let row = 0; row < length; row++) hashes[row] &= count - 1;
  return hashes;
}

const partsByBytes = hot(
  ({ view, starts, ends }: Spans, seed: number, count: number): Int32Array => {
    const parts = scratch(Int32Array, starts.length), shift = Math.clz32(count) + 1;
    for (let row = 0; row < parts.length; row++) {
      parts[row] = hashBytes(view, starts[row], ends[row], seed) >>> shift;
    }
    return parts;
  },
);

const foldWords = hot((pairs: Int32Array, words: Int32Array): void => {
  for (let row = 0; row < words.length; row++) {
    words[row] = pairs[2 * row] ^ Math.imul(pairs[2 * row + 1], 31);
  }
});

/** A few bytes of each text are enough to spread the rows. */
const sampleBytes = hot(({ view, starts, ends }: Spans, words: Int32Array): void => {
  for (let row = 0; row < words.length; row++) {
    const from = starts[row], size = ends[row] - from;
    let word = size | 0;
    if (size < 4) { for (let i = 0; i < size; i++) word = word << 8 | view.getUint8(from + i); }
    else {
      for (let i = 0; i < 4; i++) {
        word = Math.imul(word, 0x01000193) ^ view.getInt32(from + (size - 4 >>> 2) * i, true);
      }
      word = Math.imul(word, 0x01000193) ^ view.getInt32(from + size - 4, true);
    }
    words[row] = word;
  }
});

/** Rounding a wide integer keeps its order, and only moves the edges between parts. */
function doublesOf(data: FixedData): Float64Array {
  if (!isWide(data)) return readNumbers(data).values;
  const words = wordsOf(data.values), unsigned = data.type === "u64";
  return scratch(Float64Array, data.length).map((_, row) =>
    unsigned ? (words[2 * row + 1] >>> 0) * 2 ** 32 + (words[2 * row] >>> 0) : integerAt(words, row)
  );
}

function partsByRange(
  key: ColumnData,
  bounds: ColumnData,
  descending: boolean,
  count: number,
): Int32Array {
  const parts = scratch(Int32Array, key.length).fill(0);
  if (bounds.length > 0 && key.kind === "text") {
    searchTexts(spansOf(key), spansOf(bounds as TextData), parts);
  } else if (bounds.length > 0) {
    searchNumbers(doublesOf(key as FixedData), doublesOf(bounds as FixedData), parts);
  }
  for (let row = 0; descending && row < parts.length; row++) parts[row] = count - 1 - parts[row];
  for (const row of missingRows(key.validity, key.length)) parts[row] = count - 1;
  return parts;
}

// Each row's part is the number of bounds below it. There is one fewer than a power of two.

const searchNumbers = hot((values: Float64Array, bounds: Float64Array, parts: Int32Array): void => {
  for (let step = bounds.length + 1 >> 1; step > 0; step >>= 1) {
    for (let row = 0; row < parts.length; row++) {
      const value = values[row], bound = bounds[parts[row] + step - 1];
      parts[row] += step & -(+(bound < value) | +(value !== value));
    }
  }
});

function searchTexts({ view, starts, ends }: Spans, bounds: Spans, parts: Int32Array): void {
  for (let row = 0; row < parts.length; row++) {
    for (let step = bounds.starts.length + 1 >> 1; step > 0; step >>= 1) {
      const at = parts[row] + step - 1;
      const sign = compareBytes(
        bounds.view,
        bounds.starts[at],
        bounds.ends[at],
        view,
        starts[row],
        ends[row],
      );
      parts[row] += step & sign >> 31;
    }
  }
}
