import { constants, LEVELS } from "./records.ts";

/** Far above what writers use. The host reads deltas with more. */
const MOST_PARTS = 16, MOST_BLOCK = 2 ** 16;

/** Defines `open(index)`, which reads the header of a stream, in a kernel that may write `streams`. */
export const HEADERS: string = /* wgsl */ `${constants("LEVELS", LEVELS)}

// Moves a stream's bounds past what comes before its first token. A wrong header leaves it empty.
fn open(index: u32) {
  var s = streams[index];
  var room = s.end - s.start;
  if (s.levels != LEVELS_NONE) {
    let size = bytes_word(s.start);
    if (room < 4u || size > room - 4u) {
      raise(s.column, FLAG_REFUSED);
      s.start = s.end;
    } else if (s.levels == LEVELS_INSIDE) {
      s.start += 4u;
      s.end = s.start + size;
    } else {
      s.start += 4u + size;
    }
    room = s.end - s.start;
  }
  var sound = true;
  if (s.kind == KIND_CODES) {
    s.width = bytes_byte(s.start);
    s.start++;
    sound = room > 0u && s.width <= 32u;
  } else if (s.kind == KIND_FLAGS) {
    let size = bytes_word(s.start);
    sound = room >= 4u && size <= room - 4u;
    s.start += 4u;
    if (sound) { s.end = s.start + size; }
  } else if (s.kind == KIND_DELTAS) {
    var header: vec3u;
    for (var i = 0u; i < 3u; i++) {
      let word = bytes_word(s.start);
      header = vec3u(header.yz, varint_bits(word));
      sound = sound && varint_bytes(word) <= 4u;
      s.start += varint_bytes(word);
    }
    s.head = s.start;
    s.start = signed_varint(s.head).z;
    sound = sound && s.start <= s.end && header.y - 1u < ${MOST_PARTS}u && header.x - 1u < ${MOST_BLOCK}u &&
      header.x % (8u * header.y) == 0u;
    s.width = select(8u, header.x, sound);
    s.parts = select(1u, header.y, sound);
    s.stated = select(0u, header.z, sound);
  }
  if (!sound) { s.start = s.end; }
  streams[index] = s;
}`;
