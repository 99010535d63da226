import type { Checksum } from "../checksum.ts";

/** Prints a script's peak memory and its answer's checksum, as the line that the benchmark reads. */
export async function finish(check: () => Promise<Checksum>): Promise<void> {
  const start = performance.now(), peakBytes = 1024 * peakKibibytes(), checksum = await check();
  console.log(JSON.stringify({ checksum, peakBytes, checkMs: performance.now() - start }));
}

/** One checksum of several answers. */
export function combine(checksums: readonly Checksum[]): Checksum {
  return Object.fromEntries(
    checksums.flatMap((checksum, i) =>
      Object.entries(checksum).map(([name, value]) => [`${name} of answer ${i + 1}`, value])
    ),
  );
}

/** On Linux, `maxRSS` starts from what the parent process held. */
function peakKibibytes(): number {
  if (Deno.build.os !== "linux") return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(Deno.readTextFileSync("/proc/self/status"))![1]);
}
