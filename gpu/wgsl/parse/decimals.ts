/** Numbers in decimal notation, and the integers that they spell. */
export const DECIMALS: string = /* wgsl */ `
// The number digits * 10^exponent. Its digits have no zero at either end, and none if it is zero.
struct DecimalText {
  ok: bool,
  negative: bool,
  // Where the first of the digits is, and how many there are. The mark may lie among them.
  first: u32,
  count: u32,
  exponent: i32,
  // Where the digits before any mark begin and end, and where those after it end.
  whole_start: u32,
  whole_end: u32,
  fraction_end: u32,
}

// The byte at a place, or 0 from the end on.
fn byte_before(at: u32, end: u32) -> u32 {
  if (at >= end) { return 0u; }
  return byte_at(at);
}

fn is_sign_byte(byte: u32) -> bool {
  return byte == 0x2bu || byte == 0x2du;
}

// Either of marks is taken as the decimal mark.
fn scan_decimal(start: u32, end: u32, marks: vec2u) -> DecimalText {
  let lead = byte_before(start, end);
  let begin = start + u32(is_sign_byte(lead));
  var mark = end;
  var first = end;
  var last = end;
  var at = begin;
  for (; at < end; at++) {
    let byte = byte_at(at);
    if (byte - 0x31u < 9u) {
      first = min(first, at);
      last = at;
    } else if (byte != 0x30u) {
      if (mark != end || all(marks != vec2u(byte))) { break; }
      mark = at;
    }
  }
  let stop = at;
  var ok = stop - begin > u32(mark != end);
  mark = min(mark, stop);
  var power = 0;
  if (ok && at < end && (byte_at(at) | 0x20u) == 0x65u) {
    let lead = byte_before(at + 1u, end);
    at += 1u + u32(is_sign_byte(lead));
    ok = at < end;
    for (; at < end; at++) {
      let digit = byte_at(at) - 0x30u;
      if (digit > 9u) { break; }
      power = min(power, 100000000) * 10 + i32(digit);
    }
    power = select(power, -power, lead == 0x2du);
  }
  let count = select(last + 1u - first - u32(first < mark && mark < last), 0u, first == end);
  let exponent = select(power + i32(mark - last) - i32(last < mark), 0, first == end);
  return DecimalText(ok && at == end, lead == 0x2du, first, count, exponent, begin, mark, stop);
}

// One of the digits, counted from 0.
fn decimal_digit(text: DecimalText, i: u32) -> u32 {
  let at = text.first + i;
  return byte_at(at + u32(text.first < text.whole_end && at >= text.whole_end)) - 0x30u;
}

// The digits and then some zeros, as an unsigned integer.
fn decimal_digits(text: DecimalText, zeros: u32) -> Checked {
  var result = Checked(vec2u(), text.count + zeros <= 20u);
  for (var i = 0u; result.ok && i < text.count + zeros; i++) {
    var digit = 0u;
    if (i < text.count) { digit = decimal_digit(text, i); }
    // 2^64 is ten times this and 6.
    result.ok = u64_lt(result.value, vec2u(0x99999999u + u32(digit < 6u), 0x19999999u));
    let twice = u64_shl(result.value, 1u);
    result.value = u64_add(u64_add(u64_shl(twice, 2u), twice), vec2u(digit, 0u));
  }
  return result;
}

// The whole number, if it is at most limits.xy below zero and limits.zw above.
fn decimal_integer(text: DecimalText, limits: vec4u) -> Checked {
  if (!text.ok || text.exponent < 0) { return Checked(); }
  let magnitude = decimal_digits(text, u32(text.exponent));
  let fits = !u64_lt(select(limits.zw, limits.xy, text.negative), magnitude.value);
  return Checked(u64_neg_if(magnitude.value, text.negative), magnitude.ok && fits);
}

fn parse_integer(span: vec2u, limits: vec4u) -> Checked {
  return decimal_integer(scan_decimal(span.x, span.y, vec2u(0x2eu)), limits);
}
`;
