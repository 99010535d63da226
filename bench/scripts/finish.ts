/** Prints a script's answer and its peak memory, as the line that the benchmark reads. */
export function finish(columns: Record<string, unknown[]>): void {
  const report = { columns, peakBytes: 1024 * process.resourceUsage().maxRSS };
  console.log(
    JSON.stringify(report, (_, value) => typeof value === "bigint" ? Number(value) : value),
  );
}
