import { parseArgs } from "../platform/terminal.ts";

/** The command line itself is wrong. */
export class UsageError extends TypeError {}

/** The flags that are options of `readCsv` alone, under the same names. */
export const CSV_FLAGS = [
  "missing",
  "delimiter",
  "decimal",
  "header",
  "skip",
  "trim",
  "quote",
  "dateFormat",
  "encoding",
] as const;

const TEXT = { type: "string" } as const;
const OPTIONS = {
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "V" },
  rows: { type: "string", short: "n" },
  spreadsheet: { type: "boolean" },
  compression: TEXT,
  sheet: TEXT,
  from: TEXT,
  to: TEXT,
  columns: TEXT,
  types: TEXT,
  ...Object.fromEntries(CSV_FLAGS.map((name) => [name, TEXT])) as Record<CsvFlag, typeof TEXT>,
} as const;

type CsvFlag = typeof CSV_FLAGS[number];
type Flag = keyof typeof OPTIONS;
export type Flags = {
  readonly [Name in Flag]?: typeof OPTIONS[Name]["type"] extends "string" ? string : boolean;
};

const READING: readonly Flag[] = ["from", "sheet", "columns", "types", "spreadsheet", ...CSV_FLAGS];
const COMMANDS = {
  describe: { files: ["FILE"], flags: READING },
  head: { files: ["FILE"], flags: [...READING, "rows"] },
  convert: { files: ["IN", "OUT"], flags: [...READING, "to", "compression"] },
  doctor: { files: [], flags: [] },
};

export interface Command {
  readonly name: keyof typeof COMMANDS | "help" | "version";
  readonly files: readonly string[];
  readonly flags: Flags;
}

function split(args: string[]): { positionals: string[]; values: Flags } {
  try {
    const { positionals, values, tokens } = parseArgs({
      // A flag has its option's name, and that one's usual spelling works too.
      args: args.map((arg) => arg.replace(/^--date-format\b/, "--dateFormat")),
      options: OPTIONS,
      allowPositionals: true,
      tokens: true,
    });
    const names = tokens.flatMap((token) => token.kind === "option" ? [token.name] : []);
    const repeated = names.find((name, i) => names.indexOf(name) < i);
    if (repeated !== undefined) throw new Error(`--${repeated} is given twice`);
    return { positionals, values };
  } catch (error) {
    throw new UsageError((error as Error).message.replace(/\. To specify a positional.*/s, ""));
  }
}

export function parseCommand(args: string[]): Command {
  const { positionals: [given, ...files], values: flags } = split(args);
  if (flags.help || given === "help") return { name: "help", files, flags };
  if (flags.version) return { name: "version", files, flags };
  if (!Object.hasOwn(COMMANDS, given)) {
    const found = given === undefined ? "No command is given" : `There is no command "${given}"`;
    throw new UsageError(`${found}. The commands are ${Object.keys(COMMANDS).join(", ")}`);
  }
  const name = given as keyof typeof COMMANDS, takes = COMMANDS[name];
  if (files.length !== takes.files.length) {
    throw new UsageError(`Usage: lacuna ${[name, ...takes.files].join(" ")}`);
  }
  refuseFlags(
    flags,
    Object.keys(OPTIONS).filter((flag) => !takes.flags.some((f) => f === flag)),
    name,
  );
  return { name, files, flags };
}

/** Throws if any of `names` is given, since it would have no effect on `subject`. */
export function refuseFlags(flags: Flags, names: readonly string[], subject: string): void {
  const stray = names.find((name) => Object.hasOwn(flags, name));
  if (stray !== undefined) throw new UsageError(`--${stray} does not apply to ${subject}`);
}

export function wholeNumber(flag: Flag, text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new UsageError(`--${flag} takes a whole number, not "${text}"`);
}

export function choice<T extends string>(flag: Flag, text: string, choices: readonly T[]): T {
  if (choices.includes(text as T)) return text as T;
  throw new UsageError(`--${flag} takes one of ${choices.join(", ")}, not "${text}"`);
}
