import type { Progress } from "../plan/engine.ts";
import { terminal } from "../platform/terminal.ts";

const encoder = new TextEncoder();
const BAR_WIDTH = 24;
const REDRAW_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

/** Writes a line to standard output. Unlike `console.log`, it fails when the output does. */
export async function print(text: string): Promise<void> {
  clearProgress();
  await terminal.writeOut(encoder.encode(`${text}\n`));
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
  if (!terminal.isTerminal("stderr")) return undefined;
  return (progress) => {
    if (drawnAt !== undefined && performance.now() - drawnAt < REDRAW_MS) return;
    drawnAt = performance.now();
    terminal.writeError(encoder.encode(CLEAR_LINE + progressLine(action, progress)));
  };
}

/** Removes the bar, if one is showing. */
export function clearProgress(): void {
  if (drawnAt !== undefined) terminal.writeError(encoder.encode(CLEAR_LINE));
  drawnAt = undefined;
}
