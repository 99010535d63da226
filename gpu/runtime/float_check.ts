/**
 * Vulkan and Direct3D do not promise that `f64` division and `sqrt` round correctly, and Vulkan lets
 * a device take subnormal numbers for zero, as recent releases of llvmpipe do.
 */

import { link, type NumberFeatures } from "../wgsl/numbers/mod.ts";
import { standardReadback } from "./readback.ts";

const PAIRS = 1024;

/** Each pair of operands is followed by its four results. */
const SHADER = /* wgsl */ `@group(0) @binding(0) var<storage, read_write> cases: array<vec4u>;
@group(0) @binding(1) var<uniform> zero: u32;

fn opaque_zero() -> u32 { return zero; }

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pair = cases[3u * id.x];
  cases[3u * id.x + 1u] = vec4u(f64_add(pair.xy, pair.zw), f64_mul(pair.xy, pair.zw));
  cases[3u * id.x + 2u] = vec4u(f64_div(pair.xy, pair.zw), f64_sqrt(pair.xy));
}`;

/** Beside a power of two, results come nearest to halfway between two floats. */
const NEAR_ONE = [-3, -1, 0, 2, 6].map((steps) => 1 + steps * 2 ** -53);
const EDGES = [...NEAR_ONE, 2 - 2 ** -52, 3, 0, -0, 5e-324, 1e-310, 1e-300, 1.7e308, Infinity, NaN];

/** Every pair of edges, and then numbers whose digits all count. */
function operands(): number[][] {
  const pairs = EDGES.flatMap((a) => EDGES.map((b) => [a, b]));
  for (let i = pairs.length; i < PAIRS; i++) {
    pairs.push([Math.exp(40 * Math.sin(i)), Math.exp(40 * Math.cos(i))]);
  }
  return pairs;
}

async function computed(
  device: GPUDevice,
  cases: Float64Array<ArrayBuffer>,
): Promise<Float64Array> {
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage, size = cases.byteLength;
  const data = device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST });
  const zero = device.createBuffer({ size: 16, usage: UNIFORM });
  device.queue.writeBuffer(data, 0, cases);
  const module = device.createShaderModule({ code: link(SHADER, { f64: true, int64: true }) });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
  const entries = [data, zero].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const encoder = device.createCommandEncoder(), pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(PAIRS / 64);
  pass.end();
  const found = new Float64Array(cases.length);
  await standardReadback(device)(size, (staging) => {
    encoder.copyBufferToBuffer(data, 0, staging, 0, size);
    device.queue.submit([encoder.finish()]);
  }, (part, at) => found.set(new Float64Array(part), at / 8));
  return found;
}

/** Which of the device's own `f64` operations do not give the host's results. */
export async function inexactFloats(device: GPUDevice): Promise<NumberFeatures["inexact"]> {
  const pairs = operands();
  // A shader that the device refuses gives wrong results, which says enough.
  device.pushErrorScope("validation");
  const found = await computed(
    device,
    new Float64Array(pairs.flatMap((it) => [...it, 0, 0, 0, 0])),
  );
  await device.popErrorScope();
  const agrees = (at: number, operation: (a: number, b: number) => number): boolean =>
    pairs.every(([a, b], i) => Object.is(found[6 * i + at], operation(a, b)));
  if (!agrees(2, (a, b) => a + b) || !agrees(3, (a, b) => a * b)) return "all";
  return agrees(4, (a, b) => a / b) && agrees(5, Math.sqrt) ? undefined : "division";
}
