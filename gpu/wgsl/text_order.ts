/** The shaders of `text/order.ts`. */

import { NO_ROW } from "../storage/vector.ts";
import { byteReader, LOW_BYTES } from "./bytes.ts";

const KEY_BYTES = 7;

export const COMPARE_PAIRS: string = /* wgsl */ `${LOW_BYTES}
${byteReader("text")}

fn span_of(entry: u32) -> vec2u {
  return vec2u(spans[args.stride * entry], spans[args.stride * entry + 1u]) - args.base;
}

// Counts the entries that come before each, and in the high half those of them that equal it.
fn run(pair: u32) {
  let own = pair % args.count;
  let a = span_of(own);
  let b = span_of(pair / args.count);
  let common_size = min(a.y - a.x, b.y - b.x);
  var sides = vec2u(a.y - a.x, b.y - b.x);
  for (var at = 0u; at < common_size; at += 4u) {
    let words = vec2u(text_word(a.x + at), text_word(b.x + at));
    let differ = (words.x ^ words.y) & low_bytes(common_size - at);
    if (differ != 0u) {
      sides = (words >> vec2u(firstTrailingBit(differ) & 24u)) & vec2u(255u);
      break;
    }
  }
  if (sides.y < sides.x) { atomicAdd(&counts[own], 1u); }
  if (sides.y == sides.x && pair / args.count < own) { atomicAdd(&counts[own], 0x10001u); }
}`;

export const PLACE_FEW: string = /* wgsl */ `
fn run(entry: u32) {
  sorted[counts[entry] & 0xffffu] = entry;
  heads[counts[entry] & 0xffffu] = u32(counts[entry] < 0x10000u);
}`;

export const PIVOTS: string = /* wgsl */ `
fn run(i: u32) {
  let own = run_numbers[i];
  pivots[entries[i]] = entries[(starts[own] + starts[own + 1u]) >> 1u];
}`;

// Those less than the pivot come first, the earliest difference first; the greater ones mirror that.
// The last byte of a key counts the bytes left, up to one more than the key holds.
export const KEYS: string = /* wgsl */ `
fn big_endian(word: u32) -> u32 {
  return (word << 24u) | ((word << 8u) & 0xff0000u) | ((word >> 8u) & 0xff00u) | (word >> 24u);
}

fn each(p: Piece) {
  if (pivots[p.slot] == ${NO_ROW}) { return; }
  let found = ~differences[p.slot];
  var side = args.longest + 1u;
  var key = vec2u();
  if (found != 0xffffffffu) {
    let place = found >> 1u;
    let left = p.end - p.start - place;
    side = select(2u * side - place, place, (found & 1u) != 0u);
    key.y = big_endian(text_word(p.start + place) & low_bytes(left));
    let rest = text_word(p.start + place + 4u) & low_bytes(clamp(left, 4u, ${KEY_BYTES}u) - 4u);
    key.x = big_endian(rest) | min(left, ${KEY_BYTES + 1}u);
  }
  sides[p.slot] = side;
  keys[p.slot] = key;
}`;

export const PACK: string = /* wgsl */ `
fn run(i: u32) {
  let key = keys[entries[i]];
  word0[i] = key.x;
  word1[i] = key.y;
  word2[i] = sides[entries[i]] | ((run_numbers[i] << 1u) << (args.side_bits - 1u));
  word3[i] = run_numbers[i] >> (32u - args.side_bits);
}`;

// Gives each sorted entry two flags: whether it starts a run, and whether it is still tied.
export const SPLIT: string = /* wgsl */ `
fn same_key(i: u32, j: u32) -> bool {
  if (j >= args.count || run_numbers[i] != run_numbers[j]) { return false; }
  let a = order[i];
  let b = order[j];
  return word0[a] == word0[b] && word1[a] == word1[b] && word2[a] == word2[b];
}

fn run(i: u32) {
  let follows = same_key(i, i - 1u);
  let tied = (word0[order[i]] & 255u) > ${KEY_BYTES}u && (follows || same_key(i, i + 1u));
  flags[i] = u32(!follows) | (u32(tied) << 1u);
}`;

export const PLACE: string = /* wgsl */ `
fn run(i: u32) {
  sorted[places[i]] = entries[i];
  heads[places[i]] = flags[i] & 1u;
  tied_before[i] = flags[i] >> 1u;
  runs_before[i] = u32(flags[i] == 3u);
}`;

export const KEEP_TIED: string = /* wgsl */ `
fn run(i: u32) {
  let at = tied_before[i];
  if (tied_before[i + 1u] == at) { return; }
  let own = runs_before[i + 1u] - 1u;
  new_entries[at] = entries[i];
  new_places[at] = places[i];
  new_runs[at] = own;
  if (runs_before[i] == own) { new_starts[own] = at; }
  if (at + 1u == args.tied) { new_starts[own + 1u] = args.tied; }
}`;

export const NUMBER: string = /* wgsl */ `
fn run(place: u32) {
  let own = heads_before[place + 1u] - 1u;
  numbers[sorted[place]] = own;
  if (heads_before[place] == own) { samples[own] = sorted[place]; }
}`;
