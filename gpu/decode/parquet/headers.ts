import { constants, LEVELS } from "./records.ts";

/** Far above what writers use. The host reads deltas with more. */
const MOST_PARTS = 16, MOST_BLOCK = 2 ** 16;

/** Defines `open(index)`, which reads the header of a stream, in a kernel that may write `streams`. */
export const HEADERS: string = /* wgsl */ `${constants("LEVELS", LEVELS)}

fn open_deltas(given: Stream) -> Stream {
  var s = given;
  var sound = true;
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
  if (!sound) { s.start = s.end; }
  return s;
}

// Where an opened stream's last miniblock ends, which is past s.end if it is not all there.
fn end_of_deltas(s: Stream) -> u32 {
  var at = s.start;
  var left = max(s.stated, 1u) - 1u;
  let size = s.width / s.parts;
  while (left > 0u && at < s.end) {
    let count = min(left, s.width);
    at = miniblock_start(s, signed_varint(at).z, (count + size - 1u) / size);
    left -= count;
  }
  return select(at, s.end + 1u, left > 0u);
}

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
    s = open_deltas(s);
    if (s.half != 0u) {
      let middle = end_of_deltas(s);
      if (middle > s.end) {
        raise(s.column, FLAG_REFUSED);
        s.start = s.end;
      } else if (s.half == 1u) {
        s.end = middle;
      } else {
        s.start = middle;
        s = open_deltas(s);
      }
    }
  }
  if (!sound) { s.start = s.end; }
  streams[index] = s;
}`;
