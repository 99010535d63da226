/**
 * Renders a pass in which few workgroups take many rows each, and store none. So few threads fill
 * the memory bus only with wide loads, so a thread loads four rows at once. It tests them first, and
 * loads the other inputs only if one passes.
 *
 * Neighbouring threads wait while one of them works on a row. So in a long pass that has much left to
 * do after its test, each tests 32 rows ahead, and all then work on the few that they have found.
 */

import { declareRegisters, loadQuad, quadType, readRow } from "./quads.ts";
import { renderHead, type RowCode } from "./row_shader.ts";

export interface ReducingShader extends RowCode {
  readonly threads: number;
  /** Whether the rows are enough to repay a shader that compiles more slowly. */
  readonly long: boolean;
  /** Statements that return early for a row that the body must not see, and the inputs that they read. */
  readonly test: { readonly lines: readonly string[]; readonly inputs: number };
}

/** A test of up to this many lines is repeated for each of the four rows, which then wait together. */
const SHORT_TEST = 16;

/** The bits of one word stand for this many fours of rows. */
const QUADS_AHEAD = 8;

function testing({ inputs, test }: ReducingShader): string {
  const tests = test.lines.length <= SHORT_TEST
    ? [0, 1, 2, 3].map((k) => `test_row(first + ${k}u, ${k}u);`).join(" ")
    : "for (var k = 0u; k < 4u; k++) { test_row(first + k, k); }";
  return `let first = params[0].y + 4u * quad;
      ${[...inputs.slice(0, test.inputs).map(loadQuad), tests].join("\n      ")}`;
}

/** Works on the rows that have passed, after loading all but the first `loaded` inputs. */
function working({ inputs }: ReducingShader, loaded: number): string {
  return `${inputs.map(loadQuad).slice(loaded).join("\n      ")}
      while (passed != 0u) {
        let k = firstTrailingBit(passed);
        passed &= passed - 1u;
        each_row(params[0].y + 4u * quad + k, k);
      }`;
}

function mainLoop(shader: ReducingShader): string {
  const { inputs, test, long } = shader;
  if (!long || test.lines.length === 0 || inputs.length === test.inputs) {
    return `for (var quad = own; quad < end; quad += stride) {
      ${testing(shader)}
      if (passed == 0u) { continue; }
      ${working(shader, test.inputs)}
  }`;
  }
  return `for (var start = own; start < end; start += ${QUADS_AHEAD}u * stride) {
    var found = 0u;
    for (var ahead = 0u; ahead < ${QUADS_AHEAD}u && start + ahead * stride < end; ahead++) {
      let quad = start + ahead * stride;
      ${testing(shader)}
      found |= passed << (4u * ahead);
      passed = 0u;
    }
    while (found != 0u) {
      let ahead = firstTrailingBit(found) / 4u;
      let quad = start + ahead * stride;
      passed = (found >> (4u * ahead)) & 15u;
      found ^= passed << (4u * ahead);
      ${working(shader, 0)}
    }
  }`;
}

export function renderReducingShader(shader: ReducingShader): string {
  const { inputs, test, body, epilogue, threads } = shader;
  const registers = inputs.map((input, i) => declareRegisters(`loaded${i}`, input));
  const reads = inputs.map(readRow);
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
  let stride = ${threads}u * grid.x;
  let end = params[1].y / 4u;
  let own = params[1].x / 4u + id.x;
  ${mainLoop(shader)}
  ${epilogue.join("\n  ")}
}`;
}
