/** The bytes of any dictionary's entries. */

import { textsOf } from "../../columns/text/texts.ts";
import { runKernel } from "../passes/kernel.ts";
import type { Job } from "../runtime/job.ts";
import {
  chunkLimits,
  type DeviceTexts,
  longestOf,
  type TextChunk,
  textsOfChunks,
} from "../storage/device_texts.ts";
import type { Dictionary } from "../storage/dictionaries.ts";
import { uploadTexts } from "../transfer/texts.ts";
import { copyTexts } from "./copy.ts";

const MOVE_SPANS = /* wgsl */ `
fn run(entry: u32) {
  let at = args.stride * entry;
  moved[args.first + entry] = vec2u(spans[at], spans[at + 1u]) + args.shift;
}`;

function joinChunks(job: Job, chunks: readonly TextChunk[]): TextChunk {
  if (chunks.length === 1) return chunks[0];
  const count = chunks.reduce((sum, chunk) => sum + chunk.count, 0);
  const bytes = job.allocate(chunks.reduce((sum, chunk) => sum + chunk.bytes.bytes, 0));
  const spans = job.allocate(8 * count);
  let first = 0, at = 0;
  for (const chunk of chunks) {
    job.runtime.recorder.copy(chunk.bytes, bytes.block.buffer, at);
    runKernel(job, {
      label: "join small chunks of text",
      code: MOVE_SPANS,
      params: { first, stride: chunk.stride, shift: at - chunk.base },
      buffers: {
        spans: { region: chunk.spans },
        moved: { region: spans, access: "write", element: "vec2u" },
      },
    }, chunk.count);
    first += chunk.count;
    at += chunk.bytes.bytes;
  }
  const longest = longestOf({ count, chunks });
  return { first: 0, count, bytes, spans, stride: 2, base: 0, longest };
}

/** Small neighbours become one chunk, since comparing entries takes a pass for each pair of chunks. */
function coalesced(job: Job, chunks: readonly TextChunk[]): DeviceTexts {
  const limits = chunkLimits(job.capabilities.bindingBytes), groups: TextChunk[][] = [];
  let bytes = Infinity, count = 0;
  for (const chunk of chunks) {
    const size = chunk.bytes.bytes > limits.bytes / 4 ? Infinity : chunk.bytes.bytes;
    if ((bytes += size) > limits.bytes || (count += chunk.count) > limits.count) {
      groups.push([]);
      [bytes, count] = [size, chunk.count];
    }
    groups.at(-1)!.push(chunk);
  }
  return textsOfChunks(groups.map((group) => joinChunks(job, group)));
}

export async function entriesOf(job: Job, dictionary: Dictionary): Promise<DeviceTexts> {
  switch (dictionary.kind) {
    case "listed":
      return uploadTexts(job, textsOf(dictionary.values));
    case "resident":
      return dictionary.texts;
    case "picked": {
      const texts = await entriesOf(job, dictionary.source);
      return copyTexts(job, dictionary.count, { texts, codes: dictionary.entries });
    }
    case "chained": {
      const chunks: TextChunk[] = [];
      for (const member of dictionary.members.keys()) {
        chunks.push(...(await entriesOf(job, member)).chunks);
      }
      return coalesced(job, chunks);
    }
  }
}
