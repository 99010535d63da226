/** Up to this many limbs, code is repeated: constant indices keep an array in registers. */
const MAX_UNROLLED = 8;

/** WGSL that runs `body` for each `i` below `count`. */
function forEachLimb(count: number, body: string): string {
  if (count > MAX_UNROLLED) return `for (var i = 0u; i < ${count}u; i++) {${body}}`;
  return Array.from({ length: count }, (_, i) => `{\n    let i = ${i}u;${body}}`).join("\n  ");
}

/** Functions on a two's-complement integer of `count` limbs, lowest first. */
export function limbFunctions(count: number): string {
  const limbs = `array<u32, ${count}>`;
  const scan = /* wgsl */ `
    let word = ((*limbs)[i] ^ flip) + carry;
    carry &= u32(word == 0u);
    recent = vec4u(recent.x | recent.y, recent.zw, word);
    top = select(top, recent, word != 0u);
    top_index = select(top_index, i, word != 0u);
  `;
  return /* wgsl */ `
// The normalised leading 64 bits of the magnitude.
fn exact_parts_${count}(limbs: ptr<function, ${limbs}>) -> FloatParts {
  let negative = (*limbs)[${count - 1}] >= 0x80000000u;
  let flip = select(0u, 0xffffffffu, negative);
  var carry = u32(negative);
  // The last three words seen, after the union of all earlier ones.
  var recent = vec4u();
  var top = vec4u();
  var top_index = 0u;
  ${forEachLimb(count, scan)}
  let shift = countLeadingZeros(top.w);
  let bits = wide_shl(top, shift);
  let mantissa = vec2u(bits.z | u32((top.x | bits.y) != 0u), bits.w);
  return FloatParts(negative, mantissa, i32(32u * top_index) - 32 - i32(shift));
}

// The f64 nearest limbs * 2^exponent.
fn exact_round_${count}(limbs: ${limbs}, exponent: i32) -> vec2u {
  var copy = limbs;
  let parts = exact_parts_${count}(&copy);
  return f64_from_parts(FloatParts(parts.negative, parts.mantissa, parts.exponent + exponent));
}
`;
}
