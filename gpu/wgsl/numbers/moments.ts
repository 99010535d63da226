// The variance family from exact sums. All cancellation happens in integers, in the co-moment
// n * sum(xy) - sum(x) * sum(y). What follows rounds step for step as `finishMoments` does.

import type { LimbForm } from "./limbs.ts";

/** The steps after the co-moment, which do not depend on the limb count. */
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
`;

/** Functions of two's-complement sums over `n` rows, at least 2. */
export function momentFunctions(form: LimbForm): string {
  const { suffix, type, reference, length, read } = form;
  const [x, y, xx, yy, xy] = ["x", "y", "xx", "yy", "xy"].map(form.refer);
  return /* wgsl */ `
// Gives (all ones if negative, the magnitude's lowest limb that is not zero, one past its highest).
fn moment_extent_${suffix}(sum: ${reference}) -> vec3u {
  let flip = 0u - (${read("sum", `${length("sum")} - 1u`)} >> 31u);
  var low = ${length("sum")};
  var end = 0u;
  for (var i = 0u; i < ${length("sum")}; i++) {
    let limb = ${read("sum", "i")};
    low = select(low, min(low, i), limb != 0u);
    end = select(end, i + 1u, (limb != flip) | (i == low));
  }
  return vec3u(flip, low, end);
}

// The co-moment. Each limb is scanned as it is made, since long arrays are slow to compile.
fn moment_centred_${suffix}(n: u32, sx: ${reference}, sy: ${reference}, sxy: ${reference}) -> Scaled {
  let x = moment_extent_${suffix}(sx);
  let y = moment_extent_${suffix}(sy);
  let last = ${length("sxy")} - 1u;
  let fill = 0u - (${read("sxy", "last")} >> 31u);
  // |sx * sy| is subtracted if the sums have one sign.
  let flip = ~(x.x ^ y.x);
  var carry = flip & 1u;
  var product = vec4u();
  var scan = LimbScan();
  for (var k = 0u; k < max(x.z + y.z, last + 2u) + 1u; k++) {
    let end = min(x.z, k + 1u - min(y.y, k + 1u));
    for (var i = max(x.y, k + 1u - min(y.z, k + 1u)); i < end; i++) {
      let left = (${read("sx", "i")} ^ x.x) + u32((x.x != 0u) & (i == x.y));
      let right = (${read("sy", "k - i")} ^ y.x) + u32((y.x != 0u) & (k - i == y.y));
      product = wide_add(product, vec4u(u32_mul_wide(left, right), 0u, 0u));
    }
    let scaled = u32_mul_wide(select(fill, ${read("sxy", "min(k, last)")}, k <= last), n);
    let total = u64_add(u64_add(scaled, vec2u(carry, 0u)), vec2u(product.x ^ flip, 0u));
    scan = limb_scan_next(scan, k, total.x);
    carry = total.y;
    product = vec4u(product.yzw, 0u);
  }
  return scaled_from_parts(limb_scan_parts(scan));
}

// x counts units of 2^ex, and y units of 2^ey.
fn moment_cov_${suffix}(
  n: u32, sx: ${type}, sy: ${type}, sxy: ${type}, ex: i32, ey: i32,
) -> vec2u {
  var x = sx;
  var y = sy;
  var xy = sxy;
  let comoment = moment_centred_${suffix}(n, ${x}, ${y}, ${xy});
  return scaled_round(scaled_covariance(comoment, n, ex + ey));
}

fn moment_variance_${suffix}(n: u32, sx: ${type}, sxx: ${type}, ex: i32) -> vec2u {
  var x = sx;
  var xx = sxx;
  let comoment = moment_centred_${suffix}(n, ${x}, ${x}, ${xx});
  return scaled_round(scaled_covariance(comoment, n, 2 * ex));
}

fn moment_sd_${suffix}(n: u32, sx: ${type}, sxx: ${type}, ex: i32) -> vec2u {
  var x = sx;
  var xx = sxx;
  let variance = scaled_covariance(moment_centred_${suffix}(n, ${x}, ${x}, ${xx}), n, 2 * ex);
  return scaled_round(scaled_root(variance));
}

fn moment_corr_${suffix}(
  n: u32, sx: ${type}, sy: ${type}, sxx: ${type}, syy: ${type}, sxy: ${type},
) -> vec2u {
  var x = sx;
  var y = sy;
  var xx = sxx;
  var yy = syy;
  var xy = sxy;
  return scaled_correlation(
    moment_centred_${suffix}(n, ${x}, ${y}, ${xy}),
    moment_centred_${suffix}(n, ${x}, ${x}, ${xx}),
    moment_centred_${suffix}(n, ${y}, ${y}, ${yy}),
  );
}
`;
}
