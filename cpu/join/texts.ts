import type { TextData } from "../../columns/column_data.ts";
import { isDictionary, textColumn } from "../../columns/text/encodings.ts";
import { rehashed } from "../../columns/text/interner.ts";
import { textCount } from "../../columns/text/texts.ts";
import { gatherVector } from "../expressions/vector.ts";
import { checkHashed, randomSeed } from "../keys/hash_table.ts";
import { deal, partCount, type Partitions, placesOfPart } from "../keys/partitions.ts";
import { indexTexts, type TextIndex } from "../keys/text_index.ts";
import { pick } from "../rows.ts";
import { withScratch } from "../scratch.ts";
import { blank } from "../threads/memory.ts";
import type { Kernel, Team } from "../threads/team.ts";

interface Indexing {
  readonly data: TextData;
  readonly seed: number;
  readonly partitions: Partitions;
  readonly entries: Int32Array;
}

/** As {@link indexTexts}. Each part of a long column is indexed alone, and becomes one region. */
export async function indexInParts(
  team: Team,
  data: TextData,
): Promise<{ index: TextIndex; entries: Int32Array }> {
  const { length, texts } = data;
  if (length <= 2 * team.morselRows) return indexTexts(data);
  if (isDictionary(data) && textCount(texts) <= length) {
    const { index } = await indexInParts(team, textColumn(texts, null, null));
    return { index, entries: data.codes };
  }
  const seed = randomSeed(), parts = partCount(team, length);
  const partitions = await deal(team, { keys: [data], seed }, parts);
  const args = { data, seed, partitions, entries: blank(Int32Array, length) };
  const counts = (await team.overTasks(INDEX_TEXTS, args, parts, 60 * length)).flat();
  const room = 2 ** Math.ceil(Math.log2(Math.max(1, ...counts)));
  checkHashed(parts * room);
  const places = { slots: blank(Int32Array, 4 * parts * room) };
  await team.deliver(places);
  const count = counts.reduce((sum, own) => sum + own);
  const index = { texts, seed, regionBits: Math.log2(parts), slots: places.slots, count };
  return { index, entries: args.entries };
}

/** Says how many texts each part has. */
export const INDEX_TEXTS: Kernel<Indexing, number[]> = {
  name: "index texts",
  start({ data, seed, partitions, entries }) {
    const indexes = new Map<number, TextIndex>();
    const run = (part: number): void => {
      const list = pick(partitions.rows!, placesOfPart(partitions, part).list!);
      const own = gatherVector(data, { from: 0, length: list.length, list }) as TextData;
      const { index, entries: found } = indexTexts(own, seed);
      for (let i = 0; i < list.length; i++) entries[list[i]] = found[i];
      indexes.set(part, index);
    };
    return {
      run: (part) => withScratch(() => run(part)),
      finish: () => Array.from(indexes.values(), ({ count }) => count),
      deliver({ slots }: { slots: Int32Array }) {
        const size = slots.length / partitions.count;
        for (const [part, index] of indexes) slots.set(rehashed(index.slots, size), part * size);
      },
    };
  },
};
