import { type Cells, PRESENT } from "./cells.ts";
import { type Decimal, kindsOf, PHONE, typeOfKinds } from "./kinds.ts";
import type { CsvFile } from "./layout.ts";
import type { Sighting } from "./parse_block.ts";
import { plainFloat, plainInteger, plainTimestamp } from "./plain_values.ts";
import { textOf } from "./record.ts";
import type { Selected } from "./selection.ts";
import {
  DATE_STYLES,
  meansNoValue,
  SERIAL,
  type Speller,
  Style,
  STYLE_COUNT,
} from "./spellings.ts";

/** What a survey looks for the first example of. */
export type Finding =
  /** A cell that is not missing. */
  | "present"
  /** One that makes a column text unless a style, or `spreadsheet`, reads it. */
  | "loose"
  | "phone"
  | "serial"
  | "too fine"
  /** One that the style cannot read. */
  | `misfit ${Style}`
  /** One that two styles read as different values. */
  | `differs ${Style} ${Style}`
  | `unit ${string}`;

/** How a column's cells can be read. Those of blocks are merged in the order of the rows. */
export interface Survey<Place extends Sighting = Sighting> {
  /** The kinds of the values in each style. */
  readonly kinds: number[];
  readonly first: Map<Finding, Place>;
  /** How many cells are numbers and dates in any style, and how many are neither. */
  numbers: number;
  dates: number;
  others: number;
}

/** With this many more other cells than values, a block is text. */
const HOPELESS = 64;
const MOST_REMEMBERED = 2 ** 14;
const POINT = 0x2e;
/** A units row and a total row are not values. */
export const FEW_OTHERS = 2;
const DATE_WORDS = "(?:birth|start|end)?date(?:time)?|datum|fecha|dob|birthday|deadline|expiry";
/** These also label counts, as in `orders_created`, so they must be the whole name. */
const EVENTS = "born|died|joined|hired|created|updated|modified|admitted|discharged";
const DATE_NAME = new RegExp(
  `(?<![a-z])(?:${DATE_WORDS})(?![a-z])|^(?:${EVENTS})(?:[ _](?:at|on))?$`,
  "i",
);
/** The serial numbers of 1970 and 2100. R's and Stata's own numbers for days are below both. */
const USUAL_SERIALS = [25_569, 73_051];

export function emptySurvey<Place extends Sighting>(): Survey<Place> {
  const kinds = new Array<number>(STYLE_COUNT).fill(0);
  return { kinds, first: new Map(), numbers: 0, dates: 0, others: 0 };
}

/** Adds `later` to `survey`. */
export function mergeSurvey<Place extends Sighting>(
  survey: Survey<Place>,
  later: Survey,
  place: (sighting: Sighting) => Place,
): void {
  later.kinds.forEach((kinds, style) => survey.kinds[style] |= kinds);
  for (const [finding, sighting] of later.first) {
    if (!survey.first.has(finding)) survey.first.set(finding, place(sighting));
  }
  survey.numbers += later.numbers;
  survey.dates += later.dates;
  survey.others += later.others;
}

type Count = "numbers" | "dates" | "others";

/** Adds one present cell to `survey`, and says what it counts as. */
export function noteCell(
  survey: Survey,
  cell: Sighting,
  speller: Speller,
  decimal: Decimal,
): Count | undefined {
  const { text } = cell, { first, kinds } = survey, written = kindsOf(text, decimal);
  const note = (finding: Finding): unknown => first.has(finding) || first.set(finding, cell);
  note("present");
  if (typeOfKinds(written) === "string") note("loose");
  if (written & PHONE) note("phone");
  if (meansNoValue(text)) return undefined;
  const { plain, unit, tooFine } = speller.spell(text);
  if (unit !== undefined) note(`unit ${unit}`);
  if (SERIAL.test(text)) note("serial");
  if (tooFine) note("too fine");
  for (let style: Style = 0; style < STYLE_COUNT; style++) {
    const value = plain[style];
    if (value === undefined) {
      note(`misfit ${style}`);
      continue;
    }
    kinds[style] |= kindsOf(value, ".");
    for (let other: Style = 0; other < style; other++) {
      if ((plain[other] ?? value) !== value) note(`differs ${other} ${style}`);
    }
  }
  if (plain[Style.Point] ?? plain[Style.Comma]) return "numbers";
  return DATE_STYLES.some((style) => plain[style]) ? "dates" : "others";
}

/** Surveys a column of a block that begins at `from` in its file. */
export function surveyCells(cells: Cells, from: number, speller: Speller, mark: Decimal): Survey {
  const survey = emptySurvey(),
    { first } = survey,
    { bytes } = cells.data,
    { rows } = cells.records;
  const counts = new Map<string, Count | undefined>();
  // Whether the survey is such that one more plain value of each sort would teach it nothing.
  let wholes = false, floats = false, times = false;
  for (let row = 0; row < rows; row++) {
    if (cells.narrowTo(row) !== PRESENT) continue;
    const { start, end } = cells;
    if (
      (wholes && Math.abs(plainInteger(bytes, start, end)) < 2 ** 31) ||
      (floats && Math.abs(plainFloat(bytes, start, end, POINT)) < 2 ** 53)
    ) survey.numbers++;
    else if (times && !Number.isNaN(plainTimestamp(bytes, start, end))) survey.dates++;
    else {
      const text = cells.textAt(row);
      let count = counts.get(text);
      if (count === undefined && !counts.has(text)) {
        count = noteCell(survey, { offset: from + cells.startOf(row), text }, speller, mark);
        if (counts.size < MOST_REMEMBERED) counts.set(text, count);
        const formatted = speller.options.dateFormat !== undefined;
        wholes ||= first.has("unit ") && first.has(`misfit ${Style.Format}`) &&
          (first.has("serial") || DATE_STYLES.every((style) => first.has(`misfit ${style}`)));
        floats ||= wholes && mark !== "," && typeOfKinds(survey.kinds[Style.Point]) === "f64" &&
          (speller.options.decimal === "." || first.has(`misfit ${Style.Comma}`));
        times ||= !formatted && count === "dates" &&
          typeOfKinds(survey.kinds[Style.DayFirst]) === "timestamp";
      }
      if (count !== undefined) survey[count]++;
      if (survey.others > HOPELESS + survey.numbers + survey.dates && isText(survey)) {
        survey.others += rows - row - 1;
        break;
      }
    }
  }
  return survey;
}

function isText({ first }: Survey): boolean {
  for (let style: Style = 0; style < STYLE_COUNT; style++) {
    if (!first.has(`misfit ${style}`)) return false;
  }
  return true;
}

/** Whether a column of numbers is named as dates are, and begins with serial numbers of days. */
export function holdsSerials(file: CsvFile, { name, missing }: Selected): boolean {
  if (!DATE_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, " "))) return false;
  const index = file.names.indexOf(name);
  const texts = file.sample.flatMap(({ fields }) =>
    fields[index] ? textOf(fields[index], file.dialect) : []
  )
    .filter((text) => text !== "" && !missing.includes(text));
  const latest = Math.max(...texts.map((text) => parseInt(text)));
  return texts.every((text) => SERIAL.test(text)) && latest >= USUAL_SERIALS[0] &&
    latest < USUAL_SERIALS[1];
}

/** Whether the cells so far are mostly words, or include an identifier such as `02134`. */
export function isClearlyText({ numbers, dates, others, kinds }: Survey): boolean {
  return others > FEW_OTHERS + numbers + dates || typeOfKinds(kinds[Style.Point]) === "string";
}
