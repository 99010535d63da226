import { openStream } from "../io/source.ts";
import {
  type CollectOptions,
  type CsvOptions,
  type DataFrame,
  type Frame,
  readArrow,
  readCsv,
  readExcel,
  readJson,
  readParquet,
  scanCsv,
  scanParquet,
  writeArrow,
  writeCsv,
  writeJson,
  writeParquet,
} from "../mod.ts";
import type { FileInfo } from "../platform/contract.ts";
import { host } from "../platform/host.ts";
import { terminal } from "../platform/terminal.ts";
import { choice, CSV_FLAGS, type Flags, refuseFlags, UsageError } from "./arguments.ts";
import { adviseOnCommandLine } from "./help.ts";
import { readOptions } from "./read_options.ts";
import { clearProgress, progressBar } from "./terminal.ts";

const ENDINGS = {
  csv: /\.csv(\.gz)?$/i,
  tsv: /\.tsv(\.gz)?$/i,
  parquet: /\.(parquet|pq)(\.gz)?$/i,
  arrow: /\.(arrows?|feather|ipc)(\.gz)?$/i,
  json: /\.json(\.gz)?$/i,
  jsonl: /\.(jsonl|ndjson)(\.gz)?$/i,
  xlsx: /\.xls[xm]$/i,
};
type Format = keyof typeof ENDINGS;
const FORMATS = Object.keys(ENDINGS) as Format[];
const FORMATS_BY_FLAG = { from: FORMATS, to: FORMATS.filter((format) => format !== "xlsx") };
/** The flags for CSV that say how its text is spelled. */
const SPELLING_FLAGS = ["delimiter", "decimal", "quote", "encoding"];

/** A smaller CSV file is read into memory, which takes one pass where a scan takes two. */
const LEAST_SCANNED_BYTES = 16 * 2 ** 20;
/** About how much gzip and Parquet shrink a table. */
const COMPRESSION = 4;

function formatOf(name: string, flag: "from" | "to", flags: Flags): Format | undefined {
  const given = flags[flag];
  if (given !== undefined) return choice(flag, given, FORMATS_BY_FLAG[flag]);
  const path = /^https?:/i.test(name) ? name.replace(/[?#].*/, "") : name;
  return FORMATS_BY_FLAG[flag].find((format) => ENDINGS[format].test(path));
}

export interface Input {
  readonly frame: Frame;
  /** About how much memory a streamed frame would take if it were read whole; otherwise 0. */
  readonly streamedBytes: number;
  /** The number of rows read, if they are only the file's first. */
  readonly firstRows?: number;
}

async function folderBytes(path: string): Promise<number> {
  const files = await Promise.all(
    [...host.files.readDirSync(path)].map(({ name }) => host.files.stat(`${path}/${name}`)),
  );
  return files.reduce((bytes, { size }) => bytes + size, 0);
}

/** The rows of a CSV file's first megabyte, unless they cannot be read apart from the rest. */
async function startOfCsv(path: string, options: CsvOptions): Promise<DataFrame | undefined> {
  const pieces: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const piece of await openStream(path)) {
    pieces.push(piece.slice());
    if ((size += piece.length) >= 2 ** 20) break;
  }
  const bytes = await new Blob(pieces).bytes();
  // The last line may end inside quotes. A true fault shows again when the whole file is read.
  return await readCsv(bytes.subarray(0, bytes.lastIndexOf(0x0a) + 1), options).catch(() =>
    undefined
  );
}

function isDelimited(format: Format | undefined): boolean {
  return format === "csv" || format === "tsv";
}

async function sourceOf(
  name: string,
  flags: Flags,
): Promise<{ info?: FileInfo; format: Format }> {
  // Whatever stops this, the reader says better.
  const info = name === "-" ? undefined : await host.files.stat(name).catch(() => undefined);
  return { info, format: formatOf(name, "from", flags) ?? (info?.isDirectory ? "parquet" : "csv") };
}

function targetFormat(name: string, flags: Flags): Format | undefined {
  return formatOf(name, "to", flags) ?? (name === "-" ? "csv" : undefined);
}

/** `--spreadsheet` is for each side that is CSV, and `--delimiter` for the first that is. */
export async function flagsBySide(
  from: string,
  to: string,
  flags: Flags,
): Promise<{ input: Flags; output: Flags }> {
  const { spreadsheet, delimiter: _, ...neither } = flags;
  const writes = isDelimited(targetFormat(to, flags));
  if (isDelimited((await sourceOf(from, flags)).format)) {
    return { input: flags, output: writes ? { ...neither, spreadsheet } : neither };
  }
  return { input: writes ? neither : flags, output: flags };
}

function warn(message: string): void {
  clearProgress();
  console.error(`lacuna: ${adviseOnCommandLine(message)}`);
}

/** Opens a file, a URL or `-`, of which `rows` are needed. A large file is streamed if it can be. */
export async function openInput(name: string, flags: Flags, rows = Infinity): Promise<Input> {
  const { info, format } = await sourceOf(name, flags);
  const foreign = isDelimited(format) ? [] : [...CSV_FLAGS, "spreadsheet"];
  refuseFlags(flags, format === "xlsx" ? SPELLING_FLAGS : [...foreign, "sheet"], `${format} input`);
  const source = name === "-" ? terminal.stdin() : name;
  const options = readOptions(flags), gzipped = /\.gz$/i.test(name);
  const whole = (frame: Frame): Input => ({ frame, streamedBytes: 0 });
  switch (format) {
    case "csv":
    case "tsv": {
      const bytes = info?.isFile ? info.size * (gzipped ? COMPRESSION : 1) : 0;
      const tabs = flags.from === "tsv" && { delimiter: "\t" };
      const given = { ...tabs, ...options, spreadsheet: flags.spreadsheet, onWarning: warn };
      const shown = { ...given, onProgress: progressBar("Reading") };
      if (bytes < LEAST_SCANNED_BYTES) return whole(await readCsv(source, shown));
      const start = rows < Infinity ? await startOfCsv(name, given) : undefined;
      if (start && start.rowCount > rows) return { ...whole(start), firstRows: start.rowCount };
      return { frame: await scanCsv(name, shown), streamedBytes: bytes };
    }
    case "parquet": {
      if (gzipped || !(info?.isFile || info?.isDirectory)) {
        return whole(await readParquet(source, options));
      }
      const bytes = info.isFile ? info.size : await folderBytes(name);
      return { frame: await scanParquet(name, options), streamedBytes: bytes * COMPRESSION };
    }
    case "xlsx": {
      const { spreadsheet, sheet: text } = flags;
      // A longer number is more likely a name, such as a year.
      const sheet = /^[1-9]\d?$/.test(text ?? "") ? Number(text) : text;
      return whole(await readExcel(source, { ...options, sheet, spreadsheet, onWarning: warn }));
    }
    case "arrow":
      return whole(await readArrow(source, options));
    default:
      return whole(
        await readJson(source, { ...options, ...format === "jsonl" && { lines: true } }),
      );
  }
}

/** The writer for a file or `-`. A mistake in the flags shows before anything is read. */
export function writerOf(
  name: string,
  flags: Flags,
): (frame: Frame, options: CollectOptions) => Promise<void> {
  const format = targetFormat(name, flags);
  if (format === undefined) {
    throw new UsageError(
      `The name ${name} tells no format. Give --to: ${FORMATS_BY_FLAG.to.join(", ")}`,
    );
  }
  if (!isDelimited(format)) refuseFlags(flags, ["spreadsheet"], `${format} output`);
  if (format !== "parquet") refuseFlags(flags, ["compression"], `${format} output`);
  const { spreadsheet, compression: codec = "snappy" } = flags;
  const compression = choice("compression", codec, ["none", "snappy", "gzip", "zstd"]);
  const { delimiter = format === "tsv" ? "\t" : "," } = readOptions(flags);
  const target = name === "-" ? terminal.stdout() : name;
  return (frame, options) => {
    if (isDelimited(format)) return writeCsv(frame, target, { ...options, spreadsheet, delimiter });
    if (format === "parquet") return writeParquet(frame, target, { ...options, compression });
    if (format === "arrow") return writeArrow(frame, target, options);
    return writeJson(frame, target, { ...options, lines: format === "jsonl" });
  };
}
