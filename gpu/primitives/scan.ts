import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import type { Job } from "../runtime/job.ts";
import { allocatePlane, type Plane, whole } from "../storage/plane.ts";
import { bindingDeclaration, paramsDeclaration } from "../wgsl/row_shader.ts";
import { WORKGROUP_SCAN } from "../wgsl/workgroup_scan.ts";

const TILE = 1024;
const MOST_GROUPS = 32_768;

const SCAN_TILES = /* wgsl */ `${paramsDeclaration(3)}
${bindingDeclaration(1, "values", "vec4u", "write")}
${bindingDeclaration(2, "totals", "u32", "write")}
var<workgroup> scratch: array<atomic<u32>, 272>;
${WORKGROUP_SCAN}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  for (var tile = group.x; tile < params[0].y; tile += params[0].z) {
    let quad = 256u * tile + lane;
    let inside = 4u * quad < params[0].x;
    var v = vec4u();
    if (inside) { v = values[quad]; }
    let sums = workgroup_scan(lane, v.x + v.y + v.z + v.w);
    if (inside) { values[quad] = sums.x + vec4u(0u, v.x, v.x + v.y, v.x + v.y + v.z); }
    if (lane == 0u) { totals[tile] = sums.y; }
  }
}`;

/**
 * Replaces each of `count` words by the sum of those before it, modulo 2^32. Tiles are summed in
 * separate passes, since a workgroup may not wait for another.
 */
export function prefixSums(job: Job, values: Plane, count: number): void {
  if (count === 0) return;
  const mark = job.mark(), tiles = Math.ceil(count / TILE), groups = Math.min(tiles, MOST_GROUPS);
  const totals = allocatePlane(job, tiles);
  job.dispatch({
    label: "scan tiles",
    code: SCAN_TILES,
    params: [count, tiles, groups],
    bindings: [values, totals].map((plane) => ({ region: whole(plane), writes: true })),
    groups,
  });
  if (tiles > 1) {
    prefixSums(job, totals, tiles);
    const pass = new RowPass(job, "add the sums of earlier tiles", count);
    const earlier = pass.readAt(totals, `row / ${TILE}u`);
    pass.write(values, `${pass.previous(0)} + ${earlier}`, true);
    runPass(pass);
  }
  job.freeSince(mark);
}
