/**
 * Correctly rounded floats. Integer arithmetic finds the leading 64 bits of the exact value and
 * whether any follow, which decides the rounding to either width.
 */
export const FLOATS: string = /* wgsl */ `
// For powers up to 13.
fn u32_power_of_five(power: u32) -> u32 {
  let factors = select(vec4u(1u), vec4u(5u, 25u, 625u, 390625u), (vec4u(power) & vec4u(1u, 2u, 4u, 8u)) != vec4u());
  return factors.x * factors.y * factors.z * factors.w;
}

// For powers up to 26.
fn u64_power_of_five(power: u32) -> vec2u {
  return u32_mul_wide(u32_power_of_five(power / 2u), u32_power_of_five(power - power / 2u));
}

// digits * 10^exponent for exponents within 26 of zero, by one multiplication or division.
fn short_decimal_parts(digits: vec2u, exponent: i32) -> FloatParts {
  let a = parts_normalise(FloatParts(false, digits, exponent));
  let b = parts_normalise(FloatParts(false, u64_power_of_five(u32(abs(exponent))), 0));
  if (exponent >= 0) {
    let product = u64_mul_wide(a.mantissa, b.mantissa);
    let sticky = u32(!u64_is_zero(product.xy));
    return FloatParts(false, vec2u(product.z | sticky, product.w), a.exponent + b.exponent + 64);
  }
  // Halving the dividend keeps the quotient within 64 bits.
  let result = divide_wide(vec4u(0u, a.mantissa.x << 31u, u64_shr(a.mantissa, 1u)), b.mantissa);
  let sticky = u32(!u64_is_zero(result.zw));
  return FloatParts(false, vec2u(result.x | sticky, result.y), a.exponent - b.exponent - 63);
}

// Any other number within reach of f64, in as many words as it takes. No tie between two floats has
// more than 767 digits, so later ones only say that the number is above it.
fn long_decimal_parts(text: DecimalText) -> FloatParts {
  let count = min(text.count, 774u);
  let exponent = text.exponent + i32(text.count - count);
  var sticky = count < text.count;
  // Zero words below the digits leave a quotient of at least three words.
  let low = u32(max(0, 2378 * max(0, -exponent) - 3401 * i32(count - 1u) + 131071) / 32768);
  var words: array<u32, 88>;
  var top = low;
  // Each round takes in up to nine digits, or after them up to 13 factors of five.
  let rounds = count + u32(max(exponent, 0));
  for (var done = 0u; done < rounds;) {
    var carry = 0u;
    var factor = 1u;
    if (done < count) {
      for (; done < count && factor < 1000000000u; done++) {
        carry = 10u * carry + decimal_digit(text, done);
        factor *= 10u;
      }
    } else {
      factor = u32_power_of_five(min(rounds - done, 13u));
      done += 13u;
    }
    for (var i = low; i < top; i++) {
      let product = u64_add(u32_mul_wide(words[i], factor), vec2u(carry, 0u));
      words[i] = product.x;
      carry = product.y;
    }
    words[top] = carry;
    top += u32(carry != 0u);
  }
  for (var left = -exponent; left > 0; left -= 13) {
    let divisor = u32_power_of_five(u32(min(left, 13)));
    let shift = countLeadingZeros(divisor);
    var rest = 0u;
    for (var i = top; i > 0u; i--) {
      let word = words[i - 1u];
      let quotient = divide_by_word(u64_shl(vec2u(word, rest), shift), divisor << shift);
      words[i - 1u] = quotient;
      rest = word - quotient * divisor;
    }
    sticky = sticky || rest != 0u;
    top -= u32(words[top - 1u] == 0u);
  }
  for (var i = 3u; i < top; i++) { sticky = sticky || words[i - 3u] != 0u; }
  let leading = vec4u(0u, words[top - 3u], words[top - 2u], words[top - 1u]);
  let shift = min(u64_leading_zeros(leading.zw), 63u);
  let bits = wide_shl(leading, shift);
  let mantissa = vec2u(bits.z | u32(sticky || bits.y != 0u), bits.w);
  return FloatParts(false, mantissa, exponent + 32 * (i32(top - low) - 2) - i32(shift));
}

// The nearest f64, or with single the bits of the nearest f32. Not ok if that is infinite.
fn decimal_float(text: DecimalText, single: bool) -> Checked {
  let size = text.exponent + i32(text.count);
  if (!text.ok || size > 310) { return Checked(); }
  var parts = FloatParts();
  if (text.count > 0u && size > -325) {
    let digits = decimal_digits(text, 0u);
    if (digits.ok && abs(text.exponent) <= 26) {
      parts = short_decimal_parts(digits.value, text.exponent);
    } else {
      parts = long_decimal_parts(text);
    }
  }
  parts.negative = text.negative;
  // The bits that f64 lacks leave a sticky one, so that rounding twice is rounding once.
  let low = parts.mantissa.x;
  parts.mantissa.x = select(low, (low | ((low & 0xfffu) + 0xfffu)) & 0xfffff000u, single);
  let double = f64_from_parts(parts);
  if (!single) { return Checked(double, f64_is_finite(double)); }
  let bits = f32_from_f64(double);
  return Checked(vec2u(bits, 0u), (bits & 0x7fffffffu) != 0x7f800000u);
}

// An infinity or NaN by name, as an f64.
fn parse_named_float(span: vec2u) -> Checked {
  let lead = byte_before(span.x, span.y);
  let start = span.x + u32(is_sign_byte(lead));
  let word = short_text(vec2u(start, span.y));
  let size = span.y - start;
  if (size == 3u && start == span.x && (word.x == 0x4e614eu || word.x == 0x6e616eu)) {
    return Checked(F64_NAN, true);
  }
  let brief = size == 3u && (word.x | 0x20u) == 0x666e69u;
  let full = size == 8u && all(word == vec2u(0x69666e49u, 0x7974696eu));
  return Checked(f64_neg_if(F64_INFINITY, lead == 0x2du), brief || full);
}

// The float in a span, given what scan_decimal made of it.
fn scanned_float(span: vec2u, text: DecimalText, single: bool) -> Checked {
  if (text.ok) { return decimal_float(text, single); }
  let named = parse_named_float(span);
  return Checked(select(named.value, vec2u(f32_from_f64(named.value), 0u), single), named.ok);
}

fn parse_float(span: vec2u, single: bool) -> Checked {
  return scanned_float(span, scan_decimal(span.x, span.y, vec2u(0x2eu)), single);
}
`;
