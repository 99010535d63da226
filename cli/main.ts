/**
 * The `lacuna` command, which looks into data files and converts them. Run it with `--help`.
 *
 * @module
 */

import { labelOf } from "../io/source.ts";
import { host } from "../platform/host.ts";
import { terminal } from "../platform/terminal.ts";
import { type Command, parseCommand, UsageError } from "./arguments.ts";
import { convert, describe, head } from "./commands.ts";
import { doctor } from "./doctor.ts";
import { adviseOnCommandLine, HELP, VERSION } from "./help.ts";
import { clearProgress, print } from "./terminal.ts";

async function run({ name, files, flags }: Command): Promise<void> {
  switch (name) {
    case "help":
      return await print(HELP);
    case "version":
      return await print(`lacuna ${VERSION}`);
    case "describe":
      return await print(await describe(files[0], flags));
    case "head":
      return await print(await head(files[0], flags));
    case "convert":
      return await convert(files[0], files[1], flags);
    case "doctor":
      return await doctor();
  }
}

/** Runs a command line, and gives its exit code. */
async function main(args: string[]): Promise<number> {
  let command: Command | undefined;
  try {
    await run(command = parseCommand(args)).finally(clearProgress);
    return 0;
  } catch (error) {
    // The reader has all that it wants, as in `lacuna head big.csv | head -1`.
    if (host.isFault(error, "BrokenPipe")) return 0;
    const { name, message } = error as Error;
    if (name === "AbortError") return 130;
    if (error instanceof UsageError) {
      console.error(`lacuna: ${message}\nSee lacuna --help`);
      return 2;
    }
    // The system's messages do not always name the file.
    const subject = command?.files.map(labelOf).join(" to ") || command?.name;
    const said = /^Cannot /.test(message) ? adviseOnCommandLine(message) : `${subject}: ${message}`;
    console.error(`lacuna: ${said}`);
    return 1;
  }
}

if (import.meta.main) terminal.exit(await main(terminal.args));
