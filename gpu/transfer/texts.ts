/** Lists of texts between the host and the device. */

import { bytesOf } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import {
  concatTexts,
  NO_TEXTS,
  type Offsets,
  textCount,
  type Texts,
} from "../../columns/text/texts.ts";
import { countReached } from "../../plan/semantics/tables.ts";
import { asWords, type Job } from "../runtime/job.ts";
import type { Request } from "../runtime/readback.ts";
import {
  chunkLimits,
  type DeviceTexts,
  type TextChunk,
  textsOfChunks,
} from "../storage/device_texts.ts";
import { checkEntrySize } from "../text/lay_out.ts";

/** Asks for some regions. The result gives their bytes, once all has been read. */
export type Fetch = (request: Request) => () => Uint8Array;

const longestIn = hot((offsets: Offsets): number => {
  let longest = 0;
  for (let i = 1; i < offsets.length; i++) {
    const size = offsets[i] - offsets[i - 1];
    if (size > longest) longest = size;
  }
  return longest;
});

export function uploadTexts(job: Job, texts: Texts): DeviceTexts {
  const { offsets } = texts, count = textCount(texts), { recorder } = job.runtime;
  const limits = chunkLimits(job.capabilities.bindingBytes),
    chunks: Omit<TextChunk, "first">[] = [];
  for (let first = 0, end = 0; first < count; first = end) {
    const base = offsets[first], fitting = countReached(offsets, base + limits.bytes) - 1;
    end = Math.max(first + 1, Math.min(fitting, first + limits.count));
    const own = offsets.subarray(first, end + 1), longest = longestIn(own);
    checkEntrySize(job, longest);
    const bytes = job.allocate(offsets[end] - base + 8), spans = job.allocate(4 * own.length);
    recorder.write(bytes, texts.bytes.subarray(base, offsets[end]));
    recorder.write(spans, bytesOf(own instanceof Int32Array ? own : new Uint32Array(own)));
    chunks.push({ count: end - first, bytes, spans, stride: 1, base, longest });
  }
  return textsOfChunks(chunks);
}

/** Asks for texts whose chunks have offsets. The result gives them, once all has been read. */
export function requestTexts(
  { chunks }: DeviceTexts,
  distinct: boolean,
  fetch: Fetch,
): () => Texts {
  const parts = chunks.map(({ count, bytes, spans, base }) => {
    const fetched = [fetch([bytes]), fetch([{ ...spans, bytes: 4 * (count + 1) }])];
    return (): Texts => {
      const words = asWords(fetched[1]());
      const offsets = new Int32Array(words.buffer, words.byteOffset, words.length);
      for (let i = 0; base !== 0 && i < offsets.length; i++) offsets[i] -= base;
      return { bytes: fetched[0](), offsets, distinct };
    };
  });
  return () => {
    const all = parts.map((part) => part());
    return all.length <= 1 ? all[0] ?? NO_TEXTS : { ...concatTexts(all), distinct };
  };
}
