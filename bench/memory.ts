/** The most bytes that this process has had in memory. */
export function peakBytes(): number {
  // On Linux, `maxRSS` starts from what the parent process held.
  const status = Deno.build.os === "linux" ? Deno.readTextFileSync("/proc/self/status") : "";
  return 1024 * Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS);
}

/** Starts the peak again from what is in memory now, where the system allows that. */
export function resetPeak(): void {
  try {
    Deno.writeTextFileSync("/proc/self/clear_refs", "5");
  } catch {
    // Each peak is then the highest so far.
  }
}
