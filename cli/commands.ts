import { DataFrame } from "../mod.ts";
import { terminal } from "../platform/terminal.ts";
import { type Flags, wholeNumber } from "./arguments.ts";
import { flagsBySide, openInput, writerOf } from "./files.ts";
import { clearProgress, progressBar } from "./terminal.ts";

const WHOLE = { rows: Infinity, columns: Infinity };

export async function head(name: string, flags: Flags): Promise<string> {
  const rows = wholeNumber("rows", flags.rows ?? "10");
  const { frame, firstRows } = await openInput(name, flags, rows);
  const table = withoutTitle(await frame.head(rows).collect());
  return firstRows === undefined ? table : `${table}\nThe types fit the first ${firstRows} rows.`;
}

/** Quartiles need whole columns, so a large file is read about `bytesPerPass` of them at a time. */
export async function describe(
  name: string,
  flags: Flags,
  bytesPerPass = 2 ** 28,
): Promise<string> {
  const { frame, streamedBytes } = await openInput(name, flags);
  const names = frame.columnNames;
  if (frame instanceof DataFrame || names.length === 0) {
    return withoutTitle(await frame.describe().collect());
  }
  const width = Math.max(1, Math.floor(names.length * bytesPerPass / streamedBytes));
  const summaries: DataFrame[] = [];
  for (let from = 0; from < names.length; from += width) {
    const to = Math.min(from + width, names.length);
    const onProgress = progressBar(`Columns ${from + 1}-${to} of ${names.length}`);
    const columns = await frame.select(...names.slice(from, to)).collect({ onProgress });
    summaries.push(await columns.describe().collect());
  }
  return withoutTitle(await summaries[0].concat(...summaries.slice(1)).collect());
}

/** The title would give the size of the result, where one expects the file's. */
function withoutTitle(frame: DataFrame): string {
  return frame.toString(WHOLE).replace(/.*\n?/, "");
}

export async function convert(from: string, to: string, flags: Flags): Promise<void> {
  const { input, output } = await flagsBySide(from, to, flags), write = writerOf(to, output);
  const { frame } = await openInput(from, input);
  if (to === "-") {
    clearProgress();
    // A bar among the rows would garble them.
    return await write(
      frame,
      terminal.isTerminal("stdout") ? {} : { onProgress: progressBar("Writing") },
    );
  }
  // Stopping through the signal lets the writer remove its unfinished file.
  const interrupt = new AbortController();
  using _listener = terminal.onInterrupt(() => interrupt.abort());
  await write(frame, { signal: interrupt.signal, onProgress: progressBar("Writing") });
}
