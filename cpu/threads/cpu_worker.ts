/**
 * The worker that takes a share of large queries. Lacuna starts it; it exports nothing.
 *
 * @module
 */

import { serve } from "../../platform/serve.ts";
import { FOLD, MERGE } from "../aggregates/dense.ts";
import { DEAL_KEYS, INDEX, SPAN } from "../join/build.ts";
import { INDEX_TEXTS } from "../join/texts.ts";
import { DEAL } from "../keys/partitions.ts";
import { NUMBER } from "../keys/repeated_keys.ts";
import { MEASURE } from "../keys/statistics.ts";
import { COLLECT } from "../pipeline/collect.ts";
import { TAKE } from "../pipeline/take.ts";
import type { Share } from "../scan/share.ts";
import { replaceArrays } from "../scratch.ts";
import { INTERLEAVE, PERFORM } from "../steps/by_parts.ts";
import { SUMMARISE } from "../steps/describe.ts";
import "../text/simd_search.ts";
import { ballastFor } from "./memory.ts";
import { type Delivery, type Report, type Request, Shift } from "./shift.ts";
import type { Kernel } from "./team.ts";

const KERNELS: readonly Kernel<never, unknown>[] = [
  COLLECT,
  DEAL,
  DEAL_KEYS,
  FOLD,
  INDEX,
  INDEX_TEXTS,
  INTERLEAVE,
  MEASURE,
  MERGE,
  NUMBER,
  PERFORM,
  SPAN,
  SUMMARISE,
  TAKE,
];
/** Smaller buffers are copied, which is no slower than moving them. */
const LEAST_MOVED = 2 ** 12;

serve("the query", () => {
  let shift: Shift<never, unknown> | undefined;
  return (request: Request | Delivery, transfer): Report<unknown> => {
    // Shared memory is freed only when every thread has collected it; see `memory.ts`.
    Object.assign(request, { ballast: ballastFor(request.sharedBytes) });
    if ("places" in request) {
      shift?.deliver(request.places);
      shift = undefined;
      return { results: [] };
    }
    shift = new Shift(KERNELS.find(({ name }) => name === request.kernel)!, request);
    while (shift.step());
    const report = shift.report(), buffers = new Set<ArrayBufferLike>();
    replaceArrays(report.results, (array) => (buffers.add(array.buffer), array));
    for (const buffer of buffers) {
      if (buffer instanceof ArrayBuffer && buffer.byteLength >= LEAST_MOVED) transfer.push(buffer);
    }
    return report;
  };
});

serve("the scan", () => {
  const runner = import("../scan/share.ts").then(({ shareRunner }) => shareRunner());
  return async (share: Share, transfer) => await (await runner)(share, transfer);
});
