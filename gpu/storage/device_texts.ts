import type { Block, Region } from "../runtime/memory.ts";

/** Consecutive entries whose bytes share one binding. No two entries overlap. */
export interface TextChunk {
  /** The number of its first entry in the whole list. */
  readonly first: number;
  readonly count: number;
  /** UTF-8. What lies between entries is arbitrary. */
  readonly bytes: Region;
  /** Entry `i` runs from word `stride * i` to the next word, each less `base`, modulo 2^32. */
  readonly spans: Region;
  /** 1 for Arrow's offsets, and 2 for a start and an end of each entry. */
  readonly stride: 1 | 2;
  readonly base: number;
  /** No entry has more bytes than this. */
  readonly longest: number;
}

/** A list of texts in device memory. */
export interface DeviceTexts {
  readonly count: number;
  readonly chunks: readonly TextChunk[];
}

/** What one chunk may hold on a device with such bindings, and the longest single entry. */
export function chunkLimits(bindingBytes: number): { bytes: number; count: number; entry: number } {
  const power = 2 ** Math.round(Math.log2(bindingBytes));
  return { bytes: bindingBytes - 64, count: power / 32, entry: power / 2 };
}

/** A list of these chunks, in this order. */
export function textsOfChunks(parts: readonly Omit<TextChunk, "first">[]): DeviceTexts {
  let count = 0;
  const chunks = parts.filter((part) => part.count > 0).map((part) => {
    return { ...part, first: (count += part.count) - part.count };
  });
  return { count, chunks };
}

export function longestOf({ chunks }: DeviceTexts): number {
  return chunks.reduce((most, { longest }) => Math.max(most, longest), 0);
}

export function blocksOfTexts({ chunks }: DeviceTexts): Block[] {
  return chunks.flatMap(({ bytes, spans }) => [bytes.block, spans.block]);
}
