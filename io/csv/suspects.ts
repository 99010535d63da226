import { isNumber } from "../../columns/types.ts";
import { markAt } from "../signature.ts";
import { tailOf } from "./input.ts";
import { COMMA, GROUPING_POINT, PHONE, POINT, ROW_NAMES } from "./kinds.ts";
import type { CsvFile } from "./layout.ts";
import type { Sighting } from "./parse_block.ts";
import { textOf } from "./record.ts";
import { parsedTypeOf, type Selected } from "./selection.ts";
import type { Settings } from "./settings.ts";
import { Speller } from "./spellings.ts";
import { emptySurvey, holdsSerials, isClearlyText, noteCell } from "./survey.ts";

/** The labels of a row of sums that are seldom a value too. */
const SURE_TOTAL =
  "(?:(?:grand )?totals?(?: result)?|summe|gesamt(?:summe|ergebnis)?|totaal|totale):?";

/**
 * Gives the one warning for columns that were read otherwise than they look. Call it once their
 * `kinds` are final. It reads the files again only for a column that their first rows leave in doubt.
 */
export async function warnOfColumns(
  files: readonly CsvFile[],
  columns: readonly Selected[],
  settings: Settings,
): Promise<void> {
  const suspects = suspectsOf(files, columns, settings), total = totalRowOf(files[0], columns);
  const { splitNumber } = files[0];
  if (suspects.length === 0 && !total && !splitNumber) return;
  const { columnWarnings, splitNumberWarning, totalWarning } = await import("./warnings.ts");
  const lines = suspects.length > 0 ? await columnWarnings(files, suspects, settings) : [];
  if (total !== undefined && !lines.some((line) => line.includes("total row"))) {
    lines.push(await totalWarning(files[0], total));
  }
  if (splitNumber) lines.unshift(await splitNumberWarning(files[0], splitNumber));
  const others = files.length > 1 ? ` and ${files.length - 1} more` : "";
  if (lines.length === 0) return;
  settings.onWarning(`In ${files[0].input.label}${others}:\n  ${lines.join("\n  ")}`);
}

/** The columns that may deserve a warning, by their kinds and the first rows of the first file. */
function suspectsOf(
  files: readonly CsvFile[],
  columns: readonly Selected[],
  settings: Settings,
): Selected[] {
  const file = { ...files[0], sampledWhole: files[0].sampledWhole && files.length === 1 };
  const points = columns.some((it) => parsedTypeOf(it) === "f64" && it.kinds & POINT);
  const indices = new Map(file.names.map((name, index) => [name, index]));
  const speller = new Speller(file.spelling);
  return columns.filter((column) => {
    const { kinds, name } = column, type = parsedTypeOf(column);
    if (column.type !== undefined && column.style === undefined) return false;
    if (type !== "string") {
      if (kinds & PHONE) return true;
      const isOpen = !settings.types.has(name) && settings.schema === undefined;
      if (isOpen && isNumber(type ?? "bool") && holdsSerials(file, column)) return true;
      if (type !== "f64" || column.style !== undefined) return false;
      return points ? (kinds & COMMA) !== 0 : (kinds & GROUPING_POINT) !== 0;
    }
    return !(kinds & ROW_NAMES) && mayBeValues(file, indices.get(name)!, column, speller);
  });
}

/** The label of a last row of totals, in a column that is text anyway. */
function totalRowOf(file: CsvFile, columns: readonly Selected[]): Sighting | undefined {
  const { input, dialect, start, names, stated } = file;
  const tail = columns.some((it) => isNumber(parsedTypeOf(it) ?? "bool")) && tailOf(input);
  if (!tail) return;
  const from = Math.max(start, tail.from), bytes = tail.bytes.subarray(from - tail.from);
  const text = markAt(bytes, 0, bytes.length);
  const mark = RegExp.escape(String.fromCharCode(dialect.delimiter));
  const label = new RegExp(`^(${mark}*)"?(${SURE_TOTAL})"?${mark}.*`, "gim");
  const found = [...text.matchAll(label)], [last] = found;
  // A word that labels other rows too is a category.
  if (found.length !== 1 || last.index === 0) return;
  if (/\w/.test(text.slice(last.index + last[0].length))) return;
  const column = columns.find(({ name }) => name === names[last[1].length]);
  const isOpen = column?.type === undefined || stated?.has(column.name);
  return isOpen ? { offset: from + last.index, text: last[2] } : undefined;
}

function mayBeValues(file: CsvFile, index: number, column: Selected, speller: Speller): boolean {
  const survey = emptySurvey();
  for (const { fields } of file.sample) {
    const text = fields[index] === undefined ? "" : textOf(fields[index], file.dialect);
    if (text === "" || column.missing.includes(text)) continue;
    const count = noteCell(survey, { offset: 0, text }, speller, file.decimal);
    if (count !== undefined) survey[count]++;
    if (isClearlyText(survey)) return false;
  }
  // A short file has been seen whole.
  return survey.numbers + survey.dates > 0 || !file.sampledWhole;
}
