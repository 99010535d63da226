import { isScalar, type ScalarType } from "../../columns/types.ts";
import { blocksOf } from "./blocks.ts";
import {
  type Choice,
  chooseTyped,
  chooseUntyped,
  fitting,
  marksOf,
  strayUnit,
  stylesOfType,
} from "./choose_style.ts";
import { valueError } from "./faults.ts";
import { COMMA, PHONE, ROW_NAMES } from "./kinds.ts";
import type { CsvFile } from "./layout.ts";
import type { Sighting } from "./parse_block.ts";
import { divisionOf, startParsers } from "./parsers.ts";
import type { Selected } from "./selection.ts";
import type { Settings } from "./settings.ts";
import { Style } from "./spellings.ts";
import { emptySurvey, mergeSurvey, type Survey } from "./survey.ts";

/** A cell of one of several files. `rank` orders them all. */
export interface Cell extends Sighting {
  readonly file: CsvFile;
  readonly rank: number;
}

/** Surveys `columns` from the first row, until `enough` holds for each or the files end. */
export async function surveyFiles(
  files: readonly CsvFile[],
  columns: readonly Selected[],
  signal: AbortSignal | undefined,
  enough: (survey: Survey<Cell>, column: Selected) => boolean = () => false,
): Promise<Survey<Cell>[]> {
  const surveys = columns.map(() => emptySurvey<Cell>());
  const division = divisionOf(files, columns.length), { blockBytes } = division;
  using parsers = await startParsers(division);
  const parse = parsers.parse.bind(parsers);
  const budget = { rows: 0, bytes: 0 };
  const pass = { blockBytes, ahead: parsers.ahead, budget, parse, signal, survey: true };
  const copies = columns.map((column) => ({ ...column, type: undefined, kinds: 0, keep: false }));
  let before = 0;
  for await (const { file, start, end, columns: parts } of blocksOf(files, copies, pass)) {
    const place = (cell: Sighting): Cell => ({ ...cell, file, rank: before + cell.offset - start });
    parts.forEach((part, i) => mergeSurvey(surveys[i], part.survey!, place));
    before += end - start;
    if (surveys.every((survey, i) => enough(survey, columns[i]))) break;
  }
  return surveys;
}

/**
 * Reads the files once to give a style to each column that needs one, and with it a type. Returns
 * `columns` less those that a spreadsheet would not show.
 */
export async function inferStyles(
  files: readonly CsvFile[],
  columns: readonly Selected[],
  settings: Settings,
): Promise<Selected[]> {
  const { spreadsheet, dateFormat } = settings;
  const open = columns.filter(({ type }) =>
    type === undefined
      ? spreadsheet || dateFormat !== undefined
      : isScalar(type) && stylesOfType(type).length > 0
  );
  if (open.length === 0) return [...columns];
  const surveys = await surveyFiles(files, open, settings.signal);
  // Files that differ in their delimiter need not agree on their marks.
  const alike = files.every(({ decimal }) => decimal === files[0].decimal);
  const marks = alike
    ? marksOf(surveys, files[0].decimal)
    : { usual: "either", point: true, comma: true } as const;
  const hidden = new Set<Selected>();
  for (const [i, column] of open.entries()) {
    const survey = surveys[i], type = column.type as ScalarType | undefined;
    let choice: Choice<Cell> | undefined;
    if (type !== undefined) {
      choice = chooseTyped(survey, type, marks);
      const stray = strayUnit(survey), problem = "in another unit than the numbers before it";
      if (stray) throw await valueError(stray.file, column.name, stray, problem);
      // Plain values that mix decimal marks are in no one style, and need none.
      const mixed = fitting(survey, stylesOfType(type)).length === 0 && !survey.first.has("loose");
      if (mixed && dateFormat === undefined) continue;
    } else if (!survey.first.has("present")) {
      const unnamed = files.every((file) => file.unnamed.has(column.name));
      if (spreadsheet && unnamed && settings.columns === undefined) hidden.add(column);
    } else if (!(column.kinds & ROW_NAMES)) {
      if (spreadsheet || fitting(survey, [Style.Format]).length > 0) {
        choice = chooseUntyped(survey, marks);
      }
    }
    if (choice === undefined) continue;
    if ("doubt" in choice) throw await doubtError(column.name, choice.doubt, choice.styles);
    const torn = survey.first.get(`differs ${Style.Point} ${Style.Comma}`);
    if (!alike && torn && choice.style <= Style.Comma) {
      throw await doubtError(column.name, torn, [Style.Point]);
    }
    const commas = choice.style === Style.Comma;
    const phones = type === undefined && survey.first.has("phone");
    column.type = choice.type;
    column.style = choice.style;
    column.kinds = (commas ? COMMA : 0) | (phones ? PHONE : 0);
    column.misleading = commas && torn?.text.includes(".") ? torn : undefined;
  }
  return columns.filter((column) => !hidden.has(column));
}

/** Throws if rows that were read before `columns` had their styles may have other values now. */
export async function checkNotMisled(columns: readonly Selected[]): Promise<void> {
  for (const { name, misleading } of columns) {
    if (misleading === undefined) continue;
    const problem = 'whose point groups digits, as only a later row shows. Give decimal: ","';
    throw await valueError(misleading.file, name, misleading, problem);
  }
}

/** The options that would read `text` in each of `styles`. */
export function doubtAdvice(text: string, styles: readonly Style[]): string {
  if (styles[0] === Style.Point) return 'decimal: "." or decimal: ","';
  const [, between, year] = /\d([-/]|\. ?)\d+\1(\d+)/.exec(text.normalize("NFKC")) ?? ["", "/", ""];
  const y = year.length === 2 ? "%y" : "%Y";
  const orders = [["%d", "%m", y], ["%m", "%d", y], [y, "%m", "%d"]];
  return styles.map((style) => `dateFormat: "${orders[style - Style.DayFirst].join(between)}"`)
    .join(" or ");
}

function doubtError(name: string, cell: Cell, styles: readonly Style[]): Promise<TypeError> {
  const what = styles[0] === Style.Point
    ? "whose mark could be a decimal one or could group digits"
    : "which could be more than one date";
  const problem = `${what}. Give ${doubtAdvice(cell.text, styles)}, or keep it as text with types`;
  return valueError(cell.file, name, cell, problem);
}
