/**
 * Defines `workgroup_scan(lane, value)` for 256 threads: the sum of the values of all lower lanes, and
 * of all lanes. It uses the first 272 words of `scratch`, a workgroup array of `atomic<u32>`.
 */
export const WORKGROUP_SCAN: string = /* wgsl */ `
fn workgroup_scan(lane: u32, value: u32) -> vec2u {
  atomicStore(&scratch[lane], value);
  workgroupBarrier();
  if (lane < 16u) {
    var sum = 0u;
    for (var i = 0u; i < 16u; i++) {
      sum += atomicLoad(&scratch[16u * lane + i]);
      atomicStore(&scratch[16u * lane + i], sum);
    }
    atomicStore(&scratch[256u + lane], sum);
  }
  workgroupBarrier();
  var sums = vec2u(atomicLoad(&scratch[lane]) - value, 0u);
  for (var i = 0u; i < 16u; i++) {
    let sum = atomicLoad(&scratch[256u + i]);
    sums += vec2u(select(0u, sum, i < (lane >> 4u)), sum);
  }
  workgroupBarrier();
  return sums;
}`;
