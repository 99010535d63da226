import { compilePattern } from "../../../plan/pattern/mod.ts";
import type { Finder } from "../../../plan/pattern/tables.ts";
import type { Job } from "../../runtime/job.ts";
import { type DeviceTexts, type TextChunk, textsOfChunks } from "../../storage/device_texts.ts";
import { type Vector, zeroedVector } from "../../storage/vector.ts";
import { PRESENT, type TextFunction } from "../function.ts";
import { PIECE_BYTES } from "../pieces.ts";
import { withLongest } from "../rewrite.ts";
import { load } from "./automaton.ts";
import { searchChunk } from "./search.ts";

const KEEP_GROUP = /* wgsl */ `
fn found() {
  kept[piece.entry - args.chunk_first] = group_span(0u);
  if (took_part(0u)) { states[piece.slot] = ${PRESENT}u; }
}`;

/** The one group that `finder` finds in each entry, over the same bytes. */
export async function extractGroup(
  job: Job,
  texts: DeviceTexts,
  finder: Finder,
): Promise<{ values: DeviceTexts; states: Vector }> {
  const loaded = load(job, finder),
    states = zeroedVector(job, texts.count),
    parts: TextChunk[] = [];
  for (const chunk of texts.chunks) {
    const spans = job.zeroed(8 * chunk.count);
    searchChunk(job, chunk, loaded, {
      label: "extract a group",
      code: KEEP_GROUP,
      buffers: { kept: { region: spans, access: "write", element: "vec2u" } },
      vectors: { states: { vector: states, access: "write" } },
    });
    const part = { ...chunk, spans, stride: 2, base: 0 } as const;
    parts.push(chunk.longest > PIECE_BYTES ? await withLongest(job, part) : part);
  }
  return { values: textsOfChunks(parts), states };
}

export const extract: TextFunction = async (job, { options }, cases) => {
  const finder = (await compilePattern(options.pattern!)).finder([options.index!], "first");
  return finder.kind === "refusal" ? finder : extractGroup(job, await cases.subject(), finder);
};
