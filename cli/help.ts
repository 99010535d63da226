import { CSV_FLAGS } from "./arguments.ts";

/** That of deno.json, which a published package does not carry. A test keeps the two alike. */
export const VERSION = "0.1.0";

export const HELP = `Usage: lacuna COMMAND [OPTIONS]

  describe FILE    Each column's type, missing and distinct values, mean, sd and quartiles
  head FILE        The first rows
  convert IN OUT   Writes a file in another format
  doctor           The GPU adapter, its profile and limits, and how to get one working
  --version        The version of Lacuna

A file is a path, or - for standard input or output. Input may also be a URL, or a folder of Parquet
files. The name gives the format: .csv, .tsv, .parquet, .arrow, .feather, .json or .jsonl, then
perhaps .gz; or for input .xlsx. Any other input is read as CSV.

Input:
  --from FORMAT       csv, tsv, parquet, arrow, json, jsonl or xlsx
  --sheet NAME        For .xlsx: a sheet by name, or by number from 1 to 99 (the first)
  --columns A,B       Only these columns, in this order
  --types A=T,B=T     Types for some columns, as in zip=string,day=date
  -n, --rows N        How many rows head shows (10)

CSV input, and .xlsx but for --delimiter, --decimal, --quote and --encoding:
  --missing A,B       The texts that mean no value (,NA: an empty field and NA)
  --delimiter C       One character, or tab
  --decimal C         . or ,
  --header A,B        Names for a file that has no header, or false to number its columns
  --skip N            Lines above the table
  --trim false        Keeps the spaces round fields
  --quote false       Takes a quote for a character like any other
  --spreadsheet       Reads 14/03/2024, 1,072.25 and n/a as a spreadsheet shows them
  --dateFormat F      How dates are written, as in %d/%m/%Y
  --encoding LABEL    Such as windows-1252 or utf-16le (utf-8)

A list may be JSON instead: --columns '["a,b"]', --missing '{"age": ["-99"]}'.

Output of convert:
  --to FORMAT         As --from, but not xlsx
  --compression NAME  For Parquet: none, snappy, gzip or zstd (snappy)
  --spreadsheet       For CSV: text that a spreadsheet would run as a formula stays text
  --delimiter C       For CSV, if the input is not CSV

Exit code: 0 done, 1 failed, 2 wrong usage, 130 interrupted.`;

// An option's name, where it is not the plain word of "the header" or "3 columns".
const OPTION_NAMED = new RegExp(
  `(?<!\\b(?:the|a|no|two|same|unclosed|closing|not|A|\\d+) )\\b(?:${
    [...CSV_FLAGS, "columns", "types", "spreadsheet"].join("|")
  })\\b`,
  "g",
);

/** A library's message, with its advice in the command's terms. */
export function adviseOnCommandLine(message: string): string {
  const reworded = message
    .replace(
      /(?<=[Uu]se )read(Csv|Parquet|Arrow|Json)\b/,
      (_, name) => `--from ${name.toLowerCase()}`,
    )
    .replace(
      /(?<=Use )write(Csv|Parquet|Arrow|Json)\b/,
      (_, name) => `--to ${name.toLowerCase()}`,
    )
    .replace(/(?<=[Uu]se )readExcel\b/, "--from xlsx")
    .replace("`lines: true`", "--from jsonl");
  const ownWords = reworded.slice(reworded.indexOf(": ")).replace(/"(?:[^"\\]|\\.)*"/g, "");
  const flags = [...new Set(ownWords.match(OPTION_NAMED))].map((name) => `--${name}`);
  return flags.length === 0 ? reworded : `${reworded}\nSee ${flags.join(", ")} in lacuna --help`;
}
