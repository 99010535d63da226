import { type FixedType, formatType } from "../../columns/types.ts";
import { stylesOfType } from "./choose_style.ts";
import { valueError } from "./faults.ts";
import type { CsvFile } from "./layout.ts";
import type { Sighting } from "./parse_block.ts";
import type { Selected } from "./selection.ts";
import { meansNoValue, SERIAL, Speller, UnknownStyle } from "./spellings.ts";

/** Says that `cell` is not of its column's type. It is an `UnknownStyle` if a style may read it. */
export async function typeError(file: CsvFile, column: Selected, cell: Sighting): Promise<Error> {
  const type = column.type as FixedType, speller = new Speller(file.spelling);
  const spelt = stylesOfType(type).some((it) => speller.parse(cell.text, it, type) !== undefined);
  const dated = type === "date" || type === "timestamp";
  let advice = "If it means no value, list it in missing";
  if (meansNoValue(cell.text)) advice += ", or give spreadsheet: true";
  else if (spelt) advice = `Check ${dated ? "dateFormat" : "decimal"}, and the other rows`;
  else if (dated && SERIAL.test(cell.text)) {
    advice = file.spelling.dayZero === undefined
      ? "If it is a spreadsheet's serial number for a day, give spreadsheet: true"
      : "If it is the serial number of a day and a time, ask for a timestamp";
  } else if (dated && /\d/.test(cell.text)) advice += "; if it is a date, give dateFormat";
  const problem = `which is not ${formatType(type)}. ${advice}`;
  const error = await valueError(file, column.name, cell, problem);
  return spelt && column.style === undefined ? new UnknownStyle(error.message) : error;
}
