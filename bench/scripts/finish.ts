import type { Checksum } from "../checksum.ts";
import { peakBytes } from "../memory.ts";

/** Prints a script's peak memory and its answer's checksum, as the line that the benchmark reads. */
export async function finish(check: () => Promise<Checksum>): Promise<void> {
  const start = performance.now(), peak = peakBytes(), checksum = await check();
  console.log(JSON.stringify({ checksum, peakBytes: peak, checkMs: performance.now() - start }));
}

/** One checksum of several answers. */
export function combine(checksums: readonly Checksum[]): Checksum {
  return Object.fromEntries(
    checksums.flatMap((checksum, i) =>
      Object.entries(checksum).map(([name, value]) => [`${name} of answer ${i + 1}`, value])
    ),
  );
}
