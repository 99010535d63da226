/** WGSL for a thread that holds four neighbouring rows, number `quad` of them, in registers. */

import type { Input, Packed } from "./row_shader.ts";

/** The type that holds four rows, or for 8 bytes two. */
export function quadType({ width }: Packed): string {
  return width === 1 ? "u32" : width === 2 ? "vec2u" : "vec4u";
}

/** The registers that hold the four rows, each with its index in the binding. */
export function registersOf(name: string, { width }: Packed): [register: string, index: string][] {
  return width < 8 ? [[name, "quad"]] : [[name, "2u * quad"], [`${name}b`, "2u * quad + 1u"]];
}

export function declareRegisters(name: string, packed: Packed): string {
  return registersOf(name, packed).map(([own]) => `var<private> ${own}: ${quadType(packed)};`)
    .join("\n");
}

/** Fills the registers `loaded0`, `loaded1`… of input `i`. */
export function loadQuad(input: Input, i: number): string {
  const { width, bundledAt } = input, words = Math.min(width, 4);
  return registersOf(`loaded${i}`, input).map(([register, index]) => {
    if (!bundledAt) return `${register} = input${i}[${index}];`;
    const parts = Array.from({ length: words }, (_, word) => {
      return `bundle[${bundledAt} + ${words}u * (${index}) + ${word}u]`;
    });
    return `${register} = ${quadType(input)}(${parts.join(", ")});`;
  }).join(" ");
}

/** Names row `k` of the four of input `i`. */
export function readRow({ width }: Input, i: number): string {
  const name = `loaded${i}`;
  const value = {
    1: `(${name} >> (8u * k)) & 0xffu`,
    2: `(select(${name}.x, ${name}.y, k > 1u) >> (16u * (k & 1u))) & 0xffffu`,
    4: `select(select(${name}.x, ${name}.z, k > 1u), ` +
      `select(${name}.y, ${name}.w, k > 1u), (k & 1u) == 1u)`,
    8: `select(select(${name}.xy, ${name}b.xy, k > 1u), ` +
      `select(${name}.zw, ${name}b.zw, k > 1u), (k & 1u) == 1u)`,
  };
  return `let in${i} = ${value[width]};`;
}

/** Sets row `k` of the four in the registers `name`. */
export function writeRow(name: string, { width }: Packed, value: string): string {
  const put = (register: string, values: string, rows: string): string =>
    `${register} = select(${register}, ${values}, ${rows});`;
  switch (width) {
    case 1:
      return `${name} = insertBits(${name}, ${value}, 8u * k, 8u);`;
    case 2:
      return put(
        name,
        `insertBits(${name}, vec2u(${value}), 16u * (k & 1u), 16u)`,
        "vec2u(k >> 1u) == vec2u(0u, 1u)",
      );
    case 4:
      return put(name, `vec4u(${value})`, "vec4u(k) == vec4u(0u, 1u, 2u, 3u)");
    case 8:
      return put(name, `(${value}).xyxy`, "vec4u(k) == vec4u(0u, 0u, 1u, 1u)") +
        put(`${name}b`, `(${value}).xyxy`, "vec4u(k) == vec4u(2u, 2u, 3u, 3u)");
  }
}
