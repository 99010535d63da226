/**
 * Long two's-complement sums, each given as `vec2u(start, count)` and read lowest limb first through
 * the kernel's `fn limb_at(index: u32) -> u32`. No arrays: compile time grows with their square.
 */
export const LIMBS: string = /* wgsl */ `
// Finds the leading bits of an integer whose limbs arrive one by one.
struct LimbScan {
  // The last three limbs, after the union of all earlier ones.
  recent: vec4u,
  // The same, at the last limb that did more than extend the sign of the one before.
  top: vec4u,
  top_index: u32,
}

fn limb_scan_next(scan: LimbScan, index: u32, limb: u32) -> LimbScan {
  let significant = limb != 0u - (scan.recent.w >> 31u);
  let recent = vec4u(scan.recent.x | scan.recent.y, scan.recent.zw, limb);
  let top_index = select(scan.top_index, index, significant);
  return LimbScan(recent, select(scan.top, recent, significant), top_index);
}

// The normalised leading 64 bits of the magnitude.
fn limb_scan_parts(scan: LimbScan) -> FloatParts {
  let negative = scan.top.w >= 0x80000000u;
  let magnitude = wide_neg_if(scan.top, negative);
  let shift = countLeadingZeros(magnitude.w);
  let bits = wide_shl(magnitude, shift);
  let mantissa = vec2u(bits.z | u32((magnitude.x | bits.y) != 0u), bits.w);
  return FloatParts(negative, mantissa, i32(32u * scan.top_index) - 32 - i32(shift));
}

// The nearest f64, but 0 for -0, which no aggregate returns.
fn aggregate_from_parts(parts: FloatParts) -> vec2u {
  let nearest = f64_from_parts(parts);
  return select(nearest, vec2u(), f64_is_zero(nearest));
}

// The f64 nearest sum * 2^exponent.
fn exact_round_at(sum: vec2u, exponent: i32) -> vec2u {
  var scan = LimbScan();
  for (var i = 0u; i < sum.y; i++) {
    scan = limb_scan_next(scan, i, limb_at(sum.x + i));
  }
  var parts = limb_scan_parts(scan);
  parts.exponent += exponent;
  return aggregate_from_parts(parts);
}
`;
