import { doesNotMatch, fail } from "node:assert/strict";
import { Gpu } from "../../frame/gpu.ts";
import { openGpu } from "../../gpu/mod.ts";
import { fromColumns } from "../../mod.ts";
import type { Value } from "../queries/edges.ts";
import { ENGINE_NAMES, type TestEngine, testShared } from "../support/engines.ts";

export type Build = (s: Value, by: Value) => Value;

/** What `build` makes of the columns `s` and `by`. On a GPU, the host must have no part in it. */
export async function computed(engine: TestEngine, s: Value, build: Build, by?: Value) {
  const columns: Value = by ? { s, by } : { s };
  const query = fromColumns(columns).derive((row: Value) => ({ r: build(row.s, by && row.by) }));
  if (engine !== "cpu" && s.length < 1000) {
    doesNotMatch(await query.explain({ engine, analyze: true }), /host: /);
  }
  return (await query.select("r").collect({ engine })).toRows().map(({ r }: Value) => r);
}

/** Unlike `deepStrictEqual`, it stays brief about long texts. */
export function assertEach(inputs: Value[], found: Value[], expected: Value[], label: unknown) {
  const row = expected.findIndex((value, i) => !Object.is(value, found[i]));
  if (row < 0) return;
  const [a, b] = [String(found[row]), String(expected[row])];
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const show = (text: string) => JSON.stringify(text.slice(Math.max(0, at - 30), at + 30));
  const input = JSON.stringify(String(inputs[row]).slice(0, 80));
  fail(`${label} on row ${row}, ${input}: ${show(a)} is not ${show(b)}, at ${at}`);
}

/** On a device whose bindings hold 64 KiB, where a little text fills many chunks. */
export function testSmallDevice(title: string, test: (engine: Gpu) => unknown) {
  if (!ENGINE_NAMES.includes("portable")) return;
  testShared(`${title} [small device]`, async () => {
    const capabilities = { bindingBytes: 2 ** 16, bufferBytes: 2 ** 17, bindings: 8 };
    await test(new Gpu(await openGpu({ profile: "portable", capabilities })));
  });
}
