// WGSL that spells a scalar as `columns/format_scalar.ts` does, by calling `put(byte)`.

import type { FixedType } from "../../../columns/types.ts";
import { isSigned, widthOf } from "../../storage/layout.ts";
import { SHORTEST } from "./shortest.ts";

function puts(text: string): string {
  return Array.from(text, (char) => `put(${char.charCodeAt(0)}u);`).join(" ");
}

const DIGITS = /* wgsl */ `
// A number's 24 digits, four bits each, lowest first.
fn digits_of(value: vec2u) -> vec3u {
  var rest = vec3u(value.x % 100000000u, value.x / 100000000u, 0u);
  if (value.y != 0u) {
    let low = u64_div_mod(value, vec2u(100000000u, 0u));
    let high = u64_div_mod(low.xy, vec2u(100000000u, 0u));
    rest = vec3u(low.z, high.z, high.x);
  }
  var digits = vec3u();
  for (var shift = 0u; any(rest != vec3u()); shift += 4u) {
    digits |= (rest % 10u) << vec3u(shift);
    rest /= 10u;
  }
  return digits;
}

fn digit_count(digits: vec3u) -> i32 {
  let tops = (firstLeadingBit(digits) >> vec3u(2u)) + vec3u(1u, 9u, 17u);
  let counts = select(vec3u(1u), tops, digits != vec3u());
  return i32(max(counts.x, max(counts.y, counts.z)));
}

// The digits below one place, down to another. Places from 0 to 23 are the number's, the rest 0.
fn put_digits(digits: vec3u, above: i32, last: i32) {
  for (var place = above - 1; place >= last; place--) {
    let word = select(select(digits.x, digits.y, place >= 8), digits.z, place >= 16);
    put(0x30u + select(0u, (word >> (4u * u32(place & 7))) & 15u, u32(place) < 24u));
  }
}

fn put_padded(value: vec2u, width: i32) {
  let digits = digits_of(value);
  put_digits(digits, max(digit_count(digits), width), 0);
}

fn put_small(value: i32, width: i32) {
  put_padded(vec2u(u32(abs(value)), 0u), width);
}
`;

const FLOATS = /* wgsl */ `${SHORTEST}
// A float with this f64 value, whose magnitude has these digits if it is finite and not zero.
fn put_float(value: vec2u, decimal: Decimal) {
  let size = vec2u(value.x, value.y & 0x7fffffffu);
  if (u64_lt(F64_INFINITY, size)) { ${puts("NaN")} return; }
  if (u64_is_zero(size)) { ${puts("0")} return; }
  if (size.y != value.y) { ${puts("-")} }
  if (size.y == 0x7ff00000u) { ${puts("Inf")} return; }
  let digits = digits_of(decimal.digits);
  let count = digit_count(digits);
  let lowest = (firstTrailingBit(digits) >> vec3u(2u)) + vec3u(0u, 8u, 16u);
  let last = i32(min(lowest.x, min(lowest.y, lowest.z)));
  let power = count - 1 + decimal.exponent;
  // From 2^53 on. An f32 of 2^53 is spelled 9007199000000000, which is less.
  let large = size.y >= 0x43400000u && (power > 15 || size.y > 0x43400000u || size.x > 0u || count - last > 7);
  let scientific = large || power < -6;
  let point = select(-decimal.exponent, count - 1, scientific);
  put_digits(digits, max(count, point + 1), point);
  if (last < point) {
    ${puts(".")}
    put_digits(digits, point, last);
  }
  if (scientific) {
    ${puts("e")}
    put(select(0x2bu, 0x2du, power < 0));
    put_small(power, 1);
  }
}
`;

const DATES = /* wgsl */ `
fn put_date(days: u32) {
  let parts = date_parts(bitcast<i32>(days));
  let plain = parts.x >= 0 && parts.x <= 9999;
  if (!plain) { put(select(0x2bu, 0x2du, parts.x < 0)); }
  put_small(parts.x, select(6, 4, plain));
  put_pair(0x2du, u32(parts.y));
  put_pair(0x2du, u32(parts.z));
}

fn put_pair(mark: u32, value: u32) {
  put(mark);
  put(0x30u + value / 10u);
  put(0x30u + value % 10u);
}
`;

const TIMESTAMP = /* wgsl */ `
  let day = u32_mul_wide(86400u, 1000000u);
  put_date(i64_div_floor(value, day).value.x);
  let time = u64_div_mod(i64_mod_floor(value, day), vec2u(1000000u, 0u));
  put_pair(0x54u, time.x / 3600u);
  put_pair(0x3au, time.x / 60u % 60u);
  put_pair(0x3au, time.x % 60u);
  if (time.z != 0u) {
    ${puts(".")}
    put_digits(digits_of(time.zw), 6, select(0, 3, time.z % 1000u == 0u));
  }
  ${puts("Z")}`;

function bodyOf(type: FixedType): [library: string, body: string] {
  switch (type) {
    case "bool":
      return ["", `if (value.x != 0u) { ${puts("true")} } else { ${puts("false")} }`];
    case "f32":
      return [
        DIGITS + FLOATS,
        "put_float(f64_from_f32(value.x), shortest_f32(clamp(value.x & 0x7fffffffu, 1u, 0x7f7fffffu)));",
      ];
    case "f64":
      return [
        DIGITS + FLOATS,
        "put_float(value, shortest_f64(vec2u(value.x, min(value.y & 0x7fffffffu, 0x7fefffffu))));",
      ];
    case "date":
      return [DIGITS + DATES, "put_date(value.x);"];
    case "timestamp":
      return [DIGITS + DATES, TIMESTAMP];
    default: {
      if (!isSigned(type)) return [DIGITS, "put_padded(value, 1);"];
      const wide = widthOf(type) === 8 ? "value" : "i64_from_i32(bitcast<i32>(value.x))";
      return [
        DIGITS,
        `if (i64_is_negative(${wide})) { ${puts("-")} } put_padded(i64_magnitude(${wide}), 1);`,
      ];
    }
  }
}

/** Defines `spell(value: vec2u)`. A value of one word has 0 as its second. */
export function spellingOf(type: FixedType): string {
  const [library, body] = bodyOf(type);
  return `${library}\nfn spell(value: vec2u) {\n  ${body}\n}`;
}
