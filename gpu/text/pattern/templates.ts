// What a match is replaced by. Each kind defines `emit_replacement()` in WGSL.

import { textsOf } from "../../../columns/text/texts.ts";
import { partsOf } from "../../../plan/pattern/replacement.ts";
import { SHORT_COPY } from "./long_copies.ts";

export interface Template {
  readonly code: string;
  /** The groups that it reads, from group 0 on. */
  readonly groups: readonly number[];
  /** What the code reads in `tables`, from `args.extra` on. */
  readonly words: Uint32Array;
  /** The loop turns that a match may take. */
  readonly turns: number;
  /** Whether it may list a copy, given the longest entry and the size of pieces. */
  readonly copiesLong: (longest: number, pieceBytes: number) => boolean;
}

const TEXT = 0, GROUP = 1, BEFORE = 2, AFTER = 3;
const SHORT_TURNS = 2 + SHORT_COPY / 4;

/** The matches in a piece do not overlap, so a group may be copied at once up to the piece's size. */
const EMIT_PART = /* wgsl */ `
fn emit_part(kind: u32, given: vec2u, in_tables: bool) {
  var span = given;
  if (kind == ${GROUP}u) { span = group_span(given.x); }
  if (kind == ${BEFORE}u) { span = vec2u(piece.start, group_span(0u).x); }
  if (kind == ${AFTER}u) { span = vec2u(group_span(0u).y, piece.end); }
  emit_span(span, in_tables, select(${SHORT_COPY}u, max(${SHORT_COPY}u, args.piece_bytes), kind == ${GROUP}u));
}

// The kind, then the two numbers, of an item of the list.
fn item(i: u32) -> vec3u {
  let at = args.extra + 1u + 3u * i;
  return vec3u(tables[at], tables[at + 1u], tables[at + 2u]);
}`;

const CONSTANT = /* wgsl */ `${EMIT_PART}

fn emit_replacement() {
  for (var i = 0u; i < tables[args.extra]; i++) {
    let part = item(i);
    let is_text = part.x == ${TEXT}u;
    emit_part(part.x, part.yz + select(0u, 4u * args.extra, is_text), is_text);
  }
}`;

/** An entry's own replacement lies just before it. The list holds each named group and its name. */
const VARYING = /* wgsl */ `${EMIT_PART}

fn find_byte(byte: u32, start: u32) -> u32 {
  var at = start;
  while (at < piece.start && text_byte(at) != byte) { at++; }
  return at;
}

// The group of this name that took part, or none.
fn named_span(start: u32, end: u32) -> vec2u {
  for (var i = 0u; i < tables[args.extra]; i++) {
    let named = item(i);
    var same = took_part(named.x) && named.z - named.y == end - start;
    for (var k = 0u; same && k < end - start; k++) {
      same = tables_byte(4u * args.extra + named.y + k) == text_byte(start + k);
    }
    if (same) { return group_span(named.x); }
  }
  return vec2u();
}

fn emit_replacement() {
  let end = piece.start;
  var name_end = 0u;
  for (var at = end - replacement_sizes[piece.slot]; at < end;) {
    var kind = ${TEXT}u;
    var span = vec2u(at, end);
    var next = end;
    if (args.has_patterns != 0u) {
      let word = text_word(at) & low_bytes(end - at);
      let sign = select(0u, (word >> 8u) & 255u, (word & 255u) == 0x24u);
      let digits = vec2u(sign, (word >> 16u) & 255u) - 0x30u;
      let two = all(digits < vec2u(10u)) && 10u * digits.x + digits.y - 1u < args.slots / 2u - 1u;
      let group = select(digits.x, 10u * digits.x + digits.y, two);
      let opens = sign == 0x3cu && tables[args.extra] > 0u;
      if (opens && name_end <= at) { name_end = find_byte(0x3eu, at); }
      next = at + 2u;
      if (sign == 0x24u) { span.y = at + 1u; }
      else if (sign == 0x60u) { kind = ${BEFORE}u; }
      else if (sign == 0x27u) { kind = ${AFTER}u; }
      else if (sign == 0x26u) { kind = ${GROUP}u; span.x = 0u; }
      else if (digits.x < 10u && group - 1u < args.slots / 2u - 1u) {
        kind = ${GROUP}u;
        span.x = group;
        next += u32(two);
      } else if (opens && name_end < end) {
        span = named_span(at + 2u, name_end);
        next = name_end + 1u;
      } else {
        next = find_byte(0x24u, at + 1u);
        span.y = next;
      }
    }
    emit_part(kind, span, false);
    at = next;
  }
}`;

/** The number of items, three words for each, and their texts. Text is given by its span. */
function listOf(items: readonly (readonly [kind: number, of: number | string])[]): Uint32Array {
  const { bytes, offsets } = textsOf(items.map(([, of]) => typeof of === "string" ? of : ""));
  const head = 1 + 3 * items.length, size = offsets[items.length];
  const words = new Uint32Array(head + Math.ceil(size / 4));
  words[0] = items.length;
  items.forEach(([kind, of], i) => {
    const span = typeof of === "string" ? [4 * head + offsets[i], 4 * head + offsets[i + 1]] : [of];
    words.set([kind, ...span], 1 + 3 * i);
  });
  new Uint8Array(words.buffer).set(bytes.subarray(0, size), 4 * head);
  return words;
}

export function constantTemplate(by: string, names: readonly (string | null)[]): Template {
  const groups = [0];
  let turns = 0, longestText = 0, copiesSides = false, copiesGroups = false;
  const items = partsOf(by, names).map((part) => {
    if (typeof part === "string") {
      copiesSides = true;
      turns += SHORT_TURNS;
      return [part === "before" ? BEFORE : AFTER, 0] as const;
    }
    if ("text" in part) {
      longestText = Math.max(longestText, 3 * part.text.length);
      turns += Math.min(SHORT_TURNS, 2 + part.text.length);
      return [TEXT, part.text] as const;
    }
    copiesGroups = true;
    turns += 4;
    if (!groups.includes(part.group)) groups.push(part.group);
    return [GROUP, groups.indexOf(part.group)] as const;
  });
  const copiesLong: Template["copiesLong"] = (longest, pieceBytes) =>
    longestText > SHORT_COPY || copiesSides && longest > SHORT_COPY ||
    copiesGroups && longest > pieceBytes;
  return { code: CONSTANT, groups, words: listOf(items), turns, copiesLong };
}

/** For replacements of up to `size` bytes, which hold `$` only if `names` is given. */
export function varyingTemplate(size: number, names?: readonly (string | null)[]): Template {
  const named = names?.flatMap((name, group) => name ? [[group, name] as const] : []) ?? [];
  return {
    code: VARYING,
    groups: names?.map((_, group) => group) ?? [0],
    words: listOf(named),
    turns: SHORT_TURNS + (names ? size * (SHORT_TURNS / 2 + 4 + named.length) : 4),
    copiesLong: (longest) => size > SHORT_COPY || names !== undefined && longest > SHORT_COPY,
  };
}
