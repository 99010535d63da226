import type { Job } from "../runtime/job.ts";
import { allocateVector, type Vector, whole } from "../storage/vector.ts";
import { bindingDeclaration, paramsDeclaration } from "../wgsl/row_shader.ts";
import { WORKGROUP_SCAN } from "../wgsl/workgroup_scan.ts";

const TILE = 1024;
/** One workgroup takes up to this many tiles in turn, which spares two dispatches. */
const FEW_TILES = 8;
const MOST_GROUPS = 32_768;

/** What a dispatch does: scan each tile apart, scan them as one, or add to each the sum before it. */
const APART = 0, IN_TURN = 1, ADD = 2;

const SCAN_TILES = /* wgsl */ `${paramsDeclaration(4)}
${bindingDeclaration(1, "values", "vec4u", "write")}
${bindingDeclaration(2, "totals", "u32", "write")}
var<workgroup> scratch: array<atomic<u32>, 272>;
${WORKGROUP_SCAN}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  var earlier = 0u;
  for (var tile = group.x; tile < params[0].y; tile += params[0].z) {
    let quad = 256u * tile + lane;
    let inside = 4u * quad < params[0].x;
    if (params[0].w == ${ADD}u) {
      if (inside) { values[quad] += totals[tile]; }
    } else {
      var v = vec4u();
      if (inside) { v = values[quad]; }
      let sums = workgroup_scan(lane, v.x + v.y + v.z + v.w);
      if (inside) { values[quad] = earlier + sums.x + vec4u(0u, v.x, v.x + v.y, v.x + v.y + v.z); }
      if (lane == 0u) { totals[tile] = sums.y; }
      if (params[0].w == ${IN_TURN}u) { earlier += sums.y; }
    }
  }
}`;

/**
 * Replaces each of `count` words by the sum of those before it, modulo 2^32. Tiles are summed in
 * separate passes, since a workgroup may not wait for another.
 */
export function prefixSums(job: Job, values: Vector, count: number): void {
  if (count === 0) return;
  const mark = job.mark(), tiles = Math.ceil(count / TILE), totals = allocateVector(job, tiles);
  const bindings = [values, totals].map((vector) => ({ region: whole(vector), writes: true }));
  const run = (label: string, mode: number, groups = Math.min(tiles, MOST_GROUPS)): void =>
    job.dispatch({
      label,
      code: SCAN_TILES,
      params: [count, tiles, groups, mode],
      bindings,
      groups,
    });
  if (tiles <= FEW_TILES) {
    run("scan", IN_TURN, 1);
  } else {
    run("scan tiles", APART);
    prefixSums(job, totals, tiles);
    run("add the sums of earlier tiles", ADD);
  }
  job.freeSince(mark);
}
