import type { CsvOptions } from "../frame/csv.ts";
import { choice, type Flags, UsageError, wholeNumber } from "./arguments.ts";

/** Items between commas, or JSON for what commas cannot say. */
function listOrJson(flag: string, text: string, ofItems: (items: string[]) => unknown): unknown {
  if (!/^[[{]/.test(text)) return ofItems(text.split(","));
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(`--${flag} begins as JSON does, but: ${(error as Error).message}`);
  }
}

function typeEntry(item: string): [name: string, type: string] {
  const at = item.lastIndexOf("=");
  if (at < 0) throw new UsageError(`--types takes NAME=TYPE, as in zip=string, not "${item}"`);
  return [item.slice(0, at), item.slice(at + 1)];
}

const list = (flag: string, text: string): unknown => listOrJson(flag, text, (items) => items);

const VALUES: Record<string, (text: string) => unknown> = {
  columns: (text) => list("columns", text),
  types: (text) => listOrJson("types", text, (items) => Object.fromEntries(items.map(typeEntry))),
  missing: (text) => list("missing", text),
  delimiter: (text) => text === "tab" || text === "\\t" ? "\t" : text,
  decimal: (text) => choice("decimal", text, [".", ","]),
  header: (text) => text === "true" || text === "false" ? text === "true" : list("header", text),
  skip: (text) => wholeNumber("skip", text),
  trim: (text) => choice("trim", text, ["true", "false"]) === "true",
  quote: (text) => choice("quote", text, ["true", "false"]) === "true",
  dateFormat: (text) => text,
  encoding: (text) => text,
};

/** The reader's options that the flags give. The reader checks the rest of their form. */
export function readOptions(flags: Flags): Omit<CsvOptions, "schema"> {
  const given = Object.entries(flags).filter(([name]) => Object.hasOwn(VALUES, name));
  return Object.fromEntries(given.map(([name, text]) => [name, VALUES[name](text as string)]));
}
