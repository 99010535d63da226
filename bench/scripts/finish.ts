/** Prints a script's answer and its peak memory, as the line that the benchmark reads. */
export function finish(columns: Record<string, unknown[]>): void {
  const plain = (_: string, value: unknown): unknown =>
    typeof value === "bigint" ? Number(value) : value;
  console.log(JSON.stringify({ columns, peakBytes: 1024 * peakKibibytes() }, plain));
}

/** On Linux, `maxRSS` starts from what the parent process held. */
function peakKibibytes(): number {
  if (Deno.build.os !== "linux") return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(Deno.readTextFileSync("/proc/self/status"))![1]);
}
