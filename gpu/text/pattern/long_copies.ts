// A replacement may copy far more than its piece holds. Such copies are listed, and then shared out.

import { runKernel } from "../../passes/kernel.ts";
import { readExact } from "../../runtime/guards.ts";
import type { Job } from "../../runtime/job.ts";
import type { Region } from "../../runtime/memory.ts";
import type { TextChunk } from "../../storage/device_texts.ts";
import { byteReader, LOW_BYTES } from "../../wgsl/bytes.ts";

/** No listed copy is as short as this, apart from the last part of one that is cut. */
export const SHORT_COPY = 64;
const MOST_COPY = 2 ** 15, THREADS = 32;

/**
 * Defines `emit_span(span, in_tables, most)`, which copies at once only up to `most` bytes. After
 * their count, `copies` holds for each its target, source, size and whether that is in `tables`.
 */
export const EMIT_SPAN: string = /* wgsl */ `${byteReader("tables")}

fn emit_span(span: vec2u, in_tables: bool, most: u32) {
  if (!writes_output()) {
    // A size that does not fit must not wrap round.
    out_at = min(min(out_at, 0x80000000u) + (span.y - span.x), 0x80000000u);
    return;
  }
  let listed = span.y - span.x > most;
  let stride = select(4u, ${MOST_COPY}u, listed);
  for (var at = span.x; at < span.y; at += stride) {
    let size = min(span.y - at, stride);
    if (listed) {
      let copy = 4u + 4u * atomicAdd(&copies[0], 1u);
      atomicStore(&copies[copy], out_at);
      atomicStore(&copies[copy + 1u], at);
      atomicStore(&copies[copy + 2u], size);
      atomicStore(&copies[copy + 3u], u32(in_tables));
      end_output();
      out_word = 0u;
      begin_output(out_at + size);
    } else if (in_tables) {
      emit(tables_word(at), size);
    } else {
      emit(text_word(at), size);
    }
  }
}`;

const COPY = /* wgsl */ `${LOW_BYTES}${byteReader("text")}${byteReader("tables")}

fn run(item: u32) {
  let copy = copies[1u + item / ${THREADS}u];
  let end = copy.x + copy.z;
  for (var at = (copy.x & ~3u) + 4u * (item % ${THREADS}u); at < end; at += ${4 * THREADS}u) {
    let first = max(at, copy.x);
    let source = copy.y + first - copy.x;
    var word: u32;
    if (copy.w != 0u) { word = tables_word(source); } else { word = text_word(source); }
    atomicOr(&out[at >> 2u], (word & low_bytes(end - first)) << (8u * (first - at)));
  }
}`;

/** Lets `list` fill the list of copies into `target`, and then makes them. */
export async function withLongCopies(
  job: Job,
  target: TextChunk,
  sources: { readonly text: Region; readonly tables: Region },
  list: (copies: Region) => void,
): Promise<void> {
  const mark = job.mark(), copies = job.allocate(16 * (2 + target.bytes.bytes / SHORT_COPY));
  const counter = { ...copies, bytes: 4 };
  job.runtime.recorder.clear(counter);
  list(copies);
  const [count] = await readExact(job, counter);
  runKernel(job, {
    label: "copy long replacements",
    code: COPY,
    buffers: {
      text: { region: sources.text },
      tables: { region: sources.tables },
      copies: { region: copies, element: "vec4u" },
      out: { region: target.bytes, access: "atomic" },
    },
  }, THREADS * count);
  job.freeSince(mark);
}
