// WGSL that runs the tables of `plan/pattern/tables.ts` over the bytes of `text`.

import { bytesOf } from "../../../columns/column_data.ts";
import {
  ACTION,
  BRANCH,
  DONE,
  type Finder,
  INSIDE,
  MATCHED,
  type Tester,
} from "../../../plan/pattern/tables.ts";
import type { Job } from "../../runtime/job.ts";
import type { Region } from "../../runtime/memory.ts";
import { allocateVector, whole } from "../../storage/vector.ts";

/** The most bytes that a thread takes. */
export const MOST_PIECE_BYTES = 1024;
/** A walk keeps the scan's states for one block of bytes, and scans each block anew from a mark. */
const BLOCK_BYTES = 64;
const NO_STATE = "0xffffu";

/** An automaton in device memory, with the parameters that the WGSL here reads. */
export interface Loaded<T extends Tester | Finder = Tester | Finder> {
  readonly automaton: T;
  readonly tables: Region;
  readonly params: Readonly<Record<string, number>>;
}

/** `extra` follows the tables, from word `args.extra` on. */
export function load<T extends Tester | Finder>(
  job: Job,
  automaton: T,
  extra: Uint32Array = new Uint32Array(),
): Loaded<T> {
  const { words, scan } = automaton, finder = "walk" in automaton ? automaton as Finder : undefined;
  // A reader of bytes may load one word past them.
  const all = new Uint32Array(words.length + extra.length + 1);
  all.set(words);
  all.set(extra, words.length);
  const tables = whole(allocateVector(job, all.length));
  job.runtime.recorder.write(tables, bytesOf(all));
  const params = {
    scan_at: scan.at,
    scan_width: scan.width,
    scan_start: scan.start,
    walk_at: finder?.walk.at ?? 0,
    walk_width: finder?.walk.width ?? 0,
    walk_start: finder?.walk.start ?? 0,
    actions: finder?.actions ?? 0,
    slots: 2 * (finder?.groups.length ?? 0),
    extra: words.length,
  };
  return { automaton, tables, params };
}

/** Whole words are loaded. Their bytes outside `[lo, hi)` are read as if inside a character. */
export const SCAN: string = /* wgsl */ `
fn deeper(entry: u32, at: u32) -> u32 {
  if (entry < ${BRANCH}u) { return entry; }
  return tables[entry - ${BRANCH}u + (text_byte(at) & 63u)];
}

fn class_of(entry: u32, at: u32) -> u32 {
  return deeper(deeper(deeper(entry, at + 1u), at + 2u), at + 3u);
}

fn classes_at(at: u32, lo: u32, hi: u32) -> vec4u {
  let kept = low_bytes(hi - at) & ~low_bytes(lo - min(lo, at));
  let word = (text[at >> 2u] & kept) | (0x80808080u & ~kept);
  let c = vec4u(
    tables[word & 255u],
    tables[(word >> 8u) & 255u],
    tables[(word >> 16u) & 255u],
    tables[word >> 24u],
  );
  if ((c.x | c.y | c.z | c.w) < ${BRANCH}u) { return c; }
  return vec4u(class_of(c.x, at), class_of(c.y, at + 1u), class_of(c.z, at + 2u), class_of(c.w, at + 3u));
}

fn scan_step(state: u32, input: u32) -> u32 {
  return tables[args.scan_at + state * args.scan_width + input];
}

fn scan_forward(start: u32, lo: u32, hi: u32) -> u32 {
  var state = start;
  for (var at = lo & ~3u; at < hi && state > ${DONE}u; at += 4u) {
    let c = classes_at(at, lo, hi);
    state = scan_step(scan_step(scan_step(scan_step(state, c.x), c.y), c.z), c.w);
  }
  return state;
}

fn scan_back(start: u32, lo: u32, hi: u32) -> u32 {
  var state = start;
  for (var end = (hi + 3u) & ~3u; end > lo; end -= 4u) {
    let c = classes_at(end - 4u, lo, hi);
    state = scan_step(scan_step(scan_step(scan_step(state, c.w), c.z), c.y), c.x);
  }
  return state;
}`;

/** Calls `act(action, at)`, which the kernel defines. */
export const WALK: string = /* wgsl */ `${SCAN}

fn walk_move(state: u32, live: u32) -> u32 {
  return tables[args.walk_at + state * args.walk_width + live];
}

// Walks [lo, hi), and position hi too if the entry ends there. The scan is in state after at hi.
fn walk(start: u32, after: u32, lo: u32, hi: u32, ends: bool) -> u32 {
  if (start <= ${DONE}u) { return start; }
  let base = lo & ~3u;
  let stop = hi + u32(ends);
  var marks: array<u32, ${MOST_PIECE_BYTES / BLOCK_BYTES + 1}>;
  var live = after;
  for (var block = (stop - 1u - base) / ${BLOCK_BYTES}u; block > 0u; block--) {
    marks[block] = live;
    let first = base + block * ${BLOCK_BYTES}u;
    live = scan_back(live, first, min(hi, first + ${BLOCK_BYTES}u));
  }
  marks[0] = live;

  var state = start;
  var lives: array<u32, ${BLOCK_BYTES / 2}>;
  for (var first = base; first < stop && state > ${DONE}u; first += ${BLOCK_BYTES}u) {
    live = marks[(first - base) / ${BLOCK_BYTES}u];
    for (var end = min((hi + 3u) & ~3u, first + ${BLOCK_BYTES}u); end > first; end -= 4u) {
      let c = classes_at(end - 4u, lo, hi);
      let w = scan_step(live, c.w);
      let z = scan_step(w, c.z);
      let y = scan_step(z, c.y);
      live = scan_step(y, c.x);
      let four = select(vec4u(live, y, z, w), vec4u(${NO_STATE}), c == vec4u(${INSIDE}u));
      lives[(end - first) / 2u - 2u] = four.x | (four.y << 16u);
      lives[(end - first) / 2u - 1u] = four.z | (four.w << 16u);
    }
    let end = min(stop, first + ${BLOCK_BYTES}u);
    for (var at = max(lo, first); at < end && state > ${DONE}u; at++) {
      let here = select((lives[(at - first) / 2u] >> (16u * (at & 1u))) & 0xffffu, after, at == hi);
      if (here != ${NO_STATE}) {
        let found = walk_move(state, here);
        state = found % ${ACTION}u;
        if (found >= ${ACTION}u) { act(found / ${ACTION}u, at); }
      }
    }
  }
  return state;
}`;

/** A slot holds 0 until an order names it, then `UNSET`, or a position plus `SET`. */
export const UNSET = 1, SET = 2;

/** A few sizes serve all patterns, so that a new one compiles no shader. */
const SLOT_ROOMS = [2, 16, 256];

/** A walk that keeps groups. It calls `matched(at)`, which the kernel defines, as each match ends. */
export function walkWithSlots({ groups }: Finder): string {
  return /* wgsl */ `${WALK}

var<private> slots: array<u32, ${SLOT_ROOMS.find((room) => room >= 2 * groups.length)}>;

fn took_part(group: u32) -> bool { return slots[2u * group + 1u] >= ${SET}u; }

// Empty for a group that took no part.
fn group_span(group: u32) -> vec2u {
  return select(vec2u(), vec2u(slots[2u * group], slots[2u * group + 1u]) - ${SET}u, took_part(group));
}

fn act(action: u32, at: u32) {
  let end = args.actions + action + 1u + tables[args.actions + action];
  for (var i = args.actions + action + 1u; i < end; i++) {
    for (; i < end && tables[i] != ${MATCHED}u; i++) {
      slots[tables[i] >> 1u] = select(${UNSET}u, at + ${SET}u, (tables[i] & 1u) != 0u);
    }
    if (i < end) { matched(at); }
  }
}`;
}
