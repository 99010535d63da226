import { daysOf } from "../../columns/parse_scalar.ts";

/** A moment in UTC. `micros` counts from the start of the day, and an offset may push it outside. */
export interface Moment {
  readonly days: number;
  readonly micros: number;
}

interface Fields {
  year: number;
  month: number;
  day: number;
  dayOfYear?: number;
  hour: number;
  afternoon?: boolean;
  minute: number;
  second: number;
  micros: number;
  offsetMinutes: number;
}

/** A pattern with no group of its own, and the fields that its text sets. */
type Directive = readonly [pattern: string, read: (text: string) => Partial<Fields>];

const MONTHS =
  "january february march april may june july august september october november december".split(
    " ",
  );
const WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");

function fullOrShort(names: readonly string[]): string {
  return names.map((name) => `${name}|${name.slice(0, 3)}`).join("|");
}

function readOffset(text: string): Partial<Fields> {
  const digits = text.slice(1).replace(":", "");
  const minutes = Number(digits.slice(0, 2)) * 60 + Number(digits.slice(2));
  return { offsetMinutes: text[0] === "-" ? -minutes : minutes };
}

const MONTH_NAME: Directive = [
  fullOrShort(MONTHS),
  (text) => ({ month: MONTHS.findIndex((name) => name.startsWith(text.toLowerCase())) + 1 }),
];
const WEEKDAY_NAME: Directive = [fullOrShort(WEEKDAYS), () => ({})];
const DAY: Directive = [" ?\\d\\d?", (text) => ({ day: +text })];

const DIRECTIVES: ReadonlyMap<string, Directive> = new Map<string, Directive>([
  ["%Y", ["\\d{4}", (text) => ({ year: +text })]],
  ["%y", ["\\d\\d", (text) => ({ year: +text + (+text < 69 ? 2000 : 1900) })]],
  ["%m", ["\\d\\d?", (text) => ({ month: +text })]],
  ["%b", MONTH_NAME],
  ["%B", MONTH_NAME],
  ["%d", DAY],
  ["%e", DAY],
  ["%j", ["\\d{1,3}", (text) => ({ dayOfYear: +text })]],
  ["%a", WEEKDAY_NAME],
  ["%A", WEEKDAY_NAME],
  ["%H", ["\\d\\d?", (text) => ({ hour: +text })]],
  ["%I", ["1[0-2]|0?[1-9]", (text) => ({ hour: +text })]],
  ["%p", ["[ap]m", (text) => ({ afternoon: text.toLowerCase() === "pm" })]],
  ["%M", ["\\d\\d?", (text) => ({ minute: +text })]],
  ["%S", ["\\d\\d?", (text) => ({ second: +text })]],
  ["%f", ["\\d{1,9}", (text) => ({ micros: +text.padEnd(6, "0").slice(0, 6) })]],
  ["%z", ["z|[+-](?:[01]\\d|2[0-3])(?::?[0-5]\\d)?", readOffset]],
  ["%%", ["%", () => ({})]],
]);

/**
 * Where numbers touch, only their widths tell them apart, so each must be written in full. The hour
 * of `930pm` is the exception, as the minutes after it are.
 */
const IN_FULL = new Map<string, readonly [first: string, later: string]>([
  ...["%m", "%H", "%M", "%S"].map((token) => [token, ["\\d\\d", "\\d\\d"]] as const),
  ...["%d", "%e"].map((token) => [token, [" ?\\d\\d", "[ \\d]\\d"]] as const),
  ["%j", ["\\d{3}", "\\d{3}"]],
  ["%I", ["1[0-2]|0?[1-9]", "1[0-2]|0[1-9]"]],
]);

function isNumber(token = ""): boolean {
  return /^(?:\d|%[YymdejHIMSf])$/.test(token);
}

const SHORTHANDS: ReadonlyMap<string, readonly string[]> = new Map([
  ["%F", ["%Y", "-", "%m", "-", "%d"]],
  ["%T", ["%H", ":", "%M", ":", "%S"]],
]);

const EPOCH: Readonly<Fields> = {
  year: 1970,
  month: 1,
  day: 1,
  hour: 0,
  minute: 0,
  second: 0,
  micros: 0,
  offsetMinutes: 0,
};

function dayOf({ year, month, day, dayOfYear }: Fields): number | null {
  if (dayOfYear === undefined) return daysOf(year, month, day);
  const days = daysOf(year, 1, 1)! + dayOfYear - 1;
  return dayOfYear >= 1 && days <= daysOf(year, 12, 31)! ? days : null;
}

function momentOf(fields: Fields): Moment | undefined {
  const { afternoon, minute, second } = fields;
  const days = dayOf(fields);
  const lastHour = afternoon === undefined ? 23 : 12;
  if (days === null || fields.hour > lastHour || minute > 59 || second > 59) return undefined;
  const hour = afternoon === undefined ? fields.hour : fields.hour % 12 + (afternoon ? 12 : 0);
  const seconds = (hour * 60 + minute - fields.offsetMinutes) * 60 + second;
  return { days, micros: seconds * 1e6 + fields.micros };
}

/** The directives of a format, its runs of spaces, and each other character. */
export function tokensOf(format: string): string[] {
  return (format.match(/%.?|\s+|./gs) ?? []).flatMap((token) => SHORTHANDS.get(token) ?? token);
}

/** What trimmed text in a `strptime` format matches, and the directive of each of its groups. */
export function datePattern(format: string): { pattern: RegExp; directives: string[] } {
  const directives: string[] = [], tokens = tokensOf(format);
  const pieces = tokens.map((token, i) => {
    if (token[0] !== "%") return token.trim() === "" ? "\\s+" : RegExp.escape(token);
    const directive = DIRECTIVES.get(token);
    if (directive === undefined) {
      throw new SyntaxError(
        `Cannot use the date format ${JSON.stringify(format)}: ${token} is not one of ` +
          [...DIRECTIVES.keys(), ...SHORTHANDS.keys()].join(" "),
      );
    }
    directives.push(token);
    const later = isNumber(tokens[i - 1]), touches = later || isNumber(tokens[i + 1]);
    return `(${touches && IN_FULL.get(token)?.[+later] || directive[0]})`;
  });
  const pattern = new RegExp(`^${pieces.join("").replace(/^\\s\+|\\s\+$/g, "")}$`, "i");
  return { pattern, directives };
}

/** A reader of text in a `strptime` format. Throws if the format has an unknown directive. */
export function compileDateFormat(format: string): (text: string) => Moment | undefined {
  const { pattern, directives } = datePattern(format);
  const readers = directives.map((token) => DIRECTIVES.get(token)![1]);
  return (text) => {
    const found = pattern.exec(text.trim());
    if (found === null) return undefined;
    const fields = { ...EPOCH };
    readers.forEach((read, i) => Object.assign(fields, read(found[i + 1])));
    return momentOf(fields);
  };
}
