/** Booleans, and the spaces round a value. */
export const WORDS: string = /* wgsl */ `
// The first eight bytes of a span, lowest first, with zeros past its end.
fn short_text(span: vec2u) -> vec2u {
  var text = vec2u();
  for (var at = min(span.y, span.x + 8u); at > span.x; at--) {
    text = u64_shl(text, 8u) | vec2u(byte_at(at - 1u), 0u);
  }
  return text;
}

fn parse_bool(span: vec2u) -> Checked {
  let size = span.y - span.x;
  if (size - 4u > 1u) { return Checked(); }
  let text = short_text(span);
  if (size == 4u) {
    return Checked(vec2u(1u, 0u), text.x == 0x45555254u || (text.x | 0x20u) == 0x65757274u);
  }
  let lower = (text.x | 0x20u) == 0x736c6166u && text.y == 0x65u;
  return Checked(vec2u(), lower || all(text == vec2u(0x534c4146u, 0x45u)));
}

// The bytes in the character at a place if JavaScript's trim removes it, or else 0.
fn space_size(at: u32, end: u32) -> u32 {
  let lead = byte_before(at, end);
  if (lead < 0xc2u) { return u32(lead == 0x20u || lead - 9u < 5u); }
  let two = (lead << 8u) | byte_before(at + 1u, end);
  if (two == 0xc2a0u) { return 2u; }
  let three = (two << 8u) | byte_before(at + 2u, end);
  let general = three - 0xe28080u < 11u || three - 0xe280a8u < 2u || three == 0xe280afu;
  let other = any(vec4u(three) == vec4u(0xe19a80u, 0xe2819fu, 0xe38080u, 0xefbbbfu));
  return select(0u, 3u, general || other);
}

fn trim_span(span: vec2u) -> vec2u {
  var start = span.x;
  var end = span.y;
  loop {
    let size = space_size(start, end);
    if (size == 0u) { break; }
    start += size;
  }
  // Tries a character of one byte, then of two and three.
  for (var size = 1u; size <= min(3u, end - start); size++) {
    if (space_size(end - size, end) == size) {
      end -= size;
      size = 0u;
    } else if (byte_at(end - size) < 0x80u) {
      break;
    }
  }
  return vec2u(start, end);
}
`;
