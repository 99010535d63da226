/** Kernels over the entries of a chunk. Long entries are cut into pieces, which threads share. */

import { type Kernel, type KernelBuffer, runKernel } from "../passes/kernel.ts";
import { prefixSums } from "../primitives/scan.ts";
import type { Job } from "../runtime/job.ts";
import { type Region, roundUp } from "../runtime/memory.ts";
import type { DeviceTexts, TextChunk } from "../storage/device_texts.ts";
import { allocateVector, regionsOf, ROW_ALIGNMENT, type Vector, whole } from "../storage/vector.ts";
import { byteReader, CODE_POINTS, LOW_BYTES } from "../wgsl/bytes.ts";

export const PIECE_BYTES = 512;

/** The work of a chunk, in order. An entry has one piece for each `size` bytes, and at least one. */
export interface Pieces {
  readonly chunk: TextChunk;
  /** With `records`, only a bound: kernels skip the pieces past the last. */
  readonly count: number;
  readonly size: number;
  /** Each piece's entry's span, that entry, and its own start. Absent if no entry is cut. */
  readonly records?: Region;
}

/** A second text for each entry: the one that `codes` names, or without them the first. */
export interface Operand {
  readonly texts: DeviceTexts;
  readonly codes?: Vector;
}

export interface TextKernel extends Kernel {
  /**
   * Defines `fn each(p: Piece)`. The piece is bytes `[p.lo, p.hi)` of `text`, in the entry `p.entry`
   * at `[p.start, p.end)`, and is number `p.index` of its chunk. See `wgsl/bytes.ts` for readers.
   */
  readonly code: string;
  /** Vectors with a row for each entry of the whole list. The code takes `name[p.slot]`. */
  readonly vectors?: Readonly<Record<string, Omit<KernelBuffer, "region"> & { vector: Vector }>>;
  /** Gives the code `other` and, in it, `other_span`. An entry whose code names none is skipped. */
  readonly other?: Operand;
  /** Binds the chunk's bytes as `out`, to be written, in place of `text`. */
  readonly fills?: boolean;
}

const CUT = /* wgsl */ `
fn run(piece: u32) {
  let total = firsts[args.entries];
  var record = vec4u(0u, 0u, 0xffffffffu, 0u);
  if (piece < total) {
    // Each entry has a piece, so only the extra pieces can lie between a number and its entry's.
    var entry = piece - min(piece, total - args.entries);
    for (var left = min(piece + 1u, args.entries) - entry; left > 1u; left -= left >> 1u) {
      let middle = entry + (left >> 1u);
      entry = select(entry, middle, firsts[middle] <= piece);
    }
    let span = vec2u(spans[args.stride * entry], spans[args.stride * entry + 1u]) - args.base;
    record = vec4u(span, args.first + entry, span.x + args.size * (piece - firsts[entry]));
  }
  records[piece] = record;
}`;

const COUNT = /* wgsl */ `
fn run(entry: u32) {
  let bytes = spans[args.stride * entry + 1u] - spans[args.stride * entry];
  counts[entry] = max((bytes + args.size - 1u) / args.size, 1u);
}`;

/** One piece for each entry, for kernels whose work does not grow with its length. */
export function wholeEntries(chunk: TextChunk): Pieces {
  return { chunk, count: chunk.count, size: Math.max(chunk.longest, PIECE_BYTES) };
}

export function piecesOf(job: Job, chunk: TextChunk, size: number = PIECE_BYTES): Pieces {
  if (chunk.longest <= size) return { chunk, count: chunk.count, size };
  const { first, count: entries, stride, base } = chunk, label = "cut long text into pieces";
  const count = entries + Math.ceil(chunk.bytes.bytes / size), spans = { region: chunk.spans };
  const records = whole(allocateVector(job, 2 * count, 8)), mark = job.mark();
  const firsts = allocateVector(job, entries + 1);
  runKernel(job, {
    label,
    code: COUNT,
    params: { stride, size },
    buffers: { spans, counts: { region: whole(firsts), access: "write" } },
  }, entries);
  prefixSums(job, firsts, entries + 1);
  runKernel(job, {
    label,
    code: CUT,
    params: { first, entries, stride, base, size },
    buffers: {
      spans,
      firsts: { region: whole(firsts) },
      records: { region: records, access: "write", element: "vec4u" },
    },
  }, count);
  job.freeSince(mark);
  return { chunk, count, size, records };
}

const TEXT = `${byteReader("text")}\n\nfn byte_at(at: u32) -> u32 { return text_byte(at); }`;
const OTHER = `${byteReader("other")}\n\nvar<private> other_span: vec2u;`;
const FIND_OTHER = /* wgsl */ `
  var code = 0u;
  if (args.other_varies != 0u) { code = other_codes[p.slot]; }
  code -= args.other_first;
  if (code >= args.other_count) { return; }
  let other_at = args.other_stride * code;
  other_span = vec2u(other_spans[other_at], other_spans[other_at + 1u]) - args.other_base;`;

function render({ code, other, fills }: TextKernel): string {
  return /* wgsl */ `
struct Piece { index: u32, entry: u32, slot: u32, start: u32, end: u32, lo: u32, hi: u32 }
${LOW_BYTES}
${CODE_POINTS}
${fills ? "" : TEXT}
${other ? OTHER : ""}
${code}

fn run(index: u32) {
  let at = args.item_words * index;
  let span = vec2u(items[at], items[at + 1u]) - args.item_base;
  var p = Piece(index, args.chunk_first + index, 0u, span.x, span.y, span.x, span.y);
  if (args.item_words == 4u) {
    p.entry = items[at + 2u];
    p.lo = items[at + 3u];
    p.hi = min(p.end, p.lo + args.piece_bytes);
  }
  if (p.entry - args.first_entry >= args.entries) { return; }
  p.slot = p.entry - args.first_slot;${other ? FIND_OTHER : ""}
  each(p);
}`;
}

/** Runs a thread for each piece, or for those of entries `[from, to)` of the whole list. */
export function runPieces(
  job: Job,
  { chunk, count, size, records }: Pieces,
  kernel: TextKernel,
  from: number = chunk.first,
  to: number = chunk.first + chunk.count,
): void {
  const { label, other, fills } = kernel, code = render(kernel);
  const vectors = Object.entries(kernel.vectors ?? {});
  const step = Math.min(
    2 ** 31,
    other?.codes?.chunkRows ?? Infinity,
    ...vectors.map(([, { vector }]) => vector.chunkRows),
  );
  for (let first = from, end; first < to; first = end) {
    end = Math.min(to, first - first % step + step);
    const slot = first - first % ROW_ALIGNMENT, endSlot = roundUp(end, 4);
    const regionOf = (vector: Vector): Region => regionsOf(vector, slot, endSlot)[0];
    const params: Record<string, number> = {
      ...kernel.params,
      item_words: records ? 4 : chunk.stride,
      item_base: records ? 0 : chunk.base,
      piece_bytes: size,
      chunk_first: chunk.first,
      first_entry: first,
      entries: end - first,
      first_slot: slot,
    };
    const buffers: Record<string, KernelBuffer> = {
      [fills ? "out" : "text"]: { region: chunk.bytes, access: fills ? "atomic" : "read" },
      items: { region: records ?? chunk.spans },
      ...kernel.buffers,
    };
    for (const [name, { vector, ...use }] of vectors) {
      buffers[name] = { ...use, region: regionOf(vector) };
    }
    const [lo, hi] = records ? [0, count] : [first - chunk.first, end - chunk.first];
    if (other === undefined) runKernel(job, { label, code, params, buffers }, hi, lo);
    // A binding holds one chunk, so each of the operand's takes its turn.
    for (const { bytes, spans, ...part } of other?.texts.chunks ?? []) {
      params.other_varies = +(other!.codes !== undefined);
      params.other_first = part.first;
      params.other_count = part.count;
      params.other_stride = part.stride;
      params.other_base = part.base;
      buffers.other = { region: bytes };
      buffers.other_spans = { region: spans };
      buffers.other_codes = { region: other!.codes ? regionOf(other!.codes) : spans };
      runKernel(job, { label, code, params, buffers }, hi, lo);
    }
  }
}

/** Runs a thread for each piece of every chunk. */
export function runText(job: Job, { chunks }: DeviceTexts, kernel: TextKernel): void {
  for (const chunk of chunks) {
    const mark = job.mark();
    runPieces(job, piecesOf(job, chunk), kernel);
    job.freeSince(mark);
  }
}
