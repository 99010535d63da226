import { deepStrictEqual, rejects } from "node:assert/strict";
import { formatScalar } from "../../columns/format_scalar.ts";
import { parseScalar } from "../../columns/parse_scalar.ts";
import type { FixedType } from "../../columns/types.ts";
import { column } from "../../mod.ts";
import { floatOf, RandomBits } from "../gpu/numbers_harness.ts";
import { damaged, EDGE_TEXTS, nearTie, numberText, timeText } from "../gpu/spellings.ts";
import { edgesOf, NUMBERS, type Value } from "../queries/edges.ts";
import { type TestEngine, testEngines, testGpus } from "../support/engines.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { assertEach, type Build, computed, testSmallDevice } from "./support.ts";

const LENIENT = { invalid: "missing" } as const;

async function checkFormat(engine: TestEngine, type: FixedType, values: Value[]) {
  const found = await computed(engine, column(values, type), (s) => s.cast("string"));
  const expected = values.map((value) => value === null ? null : formatScalar(value, type));
  assertEach(values, found, expected, type);
}

/** Text shows every bit of a value but the sign of zero, and reaches dates that `Date` cannot. */
async function checkParse(engine: TestEngine, type: FixedType, texts: string[]) {
  const found = await computed(engine, texts, (s) => s.cast(type, LENIENT).cast("string"));
  const values = texts.map((text) => parseScalar(text, type));
  const expected = values.map((value) => value === undefined ? null : formatScalar(value, type));
  assertEach(texts, found, expected, type);
}

testEngines("numbers are written with the fewest digits", async (engine) => {
  const random = new RandomBits(SEED), length = runs(1000);
  const powers = (base: number, least: number, most: number) =>
    Array.from(
      { length: most - least },
      (_, i) => base === 2 ? 2 ** (least + i) : +`1e${least + i}`,
    );
  const floats = [
    ...[...powers(2, -1074, 1024), ...powers(10, -323, 309)].flatMap((x) => [x, -3 * x]),
    ...[2 ** 53 - 1, 2 ** 53 + 2, 2 ** 53 + 2 ** 30, 7.038531e-26, 7.0385313e-26, 7.0385307e-26],
    ...Array.from({ length }, () => floatOf(random.pattern())),
    ...Array.from({ length }, () => random.below(1e7) / 10 ** random.below(14)),
    ...Array.from({ length }, () => random.below(2 ** 24) * 2 ** (random.below(254) - 149)),
  ];
  await checkFormat(engine, "f64", [...edgesOf("f64"), ...floats]);
  await checkFormat(engine, "f32", [...edgesOf("f32"), ...floats.map(Math.fround)]);
  for (const type of [...NUMBERS.slice(0, -2), "bool"] as FixedType[]) {
    await checkFormat(engine, type, edgesOf(type));
  }
});

const TYPES = ["bool", "i8", "u64", "int", "f32", "f64", "date", "timestamp"] as const;

testEngines("text is read as CSV reads it, and written back", async (engine) => {
  const random = new RandomBits(SEED);
  const texts = Array.from({ length: runs(60) }, () => [numberText(random), timeText(random)])
    .flat().flatMap((text) => [text, damaged(random, text)]);
  for (const type of TYPES) await checkParse(engine, type, [...EDGE_TEXTS, ...texts]);
  deepStrictEqual(await computed(engine, [" NA ", "", "1"], (s) => s.cast("u8")), [null, null, 1]);
  await rejects(computed(engine, ["1", "256"], (s) => s.cast("u8")), /"256" does not read as u8/);
});

testEngines("text of any length is read", async (engine) => {
  const random = new RandomBits(SEED),
    zeros = "0".repeat(4200),
    spaces = " \u3000".repeat(600);
  const texts = [
    ...["true", "NA", "", "-12", "2020-01-02", "-Inf", "1 2"].map((text) => spaces + text + spaces),
    ...[zeros, `-${zeros}12`, `12.${zeros}`, `1.${zeros}1`, `1${zeros}`, `1${zeros}e-4199`],
    ...[`.${zeros}25e4202`, `${zeros}1.5e${zeros}1`, `1e-${zeros}2`, `1e${"9".repeat(5000)}`],
    ...[`.e${zeros}`, `${zeros}x`, `${zeros}.`, `0.${"123".repeat(1500)}`, "7"],
    ...[`${zeros}+01`, `${zeros}1`].map((end) => `2020-01-02T03:04:05.678${end}`),
    ...[true, false].map((single) => zeros + nearTie(random, single)),
  ];
  for (const type of ["i8", "f64", "timestamp"] as const) await checkParse(engine, type, texts);
  await checkParse(engine, "i8", [`${"0".repeat(70_000)}1`]);
  const missing = await computed(
    engine,
    [spaces + spaces, `${spaces}NA${spaces}`],
    (s) => s.cast("f64"),
  );
  deepStrictEqual(missing, [null, null]);
});

const FORMATS: Record<string, string[]> = {
  "%d/%m/%Y": ["29/02/2020", " 1/2/2020 ", "30/02/2020", "NA", "na", "", "1/1/0000"],
  "%a, %e %B %y": ["Mon,  5 MARCH 68", "friday, 31 dec 69", `Mon,${" ".repeat(4200)}5 May 01`],
  "%Y-%j %I:%M %p": ["2020-366 12:05 AM", "2021-366 1:05 pm", "2021-0 1:05 pm", "1969-32 12:00 pm"],
  "%FT%T.%f%z": ["1970-01-01T00:10:00.123456789+01:30", "2020-01-01t23:59:59.5z"]
    .concat("2020-01-01T23:60:00.0-05", "2020-01-01T23:00:00.0-0530"),
  "%H%% (%b)é %p": ["7% (jun)É am", "13% (sep)é pm"],
};

testGpus("date formats are read as on the CPU", async (engine) => {
  const random = new Random(SEED);
  const changed = (text: string) =>
    text.replace(/\d/g, (d) => random.chance(0.8) ? d : random.pick([..."0129", ""]));
  for (const [format, given] of Object.entries(FORMATS)) {
    const short = given.filter((text) => text.length < 100);
    const texts = [
      ...given,
      ...Array.from({ length: runs(100) }, () => changed(random.pick(short))),
    ];
    for (const method of ["parseDate", "parseTimestamp"]) {
      const build: Build = (s) => s[method](format, LENIENT).cast("string");
      const expected = await computed("cpu", texts, build);
      assertEach(texts, await computed(engine, texts, build), expected, format);
    }
  }
  const dates: Build = (s) => s.parseDate("%d/%m/%Y");
  deepStrictEqual(await computed(engine, [" NA", " "], dates), [null, null]);
});

testSmallDevice("conversions run over many chunks", async (engine) => {
  const values = Array.from({ length: 12_000 }, (_, i) => i / 7);
  await checkFormat(engine, "f64", values);
  await checkParse(engine, "f64", values.map(String));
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
