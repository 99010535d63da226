import { showValue } from "../../columns/show_value.ts";
import { chooseUntyped, fitting, furthest, marksOf, strayUnit } from "./choose_style.ts";
import { lineAt } from "./faults.ts";
import { typeOfKinds } from "./kinds.ts";
import type { CsvFile } from "./layout.ts";
import type { Sighting } from "./parse_block.ts";
import { parsedTypeOf, type Selected } from "./selection.ts";
import type { Settings } from "./settings.ts";
import { type Cell, doubtAdvice, surveyFiles } from "./infer_styles.ts";
import { DATE_STYLES, NUMBER_STYLES, Style } from "./spellings.ts";
import { FEW_OTHERS, holdsSerials, isClearlyText, type Survey } from "./survey.ts";

/** What a warning says of one column. */
interface Remark {
  readonly cell: Cell;
  readonly state: string;
  readonly advice: string;
}

/** What labels a row of sums. */
const TOTAL = /^(?:(?:grand |sub-?)?totals?|sum|summe|gesamt|totaal|totale)\b/i;
/** So many cells show what a column looks like. */
const TELLING_CELLS = 100, MOST_PLACES = 50;
/** So many of a long column's cells may be other than values. */
const OTHERS_SHARE = 0.1;

/** A line for each of `suspects` that was read otherwise than it looks. */
export async function columnWarnings(
  files: readonly CsvFile[],
  suspects: readonly Selected[],
  settings: Settings,
): Promise<string[]> {
  const surveys = await surveyFiles(files, suspects, settings.signal, (survey, column) => {
    const type = parsedTypeOf(column);
    if (type !== "string") {
      return survey.first.has("phone") || isDecidedFloat(survey, column) ||
        holdsSerials(files[0], column);
    }
    if (isClearlyText(survey)) return true;
    if (survey.numbers + survey.dates + survey.others < TELLING_CELLS) return false;
    return survey.others > 0 || survey.first.has("loose") && !settings.spreadsheet;
  });
  const lines: string[] = [];
  for (const [i, column] of suspects.entries()) {
    const remark = remarkOnSerials(surveys[i], column, files[0]) ??
      (parsedTypeOf(column) === "string"
        ? remarkOnText(surveys[i], column.name, settings.spreadsheet)
        : remarkOnNumbers(surveys[i], column.name));
    // Spaces that the caller keeps are meant to make text.
    if (remark === undefined || (!settings.trim && /^ | $/.test(remark.cell.text))) continue;
    const { cell: { file, offset, text }, state, advice } = remark;
    // Each line number takes a pass, which a very wide file cannot afford for every column.
    const line = lines.length < MOST_PLACES ? await lineAt(file.input, offset, file.dialect) : 0;
    const place = `${line > 0 ? `line ${line}` : "a row"}${
      files.length > 1 ? ` of ${file.input.label}` : ""
    }`;
    lines.push(
      `Column ${showValue(column.name)} ${state}: ${place} has ${showValue(text)}. ${advice}`,
    );
  }
  return lines;
}

export async function totalWarning(file: CsvFile, label: Sighting): Promise<string> {
  const line = await lineAt(file.input, label.offset, file.dialect);
  return `Line ${line}, ${showValue(label.text)}, looks like a total row, and was read as data. ` +
    "Filter it out before you add rows up";
}

export async function splitNumberWarning(file: CsvFile, number: Sighting): Promise<string> {
  const line = await lineAt(file.input, number.offset, file.dialect);
  return "The rows have one field more than the header, so the first was read as rownames, but " +
    `line ${line} has ${showValue(number.text)}. If that is one number with a decimal comma, it ` +
    'needs quotes; if not, give delimiter: ","';
}

function isDecidedFloat(survey: Survey, column: Selected): boolean {
  return parsedTypeOf(column) === "f64" && fitting(survey, NUMBER_STYLES).length === 1;
}

/** Days that a spreadsheet wrote as its own numbers for them, alone or among dates. */
function remarkOnSerials(
  survey: Survey<Cell>,
  column: Selected,
  file: CsvFile,
): Remark | undefined {
  const cell = survey.first.get("serial"), type = parsedTypeOf(column), isText = type === "string";
  const areDays = isText ? survey.dates > 0 && survey.others === 0 : holdsSerials(file, column);
  if (cell === undefined || !areDays) return undefined;
  const option = typesOption(column.name, /[.,]/.test(cell.text) ? "timestamp" : "date");
  const advice = "If that is a spreadsheet's serial number for a day, give " +
    `${file.spelling.dayZero === undefined ? "spreadsheet: true and " : ""}${option}. ` +
    `To keep it, give ${typesOption(column.name, type as string)}`;
  return { cell, state: `looks like dates but was read as ${isText ? "text" : "numbers"}`, advice };
}

function remarkOnNumbers(survey: Survey<Cell>, name: string): Remark | undefined {
  const phone = survey.first.get("phone");
  if (phone !== undefined) {
    const advice = `If these are phone numbers, give ${typesOption(name, "string")}`;
    return { cell: phone, state: "was read as numbers, without their +", advice };
  }
  const cell = survey.first.get(`differs ${Style.Point} ${Style.Comma}`);
  if (cell === undefined || fitting(survey, NUMBER_STYLES).length < 2) return undefined;
  const [mark, other] = cell.text.includes(".") ? ".," : ",.";
  const advice = `If that mark groups digits, give spreadsheet: true and decimal: "${other}"; ` +
    `if not, decimal: "${mark}"`;
  return { cell, state: "was read as fractions", advice };
}

/** Why a column that looks like dates or numbers is text; `undefined` if it looks like text. */
function remarkOnText(
  survey: Survey<Cell>,
  name: string,
  spreadsheet: boolean,
): Remark | undefined {
  const { numbers, dates, first } = survey, values = Math.max(numbers, dates);
  const others = survey.others + Math.min(numbers, dates);
  const style = furthest(survey, numbers >= dates ? NUMBER_STYLES : DATE_STYLES);
  const misfit = first.get(`misfit ${style}`), total = TOTAL.test(misfit?.text ?? "");
  const top = misfit !== undefined && misfit.rank === first.get("present")!.rank;
  const few = others <= Math.max(top || total ? FEW_OTHERS : 1, values * OTHERS_SHARE);
  if (values === 0 || !few || (others >= values && !total)) return undefined;
  if (survey.kinds[style] && typeOfKinds(survey.kinds[style]) === "string") return undefined;

  const state = `looks like ${numbers >= dates ? "numbers" : "dates"} but was read as text`;
  const keep = `To keep the text, give ${typesOption(name, "string")}`;
  const stray = strayUnit(survey), tooFine = first.get("too fine");
  const loose = spreadsheet
    ? undefined
    : first.get("loose") ?? first.get(`differs ${Style.Point} ${Style.Comma}`);
  const [cell] = [misfit, stray, tooFine, loose].filter((it) => it !== undefined)
    .sort((a, b) => a.rank - b.rank);
  if (cell === undefined) return undefined;
  let advice: string;
  if (cell === misfit) advice = misfitAdvice(cell, name, total, top);
  else if (cell === stray) advice = "That is in another unit than the numbers before it";
  else if (cell === tooFine) {
    advice = `To drop what is past microseconds, give ${typesOption(name, "timestamp")}`;
  } else {
    const choice = chooseUntyped(survey, marksOf([], "either"));
    const doubt = choice && "doubt" in choice && doubtAdvice(choice.doubt.text, choice.styles);
    advice = `To read it, give spreadsheet: true${doubt ? `, with ${doubt}` : ""}`;
  }
  return { cell, state, advice: `${advice}. ${keep}` };
}

function misfitAdvice(cell: Cell, name: string, total: boolean, top: boolean): string {
  const missing = `missing: { ${showValue(name)}: ["", "NA", ${showValue(cell.text)}] }`;
  if (total) return `If that is a total row, give ${missing} and filter the row out`;
  const units = top
    ? "If that row holds units or names, give skip to pass it and header for the names. "
    : "";
  return `${units}If it means no value, give ${missing}`;
}

function typesOption(name: string, type: string): string {
  return `types: { ${showValue(name)}: "${type}" }`;
}
