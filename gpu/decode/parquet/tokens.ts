/** WGSL that reads one token of each kind of chain. Any bytes give a token, and none loops far. */

/** No token weighs more, so sums do not wrap. */
export const MOST_WEIGHT = 2 ** 28;

const VARINTS = /* wgsl */ `
const MOST_WEIGHT = ${MOST_WEIGHT}u;

// How many of a word's bytes a varint takes: 5 if it goes on.
fn varint_bytes(word: u32) -> u32 { return countTrailingZeros(~word & 0x80808080u) / 8u + 1u; }

fn varint_bits(word: u32) -> u32 {
  let kept = word & low_bytes(varint_bytes(word));
  return (kept & 0x7fu) | ((kept >> 1u) & 0x3f80u) | ((kept >> 2u) & 0x1fc000u) | ((kept >> 3u) & 0xfe00000u);
}

// A zigzag varint of 64 bits, and the position after it.
fn signed_varint(at: u32) -> vec3u {
  let a = bytes_word(at);
  var value = vec2u(varint_bits(a), 0u);
  var size = varint_bytes(a);
  if (size > 4u) {
    let b = bytes_word(at + 4u);
    value |= vec2u(varint_bits(b) << 28u, varint_bits(b) >> 4u);
    size = 4u + varint_bytes(b);
  }
  if (size > 8u) {
    let c = bytes_word(at + 8u);
    value.y |= varint_bits(c) << 24u;
    // One of over ten bytes leads past the end of any stream.
    size = select(8u + varint_bytes(c), MOST_WEIGHT, varint_bytes(c) > 2u);
  }
  let halved = vec2u((value.x >> 1u) | (value.y << 31u), value.y >> 1u);
  return vec3u(halved ^ vec2u(0u - (value.x & 1u)), at + size);
}`;

const CODECS = /* wgsl */ `
// Bytes as they are, then a copy of earlier output.
struct Sequence { start: u32, literals: u32, distance: u32, copied: u32, next: u32 }

fn snappy_sequence(at: u32) -> Sequence {
  let word = bytes_word(at);
  let length = (word >> 2u) & 63u;
  switch (word & 3u) {
    case 0u: {
      let extra = max(length, 59u) - 59u;
      var literals = length;
      if (extra > 0u) { literals = min(bytes_word(at + 1u) & low_bytes(extra), MOST_WEIGHT - 1u); }
      return Sequence(at + 1u + extra, literals + 1u, 0u, 0u, at + 2u + extra + literals);
    }
    case 1u: { return Sequence(at, 0u, ((length >> 3u) << 8u) | ((word >> 8u) & 255u), 4u + (length & 7u), at + 2u); }
    case 2u: { return Sequence(at, 0u, (word >> 8u) & 0xffffu, length + 1u, at + 3u); }
    default: { return Sequence(at, 0u, bytes_word(at + 1u), length + 1u, at + 5u); }
  }
}

// A length that goes on in bytes of 255, and the position after it. Unless it is read whole, one of
// over four bytes gives MOST_WEIGHT.
fn lz4_length(nibble: u32, start: u32, end: u32, whole: bool) -> vec2u {
  if (nibble < 15u) { return vec2u(nibble, start); }
  var at = start;
  var word = bytes_word(at);
  while (whole && word == 0xffffffffu && at < end && at - start < MOST_WEIGHT / 512u) {
    at += 4u;
    word = bytes_word(at);
  }
  if (word == 0xffffffffu) { return vec2u(MOST_WEIGHT, at); }
  let more = countTrailingZeros(~word) / 8u;
  return vec2u(15u + 255u * (at + more - start) + ((word >> (8u * more)) & 255u), at + more + 1u);
}

fn lz4_sequence(at: u32, end: u32, whole: bool) -> Sequence {
  let token = bytes_byte(at);
  let literals = lz4_length(token >> 4u, at + 1u, end, whole);
  let after = literals.x + literals.y;
  if (after >= end) { return Sequence(literals.y, literals.x, 0u, 0u, after); }
  let copied = lz4_length(token & 15u, after + 2u, end, whole);
  return Sequence(literals.y, literals.x, bytes_word(after) & 0xffffu, copied.x + 4u, copied.y);
}`;

const RUNS = /* wgsl */ `
struct Run { start: u32, count: u32, is_packed: bool, next: u32 }

fn run_at(at: u32, width: u32) -> Run {
  let word = bytes_word(at);
  let start = at + varint_bytes(word);
  if (start > at + 4u) { return Run(start, 0u, false, at + MOST_WEIGHT); }
  let length = varint_bits(word) >> 1u;
  if ((word & 1u) == 0u) { return Run(start, length, false, start + (width + 7u) / 8u); }
  let groups = min(length, MOST_WEIGHT / 16u);
  return Run(start, 8u * groups, true, start + groups * width);
}`;

const DELTAS = /* wgsl */ `
// Where a miniblock starts, in a block whose widths start at widths.
fn miniblock_start(s: Stream, widths: u32, part: u32) -> u32 {
  var bits = 0u;
  for (var i = 0u; i < part; i++) { bits += bytes_byte(widths + i); }
  return widths + s.parts + bits * (s.width / s.parts / 8u);
}`;

export const TOKENS: string = [VARINTS, CODECS, RUNS, DELTAS].join("\n");
