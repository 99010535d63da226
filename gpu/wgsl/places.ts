/** Renders changes to the words of a group's slot, for each kind of memory that may hold them. */

/** The limbs of a sum, and the lowest and highest of them at which a term can start. */
interface Limbs {
  readonly limbs: number;
  readonly positions: readonly [number, number];
}

/** A magnitude in words that start at limb `position`, to add or to subtract. */
interface Digits {
  readonly digits: readonly string[];
  readonly position: string;
  readonly negative: string;
}

/**
 * Gives a statement for a test that holds, at the least, for the first term to reach a sum. In shared
 * memory few others pass it, so that a flag need seldom be looked at.
 */
type Mark = (first: string) => string;

export interface Place {
  add(word: number, value: string, mark?: Mark): string;
  addLimbs(word: number, sum: Limbs, term: Digits, mark?: Mark): string;
  max(word: number, value: string): string;
  or(word: number, value: string): string;
}

/** The most digits that one call of {@link addDigitsFunction} takes. */
const DIGITS = 5;

/**
 * What {@link inMemory} calls. It gives false if every limb that it changed was in use already. A
 * loop over the digits compiles several times faster than an atomic for each.
 */
export function addDigitsFunction(array: string, stride: number): string {
  return /* wgsl */ `
fn add_to_${array}(first: u32, limbs: u32, negative: bool, position: u32, low: vec4u, high: u32) -> bool {
  var digits = low;
  var next = high;
  var carry = 0u;
  var found = 0u;
  for (var limb = position;; limb++) {
    let x = digits.x + carry;
    carry = u32(x < carry);
    if ((x != 0u) & (limb < limbs)) {
      let old = atomicAdd(&${array}[first + ${stride}u * limb], select(x, 0u - x, negative));
      carry = u32(select(old > ~x, old < x, negative));
      found |= select(1u, 2u, old == 0u);
    }
    digits = vec4u(digits.yzw, next);
    next = 0u;
    if ((digits.x | digits.y | digits.z | digits.w | carry) == 0u) { break; }
  }
  return found != 1u;
}`;
}

/** Atomics of `array`, from index `first_word` and `stride` apart. */
export function inMemory(array: string, stride: number): Place {
  const cell = (word: number): string => `&${array}[first_word + ${word * stride}u]`;
  return {
    add(word, value, mark) {
      const add = `atomicAdd(${cell(word)}, ${value})`;
      return mark ? mark(`${add} == 0u`) : `${add};`;
    },
    addLimbs(word, { limbs }, { digits, position, negative }, mark) {
      const calls: string[] = [];
      for (let at = 0; at < digits.length; at += DIGITS) {
        const some = Array.from({ length: DIGITS }, (_, i) => digits[at + i] ?? "0u");
        calls.push(
          `add_to_${array}(first_word + ${word * stride}u, ${limbs}u, ${negative}, ` +
            `${position} + ${at}u, vec4u(${some.slice(0, 4).join(", ")}), ${some[4]})`,
        );
      }
      return calls.map((call) => mark?.(call) ?? `${call};`).join("\n      ");
    },
    max: (word, value) =>
      `if (${value} > atomicLoad(${cell(word)})) { atomicMax(${cell(word)}, ${value}); }`,
    or: (word, value) =>
      `if (${value} != 0u && (${value} & ~atomicLoad(${cell(word)})) != 0u) { ` +
      `atomicOr(${cell(word)}, ${value}); }`,
  };
}

/** A thread's own variables `own0`, `own1`… */
export const inRegisters: Place = {
  add: (word, value, mark) => `own${word} += ${value}; ${mark?.("true") ?? ""}`,
  addLimbs(word, { limbs, positions: [lowest, highest] }, { digits, position, negative }, mark) {
    let code = `let flip = select(0u, 0xffffffffu, ${negative}); var carry = u32(${negative});`;
    for (let limb = 0; limb < limbs; limb++) {
      const choices = digits.flatMap((digit, i) => {
        if (limb - i < lowest || limb - i > highest) return [];
        return lowest === highest
          ? digit
          : `select(0u, ${digit}, ${position} == ${limb - i >>> 0}u)`;
      });
      const own = `own${word + limb}`, digit = `(${choices.join(" | ") || "0u"}) ^ flip`;
      code += `\n      { let sum = u64_add(u64_add(vec2u(${own}, 0u), vec2u(${digit}, 0u)), ` +
        `vec2u(carry, 0u)); ${own} = sum.x; carry = sum.y; }`;
    }
    return `${code} ${mark?.("true") ?? ""}`;
  },
  max: (word, value) => `own${word} = max(own${word}, ${value});`,
  or: (word, value) => `own${word} |= ${value};`,
};
