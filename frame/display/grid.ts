import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData, Table } from "../../columns/column_data.ts";
import { formatScalar } from "../../columns/format_scalar.ts";
import { listStart } from "../../columns/lists.ts";
import { scalarAt } from "../../columns/scalars.ts";
import { escapeControls } from "../../columns/show_value.ts";
import { bytesOfText } from "../../columns/text_types.ts";
import { formatType, isFloat, isNumber } from "../../columns/types.ts";
import { checkOptions, checkWhole } from "../../plan/typing/arguments.ts";
import { host } from "../../platform/host.ts";

// The cells that a printed table shows, as text that is safe for a terminal.

/** A frame of up to `WHOLE_ROWS` is shown whole, and a longer one as a glimpse of its two ends. */
const WHOLE_ROWS = 40, GLIMPSE_ROWS = 15;
export const MAX_COLUMNS = 40;
const MAX_CHARACTERS = 48;
const MAX_PARTS = 12;
const DIGITS = 7;

/** How much of a frame to show. `Infinity` shows all. */
export interface DisplayOptions {
  /** The most rows. Of a longer frame, the first and the last ones are shown. */
  readonly rows?: number;
  /** The most columns; 40 by default. */
  readonly columns?: number;
}

export interface GridColumn {
  readonly name: string;
  readonly type: string;
  readonly numeric: boolean;
  /** `null` is a missing value. */
  readonly cells: readonly (string | null)[];
}

export interface Grid {
  readonly title: string;
  readonly columns: readonly GridColumn[];
  /** What to say of the columns that are left out, if any are. */
  readonly footer?: string;
}

export function counted(count: number, noun: string): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Text of any length and content, as one short line. */
export function shown(text: string): string {
  const characters = [...escapeControls(text.slice(0, 2 * MAX_CHARACTERS + 2))];
  if (characters.length <= MAX_CHARACTERS) return characters.join("");
  return `${characters.slice(0, MAX_CHARACTERS - 1).join("")}…`;
}

function floatText(value: number): string {
  const size = Math.abs(value);
  if (Number.isSafeInteger(value)) return String(value);
  // Rounding never changes the digits before the point.
  if (size >= 1e5 && size < 1e15) return String(Number(value.toFixed(2)));
  const rounded = Number(value.toPrecision(DIGITS));
  return size >= 1e15 ? rounded.toExponential() : String(rounded);
}

/** As `1d 2h 30.5s`. */
function durationText(micros: bigint): string {
  const size = micros < 0n ? -micros : micros, minutes = size / 60_000_000n;
  const counts = [
    minutes / 1440n,
    minutes / 60n % 24n,
    minutes % 60n,
    Number(size % 60_000_000n) / 1e6,
  ];
  const parts = counts.flatMap((count, i) => count > 0 ? `${count}${"dhms"[i]}` : []);
  return (micros < 0n ? "-" : "") + (parts.join(" ") || "0s");
}

function hexText(bytes: string): string {
  return `0x${host.toHex(bytesOfText(bytes.slice(0, MAX_CHARACTERS)))}`;
}

function valueText(data: ColumnData, row: number, budget: { parts: number }): string {
  if (budget.parts-- <= 0) return "…";
  if (!isPresent(data.validity, row)) return "null";
  switch (data.kind) {
    case "text":
      if (data.type === "binary") return hexText(scalarAt(data, row) as string);
      return JSON.stringify((scalarAt(data, row) as string).slice(0, 2 * MAX_CHARACTERS));
    case "fixed": {
      const value = scalarAt(data, row)!;
      if (data.type === "duration") return durationText(value as bigint);
      return isFloat(data.type) ? floatText(value as number) : formatScalar(value, data.type);
    }
    case "struct": {
      const fields = Object.keys(data.type.struct).slice(0, MAX_PARTS)
        .map((name, i) => `${name}: ${valueText(data.fields[i], row, budget)}`);
      return `{${fields.join(", ")}}`;
    }
    case "union": {
      const member = data.members[data.tags[row]];
      const tag = Object.keys(data.type.union)[data.tags[row]];
      const text = valueText(member, data.offsets[row], budget);
      return member.kind === "struct" ? `${tag} ${text}` : `${tag}(${text})`;
    }
    case "list": {
      const end = listStart(data, row + 1), elements: string[] = [];
      for (let i = listStart(data, row); i < end && elements.at(-1) !== "…"; i++) {
        elements.push(valueText(data.elements, i, budget));
      }
      return `[${elements.join(", ")}]`;
    }
  }
}

function cellText(data: ColumnData, row: number): string | null {
  if (!isPresent(data.validity, row)) return null;
  const text = data.kind === "text" && data.type !== "binary" && scalarAt(data, row) as string;
  // Text is bare, unless that would hide spaces or look like a missing value.
  if (text && text !== "null" && text.trim() === text) return shown(text);
  return shown(valueText(data, row, { parts: MAX_PARTS }));
}

/** The rows to show, with -1 where some are left out. */
function shownRows(rowCount: number, most: number): number[] {
  const range = (from: number, length: number): number[] =>
    Array.from({ length }, (_, i) => from + i);
  if (rowCount <= most) return range(0, rowCount);
  const tail = Math.floor(most / 3);
  return [...range(0, most - tail), -1, ...range(rowCount - tail, tail)];
}

export function gridOf(kind: string, { rowCount, columns }: Table, options?: DisplayOptions): Grid {
  const action = "show the frame";
  const given = checkOptions(action, options, ["rows", "columns"]);
  const usualRows = rowCount <= WHOLE_ROWS ? WHOLE_ROWS : GLIMPSE_ROWS;
  const rows = shownRows(
    rowCount,
    checkWhole(action, "rows", given.rows ?? usualRows, 0, Infinity),
  );
  const width = checkWhole(action, "columns", given.columns ?? MAX_COLUMNS, 0, Infinity);
  const size = kind === "Column"
    ? counted(rowCount, "value")
    : `${counted(rowCount, "row")} × ${counted(columns.size, "column")}`;
  return {
    title: `${kind}: ${size}`,
    columns: Array.from(columns.entries().take(width), ([name, data]) => ({
      name: shown(name),
      type: shown(formatType(data.type)),
      numeric: isNumber(data.type) || data.type === "duration",
      cells: rows.map((row) => row < 0 ? "…" : cellText(data, row)),
    })),
    footer: moreColumns(columns.size - width),
  };
}

/** The last line for a frame of which `count` columns are left out, if any are. */
export function moreColumns(count: number): string | undefined {
  return count > 0 ? `… and ${counted(count, "more column")}` : undefined;
}
