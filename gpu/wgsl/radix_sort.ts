/**
 * One stable pass of a radix sort on 8 bits. Each workgroup owns a run of tiles: it counts their
 * digits, a scan of all counts gives it a place for each digit, and it then moves tile after tile.
 *
 * Parameters: the row count, a workgroup's rows, the workgroup count and the digit's shift; then
 * whether this is the first pass, whose indices are the positions themselves, and whether the keys
 * are still needed.
 */

import { bindingDeclaration, paramsDeclaration } from "./row_shader.ts";
import { WORKGROUP_SCAN } from "./workgroup_scan.ts";

const MAIN = `@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let start = group.x * params[0].y;
  let end = min(start + params[0].y, params[0].x);`;

const DIGIT = "fn digit_of(key: u32) -> u32 { return (key >> params[0].w) & 0xffu; }";

/** Several copies of each count keep threads apart when the digits are alike. */
function countDigits(copies: number): string {
  return /* wgsl */ `${paramsDeclaration(6)}
${bindingDeclaration(1, "keys", "vec4u", "read")}
${bindingDeclaration(2, "counts", "u32", "write")}
var<workgroup> seen: array<atomic<u32>, ${256 * copies}>;
${DIGIT}

${MAIN}
  for (var at = start + 4u * lane; at < end; at += 1024u) {
    let four = keys[at >> 2u];
    ${
    [..."xyzw"].map((key, i) =>
      `if (at + ${i}u < end) { atomicAdd(&seen[${copies}u * digit_of(four.${key}) + (lane & ${
        copies - 1
      }u)], 1u); }`
    ).join("\n    ")
  }
  }
  workgroupBarrier();
  var count = 0u;
  for (var i = 0u; i < ${copies}u; i++) { count += atomicLoad(&seen[${copies}u * lane + i]); }
  counts[lane * params[0].z + group.x] = count;
}`;
}

const MOVE_BINDINGS = /* wgsl */ `${paramsDeclaration(6)}
${bindingDeclaration(1, "keys", "u32", "read")}
${bindingDeclaration(2, "indices", "u32", "read")}
${bindingDeclaration(3, "places", "u32", "read")}
${bindingDeclaration(4, "moved_keys", "u32", "write")}
${bindingDeclaration(5, "moved_indices", "u32", "write")}`;

/** Each thread moves one key, and sets its bit in a mask for each half of its digit. */
const MOVE_IN_512_WORDS = /* wgsl */ `${MOVE_BINDINGS}
// 32 masks of eight words, and then each digit's place.
var<workgroup> scratch: array<atomic<u32>, 512>;
${DIGIT}

fn count_below(lane: u32, digit: u32) -> u32 {
  var count = 0u;
  for (var i = 0u; 32u * i < lane; i++) {
    let peers = atomicLoad(&scratch[8u * (digit & 15u) + i]) &
      atomicLoad(&scratch[128u + 8u * (digit >> 4u) + i]);
    count += countOneBits(peers << (32u - min(lane - 32u * i, 32u)));
  }
  return count;
}

${MAIN}
  var place = places[lane * params[0].z + group.x];
  for (var first = start; first < end; first += 256u) {
    let at = min(first + lane, end - 1u);
    let digit = digit_of(keys[at]);
    atomicStore(&scratch[lane], 0u);
    atomicStore(&scratch[256u + lane], place);
    workgroupBarrier();
    atomicOr(&scratch[8u * (digit & 15u) + (lane >> 5u)], 1u << (lane & 31u));
    atomicOr(&scratch[128u + 8u * (digit >> 4u) + (lane >> 5u)], 1u << (lane & 31u));
    workgroupBarrier();
    if (first + lane < end) {
      let to = atomicLoad(&scratch[256u + digit]) + count_below(lane, digit);
      if (params[1].y != 0u) { moved_keys[to] = keys[at]; }
      moved_indices[to] = select(indices[at], at, params[1].x != 0u);
    }
    place += count_below(256u, lane);
    workgroupBarrier();
  }
}`;

/**
 * Threads work in eight bands of 32. A band ranks 32 keys at a time: each thread sets its bit in the
 * mask of its digit, and counts the lower bits. The tile is then put in order in workgroup memory, so
 * that neighbouring threads write neighbouring words.
 */
function moveByDigit(items: number): string {
  const tile = 256 * items, shifts = 2 * tile;
  const each = (body: (i: number) => string): string =>
    Array.from({ length: items }, (_, i) => body(i)).join("\n    ");
  return /* wgsl */ `${MOVE_BINDINGS}
// First masks and counts, 256 of each for a band; later the tile's keys, indices and shifts.
var<workgroup> scratch: array<atomic<u32>, ${Math.max(4096, shifts + 256)}>;
${DIGIT}
${WORKGROUP_SCAN}

fn rank_in_band(lane: u32, key: u32) -> u32 {
  let cell = (lane >> 5u) * 256u + digit_of(key);
  let bit = 1u << (lane & 31u);
  atomicXor(&scratch[cell], bit);
  workgroupBarrier();
  let peers = atomicLoad(&scratch[cell]);
  let earlier = atomicLoad(&scratch[2048u + cell]);
  workgroupBarrier();
  let lower = peers & (bit - 1u);
  if (lower == 0u) {
    // Toggling, unlike storing 0, may overlap the next round.
    atomicXor(&scratch[cell], peers);
    atomicStore(&scratch[2048u + cell], earlier + countOneBits(peers));
  }
  return earlier + countOneBits(lower);
}

// Padding has the last digit and comes last, so it stays behind the tile's own keys.
fn key_at(at: u32, end: u32) -> u32 {
  return select(0xffffffffu, keys[min(at, end - 1u)], at < end);
}

fn index_at(at: u32, end: u32) -> u32 {
  if (params[1].x != 0u) { return at; }
  return indices[min(at, end - 1u)];
}

fn move_out(slot: u32, count: u32) {
  if (slot >= count) { return; }
  let key = atomicLoad(&scratch[slot]);
  let to = slot + atomicLoad(&scratch[${shifts}u + digit_of(key)]);
  if (params[1].y != 0u) { moved_keys[to] = key; }
  moved_indices[to] = atomicLoad(&scratch[${tile}u + slot]);
}

${MAIN}
  // Each thread looks after the digit with its number.
  var place = places[lane * params[0].z + group.x];
  for (var first = start; first < end; first += ${tile}u) {
    let at = first + (lane >> 5u) * ${32 * items}u + (lane & 31u);
    ${each((i) => `let key${i} = key_at(at + ${32 * i}u, end);`)}
    for (var i = lane; i < 4096u; i += 256u) { atomicStore(&scratch[i], 0u); }
    workgroupBarrier();
    ${each((i) => `var slot${i} = rank_in_band(lane, key${i});`)}
    workgroupBarrier();

    var count = 0u;
    for (var i = 2048u + lane; i < 4096u; i += 256u) { count += atomicLoad(&scratch[i]); }
    let before = workgroup_scan(lane, count).x;
    var next = before;
    for (var i = 2048u + lane; i < 4096u; i += 256u) { next += atomicExchange(&scratch[i], next); }
    workgroupBarrier();
    let band = 2048u + (lane >> 5u) * 256u;
    ${each((i) => `slot${i} += atomicLoad(&scratch[band + digit_of(key${i})]);`)}
    ${each((i) => `let index${i} = index_at(at + ${32 * i}u, end);`)}
    workgroupBarrier();

    ${each((i) => `atomicStore(&scratch[slot${i}], key${i});`)}
    ${each((i) => `atomicStore(&scratch[${tile}u + slot${i}], index${i});`)}
    atomicStore(&scratch[${shifts}u + lane], place - before);
    place += count;
    workgroupBarrier();
    ${each((i) => `move_out(lane + ${256 * i}u, end - first);`)}
    workgroupBarrier();
  }
}`;
}

export interface RadixShaders {
  /** Keys for each thread. */
  readonly items: number;
  readonly count: string;
  readonly move: string;
}

export function radixShaders(workgroupWords: number): RadixShaders {
  if (workgroupWords < 4096) return { items: 1, count: countDigits(2), move: MOVE_IN_512_WORDS };
  // More than 11 leave too few workgroups running at once, and ran slower.
  const items = Math.min(11, Math.floor((workgroupWords - 256) / 512));
  return { items, count: countDigits(8), move: moveByDigit(items) };
}
