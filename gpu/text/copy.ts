/** New lists of texts, made of whole entries of others. */

import { computeVector } from "../passes/run_pass.ts";
import { everyNth, gatherVector, picksOf } from "../primitives/gather.ts";
import type { Job } from "../runtime/job.ts";
import { blocksOfTexts, type DeviceTexts } from "../storage/device_texts.ts";
import { allocateVector, type Vector } from "../storage/vector.ts";
import { BYTE_WRITER, byteCopier } from "../wgsl/bytes.ts";
import { layOut } from "./lay_out.ts";
import { type Operand, runPieces, runText, wholeEntries } from "./pieces.ts";

const MEASURE = /* wgsl */ `
fn each(p: Piece) { sizes[p.slot] = p.end - p.start; }`;

const COPY = /* wgsl */ `${BYTE_WRITER}
${byteCopier("other")}

fn writes_output() -> bool { return true; }

fn each(p: Piece) {
  let size = other_span.y - other_span.x;
  let place = select(p.start, p.end - size, args.at_end != 0u);
  let lo = max(p.lo, place);
  let hi = min(p.hi, place + size);
  if (lo >= hi) { return; }
  begin_output(lo);
  emit_other(other_span.x + lo - place, other_span.x + hi - place);
  end_output();
}`;

/** The bytes in the operand of each of `count` entries, or 0 where it has none. */
export function operandSizes(job: Job, { texts, codes }: Operand, count: number): Vector {
  const vector = allocateVector(job, texts.count);
  for (const chunk of texts.chunks) {
    runPieces(job, wholeEntries(chunk), {
      label: "measure text",
      code: MEASURE,
      vectors: { sizes: { vector, access: "write" } },
    });
  }
  const { index } = codes ? picksOf(codes, count) : everyNth(count, 0, 0);
  return gatherVector(job, vector, {
    count,
    index: (pass) => {
      const code = pass.let(index(pass));
      return `select(0xffffffffu, ${code}, ${code} < ${pass.param(texts.count)})`;
    },
  });
}

/** `count` entries: each a copy of its `head`, and then of its `tail`. */
export async function copyTexts(
  job: Job,
  count: number,
  head: Operand,
  tail?: Operand,
): Promise<DeviceTexts> {
  const mark = job.mark(), parts = tail ? [head, tail] : [head];
  const sizes = parts.map((part) => operandSizes(job, part, count));
  const totals = computeVector(job, "add sizes", count + 1, (pass) => {
    return sizes.map((vector) => pass.readAt(vector, "row")).join(" + ");
  });
  const texts = await layOut(job, totals, count);
  parts.forEach((other, i) => {
    runText(job, texts, {
      label: "copy text",
      code: COPY,
      params: { at_end: i },
      other,
      fills: true,
    });
  });
  job.freeSince(mark, blocksOfTexts(texts));
  return texts;
}
