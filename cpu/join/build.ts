import type { ColumnData, FixedData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { sliceColumn } from "../../columns/take.ts";
import { isFloat } from "../../columns/types.ts";
import { writeRows } from "../expressions/vector.ts";
import { runsOf } from "../keys/groups.ts";
import { checkHashed, groupHashed, hashesOf, randomSeed } from "../keys/hash_table.ts";
import { listByPart, partCount, type Partitions, placesOfPart } from "../keys/partitions.ts";
import { fillSet, type RankedSet, rankMembers, wordsForSet } from "../keys/ranked_set.ts";
import { rowsColumn } from "../pipeline/pieces.ts";
import { pick } from "../rows.ts";
import { keep, scratch, withScratch } from "../scratch.ts";
import { blank } from "../threads/memory.ts";
import type { Kernel, Team } from "../threads/team.ts";
import { filterShift, type HashedKeys, type JoinIndex } from "./index.ts";
import { joinSpans, type KeyLayout, type KeySpan, layOut, packKeys, spanOf } from "./keys.ts";
import { indexInParts } from "./texts.ts";

// An index is built in parts: ranges of the keys if those are dense, and otherwise of their hashes.
// Each part has its own stretch of every array, so threads share nothing that they write.

/** How keys fall into `count` parts: dense ones by their bits above `shift`, and others by hash. */
interface Split {
  readonly layout: KeyLayout;
  readonly count: number;
  readonly shift?: number;
  readonly seed: number;
}

/** Rows by part, and their digits in the same order. A last, extra part has those that match nothing. */
interface Dealt extends Partitions {
  readonly digits: Int32Array[];
}

interface Indexing extends Split {
  /** Keys that ascend need no dealing: their parts are runs of `columns`. */
  readonly columns: readonly ColumnData[];
  readonly parts: Dealt;
  /** Where each part's rows start in the index. */
  readonly firstRows: Int32Array;
  readonly set?: RankedSet;
  readonly listsRows: boolean;
  readonly rows: Int32Array | null;
}

/** What is told of a part that has rows. */
interface Summary {
  readonly part: number;
  readonly keyCount: number;
  readonly longest: number;
}

interface Places {
  /** The number of each part's first key. */
  readonly firstKeys: Int32Array;
  readonly hashed?: HashedKeys;
  readonly starts: Int32Array | null;
  /** For keys that ascend and repeat. */
  readonly rows: Int32Array | null;
}

/** A set takes two bits for each value in its range, and a hash table about this many for a row. */
const BITS_PER_ROW = 256, CACHED_RANGE = 2 ** 23;

/**
 * With `listsRows` false, it can only tell whether a key is there. A range of keys up to
 * `lookUps` is cheap beside the look-ups themselves.
 */
export async function buildIndex(
  team: Team,
  given: readonly ColumnData[],
  lookUps: number,
  listsRows: boolean,
): Promise<JoinIndex> {
  const { length } = given[0];
  if (length === 0) return { layout: null, keys: null, rows: null, starts: null, longest: 1 };
  const indexed: (Awaited<ReturnType<typeof indexInParts>> | null)[] = [];
  for (const key of given) indexed.push(key.kind === "text" ? await indexInParts(team, key) : null);
  const columns = given.map((key, k) =>
    indexed[k] ? { ...rowsColumn(indexed[k].entries), validity: key.validity } : key
  );
  const morsels = (await team.overRows(SPAN, { columns }, length, 2 * columns.length)).flat();
  const spans = columns.map((_, k) => morsels.map((own) => own[k]).reduce(joinSpans));
  const layout = layOut(spans), [first] = columns;

  const [size] = layout.sizes, count = length > 2 * team.morselRows ? partCount(team, length) : 1;
  const affordable = Math.max(BITS_PER_ROW / 2 * length, Math.min(CACHED_RANGE, 16 * lookUps));
  const dense = layout.sizes.length === 1 && size <= Math.min(affordable, 2 ** 31 - 64);
  const shift = dense ? Math.max(5, Math.ceil(Math.log2(size / count))) : undefined;
  const split = { layout, count, shift, seed: randomSeed() };
  const inRuns = dense && columns.length === 1 && spans[0].ascending && first.validity === null &&
    !isFloat(first.type);
  const parts = inRuns ? runsOfRanges(first, split) : await dealKeys(team, columns, split);

  const firstRows = firstRowsOf(parts, count), usable = firstRows[count];
  const words = (): Int32Array => blank(Int32Array, wordsForSet(size));
  const args: Indexing = {
    ...split,
    columns: parts.rows ? [] : columns,
    parts,
    firstRows,
    set: dense ? { bits: words(), before: words() } : undefined,
    listsRows,
    rows: listsRows && parts.rows ? blank(Int32Array, usable) : null,
  };
  const summaries = (await team.overTasks(INDEX, args, count, length * (dense ? 8 : 25))).flat();
  const firstKeys = new Int32Array(count + 1);
  let longest = 1, most = 1;
  for (const { part, keyCount, longest: own } of summaries) {
    firstKeys[part + 1] = keyCount;
    [longest, most] = [Math.max(longest, own), Math.max(most, keyCount)];
  }
  for (let part = 0; part < count; part++) firstKeys[part + 1] += firstKeys[part];
  const places: Places = {
    firstKeys,
    hashed: dense ? undefined : emptyTable(split, most, firstKeys[count]),
    starts: longest > 1 ? blank(Int32Array, firstKeys[count] + 1) : null,
    rows: longest > 1 && !parts.rows ? blank(Int32Array, usable) : null,
  };
  await team.deliver(places);
  const { hashed, starts } = places;
  if (starts) starts[firstKeys[count]] = usable;
  return {
    layout: { ...layout, texts: indexed.map((own) => own && own.index) },
    keys: hashed ?? (firstKeys[count] === size ? "range" : args.set!),
    rows: args.rows ?? places.rows,
    starts,
    longest,
  };
}

export const SPAN: Kernel<{ columns: readonly ColumnData[] }, KeySpan[][]> = {
  name: "span",
  start({ columns }) {
    const spans: KeySpan[][] = [];
    return {
      run(from, to) {
        // The row before shows whether the morsel goes on ascending.
        const own = columns.map((key) => sliceColumn(key, Math.max(0, from - 1), to));
        withScratch(() => spans.push(own.map(spanOf)));
      },
      finish: () => spans,
    };
  },
};

function runsOfRanges(key: ColumnData, { count, shift }: Split): Dealt {
  const { values } = key as FixedData;
  const starts = new Int32Array(count + 1).map((_, part) => {
    const bound = Number(values[0]) + part * 2 ** shift!;
    let low = 0;
    for (let high = values.length; low < high;) {
      const middle = low + (high - low >> 1);
      if (values[middle] < bound) low = middle + 1;
      else high = middle;
    }
    return low;
  });
  return { count, rows: null, starts, digits: [] };
}

async function dealKeys(team: Team, columns: readonly ColumnData[], split: Split): Promise<Dealt> {
  const { length } = columns[0], count = split.count + 1;
  const parts = {
    count,
    rows: blank(Int32Array, length),
    starts: blank(Int32Array, Math.ceil(length / team.morselRows) * (count + 1)),
    digits: split.layout.sizes.map(() => blank(Int32Array, length)),
  };
  await team.overRows(DEAL_KEYS, { ...split, columns, parts }, length, 8 + 4 * columns.length);
  return parts;
}

export const DEAL_KEYS: Kernel<Pick<Indexing, keyof Split | "columns" | "parts">, void> = {
  name: "deal keys",
  start: ({ layout, count, shift, seed, columns, parts: { rows, starts, digits: moved } }) => ({
    run: (from, to, morsel) =>
      withScratch(() => {
        const own = columns.map((key) => sliceColumn(key, from, to));
        const { digits, base, usable } = packKeys(layout, own);
        const parts = scratch(Int32Array, to - from);
        if (count === 1) parts.fill(0);
        else if (shift !== undefined) topBits(digits[0], base, shift, parts);
        else topBits(hashesOf(digits, seed), 0, Math.clz32(count) + 1, parts);
        for (let i = 0; usable && i < usable.length; i++) if (usable[i] === 0) parts[i] = count;
        listByPart(
          parts,
          from,
          rows!,
          starts.subarray(morsel * (count + 2)).subarray(0, count + 2),
        );
        digits.forEach((words, d) => moveDigits(words, rows!, from, moved[d]));
      }),
    finish() {},
  }),
};

const topBits = hot((words: Int32Array, base: number, shift: number, to: Int32Array): void => {
  for (let i = 0; i < to.length; i++) to[i] = words[i] - base >>> shift;
});

const moveDigits = hot(
  (words: Int32Array, rows: Int32Array, from: number, to: Int32Array): void => {
    for (let at = from; at < from + words.length; at++) to[at] = words[rows[at] - from];
  },
);

function firstRowsOf(parts: Partitions, count: number): Int32Array {
  if (parts.rows === null) return parts.starts;
  const { starts } = parts, firstRows = new Int32Array(count + 1);
  for (let at = 0; at < starts.length; at += count + 2) {
    for (let part = 1; part <= count; part++) firstRows[part] += starts[at + part] - starts[at];
  }
  return firstRows;
}

/** Room for `keyCount` keys, of which no part has over `most`. */
function emptyTable({ layout, count, seed }: Split, most: number, keyCount: number): HashedKeys {
  const room = 2 ** Math.ceil(Math.log2(most));
  checkHashed(count * room);
  return {
    seed,
    regionBits: Math.log2(count),
    slots: blank(Int32Array, 4 * count * room),
    later: layout.sizes.slice(1).map(() => blank(Int32Array, keyCount)),
    filter: blank(Int32Array, count * Math.min(Math.ceil(room / 2), 2 ** 26 / count)),
  };
}

/** What a thread keeps of a part, until its keys have their numbers in the whole index. */
interface Kept extends Summary {
  /** From 0; absent if no key repeats. */
  readonly starts?: Int32Array;
  /** For each hashed key, its hash and then its later digits. */
  readonly digits?: Int32Array[];
}

export const INDEX: Kernel<Indexing, Summary[]> = {
  name: "index",
  start(args) {
    const kept: Kept[] = [], { firstRows } = args;
    return {
      run(part) {
        if (firstRows[part] === firstRows[part + 1]) return;
        withScratch(() => kept.push(keep(indexPart(args, part))));
      },
      finish: () => kept.map(({ part, keyCount, longest }) => ({ part, keyCount, longest })),
      deliver({ firstKeys, hashed, starts, rows }: Places) {
        for (const own of kept) {
          const { part, keyCount } = own, first = firstKeys[part], from = firstRows[part];
          if (hashed) insert(hashed, own, first);
          else addTo(sliceOfSet(args, part).before, first);
          if (starts) {
            writeRows({ from, length: keyCount, list: own.starts ?? null }, starts, first);
          }
          if (rows) writeRows({ from, length: firstRows[part + 1] - from, list: null }, rows, from);
        }
      },
    };
  },
};

function sliceOfSet({ set, shift }: Indexing, part: number): RankedSet {
  const from = part * 2 ** (shift! - 5), to = from + 2 ** (shift! - 5);
  return { bits: set!.bits.subarray(from, to), before: set!.before.subarray(from, to) };
}

function indexPart(args: Indexing, part: number): Kept {
  const { layout, shift, seed, columns, parts, listsRows } = args;
  const { from, length, list } = placesOfPart(parts, part);
  const own = (words: Int32Array): Int32Array => pick(words, list!, scratch(Int32Array, length));
  const digits = list
    ? parts.digits.map(own)
    : packKeys(layout, columns.map((key) => sliceColumn(key, from, from + length))).digits;
  let keyCount: number, ids: Int32Array, distinct: Int32Array[] | undefined;
  if (shift !== undefined) {
    const least = layout.places.length === 1 ? layout.places[0].least : 0;
    const set = sliceOfSet(args, part), base = least + part * 2 ** shift | 0;
    keyCount = fillSet(set, digits[0], base);
    if (!listsRows || !list && keyCount === length) return { part, keyCount, longest: 1 };
    (ids = scratch(Int32Array, length)).set(digits[0]);
    rankMembers(set, ids, base);
  } else {
    const grouped = groupHashed(digits, seed), { firstRows } = grouped.table;
    [keyCount, ids] = [firstRows.length, grouped.ids];
    distinct = digits.map((words) => pick(words, firstRows, scratch(Int32Array, keyCount)));
    distinct[0] = hashesOf(distinct, seed);
  }
  const found = { part, keyCount, longest: 1, digits: distinct };
  if (!listsRows) return found;
  const target = args.rows?.subarray(args.firstRows[part], args.firstRows[part + 1]);
  if (keyCount === length) {
    scatter(own(parts.rows!), ids, target!);
    return found;
  }
  const { rows, starts } = runsOf(ids, keyCount);
  if (target) pick(own(parts.rows!), rows, target);
  return { ...found, starts, longest: longestRun(starts) };
}

const scatter = hot((values: Int32Array, places: Int32Array, to: Int32Array): void => {
  for (let i = 0; i < values.length; i++) to[places[i]] = values[i];
});

const longestRun = hot((starts: Int32Array): number => {
  let longest = 0;
  for (let i = 1; i < starts.length; i++) longest = Math.max(longest, starts[i] - starts[i - 1]);
  return longest;
});

const addTo = hot((words: Int32Array, amount: number): void => {
  for (let i = 0; i < words.length; i++) words[i] += amount;
});

const insert = hot((table: HashedKeys, { part, digits }: Kept, first: number): void => {
  const { filter } = table, [hashes, ...later] = digits!, shift = filterShift(filter);
  const size = table.slots.length >>> table.regionBits, mask = size - 2;
  const slots = table.slots.subarray(part * size, (part + 1) * size).fill(0);
  for (let key = 0; key < hashes.length; key++) {
    const hash = hashes[key], bit = hash >>> shift;
    let at = hash << 1 & mask;
    while (slots[at + 1] !== 0) at = at + 2 & mask;
    slots[at] = hash;
    slots[at + 1] = first + key + 1;
    filter[bit >>> 5] |= 1 << bit;
  }
  later.forEach((words, d) => table.later[d].set(words, first));
});
