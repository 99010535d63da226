import { showValue } from "../../columns/show_value.ts";
import { lineAt, quoteError, show, tooLongError } from "./faults.ts";
import type { Input } from "./input.ts";
import { MAX_COLUMNS } from "./limits.ts";
import type { LooseRecord } from "./record.ts";
import type { Dialect } from "./split.ts";

export type HeadFault =
  | "empty"
  | "too long"
  | "too wide"
  | "not text"
  | "misquoted"
  | "title"
  | "commas"
  | "delimiters"
  | "trailing";

/** Why the first `records` of a file, whose places count from `from`, give no header. */
export async function headError(
  input: Input,
  fault: HeadFault,
  from: number,
  dialect: Dialect,
  [first, ...rows]: readonly LooseRecord[],
  rival?: Dialect,
): Promise<Error> {
  const start = `Cannot read ${input.label}:`;
  if (fault === "empty") return new SyntaxError(`${start} it has no header and no rows`);
  if (fault === "too long") return await tooLongError(input, dialect, from);
  if (fault === "misquoted") return await quoteError(input, dialect, from, first, []);
  const line = await lineAt(input, from + first.start, dialect);
  switch (fault) {
    case "too wide":
      return new RangeError(`${start} line ${line} has more than ${MAX_COLUMNS} columns`);
    case "not text":
      return new SyntaxError(
        `${start} line ${line} holds a zero byte. If it is text, give its encoding, such as ` +
          'encoding: "utf-16le"',
      );
    case "title":
      return new SyntaxError(
        `${start} line ${line}, ${show(first, dialect)}, could be the header or a title. Give ` +
          "skip as the number of lines above the header, even if that is 0",
      );
    case "delimiters": {
      const [one, other] = [dialect, rival!].map((it) => String.fromCharCode(it.delimiter));
      return new SyntaxError(
        `${start} line ${line}, ${show(first, dialect)}, and those below it split as evenly at ` +
          `${showValue(one)} as at ${showValue(other)}. Give delimiter`,
      );
    }
    case "commas":
      return new SyntaxError(
        `${start} below the one name on line ${line}, ${
          show(rows.find(({ fields }) => fields.length > 1)!, dialect)
        } could be one number ` +
          'or a row name and a value. Give decimal: "," for a decimal comma, decimal: "." if it ' +
          'groups digits, or delimiter: ","',
      );
    case "trailing":
      return new SyntaxError(
        `${start} the rows end in a delimiter and the header on line ${line} does not, so the ` +
          `column without a name could be the first or the last. Give skip: ${line} and header as ` +
          `an array of ${rows[0].fields.length} names`,
      );
  }
}
