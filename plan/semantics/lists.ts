import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData, TextData } from "../../columns/column_data.ts";
import { columnOfValues } from "../../columns/from_values.ts";
import { stringReader } from "../../columns/text/encodings.ts";
import type { CallExpr } from "../expr.ts";
import type { ListOp, Op } from "../operators.ts";
import { forHost } from "../pattern/code_points.ts";
import { split } from "./text.ts";

const LIST_OPS: Readonly<Record<ListOp, true>> = {
  listLength: true,
  elementAt: true,
  anyElement: true,
  dropMissing: true,
  eachElement: true,
  joinText: true,
  split: true,
  extractAll: true,
};

export function isListOp(op: Op): op is ListOp {
  return Object.hasOwn(LIST_OPS, op);
}

/** What `split` or `extractAll` gives for each row of its operands, by way of strings. */
export function partsOfStrings(
  { type, options }: CallExpr,
  args: readonly ColumnData[],
): ColumnData {
  const [text, separator] = (args as TextData[]).map((arg) => stringReader(arg));
  const pattern = options.pattern && forHost(options.pattern, "g");
  const lists = Array.from({ length: args[0].length }, (_, row) => {
    if (!args.every(({ validity }) => isPresent(validity, row))) return null;
    return pattern ? text(row).match(pattern) ?? [] : split(text(row), separator(row));
  });
  return columnOfValues(lists, type);
}
