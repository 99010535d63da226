/** Sorts few rows in one dispatch: each counts the rows that come before it. */

import { runKernel } from "../passes/kernel.ts";
import type { Job } from "../runtime/job.ts";
import { allocatePlane, keepingPlane, type Plane, whole } from "../storage/plane.ts";

/** Rows compete within tiles of this many, when only the first few are wanted. */
const TILE = 1024;
/** A thread's loops must stay under llvmpipe's limit. */
const MOST_WORDS = 32;

const RANK = /* wgsl */ `
fn row_at(item: u32) -> u32 {
  if (args.listed == 0u) { return item; }
  return rows[item];
}

fn run(item: u32) {
  let tile = item / args.tile;
  let own = row_at(item);
  let top = keys[args.top + own];
  var rank = 0u;
  for (var i = tile * args.tile; i < min((tile + 1u) * args.tile, args.end_item); i++) {
    let other = row_at(i);
    var pair = vec2u(keys[args.top + other], top);
    for (var at = args.top; pair.x == pair.y && at > 0u;) {
      at -= args.stride;
      pair = vec2u(keys[at + other], keys[at + own]);
    }
    rank += u32(select(pair.x < pair.y, other < own, pair.x == pair.y));
    if (rank == args.wanted) { return; }
  }
  winners[tile * args.wanted + rank] = own;
}`;

/** Whether {@link rankRows} is the fastest way to the first `wanted` of `count` rows. */
export function suitsRanking(
  { capabilities }: Job,
  count: number,
  wanted = count,
  words = 1,
): boolean {
  const [all, some] = capabilities.software ? [TILE, 2 ** 14] : [4 * TILE, 2 ** 21];
  const fits = words <= MOST_WORDS && 4 * words * count <= capabilities.bindingBytes;
  return fits && (count <= all || count <= some && 4 * wanted <= TILE);
}

/** The first `wanted` rows in order of `words`, the last of which counts most. Ties keep row order. */
export function rankRows(job: Job, count: number, words: readonly Plane[], wanted: number): Plane {
  return keepingPlane(job, () => {
    const keys = job.allocate(4 * count * words.length), stride = count;
    words.forEach((word, i) => {
      job.runtime.recorder.copy(
        { ...whole(word), bytes: 4 * count },
        keys.block.buffer,
        4 * i * count,
      );
    });
    let rows: Plane | undefined;
    do {
      const tile = 4 * wanted > TILE ? count : TILE;
      const kept = Math.floor(count / tile) * wanted + Math.min(count % tile, wanted);
      const winners = allocatePlane(job, kept);
      runKernel(job, {
        label: "sort by counting earlier rows",
        code: RANK,
        params: { listed: +!!rows, tile, wanted, stride, top: (words.length - 1) * stride },
        buffers: {
          keys: { region: keys },
          rows: { region: rows ? whole(rows) : keys },
          winners: { region: whole(winners), access: "write" },
        },
      }, count);
      [rows, count] = [winners, kept];
    } while (count > wanted);
    return rows;
  });
}
