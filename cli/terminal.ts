import type { Progress } from "../plan/engine.ts";

const encoder = new TextEncoder();
const BAR_WIDTH = 24;
const REDRAW_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

/** Writes a line to standard output. Unlike `console.log`, it fails when the output does. */
export async function print(text: string): Promise<void> {
  clearProgress();
  let bytes = encoder.encode(`${text}\n`);
  while (bytes.length > 0) bytes = bytes.subarray(await Deno.stdout.write(bytes));
}

function progressLine(action: string, { done, total, unit }: Progress): string {
  const amount = unit === "bytes" ? `${(done / 1e6).toFixed(1)} MB` : `${done} rows`;
  if (!total) return `${action} ${amount}`;
  const share = Math.min(done / total, 1);
  const bar = "█".repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
  return `${action} ${bar} ${Math.floor(share * 100)}% ${amount}`;
}

let drawnAt: number | undefined;

/** An `onProgress` that draws a bar on standard error, if that is a terminal. */
export function progressBar(action: string): ((progress: Progress) => void) | undefined {
  if (!Deno.stderr.isTerminal()) return undefined;
  return (progress) => {
    if (drawnAt !== undefined && performance.now() - drawnAt < REDRAW_MS) return;
    drawnAt = performance.now();
    Deno.stderr.writeSync(encoder.encode(CLEAR_LINE + progressLine(action, progress)));
  };
}

/** Removes the bar, if one is showing. */
export function clearProgress(): void {
  if (drawnAt !== undefined) Deno.stderr.writeSync(encoder.encode(CLEAR_LINE));
  drawnAt = undefined;
}
