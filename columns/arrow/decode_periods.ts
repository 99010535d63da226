import type { Field, Int, Timestamp } from "apache-arrow";
import { isPresent } from "../bitmap.ts";
import { integerAt, wordsOf } from "../column_data.ts";
import { MILLISECONDS_PER_DAY } from "../to_values.ts";
import type { DataType } from "../types.ts";
import { ID } from "./arrow_types.ts";
import { fixedDecoder, scalingDecoder, timestampDecoder } from "./decode_numbers.ts";
import { converting, type Decoder, Refusal, storageOf } from "./decoder.ts";

const MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" ");
const WEEKDAYS = "SUN MON TUE WED THU FRI SAT".split(" ");
/** The microseconds of each unit under a day, by pandas' present and former names. */
const MICROS = new Map(
  Object.entries({
    h: 36e8,
    H: 36e8,
    min: 6e7,
    T: 6e7,
    s: 1e6,
    S: 1e6,
    ms: 1e3,
    L: 1e3,
    us: 1,
    U: 1,
  }),
);
const RAW_COUNT = [["i64", "keeps the stored count"]] as const;

export function isPeriod(
  { metadata }: { readonly metadata: ReadonlyMap<string, string> },
): boolean {
  return metadata.get("ARROW:extension:name") === "pandas.period";
}

/** pandas stores a period as a count of its kind from 1970. It reads as the time that it starts. */
export function periodDecoder(field: Field, asked: DataType | undefined): Decoder | undefined {
  const whole = field.type.typeId === ID.int && (field.type as Int).bitWidth === 64;
  if (!whole || !isPeriod(field) || ![undefined, "date", "timestamp"].includes(asked as string)) {
    return;
  }
  const note = field.metadata.get("ARROW:extension:metadata") ?? "";
  const [, unit = "", anchor] = /"freq":\s*"\d*([A-Za-z]+)(?:-([A-Z]+))?"/.exec(note) ?? [];
  if (MICROS.has(unit)) return converting(scalingDecoder(MICROS.get(unit)!), asked);
  if (unit === "ns" || unit === "N") {
    return converting(timestampDecoder({ unit: 3 } as Timestamp, asked), asked);
  }
  const firstDay = firstDayOf(unit, anchor);
  if (firstDay === undefined) {
    throw new Refusal(TypeError, "it holds periods of a kind that Lacuna lacks", RAW_COUNT);
  }
  const dates = fixedDecoder("date", (data, validity) => {
    const words = wordsOf(storageOf(data, validity)), days = new Int32Array(data.length);
    for (let row = 0; row < days.length; row++) {
      const day = days[row] = firstDay(integerAt(words, row));
      if (days[row] === day || !isPresent(validity, row)) continue;
      throw new Refusal(RangeError, "it holds a period too far off for a date", RAW_COUNT);
    }
    return days;
  });
  return converting(dates, asked);
}

/** `anchor` is the month that ends a year, or the day that ends a week. */
function firstDayOf(
  unit: string,
  anchor: string | undefined,
): ((count: number) => number) | undefined {
  if (unit === "D") return (count) => count;
  // Monday to Friday, counted from a Thursday.
  if (unit === "B") return (count) => count + 2 * Math.floor((count + 3) / 5);
  const lastDay = WEEKDAYS.indexOf(anchor ?? "SUN"), lastMonth = MONTHS.indexOf(anchor ?? "DEC");
  if (unit === "W" && lastDay >= 0) return (count) => 7 * count + lastDay - 10;
  const months = /^[YA]E?$/.test(unit) ? 12 : /^QE?$/.test(unit) ? 3 : /^ME?$/.test(unit) ? 1 : 0;
  if (months === 0 || lastMonth < 0) return undefined;
  return (count) => Date.UTC(1970, months * count + lastMonth - 11) / MILLISECONDS_PER_DAY;
}
