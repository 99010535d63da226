/** Vulkan and Direct3D do not promise that `f64` division and `sqrt` round correctly. */

import { bytesOf } from "../../columns/column_data.ts";
import { Block } from "./memory.ts";
import { readRegions } from "./readback.ts";
import type { Runtime } from "./runtime.ts";

const PAIRS = 1024;

const DIVIDE = /* wgsl */ `@group(0) @binding(0) var<uniform> zero: u32;
@group(0) @binding(1) var<storage, read_write> pairs: array<vec4u>;

fn opaque_zero() -> u32 { return zero; }

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pair = pairs[id.x];
  pairs[id.x] = vec4u(f64_div(pair.xy, pair.zw), f64_sqrt(pair.xy));
}`;

/** Beside a power of two, results come nearest to halfway between two floats. */
const NEAR_ONE = [-3, -1, 0, 2, 6].map((steps) => 1 + steps * 2 ** -53);
const EDGES = [...NEAR_ONE, 2 - 2 ** -52, 3, 0, -0, 5e-324, 1e-310, 1e-300, 1.7e308, Infinity, NaN];

/** Every pair of edges, and then numbers whose digits all count. */
function operands(): Float64Array {
  const values = Float64Array.from({ length: 2 * PAIRS }, (_, i) => Math.exp(40 * Math.sin(i)));
  values.set(EDGES.flatMap((a) => EDGES.flatMap((b) => [a, b])));
  return values;
}

/** Whether the device's own division and `sqrt` give the host's results. */
export async function dividesExactly(runtime: Runtime): Promise<boolean> {
  const { device, recorder, memory } = runtime, given = operands(), bytes = given.byteLength;
  // The query may have taken all that memoryLimit allows.
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const block = new Block(device.createBuffer({ size: bytes, usage }), bytes, memory);
  const region = { block, offset: 0, bytes }, bindings = [{ region, writes: true }];
  recorder.write(region, bytesOf(given));
  recorder.dispatch({ label: "divide", code: DIVIDE, params: [0], bindings, groups: PAIRS / 64 });
  const [{ buffer, byteOffset }] = await readRegions(recorder, runtime.readbacks.read, [[region]]);
  block.buffer.destroy();
  return new Float64Array(buffer, byteOffset, given.length).every((result, i) =>
    Object.is(result, i % 2 ? Math.sqrt(given[i - 1]) : given[i] / given[i + 1])
  );
}
