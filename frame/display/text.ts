import type { Table } from "../../columns/column_data.ts";
import { formatType } from "../../columns/types.ts";
import type { Schema } from "../../plan/plan.ts";
import { host } from "../../platform/host.ts";
import {
  type DisplayOptions,
  type GridColumn,
  gridOf,
  MAX_COLUMNS,
  moreColumns,
  shown,
} from "./grid.ts";

const GAP = "  ";
/** The width of a table that goes to a file or a pipe. */
const DEFAULT_WIDTH = 160;

let segmenter: Intl.Segmenter | undefined;

/** Unicode's East Asian Wide and Fullwidth blocks. */
const WIDE =
  /^[\u1100-\u115f\u2e80-\u303e\u3041-\u4dbf\u4e00-\ua4cf\ua960-\ua97f\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{1b000}-\u{1b2ff}\u{20000}-\u{3fffd}]/u;

/**
 * The number of terminal cells that a line of text takes. Printing cannot wait for an import, and
 * loading even the smallest library for this adds a tenth to every script's start-up.
 */
function widthOf(text: string): number {
  if (/^[ -~…]*$/.test(text)) return text.length;
  let width = 0;
  for (const { segment } of (segmenter ??= new Intl.Segmenter()).segment(text)) {
    if (/^[\p{Mn}\p{Me}\p{Cf}]+$/u.test(segment)) continue;
    const isPicture = /^\p{Emoji_Presentation}|\ufe0f/u.test(segment);
    width += isPicture || WIDE.test(segment) ? 2 : 1;
  }
  return width;
}

function largest(numbers: readonly number[]): number {
  return numbers.reduce((a, b) => Math.max(a, b), 0);
}

function pad(lines: readonly string[], right: boolean): string[] {
  const widths = lines.map(widthOf), width = largest(widths);
  return lines.map((line, i) => {
    const space = " ".repeat(width - widths[i]);
    return right ? space + line : line + space;
  });
}

/** Pads numbers on the right, so that their decimal points line up. */
function alignPoints(cells: readonly string[]): string[] {
  const tails = cells.map((cell) => /^-?\d+(\.\d+)?$/.exec(cell)?.[1]?.length ?? 0);
  const longest = largest(tails);
  return cells.map((cell, i) =>
    /^-?[\d.]+$/.test(cell) ? cell + " ".repeat(longest - tails[i]) : cell
  );
}

function linesOf({ name, type, numeric, cells }: GridColumn): string[] {
  const texts = cells.map((cell) => cell ?? "null");
  const lines = pad([name, type, ...numeric ? alignPoints(texts) : texts], numeric);
  return lines.toSpliced(2, 0, "─".repeat(widthOf(lines[1])));
}

/** An aligned table. Columns that do not fit across the terminal continue in a block below. */
export function tableText(kind: string, table: Table, options?: DisplayOptions): string {
  const { title, columns, footer } = gridOf(kind, table, options);
  const room = host.terminalWidth() || DEFAULT_WIDTH;
  const blocks: string[][] = [];
  let used = Infinity;
  for (const lines of columns.map(linesOf)) {
    const width = lines[2].length;
    used += GAP.length + width;
    if (used <= room) {
      blocks.push(blocks.pop()!.map((line, i) => line + GAP + lines[i]));
    } else {
      blocks.push(lines);
      used = width;
    }
  }
  const body = blocks.map((block) => block.map((line) => line.trimEnd()).join("\n")).join("\n\n");
  return [title, body, footer].filter(Boolean).join("\n");
}

/** A title, then a line for each column. */
export function describeSchema(title: string, schema: Schema): string {
  const fields = schema.slice(0, MAX_COLUMNS);
  const names = pad(fields.map(({ name }) => shown(name)), false);
  const lines = fields.map(({ type }, i) => `  ${names[i]}${GAP}${shown(formatType(type))}`);
  return [title, ...lines, moreColumns(schema.length - fields.length)].filter(Boolean).join("\n");
}
