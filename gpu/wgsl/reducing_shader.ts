/**
 * Renders a pass in which few workgroups take many rows each, and store none. So few threads fill
 * the memory bus only with wide loads, so a thread loads four rows at once. It tests them first, and
 * loads the other inputs only if one passes.
 */

import { type Input, renderHead, type RowCode } from "./row_shader.ts";

export interface ReducingShader extends RowCode {
  readonly threads: number;
  /** Statements that return early for a row that the body must not see, and the inputs that they read. */
  readonly test: { readonly lines: readonly string[]; readonly inputs: number };
}

/** A test of up to this many lines is repeated for each of the four rows, which then wait together. */
const SHORT_TEST = 16;

/** The type that holds four rows, or for 8 bytes two. */
const LOAD_TYPE = { 1: "u32", 2: "vec2u", 4: "vec4u", 8: "vec4u" } as const;

/** The registers that hold an input's four rows, each with its index in the binding. */
function registersOf({ width }: Input, i: number): [register: string, index: string][] {
  const name = `loaded${i}`;
  return width < 8 ? [[name, "quad"]] : [[name, "2u * quad"], [`${name}b`, "2u * quad + 1u"]];
}

function loads(input: Input, i: number): string[] {
  const { width, bundledAt } = input, words = Math.min(width, 4);
  return registersOf(input, i).map(([register, index]) => {
    if (!bundledAt) return `${register} = input${i}[${index}];`;
    const parts = Array.from({ length: words }, (_, word) => {
      return `bundle[${bundledAt} + ${words}u * (${index}) + ${word}u]`;
    });
    return `${register} = ${LOAD_TYPE[width]}(${parts.join(", ")});`;
  });
}

/** Row `k` of the four. */
function extract({ width }: Input, i: number): string {
  const name = `loaded${i}`;
  switch (width) {
    case 1:
      return `(${name} >> (8u * k)) & 0xffu`;
    case 2:
      return `(select(${name}.x, ${name}.y, k > 1u) >> (16u * (k & 1u))) & 0xffffu`;
    case 4:
      return `select(select(${name}.x, ${name}.z, k > 1u), ` +
        `select(${name}.y, ${name}.w, k > 1u), (k & 1u) == 1u)`;
    case 8:
      return `select(select(${name}.xy, ${name}b.xy, k > 1u), ` +
        `select(${name}.zw, ${name}b.zw, k > 1u), (k & 1u) == 1u)`;
  }
}

export function renderReducingShader(shader: ReducingShader): string {
  const { inputs, test, body, epilogue, threads } = shader;
  const registers = inputs.flatMap((input, i) =>
    registersOf(input, i).map(([name]) => `var<private> ${name}: ${LOAD_TYPE[input.width]};`)
  );
  const reads = inputs.map((input, i) => `let in${i} = ${extract(input, i)};`);
  const loading = inputs.map(loads);
  const tests = test.lines.length <= SHORT_TEST
    ? [0, 1, 2, 3].map((k) => `test_row(first + ${k}u, ${k}u);`).join(" ")
    : "for (var k = 0u; k < 4u; k++) { test_row(first + k, k); }";
  return `${renderHead(shader, ({ width }) => LOAD_TYPE[width])}
${registers.join("\n")}
var<private> passed: u32;

fn test_row(row: u32, k: u32) {
  if (row - params[0].z >= params[0].w) { return; }
  ${[...reads.slice(0, test.inputs), ...test.lines].join("\n  ")}
  passed |= 1u << k;
}

fn each_row(row: u32, k: u32) {
  ${[...reads, ...body].join("\n  ")}
}

@compute @workgroup_size(${threads})
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(num_workgroups) grid: vec3u,
  @builtin(local_invocation_index) local: u32,
) {
  lane = local;
  for (var quad = params[1].x / 4u + id.x; quad < params[1].y / 4u; quad += ${threads}u * grid.x) {
    let first = params[0].y + 4u * quad;
    ${[...loading.slice(0, test.inputs).flat(), tests].join("\n    ")}
    if (passed == 0u) { continue; }
    ${loading.slice(test.inputs).flat().join("\n    ")}
    while (passed != 0u) {
      let k = firstTrailingBit(passed);
      passed &= passed - 1u;
      each_row(first + k, k);
    }
  }
  ${epilogue.join("\n  ")}
}`;
}
