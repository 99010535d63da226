import assert from "node:assert/strict";
import { column, fromColumns, greatest, least, lit, makeDate, when } from "../../mod.ts";
import { testEngines } from "../support/engines.ts";
import { assertDerives, columnsOf, dates } from "./support.ts";

const T = true, F = false, N = null;

testEngines("comparisons, logic and missing values", (engine) =>
  assertDerives(
    fromColumns({ x: [5, 6, N, 7], f: [NaN, -0, 1.5, N], p: [T, F, N, N], q: [N, N, T, F] }),
    engine,
    (c) => ({
      eq: [c.x.eq(6), [F, T, N, F], "bool"],
      ne: [c.x.ne(6), [T, F, N, T]],
      lt: [c.x.lt(6), [T, F, N, F]],
      le: [c.x.le(6), [T, T, N, F]],
      gt: [c.x.gt(5.5), [F, T, N, T]],
      ge: [c.x.ge(7n), [F, F, N, T]],
      between: [c.x.between(5, 6), [T, T, N, F]],
      notIn: [c.x.isIn([6, 2.5, 2 ** 40]).not(), [T, F, N, T]],
      inWithMissing: [c.x.isIn(new Set([6, N])), [N, T, N, N]],
      inNothing: [c.x.isIn([]), [F, F, N, F]],
      nanEquals: [c.f.eq(NaN), [T, F, F, N]],
      nanGreatest: [c.f.gt(Infinity), [T, F, F, N]],
      zero: [c.f.eq(0), [F, T, F, N]],
      isNaN: [c.f.isNaN(), [T, F, F, N]],
      and: [c.p.and(c.q), [N, F, N, F]],
      or: [c.p.or(c.q), [T, N, T, N]],
      missing: [c.f.isMissing(), [F, F, F, T]],
      present: [c.x.isPresent(), [T, T, F, T]],
      filled: [c.x.fillMissing(0), [5, 6, 0, 7], "i32"],
      widened: [c.x.fillMissing(c.f), [5, 6, 1.5, 7], "f64"],
      least: [least(c.x, 6), [5, 6, N, 6], "i32"],
      greatest: [greatest(c.x, c.f, 6.5), [NaN, 6.5, N, N], "f64"],
      when: [when(c.p, "p").when(c.q, "q").otherwise(N), ["p", N, "q", N], "string"],
    }),
  ));

testEngines("comparisons between types are exact", (engine) =>
  assertDerives(
    fromColumns({
      i: [2n ** 53n + 1n, -1n, 2n ** 63n - 1n],
      u: column([2n ** 53n + 1n, 2n ** 64n - 1n, 2n ** 63n], "u64"),
      f: [2 ** 53, NaN, 2 ** 63],
      single: column([0.1, 0.2, N], "f32"),
    }),
    engine,
    (c) => ({
      aboveFloat: [c.i.gt(c.f), [T, F, F]],
      equalsFloat: [c.f.eq(c.u), [F, F, T]],
      belowUnsigned: [c.i.lt(c.u), [F, T, T]],
      aboveNegative: [c.u.gt(-1), [T, T, T]],
      rounded: [c.single.eq(0.1), [T, F, N]],
    }),
  ));

testEngines("arithmetic", (engine) =>
  assertDerives(
    fromColumns({
      a: [7, -7, 2e9, N],
      b: [2, 2, 0, 1],
      f: [2.5, -2.5, 6.25, N],
      big: [2n ** 62n, -3n, 0n, N],
      single: column([0.5, 1, 2, N], "f32"),
    }),
    engine,
    (c) => ({
      add: [c.a.add(c.a), [14, -14, 4e9, N], "int"],
      sub: [lit(1).sub(c.a), [-6, 8, 1 - 2e9, N], "int"],
      mul: [c.a.mul(c.f), [17.5, 17.5, 12.5e9, N], "f64"],
      div: [c.a.div(c.b), [3.5, -3.5, Infinity, N], "f64"],
      intDiv: [c.a.intDiv(c.b), [3, -4, N, N], "int"],
      mod: [c.a.mod(c.b), [1, 1, N, N], "int"],
      floatMod: [c.f.mod(-2), [-1.5, -0.5, -1.75, N]],
      neg: [c.a.neg(), [-7, 7, -2e9, N]],
      abs: [c.f.abs(), [2.5, 2.5, 6.25, N]],
      sqrt: [c.f.sqrt(), [Math.sqrt(2.5), NaN, 2.5, N]],
      floor: [c.f.floor(), [2, -3, 6, N], "f64"],
      ceil: [c.f.ceil(), [3, -2, 7, N]],
      round: [c.f.round(), [3, -3, 6, N]],
      roundTenths: [c.f.round(1), [2.5, -2.5, 6.3, N]],
      roundTens: [c.a.sub(8).round(-1), [0, -20, 2e9 - 10, N], "int"],
      bigAdd: [c.big.add(1n), [2n ** 62n + 1n, -2n, 1n, N], "i64"],
      widened: [c.single.add(0.1), [0.6, 1.1, 2.1, N], "f64"],
      truncated: [c.f.cast("i8"), [2, -2, 6, N], "i8"],
      lenient: [c.a.cast("u8", { invalid: "missing" }), [7, N, N, N], "u8"],
      truth: [c.b.cast("bool"), [T, T, F, T]],
    }),
  ));

testEngines("powers, logarithms and angles are within 2 ulp", async (engine) => {
  const x = [0.5, 3, 100];
  const query = fromColumns({ x })
    .derive((c) => ({ pow: c.x.pow(1.5), exp: c.x.exp(), log: c.x.log() }))
    .derive((c) => ({ sin: c.x.sin(), cos: c.x.cos() }));
  const found = await columnsOf(query, engine);
  for (const name of ["pow", "exp", "log", "sin", "cos"] as const) {
    x.forEach((value, i) => {
      const error = Math.abs(found[name][i] as number / Math[name](value, 1.5) - 1);
      assert.ok(error <= 3 * Number.EPSILON, `${name}(${value}) is ${found[name][i]}`);
    });
  }
});

testEngines("overflow throws, except where no row needs the value", async (engine) => {
  const frame = fromColumns({ x: [2 ** 52, 3, N] });
  await assert.rejects(frame.derive((c) => ({ y: c.x.mul(4) })).collect({ engine }), {
    name: "RangeError",
    message: "Cannot compute x.mul(4): a result does not fit in int",
  });
  await assertDerives(frame, engine, (c) => ({
    guarded: [when(c.x.lt(10), c.x.mul(4)).otherwise(0), [0, 12, 0]],
  }));
  await assertDerives(frame.filter((c) => c.x.lt(10)), engine, (c) => ({
    filtered: [c.x.cast("u8"), [3]],
  }));
});

testEngines("text", (engine) =>
  assertDerives(
    fromColumns({ s: [" Añb ", "😀a-1-22", "", N], n: [1, 2, N, 4], t: ["12", "x", "NA", "1e2"] }),
    engine,
    (c) => ({
      lower: [c.s.lower(), [" añb ", "😀a-1-22", "", N]],
      upper: [c.s.trim().upper(), ["AÑB", "😀A-1-22", "", N]],
      length: [c.s.length(), [5, 7, 0, N], "i32"],
      starts: [c.s.startsWith("😀"), [F, T, F, N]],
      ends: [c.s.endsWith(" "), [T, F, F, N]],
      contains: [c.s.contains("."), [F, F, F, N]],
      concat: [c.t.concat("#", c.n), ["12#1", "x#2", N, "1e2#4"]],
      substring: [c.s.substring(1, 3), ["Añ", "a-", "", N]],
      rest: [c.s.substring(4), [" ", "-22", "", N]],
      matches: [c.s.matches(/a/gi), [T, T, F, N]],
      replaceText: [c.s.replace("-", "+"), [" Añb ", "😀a+1+22", "", N]],
      replaceMarks: [c.s.replace("-", "$$$&$1"), [" Añb ", "😀a$-$11$-$122", "", N]],
      replaceDot: [c.s.replace(".", "$&$&"), [" Añb ", "😀a-1-22", "", N]],
      replacePattern: [c.s.replace(/(\d+)/, "<$1>"), [" Añb ", "😀a-<1>-<22>", "", N]],
      extract: [c.s.extract(/-(\d\d)/), [N, "22", N, N]],
      part: [c.s.splitPart("-", 1), [N, "1", N, N]],
      ordered: [c.s.gt("\uffff"), [F, T, F, N]],
      listed: [c.t.isIn(["x", "y"]), [F, T, F, F]],
      parsed: [c.t.cast("f64", { invalid: "missing" }), [12, N, N, 100]],
    }),
  ));

testEngines("dates and timestamps", (engine) =>
  assertDerives(
    fromColumns({
      d: column(dates("2024-02-29", "1969-12-28", N), "date"),
      t: dates("2024-03-01T09:30:15.250", "1969-12-31T23:59:59.999", N),
      s: ["03/04/2020 05:06", "31/02/2020 00:00", N],
    }),
    engine,
    (c) => ({
      year: [c.t.year(), [2024, 1969, N], "i32"],
      month: [c.d.month(), [2, 12, N]],
      day: [c.t.day(), [1, 31, N]],
      hour: [c.t.hour(), [9, 23, N]],
      minute: [c.t.minute(), [30, 59, N]],
      second: [c.t.second(), [15, 59, N]],
      weekday: [c.d.weekday(), [4, 7, N]],
      quarter: [c.d.truncate("quarter"), dates("2024-01-01", "1969-10-01", N), "date"],
      week: [c.d.truncate("week"), dates("2024-02-26", "1969-12-22", N)],
      onTheHour: [c.t.truncate("hour"), dates("2024-03-01T09:00", "1969-12-31T23:00", N)],
      later: [c.d.addDays(5), dates("2024-03-05", "1970-01-02", N), "date"],
      days: [c.t.diff(c.d, "day"), [1, 3, N], "int"],
      months: [c.d.diff("1970-01-31", "month"), [649, -1, N]],
      hours: [c.t.diff(c.d, "hour"), [33, 95, N]],
      afterText: [c.d.ge("2024-01-01"), [T, F, N]],
      afterDate: [c.d.lt(new Date(1)), [F, T, N]],
      onItsDay: [c.t.cast("date"), dates("2024-03-01", "1969-12-31", N), "date"],
      written: [c.d.cast("string"), ["2024-02-29", "1969-12-28", N]],
      made: [makeDate(c.d.year(), 2, 29), dates("2024-02-29", N, N), "date"],
      parsedDate: [
        c.s.substring(0, 10).parseDate("%d/%m/%Y", { invalid: "missing" }),
        dates("2020-04-03", N, N),
      ],
      parsedTime: [
        c.s.parseTimestamp("%d/%m/%Y %H:%M", { invalid: "missing" }),
        dates("2020-04-03T05:06", N, N),
      ],
    }),
  ));

testEngines(
  "a column of only missing values combines with any type",
  (engine) =>
    assertDerives(fromColumns({ none: [N, N], x: [1, 2] }), engine, (c) => ({
      added: [c.none.add(c.x), [N, N], "int"],
      compared: [c.none.eq("a"), [N, N], "bool"],
      upper: [c.none.upper(), [N, N], "string"],
      year: [c.none.year(), [N, N]],
      filled: [c.none.fillMissing("a"), ["a", "a"], "string"],
      chosen: [when(c.x.eq(1), c.none).otherwise(c.x), [N, 2], "i32"],
      missing: [c.none.isMissing(), [T, T]],
    })),
);
