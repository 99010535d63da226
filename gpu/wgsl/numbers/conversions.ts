/** Conversions between integers, `f32` bits and `f64`. */
export const CONVERSIONS: string = /* wgsl */ `
fn f64_from_u32(a: u32) -> vec2u {
  let shift = countLeadingZeros(a) & 31u;
  let mantissa = a << shift;
  return select(vec2u(mantissa << 21u, (mantissa >> 11u) + ((1053u - shift) << 20u)), vec2u(), a == 0u);
}

fn f64_from_i32(a: i32) -> vec2u {
  let bits = bitcast<u32>(a);
  return f64_neg_if(f64_from_u32(select(bits, 0u - bits, a < 0)), a < 0);
}

fn f64_from_u64(a: vec2u) -> vec2u {
  return f64_from_parts(FloatParts(false, a, 0));
}

fn f64_from_i64(a: vec2u) -> vec2u {
  return f64_neg_if(f64_from_u64(i64_magnitude(a)), i64_is_negative(a));
}

// By integers in every profile, because devices flush f32 subnormals to zero.
fn f64_from_f32(bits: u32) -> vec2u {
  let biased = (bits >> 23u) & 0xffu;
  let mantissa = (bits & 0x7fffffu) | select(0x800000u, 0u, biased == 0u);
  let whole = f64_from_u32(mantissa);
  var high = whole.y + ((max(biased, 1u) - 150u) << 20u);
  high = select(high, 0u, mantissa == 0u) | select(0u, 0x7ff00000u, biased == 0xffu);
  return vec2u(whole.x, high | (bits & 0x80000000u));
}

// Rounds to nearest; what is too large becomes infinite.
fn f32_from_f64(a: vec2u) -> u32 {
  let biased = i32(f64_biased_exponent(a)) - 896;
  let mantissa = u64_shr_round(f64_parts(a).mantissa, 29u + u32(max(1 - biased, 0))).x;
  let bits = select(mantissa + (u32(max(biased, 1) - 1) << 23u), 0x7f800000u, biased >= 255);
  return select(bits | (a.y & 0x80000000u), 0x7fc00000u, f64_is_nan(a));
}

// Going through f64 would round twice, so the bits that f64 lacks leave a sticky one.
fn f32_from_u64(a: vec2u) -> u32 {
  let sticky = (a.x | ((a.x & 0xfffu) + 0xfffu)) & 0xfffff000u;
  return f32_from_f64(f64_from_u64(vec2u(select(a.x, sticky, a.y >= 0x200000u), a.y)));
}

fn f32_from_i64(a: vec2u) -> u32 {
  return f32_from_u64(i64_magnitude(a)) | (a.y & 0x80000000u);
}

// The whole part of the absolute value.
fn f64_whole_magnitude(a: vec2u) -> Checked {
  let biased = f64_biased_exponent(a);
  let whole = u64_shr(u64_shl(f64_parts(a).mantissa, 11u), 1086u - biased);
  return Checked(select(whole, vec2u(), biased < 1023u), biased <= 1086u);
}

fn u64_from_f64(a: vec2u) -> Checked {
  let whole = f64_whole_magnitude(a);
  return Checked(whole.value, whole.ok & (!i64_is_negative(a) | u64_is_zero(whole.value)));
}

fn i64_from_f64(a: vec2u) -> Checked {
  let whole = f64_whole_magnitude(a);
  let result = i64_from_magnitude(whole.value, i64_is_negative(a));
  return Checked(result.value, whole.ok & result.ok);
}
`;
