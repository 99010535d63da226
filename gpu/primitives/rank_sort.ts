/** Sorts few rows, or finds the first few of many, in tiles that each fit a workgroup's memory. */

import type { Job } from "../runtime/job.ts";
import { powerOfTwoAbove } from "../runtime/memory.ts";
import { allocateVector, keepingVector, NO_ROW, type Vector, whole } from "../storage/vector.ts";
import { bindingDeclaration } from "../wgsl/row_shader.ts";

const TILE = 1024;
/** The runs of one merge, and the rows that a workgroup places among them. */
const MOST_TILES = 32, MERGED_AT_ONCE = 8;
/** A thread's loops must stay under llvmpipe's limit. */
const MOST_WORDS = 32;

// Word w of a row's key is keys[w * stride + row], and the last counts most.
const PRECEDES = /* wgsl */ `
fn precedes(a: u32, b: u32, words: u32) -> bool {
  for (var w = words; w > 0u; w--) {
    let pair = vec2u(keys[(w - 1u) * args.stride + a], keys[(w - 1u) * args.stride + b]);
    if (pair.x != pair.y) { return pair.x < pair.y; }
  }
  return a < b;
}`;

// A bitonic sort. An item is the three highest words of a row's key, and the row. Once runs are as
// long as `width`, each merge keeps only its first half.
const SORT_TILES = /* wgsl */ `
struct Args { count: u32, size: u32, kept: u32, stride: u32, words: u32, listed: u32, width: u32 }
@group(0) @binding(0) var<uniform> args: Args;
${bindingDeclaration(1, "keys", "u32", "read")}
${bindingDeclaration(2, "rows", "u32", "read")}
${bindingDeclaration(3, "sorted", "u32", "write")}
var<workgroup> items: array<vec4u, ${TILE}>;
${PRECEDES}

fn item_of(at: u32) -> vec4u {
  if (at >= args.count) { return vec4u(${NO_ROW}); }
  var row = at;
  if (args.listed != 0u) { row = rows[at]; }
  let places = (max(vec3u(args.words), vec3u(1u, 2u, 3u)) - vec3u(1u, 2u, 3u)) * args.stride + row;
  return vec4u(keys[places.x], keys[places.y], keys[places.z], row);
}

fn item_precedes(a: vec4u, b: vec4u) -> bool {
  if (any(a.xyz != b.xyz)) {
    return select(a.x < b.x, select(a.y < b.y, a.z < b.z, a.y == b.y), a.x == b.x);
  }
  return precedes(a.w, b.w, select(max(args.words, 3u) - 3u, 0u, max(a.w, b.w) == ${NO_ROW}));
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  for (var i = lane; i < args.size; i += 256u) { items[i] = item_of(${TILE}u * group.x + i); }
  for (var run = 2u; run <= args.size; run *= 2u) {
    let width = min(run, args.width);
    let bits = firstTrailingBit(width);
    let left = args.size >> (firstTrailingBit(run) - bits);
    for (var gap = run / 2u; gap > 0u; gap = min(gap, width) / 2u) {
      workgroupBarrier();
      let halves = gap >= width;
      let pairs = select(left >> 1u, left, halves);
      for (var pair = lane; pair < pairs; pair += 256u) {
        let packed = select(2u * pair - (pair & (gap - 1u)), pair, halves);
        let i = (packed >> bits) * run + (packed & (width - 1u));
        let a = items[i];
        let b = items[i + gap];
        if (item_precedes(b, a) == (halves || (i & run) == 0u)) {
          items[i] = b;
          items[i + gap] = a;
        }
      }
    }
  }
  workgroupBarrier();
  for (var i = lane; i < min(args.kept, args.count - ${TILE}u * group.x); i += 256u) {
    sorted[args.kept * group.x + i] = items[i].w;
  }
}`;

// A row's place is the number of rows before it in all the runs. A thread searches each run.
const MERGE_RUNS = /* wgsl */ `
struct Args { count: u32, kept: u32, wanted: u32, stride: u32, words: u32 }
@group(0) @binding(0) var<uniform> args: Args;
${bindingDeclaration(1, "keys", "u32", "read")}
${bindingDeclaration(2, "rows", "u32", "read")}
${bindingDeclaration(3, "merged", "u32", "write")}
var<workgroup> places: array<atomic<u32>, ${MERGED_AT_ONCE}>;
${PRECEDES}

@compute @workgroup_size(${MERGED_AT_ONCE * MOST_TILES})
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let item = ${MERGED_AT_ONCE}u * group.x + lane % ${MERGED_AT_ONCE}u;
  let own = rows[min(item, args.count - 1u)];
  let start = lane / ${MERGED_AT_ONCE}u * args.kept;
  var range = vec2u(start, min(start + args.kept, args.count));
  while (range.x < range.y) {
    let middle = (range.x + range.y) / 2u;
    if (precedes(rows[middle], own, args.words)) { range.x = middle + 1u; } else { range.y = middle; }
  }
  atomicAdd(&places[lane % ${MERGED_AT_ONCE}u], range.x - start);
  workgroupBarrier();
  let place = atomicLoad(&places[lane % ${MERGED_AT_ONCE}u]);
  if (start == 0u && item < args.count && place < args.wanted) { merged[place] = own; }
}`;

/** Whether {@link rankRows} is the fastest way to the first `wanted` of `count` rows. */
export function suitsRanking(
  { capabilities }: Job,
  count: number,
  wanted = count,
  words = 1,
): boolean {
  if (capabilities.workgroupWords < 4 * TILE) return false;
  const [all, some] = capabilities.software ? [2 * TILE, 2 ** 14] : [MOST_TILES * TILE, 2 ** 22];
  const fits = words <= MOST_WORDS && 4 * words * count <= capabilities.bindingBytes;
  return fits && (count <= all || count <= some && 4 * wanted <= TILE);
}

/** The first `wanted` rows in order of `words`, the last of which counts most. Ties keep row order. */
export function rankRows(
  job: Job,
  count: number,
  words: readonly Vector[],
  wanted: number,
): Vector {
  return keepingVector(job, () => {
    const keys = job.allocate(4 * count * words.length),
      stride = count,
      kept = Math.min(wanted, TILE);
    words.forEach((word, i) => {
      job.runtime.recorder.copy(
        { ...whole(word), bytes: 4 * count },
        keys.block.buffer,
        4 * i * count,
      );
    });
    let rows: Vector | undefined;
    do {
      const left = Math.floor(count / TILE) * kept + Math.min(count % TILE, kept);
      const sorted = allocateVector(job, left),
        size = Math.min(TILE, powerOfTwoAbove(count));
      job.dispatch({
        label: "sort tiles",
        code: SORT_TILES,
        params: [count, size, kept, stride, words.length, +!!rows, powerOfTwoAbove(kept)],
        bindings: [keys, rows ? whole(rows) : keys, whole(sorted)]
          .map((region, i) => ({ region, writes: i === 2 })),
        groups: Math.ceil(count / TILE),
      });
      if (count <= TILE) return sorted;
      [rows, count] = [sorted, left];
    } while (4 * wanted <= TILE);

    const merged = allocateVector(job, wanted);
    job.dispatch({
      label: "merge sorted tiles",
      code: MERGE_RUNS,
      params: [count, kept, wanted, stride, words.length],
      bindings: [keys, whole(rows), whole(merged)].map((region, i) => ({
        region,
        writes: i === 2,
      })),
      groups: Math.ceil(count / MERGED_AT_ONCE),
    });
    return merged;
  });
}
