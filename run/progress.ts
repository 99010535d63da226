import type { Progress } from "../plan/engine.ts";
import type { Plan, ScanNode } from "../plan/plan.ts";
import { scanRows, scansOf } from "./sizes.ts";

/** Reports every reading of a query's own sources as one progress. */
export class ProgressMeter {
  readonly #scans: readonly ScanNode[];
  readonly #readings = new Map<symbol, Progress>();

  constructor(plan: Plan, readonly onProgress?: (progress: Progress) => void) {
    this.#scans = scansOf(plan);
  }

  /** Where one reading of `scan` reports. Rows that the query itself made do not count. */
  reporter(scan: ScanNode): (progress: Progress) => void {
    if (!this.#scans.some(({ source }) => source === scan.source)) return () => {};
    const reading = Symbol();
    return (progress) => {
      this.#readings.set(reading, progress);
      const { unit } = progress;
      let done = 0, total = 0;
      for (const each of this.#readings.values()) {
        if (each.unit !== unit) continue;
        done += each.done;
        total += each.total ?? NaN;
      }
      this.onProgress?.(Number.isNaN(total) ? { done, unit } : { done, total, unit });
    };
  }

  /** Gives a query that ran as one batch its one report. */
  finish(): void {
    if (this.#readings.size > 0) return;
    const rows = this.#scans.reduce((sum, scan) => sum + scanRows(scan), 0);
    this.onProgress?.({ done: rows, total: rows, unit: "rows" });
  }
}
