/** New texts for the entries of a list: over the same bytes, or written anew. */

import { readExact } from "../runtime/guards.ts";
import type { Job } from "../runtime/job.ts";
import {
  blocksOfTexts,
  type DeviceTexts,
  type TextChunk,
  textsOfChunks,
} from "../storage/device_texts.ts";
import { type Vector, whole, zeroedVector } from "../storage/vector.ts";
import { prefixSums } from "../primitives/scan.ts";
import { BYTE_WRITER, byteCopier } from "../wgsl/bytes.ts";
import { layOut } from "./lay_out.ts";
import {
  PIECE_BYTES,
  type Pieces,
  piecesOf,
  runPieces,
  type TextKernel,
  wholeEntries,
} from "./pieces.ts";

/** Prepares the kernel for one chunk. What it allocates is freed when that chunk is done. */
type Prepare<K = TextKernel> = (pieces: Pieces) => K | Promise<K>;

export interface Rewrite extends TextKernel {
  /** Wraps the writing of each new chunk. `run` does it, with some buffers exchanged. */
  readonly fill?: (
    target: TextChunk,
    run: (buffers: TextKernel["buffers"]) => void,
  ) => Promise<void>;
}

const LONGEST = /* wgsl */ `
fn each(p: Piece) {
  if (p.end - p.start > atomicLoad(&longest[0])) { atomicMax(&longest[0], p.end - p.start); }
}`;

// The high bit survives any wrapping, since the thread that wraps a sum sets it again.
const ADD_PIECES = /* wgsl */ `
fn each(p: Piece) {
  let total = &totals[p.entry - args.chunk_first];
  if (atomicAdd(total, sizes[p.index]) > 0x7fffffffu) { atomicOr(total, 0x80000000u); }
}`;

/** The same chunk, with its longest entry measured. */
export async function withLongest(job: Job, chunk: TextChunk): Promise<TextChunk> {
  const mark = job.mark(), region = job.zeroed(4);
  runPieces(job, wholeEntries(chunk), {
    label: "find the longest text",
    code: LONGEST,
    buffers: { longest: { region, access: "atomic" } },
  });
  const [longest] = await readExact(job, region);
  job.freeSince(mark);
  return { ...chunk, longest };
}

/**
 * A part of each entry, with no copy. The kernel runs on whole entries, and gives each one's part by
 * `keep(p, start, end)`. One that it skips is empty.
 */
export async function narrowTexts(
  job: Job,
  { chunks }: DeviceTexts,
  prepare: Prepare,
): Promise<DeviceTexts> {
  const parts: TextChunk[] = [];
  for (const chunk of chunks) {
    const spans = job.zeroed(8 * chunk.count), mark = job.mark(), pieces = wholeEntries(chunk);
    const kernel = await prepare(pieces);
    runPieces(job, pieces, {
      ...kernel,
      code: `${kernel.code}\n
fn keep(p: Piece, start: u32, end: u32) { kept[p.index] = vec2u(start, end); }`,
      buffers: { ...kernel.buffers, kept: { region: spans, access: "write", element: "vec2u" } },
    });
    job.freeSince(mark);
    const part = { ...chunk, spans, stride: 2, base: 0 } as const;
    parts.push(chunk.longest > PIECE_BYTES ? await withLongest(job, part) : part);
  }
  return textsOfChunks(parts);
}

/** The size of each entry from those of its pieces, which become their places. */
function entrySizes(job: Job, pieces: Pieces, sizes: Vector): Vector {
  if (pieces.records === undefined) return sizes;
  const totals = zeroedVector(job, pieces.chunk.count + 1);
  runPieces(job, pieces, {
    label: "add the sizes of pieces",
    code: ADD_PIECES,
    buffers: {
      sizes: { region: whole(sizes) },
      totals: { region: whole(totals), access: "atomic" },
    },
  });
  prefixSums(job, sizes, pieces.count);
  return totals;
}

function rewriting({ code, other }: TextKernel): string {
  return /* wgsl */ `${BYTE_WRITER}
${byteCopier("text")}
${other ? byteCopier("other") : ""}
${code}

fn writes_output() -> bool { return args.writing != 0u; }

fn each(p: Piece) {
  if (writes_output()) { begin_output(places[p.index] - args.out_base); }
  rewrite(p);
  if (writes_output()) { end_output(); } else { places[p.index] = out_at; }
}`;
}

/**
 * New text for each entry: what its pieces emit, in order. The kernel defines `fn rewrite(p: Piece)`,
 * which calls `emit`, `emit_text` and `emit_other`. It runs twice, first to measure, and two bindings
 * go to the output.
 */
export async function rewriteTexts(
  job: Job,
  { chunks }: DeviceTexts,
  prepare: Prepare<Rewrite>,
  pieceBytes: number = PIECE_BYTES,
): Promise<DeviceTexts> {
  const parts: TextChunk[] = [];
  for (const chunk of chunks) {
    const mark = job.mark(), pieces = piecesOf(job, chunk, pieceBytes);
    const kernel = await prepare(pieces), code = rewriting(kernel);
    const places = zeroedVector(job, pieces.count + 1);
    const run = (target?: TextChunk, exchanged?: TextKernel["buffers"]): void => {
      const from = chunk.first + (target?.first ?? 0);
      const buffers = {
        ...kernel.buffers,
        ...exchanged,
        places: { region: whole(places), access: "write" },
        out: { region: target?.bytes ?? job.allocate(4), access: "atomic" },
      } as const;
      const params = { ...kernel.params, writing: +!!target, out_base: target?.base ?? 0 };
      const to = from + (target ?? chunk).count;
      runPieces(job, pieces, { ...kernel, code, params, buffers }, from, to);
    };
    run();
    const texts = await layOut(job, entrySizes(job, pieces, places), chunk.count);
    for (const target of texts.chunks) {
      if (kernel.fill) await kernel.fill(target, (buffers) => run(target, buffers));
      else run(target);
    }
    parts.push(...texts.chunks);
    job.freeSince(mark, blocksOfTexts(texts));
  }
  return textsOfChunks(parts);
}
