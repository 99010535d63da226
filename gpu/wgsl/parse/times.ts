/** ISO 8601 dates and timestamps. */
export const TIMES: string = /* wgsl */ `
// Two digits as a number, or 100 if they are not there.
fn two_digits(at: u32, end: u32) -> u32 {
  let digits = vec2u(byte_before(at, end), byte_before(at + 1u, end)) - vec2u(0x30u);
  return select(100u, 10u * digits.x + digits.y, all(digits < vec2u(10u)));
}

struct DateText {
  ok: bool,
  // Days from 1970, in 64 bits.
  days: vec2u,
  end: u32,
}

// The date with which a span begins.
fn scan_date(span: vec2u) -> DateText {
  let lead = byte_before(span.x, span.y);
  let start = span.x + u32(is_sign_byte(lead));
  var at = start;
  var digits = 0u;
  for (; at < start + 7u; at++) {
    let digit = byte_before(at, span.y) - 0x30u;
    if (digit > 9u) { break; }
    digits = 10u * digits + digit;
  }
  let sized = select(at - start >= 6u, at - start == 4u, start == span.x);
  if (!sized || byte_before(at, span.y) != 0x2du) { return DateText(); }
  // Adding 25,001 eras of 400 years makes every year positive.
  let year = select(10000400u + digits, 10000400u - digits, lead == 0x2du);
  let month = two_digits(at + 1u, span.y);
  let day = two_digits(at + 4u, span.y);
  let leap = year % 4u == 0u && (year % 100u != 0u || year % 400u == 0u);
  let last = select(30u + ((month + (month >> 3u)) & 1u), 28u + u32(leap), month == 2u);
  let ok = byte_before(at + 3u, span.y) == 0x2du && month - 1u < 12u && day - 1u < last;
  let years = year - u32(month <= 2u);
  let in_era = date_year_start(years % 400u) + date_month_start((month + 9u) % 12u) + day;
  let days = u64_add(u32_mul_wide(years / 400u, 146097u), vec2u(in_era, 0u));
  return DateText(ok, u64_sub(days, vec2u(${25001 * 146097 + 719469}u, 0u)), at + 6u);
}

// Days from 1970, if the date is all of the span.
fn scanned_date(span: vec2u, date: DateText) -> Checked {
  let fits = all(i64_from_i32(bitcast<i32>(date.days.x)) == date.days);
  return Checked(date.days, date.ok && date.end == span.y && fits);
}

// Microseconds from 1970. Either of marks may begin a fraction of a second.
fn scanned_timestamp(span: vec2u, date: DateText, marks: vec2u) -> Checked {
  if (!date.ok) { return Checked(); }
  let end = span.y;
  var at = date.end;
  var ok = true;
  var seconds = 0;
  var micros = 0;
  if (at < end) {
    let between = byte_at(at);
    let clock = vec2u(two_digits(at + 1u, end), two_digits(at + 4u, end));
    ok = (between == 0x54u || between == 0x20u) && byte_before(at + 3u, end) == 0x3au;
    var second = 0u;
    at += 6u;
    if (byte_before(at, end) == 0x3au) {
      second = two_digits(at + 1u, end);
      at += 3u;
      if (any(marks == vec2u(byte_before(at, end)))) {
        at++;
        let fraction = at;
        for (var scale = 100000; at < end; at++) {
          let digit = byte_at(at) - 0x30u;
          if (digit > select(9u, 0u, scale == 0)) { break; }
          micros += scale * i32(digit);
          scale /= 10;
        }
        ok = ok && at > fraction;
      }
    }
    let lead = byte_before(at, end);
    var zone = vec2u();
    at += u32(lead == 0x5au);
    if (is_sign_byte(lead)) {
      zone.x = two_digits(at + 1u, end);
      at += 3u;
      if (at < end) {
        at += u32(byte_at(at) == 0x3au);
        zone.y = two_digits(at, end);
        at += 2u;
      }
    }
    ok = ok && all(max(clock, zone) < vec2u(24u, 60u)) && second < 60u;
    let east = i32(3600u * zone.x + 60u * zone.y);
    seconds = i32(3600u * clock.x + 60u * clock.y + second) - select(east, -east, lead == 0x2du);
  }
  // The earliest timestamps lie within a second whose own start is out of range.
  let early = i32(i64_is_negative(date.days));
  let whole = u64_add(u64_mul(date.days, vec2u(86400u, 0u)), i64_from_i32(seconds + early));
  let scaled = i64_mul_checked(whole, vec2u(1000000u, 0u));
  let sum = i64_add_checked(scaled.value, i64_from_i32(micros - 1000000 * early));
  return Checked(sum.value, ok && at == end && scaled.ok && sum.ok);
}

fn parse_date(span: vec2u) -> Checked {
  return scanned_date(span, scan_date(span));
}

fn parse_timestamp(span: vec2u) -> Checked {
  return scanned_timestamp(span, scan_date(span), vec2u(0x2eu));
}
`;
