import { CapacityError } from "../../plan/engine.ts";
import { runKernel } from "../passes/kernel.ts";
import { prefixSums } from "../primitives/scan.ts";
import { exactly } from "../runtime/guards.ts";
import type { Job } from "../runtime/job.ts";
import { formatBytes } from "../runtime/memory.ts";
import {
  chunkLimits,
  type DeviceTexts,
  type TextChunk,
  textsOfChunks,
} from "../storage/device_texts.ts";
import { type Vector, whole } from "../storage/vector.ts";

const MOST_CUTS = 4096;
/** The longest entry, the number of cuts and the last offset; then each cut's entry and offset. */
const SUMMARY_WORDS = 3;

// Offsets wrap at 2^32, which a grain divides. A chunk may end wherever they cross a grain.
const SURVEY = /* wgsl */ `
fn run(entry: u32) {
  let start = offsets[entry];
  let end = offsets[entry + 1u];
  if (end - start > atomicLoad(&summary[0])) { atomicMax(&summary[0], end - start); }
  if (entry + 1u == args.count) {
    atomicStore(&summary[2], end);
  } else if ((start ^ end) >= args.grain || (entry + 1u) % args.entry_grain == 0u) {
    let cut = min(atomicAdd(&summary[1], 1u), ${MOST_CUTS - 1}u);
    atomicStore(&summary[${SUMMARY_WORDS}u + 2u * cut], entry + 1u);
    atomicStore(&summary[${SUMMARY_WORDS + 1}u + 2u * cut], end);
  }
}`;

export function checkEntrySize(job: Job, bytes: number): void {
  const { entry } = chunkLimits(job.capabilities.bindingBytes);
  if (bytes <= entry) return;
  throw new CapacityError(
    `Cannot hold a text of over ${formatBytes(entry)} on this GPU. Use engine: "cpu"`,
  );
}

/**
 * Room for `count` entries of the given sizes, end to end and filled with zeros. The vector needs a row
 * to spare, and becomes their offsets.
 */
export async function layOut(job: Job, sizes: Vector, count: number): Promise<DeviceTexts> {
  const limits = chunkLimits(job.capabilities.bindingBytes), offsets = whole(sizes);
  const mark = job.mark(), summary = job.zeroed(4 * (SUMMARY_WORDS + 2 * MOST_CUTS));
  prefixSums(job, sizes, count + 1);
  runKernel(job, {
    label: "lay out text",
    code: SURVEY,
    params: { count, grain: limits.entry / 8, entry_grain: limits.count },
    buffers: { offsets: { region: offsets }, summary: { region: summary, access: "atomic" } },
  }, count);
  const words = await job.readAside([summary]), [longest, cutCount, last] = words;
  // Cuts come in the order of threads, so another run may list them differently.
  if (cutCount > 0) job.stopRecording();
  job.guard(exactly([{ ...summary, bytes: 4 * SUMMARY_WORDS }], words.subarray(0, SUMMARY_WORDS)));
  job.freeSince(mark);
  checkEntrySize(job, longest);
  if (cutCount > MOST_CUTS) {
    const most = formatBytes(MOST_CUTS * limits.entry / 8);
    throw new CapacityError(`Cannot make over ${most} of text in one step on this GPU`);
  }

  const cuts = Array.from({ length: cutCount }, (_, i) => {
    return { entry: words[SUMMARY_WORDS + 2 * i], offset: words[SUMMARY_WORDS + 2 * i + 1] };
  }).sort((a, b) => a.entry - b.entry);
  cuts.push({ entry: count, offset: last });

  const chunks: Omit<TextChunk, "first">[] = [];
  let start = { entry: 0, offset: 0 };
  cuts.forEach((cut, i) => {
    const next = cuts[i + 1];
    if (
      next && next.offset - start.offset >>> 0 <= limits.bytes &&
      next.entry - start.entry <= limits.count
    ) return;
    const entries = cut.entry - start.entry, bytes = 4 * (entries + 1);
    const spans = entries === count ? offsets : job.allocate(bytes);
    if (spans !== offsets) {
      const part = { ...offsets, offset: offsets.offset + 4 * start.entry, bytes };
      job.runtime.recorder.copy(part, spans.block.buffer, 0);
    }
    const room = job.zeroed((cut.offset - start.offset >>> 0) + 8);
    chunks.push({ count: entries, bytes: room, spans, stride: 1, base: start.offset, longest });
    start = cut;
  });
  return textsOfChunks(chunks);
}
