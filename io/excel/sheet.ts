import { showValue } from "../../columns/show_value.ts";
import { RichText, type Shown, type Workbook } from "./workbook.ts";
import { attribute, unescaped, visit } from "./xml.ts";
import type { Archive } from "./zip.ts";

/** What a cell holds. */
export type Kind = Shown | "string" | "bool";

/** A cell that is not empty, as CSV spells it. An error has no kind. */
export interface Cell {
  readonly column: number;
  readonly text: string;
  readonly kind?: Kind;
}

/** Excel's own limits. */
const MAX_ROWS = 2 ** 20, MAX_COLUMNS = 2 ** 14;
const DAY = 86_400_000;
/** The years 1 to 9999. Excel shows no day before 1900, but other programs do. */
const FIRST_DAY = -693_593, LAST_DAY = 2_958_465;
const [PLACE, TYPE, STYLE] = ["r", "t", "s"].map(attribute);

function spelled(serial: number, shown: Shown, { from1904, hasLeapDay }: Workbook): [string, Kind] {
  // A serial number holds a time of day to about a microsecond, and Excel shows milliseconds.
  const span = Math.round(serial * DAY);
  if (shown === "duration") return [String(span), shown];
  if (shown === "number" || !(serial >= (shown === "time" ? 0 : FIRST_DAY) && serial <= LAST_DAY)) {
    const isRounded = Number.isInteger(serial) && !Number.isSafeInteger(serial);
    return [isRounded ? serial.toExponential() : String(serial), "number"];
  }
  const isEarly = hasLeapDay && serial >= 0 && serial < 60;
  const start = from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, isEarly ? 31 : 30);
  const text = new Date(start + span).toISOString();
  if (shown === "time" && span < DAY) return [text.slice(11, 23), shown];
  return shown === "date" && span % DAY === 0 ? [text.slice(0, 10), shown] : [text, "timestamp"];
}

export function columnOf(place: string): number {
  let column = 0;
  for (let i = 0; place.charCodeAt(i) >= 0x41; i++) {
    column = 26 * column + (place.charCodeAt(i) & 31);
  }
  return column - 1;
}

/**
 * Gives `onRow` each row that holds anything, with its number from 1. It returns the place of the first
 * formula that has no saved value, if there is one.
 */
export async function readRows(
  archive: Archive,
  workbook: Workbook,
  onRow: (row: number, cells: Cell[]) => void,
): Promise<string | undefined> {
  const { part, texts, styles } = workbook, inline = new RichText();
  let row = 0, column = -1, cells: Cell[] = [], unsaved: string | undefined;
  let tag = "", value = "", isFormula = false;
  const refuse = (state: string): never => {
    throw archive.damaged(`row ${row} ${state}`);
  };

  function contentOf(type = "n"): [text: string, kind?: Kind] {
    if (type === "inlineStr") return [inline.take(), "string"];
    if (type === "str") return [unescaped(value), "string"];
    if (value === "") {
      if (isFormula) unsaved ??= PLACE(tag) ?? `row ${row}`;
      return [""];
    }
    if (type === "s") return [texts[Number(value)] ?? refuse("refers to no text"), "string"];
    if (type === "b") return [value === "1" || value === "true" ? "TRUE" : "FALSE", "bool"];
    if (type === "e") return [value];
    const shown = styles[Number(STYLE(tag) ?? 0)] ?? "number";
    if (type === "d") {
      if (!value.includes("-")) return [value.replace(/^T|Z$/g, ""), "time"];
      return [shown === "date" ? value.replace(/T00:00:00(\.0+)?Z?$/, "") : value, "timestamp"];
    }
    if (Number.isNaN(Number(value))) refuse(`has ${showValue(value)} as a number`);
    return spelled(Number(value), shown, workbook);
  }

  await visit(archive, part, {
    open(name, attributes) {
      if (name === "c") {
        const place = PLACE(attributes), next = place ? columnOf(place) : column + 1;
        if (next <= column || next >= MAX_COLUMNS) refuse("has a cell out of place");
        column = next, tag = attributes, value = "", isFormula = false;
      } else if (name === "row") {
        const next = Number(PLACE(attributes) ?? row + 1);
        if (Number.isInteger(next) && next > row && next <= MAX_ROWS) row = next;
        else refuse("is followed by a row out of place");
        column = -1;
      } else if (name === "f") isFormula = true;
      else inline.open(name);
    },
    close(name, inner) {
      if (name === "v") value = inner;
      else if (name === "c") {
        const [text, kind] = contentOf(TYPE(tag));
        if (text !== "") cells.push({ column, text, kind });
      } else if (name === "row") {
        if (cells.length > 0) onRow(row, cells);
        cells = [];
      } else inline.close(name, inner);
    },
  });
  return unsaved;
}
