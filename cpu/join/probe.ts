import { hot } from "../../columns/hot.ts";
import type { Batch } from "../pipeline/batch.ts";
import type { Sink } from "../pipeline/drive.ts";
import type { ProbeStage } from "../pipeline/pipeline.ts";
import { pick } from "../rows.ts";
import { scratch, withScratch } from "../scratch.ts";
import { matchKeys } from "./index.ts";

/** Pairs each row of a batch with its partners, which become `lane`. It gives `step` pairs at most. */
export function probe(stage: ProbeStage, lane: number, step: number, next: Sink): Sink {
  const { keys, index, how, matched } = stage, { rows, starts } = index;
  const gaps = how === "left", pairs = gaps || how === "inner";
  const give = (batch: Batch, list: Int32Array, gaps: boolean): void => {
    if (matched) { for (let i = 0; i < list.length; i++) if (list[i] >= 0) matched[list[i]] = 1; }
    next(batch.withLane(lane, { from: 0, length: list.length, list, gaps }));
  };
  return (batch) => {
    const { length } = batch;
    let [positions, ids] = matchKeys(index, keys.map((key) => batch.column(key)), pairs);
    if (how === "anti") positions = complement(positions, length);
    if (positions.length === 0 && !gaps) return;
    const all = positions.length === length;
    if (!pairs) return next(all ? batch : batch.select(positions));
    if (starts === null) {
      if (rows !== null) pick(rows, ids, ids);
      if (all || !gaps) return give(all ? batch : batch.select(positions), ids, false);
      return give(batch, scattered(ids, positions, length), true);
    }

    if (gaps && !all) ids = scattered(ids, positions, length);
    // What the batch works out from here on would not outlast the first of its results.
    for (let earlier = 0; earlier < lane; earlier++) batch.selection(earlier);
    const cursor = { at: 0, done: 0 },
      own = scratch(Int32Array, step),
      partners = scratch(Int32Array, step);
    while (cursor.at < ids.length) {
      const count = expand(ids, starts, rows!, cursor, own, partners),
        kept = own.subarray(0, count);
      if (!gaps && !all) pick(positions, kept, kept);
      withScratch(() => give(batch.select(kept), partners.subarray(0, count), gaps && !all));
    }
  };
}

const complement = hot((positions: Int32Array, length: number): Int32Array => {
  const absent = scratch(Uint8Array, length).fill(1), others = scratch(Int32Array, length);
  for (let i = 0; i < positions.length; i++) absent[positions[i]] = 0;
  let count = 0;
  for (let row = 0; row < length; row++) {
    others[count] = row;
    count += absent[row];
  }
  return others.subarray(0, count);
});

/** `values` at `positions`, and -1 elsewhere. */
const scattered = hot((values: Int32Array, positions: Int32Array, length: number): Int32Array => {
  const all = scratch(Int32Array, length).fill(-1);
  for (let i = 0; i < positions.length; i++) all[positions[i]] = values[i];
  return all;
});

/** Fills `own` and `partners` with pairs, from partner `done` of key `at` on, and says how many. */
const expand = hot((
  ids: Int32Array,
  starts: Int32Array,
  rows: Int32Array,
  cursor: { at: number; done: number },
  own: Int32Array,
  partners: Int32Array,
): number => {
  let { at, done } = cursor, count = 0;
  for (; at < ids.length && count < own.length; at++, done = 0) {
    const id = ids[at];
    if (id < 0) {
      own[count] = at;
      partners[count++] = -1;
      continue;
    }
    const start = starts[id], size = starts[id + 1] - start;
    for (; done < size && count < own.length; done++) {
      own[count] = at;
      partners[count++] = rows[start + done];
    }
    if (done < size) break;
  }
  cursor.at = at;
  cursor.done = done;
  return count;
});
