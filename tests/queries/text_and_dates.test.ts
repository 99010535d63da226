import type { ScalarType } from "../../columns/types.ts";
import { makeDate } from "../../mod.ts";
import { testEngines } from "../support/engines.ts";
import type { Value } from "./edges.ts";
import { positiveZero } from "./group_reference.ts";
import { checkOperators, type Operator, operator } from "./operator_table.ts";

const DAY = 86_400_000;

/** An operator with constant arguments. */
function call(name: string, args: Value[], type: ScalarType, reference: Operator["reference"]) {
  return operator(`${name}(${args})`, type, reference, { build: (a) => a[name](...args) });
}

testEngines("text functions on edge values", async (engine) => {
  await checkOperators(engine, ["string"], [
    operator("lower", "string", (a) => a.toLowerCase()),
    operator("upper", "string", (a) => a.toUpperCase()),
    operator("trim", "string", (a) => a.trim()),
    operator("length", "i32", (a) => [...a].length),
    call("substring", [1], "string", (a) => [...a].slice(1).join("")),
    call("substring", [1, 2], "string", (a) => [...a][1] ?? ""),
    call("matches", [/^a/gi], "bool", (a) => /^a/i.test(a)),
    call("replace", [/[ab]/, "$&$&"], "string", (a) => a.replace(/[ab]/g, "$&$&")),
    call("replace", ["a", "."], "string", (a) => a.replaceAll("a", ".")),
    call("extract", [/a(.)/u], "string", (a) => /a(.)/u.exec(a)?.[1] ?? null),
    call("splitPart", ["-", 1], "string", (a) => a.split("-")[1] ?? null),
  ]);
  await checkOperators(engine, ["string", "string"], [
    operator("startsWith", "bool", (a, b) => a.startsWith(b)),
    operator("endsWith", "bool", (a, b) => a.endsWith(b)),
    operator("contains", "bool", (a, b) => a.includes(b)),
    operator("concat", "string", (a, b) => a + b),
  ]);
});

testEngines("every type survives a cast to text and back", async (engine) => {
  for (
    const type of [
      "bool",
      "i8",
      "u32",
      "int",
      "i64",
      "u64",
      "f32",
      "f64",
      "date",
      "timestamp",
    ] as const
  ) {
    const build = (a: Value) => a.cast("string").cast(type);
    await checkOperators(engine, [type], [
      operator("there and back", type, positiveZero, { build }),
    ]);
  }
});

function changed(date: Date, change: (copy: Date) => unknown): Date {
  const copy = new Date(date);
  change(copy);
  return copy;
}

const floored = (date: Date, step: number) => new Date(Math.floor(+date / step) * step);
const weekday = (date: Date) => date.getUTCDay() || 7;
const monthOf = (date: Date) => 12 * date.getUTCFullYear() + date.getUTCMonth();

testEngines("date functions on edge values", async (engine) => {
  for (const type of ["date", "timestamp"] as const) {
    const firstOf = (months: number) => (a: Date) =>
      changed(floored(a, DAY), (d) => d.setUTCMonth(d.getUTCMonth() - d.getUTCMonth() % months, 1));
    await checkOperators(engine, [type], [
      operator("year", "i32", (a) => a.getUTCFullYear()),
      operator("month", "i32", (a) => a.getUTCMonth() + 1),
      operator("day", "i32", (a) => a.getUTCDate()),
      operator("hour", "i32", (a) => a.getUTCHours()),
      operator("minute", "i32", (a) => a.getUTCMinutes()),
      operator("second", "i32", (a) => a.getUTCSeconds()),
      operator("weekday", "i32", weekday),
      call("truncate", ["year"], type, firstOf(12)),
      call("truncate", ["quarter"], type, firstOf(3)),
      call("truncate", ["month"], type, firstOf(1)),
      call("truncate", ["week"], type, (a) => floored(new Date(a - (weekday(a) - 1) * DAY), DAY)),
      call("truncate", ["minute"], type, (a) => floored(a, 60_000)),
      call("addDays", [-366], type, (a) => new Date(a - 366 * DAY)),
      call("cast", ["date"], "date", (a) => floored(a, DAY)),
      operator("makeDate", "date", (a) => floored(a, DAY), {
        build: (a) => makeDate(a.year(), a.month(), a.day()),
      }),
    ]);
  }
  const diff = (unit: string, ordinal: (date: Date) => number) =>
    operator(`diff in ${unit}s`, "int", (a, b) => ordinal(a) - ordinal(b), {
      build: (a, b) => a.diff(b, unit),
    });
  await checkOperators(engine, ["timestamp", "date"], [
    diff("year", (date) => date.getUTCFullYear()),
    diff("month", monthOf),
    diff("day", (date) => Math.floor(+date / DAY)),
    diff("second", (date) => Math.floor(+date / 1000)),
  ]);
  const written = (a: Value) => a.day().cast("string").concat("/", a.month(), "/2024");
  await checkOperators(engine, ["date"], [
    operator("parseDate", "date", (a) => changed(a, (d) => d.setUTCFullYear(2024)), {
      build: (a) => written(a).parseDate("%d/%m/%Y"),
    }),
    operator(
      "parseTimestamp",
      "timestamp",
      (a) => changed(a, (d) => d.setUTCFullYear(2024) && d.setUTCHours(9)),
      {
        build: (a) => written(a).concat(" 09").parseTimestamp("%d/%m/%Y %H"),
      },
    ),
  ]);
});
