/** WGSL that reads and writes bytes in arrays of words. */

/** A mask of the first `size` bytes of a word. */
export const LOW_BYTES: string = /* wgsl */ `
fn low_bytes(size: u32) -> u32 {
  return select((1u << (8u * size)) - 1u, 0xffffffffu, size >= 4u);
}

// The four bytes from number skip of two words.
fn bytes_across(low: u32, high: u32, skip: u32) -> u32 {
  return (low >> (8u * skip)) | ((high << 8u) << (24u - 8u * skip));
}`;

/**
 * Defines `name_byte(at)` and `name_word(at)` over the array `name`. To read many words in turn with
 * one load each, take `var c = name_cursor(at)` and call `name_next(&c)`.
 */
export function byteReader(name: string): string {
  return /* wgsl */ `
fn ${name}_byte(at: u32) -> u32 { return (${name}[at >> 2u] >> (8u * (at & 3u))) & 255u; }

fn ${name}_word(at: u32) -> u32 {
  return bytes_across(${name}[at >> 2u], ${name}[(at >> 2u) + 1u], at & 3u);
}

fn ${name}_cursor(at: u32) -> vec2u { return vec2u(at, ${name}[at >> 2u]); }

fn ${name}_next(cursor: ptr<function, vec2u>) -> u32 {
  let was = *cursor;
  let high = ${name}[(was.x >> 2u) + 1u];
  *cursor = vec2u(was.x + 4u, high);
  return bytes_across(was.y, high, was.x & 3u);
}`;
}

/** UTF-8, given the four bytes from a character's start. */
export const CODE_POINTS: string = /* wgsl */ `
fn starts_point(byte: u32) -> bool { return (byte & 0xc0u) != 0x80u; }

fn point_size(word: u32) -> u32 { return clamp(countLeadingZeros(~(word << 24u)), 1u, 4u); }

fn point_of(word: u32) -> u32 {
  let size = point_size(word);
  let rest = ((word << 4u) & 0x3f000u) | ((word >> 10u) & 0xfc0u) | ((word >> 24u) & 0x3fu);
  let bits = ((word & (0xffu >> size)) << 18u) | rest;
  return bits >> (24u - 6u * size);
}`;

/**
 * Appends to `out`, an array of atomics that starts as zeros: `begin_output(at)`, any number of
 * `emit(word, size)`, then `end_output()`. Two threads may share the word where their bytes meet.
 */
export const BYTE_WRITER: string = /* wgsl */ `
var<private> out_start: u32;
var<private> out_at: u32;
var<private> out_word: u32;

fn begin_output(at: u32) {
  out_start = at;
  out_at = at;
}

fn emit(bytes: u32, size: u32) {
  if (writes_output()) {
    let word = bytes & low_bytes(size);
    let used = out_at & 3u;
    out_word |= word << (8u * used);
    if (used + size >= 4u) {
      if (out_at - out_start >= used) { atomicStore(&out[out_at >> 2u], out_word); }
      else { atomicOr(&out[out_at >> 2u], out_word); }
      out_word = (word >> 8u) >> (24u - 8u * used);
    }
  }
  out_at += size;
}

fn end_output() {
  if (out_word != 0u) { atomicOr(&out[out_at >> 2u], out_word); }
}`;

/** Defines `emit_name(start, end)`, which emits bytes of an array that has a {@link byteReader}. */
export function byteCopier(name: string): string {
  return /* wgsl */ `
fn emit_${name}(start: u32, end: u32) {
  if (!writes_output()) {
    out_at += end - start;
    return;
  }
  for (var cursor = ${name}_cursor(start); cursor.x < end;) {
    let size = min(end - cursor.x, 4u);
    emit(${name}_next(&cursor), size);
  }
}`;
}
