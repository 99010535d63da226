/** Up to this many limbs, code is repeated: constant indices keep an array in registers. */
const MAX_UNROLLED = 8;

/** Finds the leading bits of a two's-complement integer whose limbs arrive lowest first. */
export const LIMBS: string = /* wgsl */ `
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
`;

/** How the functions whose names end in `suffix` receive a sum, and read its limbs. */
export interface LimbForm {
  readonly suffix: string;
  readonly type: string;
  /** The number of limbs, where the code knows it. */
  readonly count?: number;
  /** A sum that may be read at any index: its type, and one made from a variable. */
  readonly reference: string;
  refer(variable: string): string;
  length(reference: string): string;
  read(reference: string, index: string): string;
}

/** Sums as arrays, which suits short ones: compile time grows with the square of `count`. */
export function inArrays(count: number): LimbForm {
  const type = `array<u32, ${count}>`;
  return {
    suffix: `${count}`,
    type,
    count,
    reference: `ptr<function, ${type}>`,
    refer: (variable) => `&${variable}`,
    length: () => `${count}u`,
    read: (sum, index) => `(*${sum})[${index}]`,
  };
}

/** Sums as `vec2u(start, count)`, read through the kernel's `fn limb_at(index: u32) -> u32`. */
export const IN_MEMORY: LimbForm = {
  suffix: "at",
  type: "vec2u",
  reference: "vec2u",
  refer: (variable) => variable,
  length: (sum) => `${sum}.y`,
  read: (sum, index) => `limb_at(${sum}.x + ${index})`,
};

/** Functions on a two's-complement integer whose limbs lie lowest first. */
export function limbFunctions(form: LimbForm): string {
  const { suffix, count, read } = form;
  const step = (i: string): string => `scan = limb_scan_next(scan, ${i}, ${read("sum", i)});`;
  const steps = count !== undefined && count <= MAX_UNROLLED
    ? Array.from({ length: count }, (_, i) => step(`${i}u`))
    : [`for (var i = 0u; i < ${form.length("sum")}; i++) { ${step("i")} }`];
  return /* wgsl */ `
fn exact_parts_${suffix}(sum: ${form.reference}) -> FloatParts {
  var scan = LimbScan();
  ${steps.join("\n  ")}
  return limb_scan_parts(scan);
}

// The f64 nearest sum * 2^exponent.
fn exact_round_${suffix}(sum: ${form.type}, exponent: i32) -> vec2u {
  var copy = sum;
  var parts = exact_parts_${suffix}(${form.refer("copy")});
  parts.exponent += exponent;
  return aggregate_from_parts(parts);
}
`;
}
