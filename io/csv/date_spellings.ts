import { formatScalar } from "../../columns/format_scalar.ts";
import { daysOfDate } from "../../columns/parse_scalar.ts";
import { compileDateFormat } from "../../plan/semantics/date_format.ts";

/** A date or a timestamp in ISO 8601, under each order that its numbers could be in. */
export interface SpeltDate {
  readonly orders: readonly [dayFirst?: string, monthFirst?: string, yearFirst?: string];
  /** Whether digits past the microsecond were dropped. */
  readonly tooFine: boolean;
}

const MONTHS =
  "january february march april may june july august september october november december"
    .split(" ");
const WEEKDAY = /^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? /;
const CLOCK = new RegExp(
  "(?:t|,? (?:at )?)(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,12}))?)? ?(?:([ap])\\.?m\\.?)?" +
    " ?(?:z|utc|gmt)?([+-]\\d\\d(?::?\\d\\d)?)?$",
);
const YEAR_FIRST =
  /^(\d{4})(?:[-/年]|\. ?)(\d\d?)(?:[-/月]|\. ?)(\d\d?)[日.]?$|^([12]\d{3})(\d\d)(\d\d)$/;
const NUMBERS = /^(\d\d?)([-/]|\. ?)(\d\d?)\2(\d{4}|\d\d)$/;
const DAY_THEN_NAME =
  /^(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?:of )?([a-z]{3,9})\.?,?[-/ ]?(\d{4}|\d\d)$/;
const NAME_THEN_DAY = /^([a-z]{3,9})\.?[-/ ](\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(\d{4}|\d\d)$/;
const YEAR_THEN_NAME = /^(\d{4})[-/ ]([a-z]{3,9})\.?[-/ ](\d\d?)$/;

/** Reads `14/03/2024`, `3/14/24 1:05 PM`, `14.03.2024`, `14 Mar 2024`, `March 14, 2024` and so on. */
export function spellDate(given: string): SpeltDate | undefined {
  const text = given.toLowerCase().replace(/ +/g, " ").replace(WEEKDAY, "");
  const clock = CLOCK.exec(text), time = clock === null ? "" : timeOf(clock);
  const dates = datesOf(text.slice(0, clock?.index));
  if (time === undefined || dates.every((date) => date === undefined)) return undefined;
  const [dayFirst, monthFirst, yearFirst] = dates.map((date) => date && date + time);
  return {
    orders: [dayFirst, monthFirst, yearFirst],
    tooFine: /[1-9]/.test(clock?.[4]?.slice(6) ?? ""),
  };
}

function timeOf(clock: RegExpExecArray): string | undefined {
  const [, hours, minute, second = "00", fraction, half, offset = ""] = clock;
  if (half !== undefined && +hours > 12) return undefined;
  const hour = half === undefined ? +hours : +hours % 12 + (half === "p" ? 12 : 0);
  if (hour > 23 || +minute > 59 || +second > 59) return undefined;
  const micros = fraction === undefined ? "" : `.${fraction.slice(0, 6)}`;
  return `T${twoDigits(hour)}:${minute}:${second}${micros}${offset}`;
}

function datesOf(text: string): (string | undefined)[] {
  const numbers = NUMBERS.exec(text);
  if (numbers !== null) {
    const [, first, between, second, last] = numbers;
    const short = last.length === 2, padded = first.length === 2 && second.length === 2;
    // 1.2.10 is a version.
    if (short && !padded && between === ".") return [];
    const yearFirst = short && padded ? isoDate(first, +second, last) : undefined;
    return [isoDate(last, +second, first), isoDate(last, +first, second), yearFirst];
  }
  let date: string | undefined, found: RegExpExecArray | null;
  if ((found = YEAR_FIRST.exec(text))) {
    const [year, month, day] = found.slice(found[1] === undefined ? 4 : 1);
    date = isoDate(year, +month, day);
  } else if ((found = DAY_THEN_NAME.exec(text))) {
    date = isoDate(found[3], monthOf(found[2]), found[1]);
  } else if ((found = NAME_THEN_DAY.exec(text))) {
    date = isoDate(found[3], monthOf(found[1]), found[2]);
  } else if ((found = YEAR_THEN_NAME.exec(text))) {
    date = isoDate(found[1], monthOf(found[2]), found[3]);
  }
  return [date, date, date];
}

function monthOf(name: string): number {
  return MONTHS.findIndex((month) => month.startsWith(name)) + 1;
}

/** A year of two digits lies from 1969 to 2068, as under `%y`. */
function isoDate(year: string, month: number, day: string): string | undefined {
  const full = year.length === 2 ? (+year < 69 ? "20" : "19") + year : year;
  if (daysOfDate(+full, month, +day) === undefined) return undefined;
  return `${full}-${twoDigits(month)}-${twoDigits(+day)}`;
}

function twoDigits(value: number): string {
  return String(value).padStart(2, "0");
}

/** Spells text that is in a `strptime` format in ISO 8601. */
export function formatSpeller(format: string): (text: string) => string | undefined {
  const read = compileDateFormat(format), timed = /%[HIMSTfz]/.test(format);
  return (text) => {
    const moment = read(text);
    if (moment === undefined) return undefined;
    if (!timed) return formatScalar(moment.days, "date");
    return formatScalar(BigInt(moment.days) * 86_400_000_000n + BigInt(moment.micros), "timestamp");
  };
}

/** The place in {@link SpeltDate.orders} that a format speaks for, if it does for any. */
export function orderOfFormat(format: string): number | undefined {
  const fields = format.match(/%[demyYF]/g)?.join("").replaceAll("%", "").replace("e", "d") ?? "";
  const order = [/^dm/, /^md/, /^ymd/].findIndex((start) => start.test(fields));
  return order < 0 ? undefined : order;
}
