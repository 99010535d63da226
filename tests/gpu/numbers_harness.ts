// Runs single expressions of the WGSL number library on raw WebGPU, and compares their results.

import assert from "node:assert/strict";
import { hasExactFloats } from "../../gpu/runtime/adapters.ts";
import { inexactFloats } from "../../gpu/runtime/float_check.ts";
import { link, type NumberFeatures } from "../../gpu/wgsl/numbers/mod.ts";
import { SEED } from "../support/random.ts";

export const PROFILES: Record<string, NumberFeatures> = {
  portable: { f64: false, int64: false },
  int64: { f64: false, int64: true },
  native: { f64: true, int64: true },
};

/** Runs `expression`, a `vec4u` of the 64-bit values `a`, `b` and any `limb_at(i)`, on every row. */
export type Evaluate = (
  expression: string,
  rows: readonly (readonly bigint[])[],
) => Promise<bigint[]>;

function kernel(expression: string, rowWords: number): string {
  return /* wgsl */ `
@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<vec4u>;
var<private> row: u32;

fn opaque_zero() -> u32 { return input[0]; }
fn limb_at(i: u32) -> u32 { return input[2u + row * ${rowWords}u + i]; }
fn byte_at(at: u32) -> u32 { return (limb_at(at / 4u) >> (8u * (at % 4u))) & 0xffu; }
fn pair(x: vec2u) -> vec4u { return vec4u(x, 0u, 0u); }
fn single(x: u32) -> vec4u { return vec4u(x, 0u, 0u, 0u); }
fn checked(x: Checked) -> vec4u { return select(vec4u(0u, 0u, 1u, 0u), pair(x.value), x.ok); }

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  row = id.x;
  if (row >= arrayLength(&output)) { return; }
  let a = vec2u(limb_at(0u), limb_at(1u));
  let b = vec2u(limb_at(2u), limb_at(3u));
  output[row] = ${expression};
}`;
}

/** What `checked(...)` gives for a result that is not ok. */
export const NOT_OK = 1n << 64n;

async function evaluateOn(
  device: GPUDevice,
  features: NumberFeatures,
  ...[expression, rows]: Parameters<Evaluate>
): Promise<bigint[]> {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 2);
  const values = new BigUint64Array(1 + rows.length * width);
  rows.forEach((row, i) => values.set(row, 1 + i * width));
  const { STORAGE, COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage;
  const input = device.createBuffer({ size: values.byteLength, usage: STORAGE | COPY_DST });
  const output = device.createBuffer({ size: rows.length * 16, usage: STORAGE | COPY_SRC });
  const staging = device.createBuffer({ size: output.size, usage: MAP_READ | COPY_DST });

  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code: link(kernel(expression, 2 * width), features) });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
  assert.equal((await device.popErrorScope())?.message, undefined);

  device.queue.writeBuffer(input, 0, values);
  const entries = [input, output].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(Math.ceil(rows.length / 64));
  pass.end();
  encoder.copyBufferToBuffer(output, 0, staging, 0, output.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const halves = new BigUint64Array(staging.getMappedRange());
  const results = rows.map((_, i) => halves[2 * i] | halves[2 * i + 1] << 64n);
  staging.unmap();
  for (const buffer of [input, output, staging]) buffer.destroy();
  return results;
}

/** A device with as many of the wanted features as the adapter grants: Metal has no `f64`. */
async function open(wanted: NumberFeatures): Promise<[GPUDevice, NumberFeatures]> {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  assert.ok(adapter, "The GPU tests need a WebGPU adapter");
  const names = (["int64", "f64"] as const).filter((name) => wanted[name]);
  const requiredFeatures = names.map((name) => `wgpu-shader-${name}` as GPUFeatureName);
  try {
    const device = await adapter.requestDevice({ requiredFeatures });
    const inexact = wanted.f64 && !hasExactFloats(adapter)
      ? await inexactFloats(device)
      : undefined;
    if (inexact) console.log(`The adapter's f64 is inexact: ${inexact}`);
    return [device, { ...wanted, inexact }];
  } catch (error) {
    if (names.length === 0) throw error;
    console.log(`The adapter lacks ${names.at(-1)}`);
    return await open({ ...wanted, [names.at(-1)!]: false });
  }
}

const devices: Record<string, ReturnType<typeof open>> = {};

/** Registers a test once for each of `profiles`. */
export function testProfiles(
  name: string,
  run: (evaluate: Evaluate) => Promise<void>,
  profiles = ["portable", "native"],
): void {
  for (const profile of profiles) {
    Deno.test(`${name} [${profile}]`, async () => {
      const [device, features] = await (devices[profile] ??= open(PROFILES[profile]));
      await run((expression, rows) => evaluateOn(device, features, expression, rows));
    });
  }
}

const scratch = new DataView(new ArrayBuffer(8));

export function bitsOf(x: number): bigint {
  scratch.setFloat64(0, x);
  return scratch.getBigUint64(0);
}

export function floatOf(bits: bigint): number {
  scratch.setBigUint64(0, bits);
  return scratch.getFloat64(0);
}

/** Checks an expression on every row. A number is expected as `f64` bits, and NaN as any NaN. */
export async function check(
  evaluate: Evaluate,
  expression: string,
  rows: readonly (readonly bigint[])[],
  reference: (...row: bigint[]) => bigint | number | boolean,
): Promise<void> {
  const results = await evaluate(expression, rows);
  rows.forEach((row, i) => {
    const wanted = reference(...row);
    const [got, expected] = typeof wanted === "number"
      ? [floatOf(results[i]), wanted]
      : [results[i], BigInt(wanted)];
    if (Object.is(got, expected)) return;
    assert.equal(got, expected, `${expression} gave ${got}, not ${expected}, for ${hex(row)}`);
  });
}

export function hex(row: readonly bigint[]): string {
  return row.map((value) => `0x${BigInt.asUintN(64, value).toString(16)}`).join(", ");
}

/** A seeded source of 64-bit patterns. */
export class RandomBits {
  #state: bigint;

  constructor(seed: number) {
    this.#state = BigInt(seed) << 32n ^ BigInt(SEED);
  }

  /** Uniform bits, by SplitMix64. */
  bits(): bigint {
    let z = this.#state = BigInt.asUintN(64, this.#state + 0x9e3779b97f4a7c15n);
    z = BigInt.asUintN(64, (z ^ z >> 30n) * 0xbf58476d1ce4e5b9n);
    z = BigInt.asUintN(64, (z ^ z >> 27n) * 0x94d049bb133111ebn);
    return z ^ z >> 31n;
  }

  below(limit: number): number {
    return Number(this.bits() % BigInt(limit));
  }

  between(low: number, high: number): number {
    return low + (high - low) * Number(this.bits()) / 2 ** 64;
  }

  /** Often long runs of zeros and ones, which find faults in carries and ties. */
  pattern(): bigint {
    if (this.below(3) === 0) return this.bits();
    let bits = 0n;
    for (let runs = 1 + this.below(5); runs > 0; runs--) {
      bits ^= (1n << BigInt(1 + this.below(64))) - 1n;
    }
    return bits;
  }

  /** An integer of any length and sign. */
  integer(): bigint {
    const magnitude = this.pattern() >> BigInt(this.below(2) * this.below(64));
    return BigInt.asUintN(64, this.below(4) === 0 ? -magnitude : magnitude);
  }

  /** An `f64` whose biased exponent lies within `spread` of `centre`. */
  float(centre = 1023, spread = 1024): bigint {
    const exponent = Math.min(Math.max(centre - spread + this.below(2 * spread + 1), 0), 2047);
    return BigInt(this.below(2) << 11 | exponent) << 52n | BigInt.asUintN(52, this.pattern());
  }
}

export function times<T>(count: number, make: () => T): T[] {
  return Array.from({ length: count }, make);
}

export function allPairs(values: readonly bigint[]): bigint[][] {
  return values.flatMap((a) => values.map((b) => [a, b]));
}

export const EDGE_FLOATS: bigint[] = [
  ...[0, 5e-324, 1e-323, 2 ** -1022 - 5e-324, 2 ** -1022, 2 ** -537, 1e-300, 2 ** -53, 0.1, 0.25],
  ...[0.5 - 2 ** -54, 0.5, 1 - 2 ** -53, 1, 1 + 2 ** -52, 1.5, 2, 2.5, 3, 4 - 2 ** -51, 7, 10],
  ...[
    2 ** 31,
    2 ** 32,
    2 ** 52 - 0.5,
    2 ** 52,
    2 ** 52 + 1,
    2 ** 53 - 1,
    2 ** 53,
    2 ** 63,
    2 ** 64,
  ],
  ...[2 ** 63 + 2048, 2 ** 512, 1e300, Number.MAX_VALUE, Infinity, NaN],
].map(bitsOf).concat(0x7ff0000000000001n, 0x7fffffffffffffffn).flatMap((x) => [x, x ^ 1n << 63n]);

export const EDGE_INTEGERS: bigint[] = [0n, 1n, 16n, 24n, 31n, 32n, 53n, 62n, 63n]
  .flatMap((power) => [-1n, 0n, 1n].map((step) => (1n << power) + step))
  .flatMap((x) => [x, BigInt.asUintN(64, -x)]);
