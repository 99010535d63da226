// The variance family from exact sums. All cancellation happens in integers, in the co-moment
// n * sum(xy) - sum(x) * sum(y). What follows has 58 good bits and an exponent that cannot overflow.

/** The steps after the co-moment, which do not depend on the limb count. */
export const MOMENTS: string = /* wgsl */ `
// The root of normalised parts, right to 58 bits.
fn parts_root(a: FloatParts) -> FloatParts {
  let even = parts_even(a);
  let root = select(u64_root_estimate(even.mantissa), vec2u(), u64_is_zero(a.mantissa));
  return parts_normalise(FloatParts(false, root, (even.exponent >> 1u) - 32));
}

// Divides a co-moment in units of 2^exponent by n * (n - 1).
fn parts_covariance(comoment: FloatParts, n: u32, exponent: i32) -> FloatParts {
  let pairs = parts_normalise(FloatParts(false, u32_mul_wide(n, n - 1u), -exponent));
  return parts_normalise(parts_div(comoment, pairs));
}

// Rounding to 53 bits absorbs the error, so the magnitude never passes 1.
fn parts_correlation(xy: FloatParts, xx: FloatParts, yy: FloatParts) -> vec2u {
  let spread = parts_root(parts_normalise(parts_mul(xx, yy)));
  return select(f64_from_parts(parts_div(xy, spread)), F64_NAN, u64_is_zero(spread.mantissa));
}
`;

/** Functions of two's-complement sums of `count` limbs, over `n` rows, at least 2. */
export function momentFunctions(count: number): string {
  const limbs = `array<u32, ${count}>`;
  const wide = 2 * count + 1;
  return /* wgsl */ `
// Replaces a sum by its magnitude, and gives the number of limbs that this needs.
fn moment_magnitude_${count}(limbs: ptr<function, ${limbs}>) -> u32 {
  var carry = (*limbs)[${count - 1}] >> 31u;
  let flip = 0u - carry;
  var used = 0u;
  for (var i = 0u; i < ${count}u; i++) {
    let word = ((*limbs)[i] ^ flip) + carry;
    carry &= u32(word == 0u);
    (*limbs)[i] = word;
    used = select(used, i + 1u, word != 0u);
  }
  return used;
}

// The co-moment.
fn moment_centred_${count}(n: u32, sx: ${limbs}, sy: ${limbs}, sxy: ${limbs}) -> FloatParts {
  var x = sx;
  var y = sy;
  var xy = sxy;
  let x_used = moment_magnitude_${count}(&x);
  let y_used = moment_magnitude_${count}(&y);
  var total: array<u32, ${wide}>;
  for (var i = 0u; i < x_used; i++) {
    var carry = 0u;
    for (var j = 0u; j < y_used; j++) {
      let product = u64_add(u32_mul_wide(x[i], y[j]), vec2u(carry, 0u));
      let sum = u64_add(product, vec2u(total[i + j], 0u));
      total[i + j] = sum.x;
      carry = sum.y;
    }
    total[i + y_used] = carry;
  }

  // The total is |sx * sy|. Negate it if the sums have one sign, and add n * sxy.
  var carry = ~(sx[${count - 1}] ^ sy[${count - 1}]) >> 31u;
  let flip = 0u - carry;
  let fill = 0u - (sxy[${count - 1}] >> 31u);
  for (var i = 0u; i < ${wide}u; i++) {
    let word = select(fill, xy[min(i, ${count - 1}u)], i < ${count}u);
    let product = u64_add(u32_mul_wide(word, n), vec2u(carry, 0u));
    let sum = u64_add(product, vec2u(total[i] ^ flip, 0u));
    total[i] = sum.x;
    carry = sum.y;
  }
  return exact_parts_${wide}(&total);
}

// x counts units of 2^ex, and y units of 2^ey.
fn moment_cov_${count}(n: u32, sx: ${limbs}, sy: ${limbs}, sxy: ${limbs}, ex: i32, ey: i32) -> vec2u {
  return f64_from_parts(parts_covariance(moment_centred_${count}(n, sx, sy, sxy), n, ex + ey));
}

fn moment_variance_${count}(n: u32, sx: ${limbs}, sxx: ${limbs}, ex: i32) -> vec2u {
  return moment_cov_${count}(n, sx, sx, sxx, ex, ex);
}

fn moment_sd_${count}(n: u32, sx: ${limbs}, sxx: ${limbs}, ex: i32) -> vec2u {
  let variance = parts_covariance(moment_centred_${count}(n, sx, sx, sxx), n, 2 * ex);
  return f64_from_parts(parts_root(variance));
}

fn moment_corr_${count}(
  n: u32, sx: ${limbs}, sy: ${limbs}, sxx: ${limbs}, syy: ${limbs}, sxy: ${limbs},
) -> vec2u {
  return parts_correlation(
    moment_centred_${count}(n, sx, sy, sxy),
    moment_centred_${count}(n, sx, sx, sxx),
    moment_centred_${count}(n, sy, sy, syy),
  );
}
`;
}
