// Dates and zones, against Temporal.

import { deepStrictEqual, equal, rejects, throws } from "node:assert/strict";
import { column, fromColumns, makeTimestamp, range } from "../../mod.ts";
import { testEngines } from "../support/engines.ts";
import { Random, SEED } from "../support/random.ts";
import { assertColumns } from "./support.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("native");

type Zoned = Temporal.ZonedDateTime;

/** Both changes of the clock, half an hour's change, a gap at midnight, a lost day, and none. */
const ZONES = [
  "America/New_York",
  "Australia/Lord_Howe",
  "America/Sao_Paulo",
  "Pacific/Apia",
  "+05:45",
  "UTC",
];
const HOUR = 3_600_000;
const dateOf = (time: Zoned) => new Date(time.epochMilliseconds);
const pad = (value: number, width = 2) => String(value).padStart(width, "0");

/** Times round changes of the clock, early and late ones too, and at the ends of months. */
function timesIn(zone: string): Zoned[] {
  const random = new Random(SEED);
  const anchors = [
    "1883-01-01",
    "2011-09-01",
    "2017-01-01",
    "2024-01-31",
    "2099-09-01",
    "9000-01-01",
  ]
    .flatMap((day) => {
      const start = Temporal.PlainDate.from(day).toZonedDateTime(zone);
      const first = start.getTimeZoneTransition("next") ?? start;
      return [start, first, first.getTimeZoneTransition("next") ?? start];
    });
  const steps = [-24 * HOUR, -23.5 * HOUR, -HOUR, -1, 0, HOUR / 4, HOUR, 25 * HOUR];
  return anchors.flatMap((anchor) =>
    [...steps, random.between(0, 9000) * HOUR + 61_001].map((milliseconds) =>
      anchor.add({ milliseconds })
    )
  );
}

function columnsOf<T>(rows: T[], rules: Record<string, (row: T, i: number) => unknown>) {
  return Object.fromEntries(
    Object.entries(rules).map(([name, rule]) => [name, [...rows.map(rule), null]]),
  );
}

for (const zone of ZONES) {
  // A zone is only a table, and each query takes a while to compile, so the GPUs get just one.
  const testZone: typeof testEngines = ZONES.indexOf(zone) === 1
    ? testEngines
    : (title, test) => Deno.test(title, async () => void await test("cpu", "cpu"));
  const times = timesIn(zone),
    frame = fromColumns({ t: [...times.map(dateOf), null] }),
    at = { zone };

  testZone(`fields and text in ${zone}`, async (engine) => {
    const names = [
      "year",
      "quarter",
      "month",
      "isoWeek",
      "dayOfYear",
      "day",
      "weekday",
      "hour",
      "minute",
      "second",
    ] as const;
    const query = frame.derive((c) => ({
      ...Object.fromEntries(
        names.map((name) => [name, (c.t[name] as typeof c.t.year).call(c.t, at)]),
      ),
      text: c.t.format("<%F %T.%f %G-W%V %j %a %b %-I%p 100%%>", at),
      offset: c.t.format("%z", at),
    }));
    await assertColumns(
      query.drop("t"),
      engine,
      columnsOf(times, {
        year: (t) => t.year,
        quarter: (t) => Math.ceil(t.month / 3),
        month: (t) => t.month,
        isoWeek: (t) => t.weekOfYear,
        dayOfYear: (t) => t.dayOfYear,
        day: (t) => t.day,
        weekday: (t) => t.dayOfWeek,
        hour: (t) => t.hour,
        minute: (t) => t.minute,
        second: (t) => t.second,
        text(t) {
          const [weekday, , month] = new Date(`${t.toPlainDate()}`).toUTCString().split(/,? /);
          const clock = t.toPlainDateTime().toString({ fractionalSecondDigits: 6 }).replace(
            "T",
            " ",
          );
          return `<${clock} ${t.yearOfWeek}-W${pad(t.weekOfYear!)} ${
            pad(t.dayOfYear, 3)
          } ${weekday} ${month} ${t.hour % 12 || 12}${t.hour < 12 ? "AM" : "PM"} 100%>`;
        },
        offset: (t) => t.offset.slice(0, 6).replace(":", ""),
      }),
    );
  });

  testZone(`steps and starts in ${zone}`, async (engine) => {
    const query = frame.derive((c) => ({
      day: c.t.plus(1, "day", at),
      none: c.t.addDays(0, at),
      hours: c.t.plus(-24, "hour", at),
      month: c.t.plus(1, "month", at),
      midnight: c.t.truncate("day", at),
      half: c.t.truncate("month", { every: 6, zone }),
      quarter: c.t.truncate("minute", { every: 15, zone }),
      date: c.t.cast("date", at),
      days: c.t.diff("2000-01-01", "day", at),
    }));
    await assertColumns(
      query.drop("t"),
      engine,
      columnsOf(times, {
        day: (t) => dateOf(t.add({ days: 1 })),
        none: dateOf,
        hours: (t) => dateOf(t.add({ hours: -24 })),
        month: (t) => dateOf(t.add({ months: 1 })),
        midnight: (t) => dateOf(t.startOfDay()),
        half: (t) =>
          dateOf(
            t.toPlainDate().with({ month: t.month < 7 ? 1 : 7, day: 1 }).toZonedDateTime(zone),
          ),
        quarter: (t) =>
          dateOf(t.round({ smallestUnit: "minute", roundingIncrement: 15, roundingMode: "floor" })),
        date: (t) => new Date(`${t.toPlainDate()}`),
        days: (t) => t.toPlainDate().since("2000-01-01").days,
      }),
    );
  });

  testZone(`clock times that ${zone} repeats or skips`, async (engine) => {
    const clocks = times.flatMap((t) =>
      [0, 20].map((minutes) => t.toPlainDateTime().add({ minutes }))
    );
    const parts = fromColumns(columnsOf(clocks, {
      y: (t) => t.year,
      m: (t) => t.month,
      d: (t) => t.day,
      h: (t) => t.hour,
      min: (t) => t.minute,
      s: (t) => t.second + t.millisecond / 1000,
      text: (t) => t.toString({ fractionalSecondDigits: 3 }),
    })).head(1e6);
    // deno-lint-ignore no-explicit-any
    const query = parts.derive((c: any) => ({
      made: makeTimestamp(c.y, c.m, c.d, c.h, c.min, c.s, at),
      read: c.text.parseTimestamp("%Y-%m-%dT%H:%M:%S.%f", at),
    }));
    const instant = (clock: Temporal.PlainDateTime) => dateOf(clock.toZonedDateTime(zone));
    await assertColumns(
      query.select("made", "read"),
      engine,
      columnsOf(clocks, { made: instant, read: instant }),
    );
  });
}

testEngines("elapsed counts the units that plus can add", async (engine) => {
  const days = ["2020-02-29", "2021-02-27", "2021-02-28", "2021-01-31", "2021-03-30", "2024-02-29"];
  const moments = days.flatMap((day) =>
    ["00", "12"].map((hour) => Temporal.PlainDateTime.from(`${day}T${hour}`))
  );
  const pairs = moments.flatMap((a) => moments.map((b) => [a, b]));
  const passed =
    (step: Temporal.DurationLikeObject) => ([a, b]: Temporal.PlainDateTime[]): number => {
      if (Temporal.PlainDateTime.compare(a, b) < 0) return 0 - passed(step)([b, a]);
      const [[unit, size]] = Object.entries(step);
      let count = 0;
      while (Temporal.PlainDateTime.compare(b.add({ [unit]: size * (count + 1) }), a) <= 0) count++;
      return count;
    };
  const ends = fromColumns(
    columnsOf(pairs, { a: ([a]) => new Date(`${a}Z`), b: ([, b]) => new Date(`${b}Z`) }),
  );
  const units = ["year", "quarter", "month", "week"] as const;
  await assertColumns(
    // deno-lint-ignore no-explicit-any
    ends.derive((c: any) => Object.fromEntries(units.map((unit) => [unit, c.a.elapsed(c.b, unit)])))
      .drop("a", "b"),
    engine,
    columnsOf(pairs, {
      year: passed({ years: 1 }),
      quarter: passed({ months: 3 }),
      month: passed({ months: 1 }),
      week: passed({ days: 7 }),
    }),
  );
  // The day on which New York's clocks went forward had 23 hours.
  const short = fromColumns({ t: [new Date("2024-03-10T16:00Z")] }).derive((c) => ({
    local: c.t.elapsed("2024-03-09T17:00Z", "day", { zone: "America/New_York" }),
    hours: c.t.elapsed("2024-03-09T17:00Z", "hour", { zone: "America/New_York" }),
  }));
  await assertColumns(short.drop("t"), engine, { local: [1], hours: [23] });
});

testEngines("dates stay dates, and what cannot be is missing or refused", async (engine) => {
  const dates = (...days: string[]) => days.map((day) => new Date(day));
  const frame = fromColumns({ d: column(dates("2024-01-31", "0099-12-31"), "date") });
  const query = frame.derive((c) => ({
    next: c.d.plus(1, "month"),
    week: c.d.truncate("week", { every: 2 }),
    decade: c.d.truncate("year", { every: 10 }),
    text: c.d.format("%e %B %Y", { zone: "America/New_York" }),
    never: makeTimestamp(2024, 1, c.d.day(), 24),
  }));
  deepStrictEqual([query.types.next, query.types.week], ["date", "date"]);
  await assertColumns(query.drop("d", "week"), engine, {
    next: dates("2024-02-29", "0100-01-31"),
    decade: dates("2020-01-01", "0090-01-01"),
    text: ["31 January 2024", "31 December 0099"],
    never: [null, null],
  });
  await rejects(
    frame.derive((c) => ({ y: c.d.plus(1e6, "year") })).collect({ engine }),
    /out of range/,
  );
  throws(
    () => frame.derive((c) => ({ y: c.d.hour({ zone: "America/NewYork" }) })),
    /Did you mean "America\/New_York"/,
  );
  throws(() => frame.derive((c) => ({ y: c.d.format("%Q") })), /"%Q" is not one of/);
});

Deno.test("range leaves out its end", () => {
  deepStrictEqual(range(0, 3).toArray(), [0, 1, 2]);
  deepStrictEqual(range(3, 0, -2).toArray(), [3, 1]);
  deepStrictEqual([range(1, 1.3, 0.1).length, range(1, 1).length, range(2, 1).length], [3, 0, 0]);
  equal(range(2 ** 40, 2 ** 40 + 2).type, "int");
  const months = range("2024-01-31", "2024-04-30", [1, "month"]);
  equal(months.type, "date");
  deepStrictEqual(
    months.toArray(),
    ["01-31", "02-29", "03-31"].map((day) => new Date(`2024-${day}`)),
  );
  const hours = (values: Iterable<Date>) => Array.from(values, (time) => +time / HOUR % 24);
  deepStrictEqual(hours(range(new Date(0), new Date(5 * HOUR), [2, "hour"])), [0, 2, 4]);
  deepStrictEqual(hours(range(new Date(4 * HOUR), new Date(0), [-2, "hour"])), [4, 2]);
  deepStrictEqual(
    hours(range("2024-03-09", "2024-03-12", [1, "day"], { zone: "America/New_York" })),
    [5, 5, 4],
  );
  throws(() => range(0, 1, 0), /the step is 0/);
  throws(() => range(0, 1e12), /more than/);
});
