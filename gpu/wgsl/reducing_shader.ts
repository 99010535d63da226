/**
 * Renders a pass in which few workgroups take many rows each, and store none. So few threads fill
 * the memory bus only with wide loads, so a thread loads four rows at once. It tests them first, and
 * loads the other inputs only if one passes.
 */

import { declareRegisters, loadQuad, quadType, readRow } from "./quads.ts";
import { renderHead, type RowCode } from "./row_shader.ts";

export interface ReducingShader extends RowCode {
  readonly threads: number;
  /** Statements that return early for a row that the body must not see, and the inputs that they read. */
  readonly test: { readonly lines: readonly string[]; readonly inputs: number };
}

/** A test of up to this many lines is repeated for each of the four rows, which then wait together. */
const SHORT_TEST = 16;

export function renderReducingShader(shader: ReducingShader): string {
  const { inputs, test, body, epilogue, threads } = shader;
  const registers = inputs.map((input, i) => declareRegisters(`loaded${i}`, input));
  const reads = inputs.map(readRow), loading = inputs.map(loadQuad);
  const tests = test.lines.length <= SHORT_TEST
    ? [0, 1, 2, 3].map((k) => `test_row(first + ${k}u, ${k}u);`).join(" ")
    : "for (var k = 0u; k < 4u; k++) { test_row(first + k, k); }";
  return `${renderHead(shader, quadType)}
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
    ${[...loading.slice(0, test.inputs), tests].join("\n    ")}
    if (passed == 0u) { continue; }
    ${loading.slice(test.inputs).join("\n    ")}
    while (passed != 0u) {
      let k = firstTrailingBit(passed);
      passed &= passed - 1u;
      each_row(first + k, k);
    }
  }
  ${epilogue.join("\n  ")}
}`;
}
