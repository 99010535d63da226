/**
 * The variance family from exact sums over `n` rows, at least 2. All cancellation happens in
 * integers, in the co-moment `n * sum(xy) - sum(x) * sum(y)`. What follows rounds step for step as
 * `finishMoments` does.
 */
export const MOMENTS: string = /* wgsl */ `
// The number digits * 2^exponent, where digits is an f64: room for any exponent.
struct Scaled {
  digits: vec2u,
  exponent: i32,
}

fn scaled_from_parts(a: FloatParts) -> Scaled {
  return Scaled(f64_from_parts(FloatParts(a.negative, a.mantissa, 0)), a.exponent);
}

fn scaled_round(a: Scaled) -> vec2u {
  var parts = f64_parts(a.digits);
  parts.exponent += a.exponent;
  return aggregate_from_parts(parts);
}

fn scaled_root(a: Scaled) -> Scaled {
  let doubled = (a.exponent & 1) == 1 && !f64_is_zero(a.digits);
  return Scaled(f64_sqrt(a.digits + vec2u(0u, u32(doubled) << 20u)), a.exponent >> 1u);
}

// Divides a co-moment in units of 2^exponent by n * (n - 1).
fn scaled_covariance(comoment: Scaled, n: u32, exponent: i32) -> Scaled {
  let pairs = f64_from_u64(u32_mul_wide(n, n - 1u));
  return Scaled(f64_div(comoment.digits, pairs), comoment.exponent + exponent);
}

fn scaled_correlation(xy: Scaled, xx: Scaled, yy: Scaled) -> vec2u {
  let spread = scaled_root(Scaled(f64_mul(xx.digits, yy.digits), xx.exponent + yy.exponent));
  let ratio = scaled_round(Scaled(f64_div(xy.digits, spread.digits), xy.exponent - spread.exponent));
  let limit = f64_neg_if(F64_ONE, i64_is_negative(ratio));
  let clamped = select(ratio, limit, f64_biased_exponent(ratio) >= 1023u);
  return select(clamped, F64_NAN, f64_is_zero(spread.digits));
}

// Gives (all ones if negative, the magnitude's lowest limb that is not zero, one past its highest).
fn moment_extent(sum: vec2u) -> vec3u {
  let flip = 0u - (limb_at(sum.x + sum.y - 1u) >> 31u);
  var low = sum.y;
  var end = 0u;
  for (var i = 0u; i < sum.y; i++) {
    let limb = limb_at(sum.x + i);
    low = select(low, min(low, i), limb != 0u);
    end = select(end, i + 1u, (limb != flip) | (i == low));
  }
  return vec3u(flip, low, end);
}

// A limb of the magnitude, within its extent.
fn moment_limb(sum: vec2u, extent: vec3u, i: u32) -> u32 {
  return (limb_at(sum.x + i) ^ extent.x) + u32((extent.x != 0u) & (i == extent.y));
}

// The co-moment. Its limbs are made lowest first, and scanned at once.
fn moment_centred(n: u32, sx: vec2u, sy: vec2u, sxy: vec2u) -> Scaled {
  let x = moment_extent(sx);
  let y = moment_extent(sy);
  let last = sxy.y - 1u;
  let fill = 0u - (limb_at(sxy.x + last) >> 31u);
  // |sx * sy| is subtracted if the sums have one sign.
  let flip = ~(x.x ^ y.x);
  var carry = flip & 1u;
  var product = vec4u();
  var scan = LimbScan();
  for (var k = 0u; k <= max(x.z + y.z, sxy.y + 1u); k++) {
    let end = min(x.z, k + 1u - min(y.y, k + 1u));
    for (var i = max(x.y, k + 1u - min(y.z, k + 1u)); i < end; i++) {
      let term = u32_mul_wide(moment_limb(sx, x, i), moment_limb(sy, y, k - i));
      product = wide_add(product, vec4u(term, 0u, 0u));
    }
    let scaled = u32_mul_wide(select(fill, limb_at(sxy.x + min(k, last)), k <= last), n);
    let total = u64_add(u64_add(scaled, vec2u(carry, 0u)), vec2u(product.x ^ flip, 0u));
    scan = limb_scan_next(scan, k, total.x);
    carry = total.y;
    product = vec4u(product.yzw, 0u);
  }
  return scaled_from_parts(limb_scan_parts(scan));
}

// x counts units of 2^ex, and y units of 2^ey.
fn moment_cov_at(n: u32, sx: vec2u, sy: vec2u, sxy: vec2u, ex: i32, ey: i32) -> vec2u {
  return scaled_round(scaled_covariance(moment_centred(n, sx, sy, sxy), n, ex + ey));
}

fn moment_variance_at(n: u32, sx: vec2u, sxx: vec2u, ex: i32) -> vec2u {
  return moment_cov_at(n, sx, sx, sxx, ex, ex);
}

fn moment_sd_at(n: u32, sx: vec2u, sxx: vec2u, ex: i32) -> vec2u {
  return scaled_round(scaled_root(scaled_covariance(moment_centred(n, sx, sx, sxx), n, 2 * ex)));
}

fn moment_corr_at(n: u32, sx: vec2u, sy: vec2u, sxx: vec2u, syy: vec2u, sxy: vec2u) -> vec2u {
  return scaled_correlation(
    moment_centred(n, sx, sy, sxy),
    moment_centred(n, sx, sx, sxx),
    moment_centred(n, sy, sy, syy),
  );
}
`;
