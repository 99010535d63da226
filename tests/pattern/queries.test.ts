import { deepStrictEqual, rejects } from "node:assert/strict";
import { fromColumns } from "../../mod.ts";
import { type TestEngine, testEngines } from "../support/engines.ts";

// deno-lint-ignore no-explicit-any
type Build = (text: any) => any;

async function computed(engine: TestEngine, texts: (string | null)[], build: Build) {
  const frame = fromColumns({ s: texts }).derive(({ s }) => ({ r: build(s) }));
  return (await frame.collect({ engine })).toRows().map(({ r }) => r);
}

testEngines("patterns match code points", async (engine) => {
  const check = async (build: Build, expected: unknown[]) =>
    deepStrictEqual(await computed(engine, ["🙂ok", "a🙂", null], build), [...expected, null]);
  await check((s) => s.extract(/^(.)/), ["🙂", "a"]);
  await check((s) => s.matches(/^.{2}$/), [false, true]);
  await check((s) => s.replace(/x*/, "-"), ["-🙂-o-k-", "-a-🙂-"]);
  await check((s) => s.replace(/\B/, "-"), ["-🙂o-k", "a🙂-"]);
  await check((s) => s.replace(/(?!\w)\_?/, "-"), ["-🙂ok-", "a-🙂-"]);
});

testEngines("numbers that touch in a date format are written in full", async (engine) => {
  const check = async (format: string, cases: Record<string, string | null>) => {
    const build: Build = (s) => s.parseTimestamp(format, { invalid: "missing" }).cast("string");
    const expected = Object.values(cases).map((text) => text && `${text}:00Z`);
    deepStrictEqual(await computed(engine, Object.keys(cases), build), expected);
  };
  await check("%Y%m%d", { 202011: null, 2020111: null, 20201101: "2020-11-01T00:00" });
  await check("%d%m%y", { 1120: null, 11120: null, "011120": "2020-11-01T00:00" });
  await check("%Y%j %H%M", { "20201 0105": null, "2020001 15": null });
  await check("%F %I%M%p", { "2020-1-2 115pm": "2020-01-02T13:15", "2020-1-2 15pm": null });
  await rejects(computed(engine, ["202011"], (s) => s.parseDate("%Y%m%d")), /"202011"/);
});
