/** `split` and `extractAll`. Their elements are spans over the bytes of the text, which is not copied. */

import type { CallExpr } from "../../plan/expr.ts";
import { partsOfStrings } from "../../plan/semantics/lists.ts";
import { compilePattern } from "../../plan/pattern/mod.ts";
import { printExpr } from "../../plan/print_expr.ts";
import { originOf } from "../expressions/evaluator.ts";
import { loadValue } from "../expressions/load.ts";
import { allOf } from "../expressions/value.ts";
import { runKernel } from "../passes/kernel.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import { missingColumn } from "../primitives/concat.ts";
import type { Job } from "../runtime/job.ts";
import type { Region } from "../runtime/memory.ts";
import {
  blocksOfTexts,
  chunkLimits,
  type TextChunk,
  textsOfChunks,
} from "../storage/device_texts.ts";
import { type Vector, whole, zeroedVector } from "../storage/vector.ts";
import { presenceOf, type Stored, storedOf } from "../storage/stored.ts";
import { casesOf } from "../text/cases.ts";
import { byEntry, isPlain, plainColumn } from "../text/columns.ts";
import { operandSizes } from "../text/copy.ts";
import type { Cases, Refusal } from "../text/function.ts";
import { MARKS, marksOf } from "../text/marks.ts";
import { load } from "../text/pattern/automaton.ts";
import { pieceBytesOf, searching } from "../text/pattern/search.ts";
import { PIECE_BYTES, piecesOf, runPieces, wholeEntries } from "../text/pieces.ts";
import { withLongest } from "../text/rewrite.ts";
import { markOccurrences } from "../text/search.ts";
import { refuseLong } from "../text/splice.ts";
import { downloadColumns } from "../transfer/download.ts";
import { uploadColumn } from "../transfer/upload.ts";
import { listsOfOffsets, ownersOf, runsOf } from "./spans.ts";

/** Counts the parts of each entry of a chunk in `counts`, and gives a way to write their spans. */
type Cutter = (chunk: TextChunk, counts: Vector) => Promise<{
  readonly total: number;
  write(spans: Region, from: number, to: number): void;
}>;

// An empty separator has a mark before each character, so the part before the first does not count.
const COUNT_PARTS = /* wgsl */ `${MARKS}

fn each(p: Piece) {
  counts[p.slot] = marks_before(p.end) - marks_before(p.start) + u32(sizes[p.slot] != 0u);
}`;

const WRITE_PARTS = /* wgsl */ `${MARKS}

fn run(part: u32) {
  let entry = owners[part];
  let span = vec2u(spans[args.stride * entry], spans[args.stride * entry + 1u]) - args.base;
  let size = sizes[args.first + entry];
  let number = part - firsts[entry] + u32(size == 0u);
  let mark = marks_before(span.x) + number;
  var own = span;
  if (number > 0u) { own.x = mark_place(mark - 1u, span.x, span.y) + size; }
  if (part + 1u < firsts[entry + 1u]) { own.y = mark_place(mark, own.x, span.y); }
  kept[part - args.first_part] = own;
}`;

const WRITE_MATCHES = /* wgsl */ `
var<private> place: u32;

fn matched(at: u32) {
  if (place - args.first_part < args.parts) { kept[place - args.first_part] = group_span(0u); }
  place++;
}

fn each(p: Piece) {
  place = places[p.index];
  search(p);
  if (args.parts == 0u && place != 0u) {
    places[p.index] = place;
    atomicAdd(&counts[p.slot], place);
  }
}`;

const written = (region: Region) => ({ region, access: "write", element: "vec2u" } as const);

async function bySeparator(job: Job, cases: Cases): Promise<Cutter | Refusal> {
  const separator = await cases.text(1), refusal = refuseLong(separator);
  if (refusal) return refusal;
  const sizes = operandSizes(job, separator, cases.count), label = "split text";
  return async (chunk, counts) => {
    const { first, stride, base } = chunk;
    const marks = marksOf(await markOccurrences(job, piecesOf(job, chunk), separator));
    const vectors = {
      sizes: { vector: sizes },
      counts: { vector: counts, access: "write" },
    } as const;
    runPieces(job, wholeEntries(chunk), { label, code: COUNT_PARTS, ...marks, vectors });
    const runs = await runsOf(job, chunk.count, (pass) => {
      return pass.readAt(counts, `${pass.param(first)} + row`);
    });
    const buffers = {
      ...marks.buffers,
      spans: { region: chunk.spans },
      sizes: { region: whole(sizes) },
      firsts: { region: whole(runs.offsets) },
      owners: { region: whole(ownersOf(job, runs)) },
    };
    const write = (spans: Region, from: number, to: number): void =>
      runKernel(
        job,
        {
          label,
          code: WRITE_PARTS,
          params: { ...marks.params, first, stride, base, first_part: from },
          buffers: { ...buffers, kept: written(spans) },
        },
        to,
        from,
      );
    return { total: runs.total, write };
  };
}

/** The kernel runs once to count the matches of each piece, and again to write them. */
async function byPattern(job: Job, pattern: RegExp): Promise<Cutter | Refusal> {
  const finder = (await compilePattern(pattern)).finder([0], "every");
  if (finder.kind === "refusal") return finder;
  const loaded = load(job, finder);
  return async (chunk, counts) => {
    const pieces = piecesOf(job, chunk, pieceBytesOf(job, finder, 0)!);
    const kernel = searching(job, pieces, loaded, {
      label: "extract every match",
      code: WRITE_MATCHES,
      vectors: { counts: { vector: counts, access: "atomic" } },
    });
    const run = (places: Vector, spans: Region, from: number, to: number): void =>
      runPieces(job, pieces, {
        ...kernel,
        params: { ...kernel.params, first_part: from, parts: to - from },
        buffers: {
          ...kernel.buffers,
          places: { region: whole(places), access: "write" },
          kept: written(spans),
        },
      });
    const found = zeroedVector(job, pieces.count);
    run(found, job.allocate(8), 0, 0);
    const { offsets, total } = await runsOf(job, pieces.count, (pass) => pass.read(found));
    return { total, write: (spans, from, to) => run(offsets, spans, from, to) };
  };
}

/** A list for each case. */
async function cutCases(job: Job, cases: Cases, cutter: Cutter): Promise<Stored> {
  const counts = zeroedVector(job, cases.count), parts: TextChunk[] = [];
  const most = chunkLimits(job.capabilities.bindingBytes).count;
  for (const chunk of (await cases.subject()).chunks) {
    const mark = job.mark(), { total, write } = await cutter(chunk, counts);
    for (let from = 0; from < total; from += most) {
      const count = Math.min(most, total - from), spans = job.allocate(8 * count);
      write(spans, from, from + count);
      const part = { ...chunk, count, spans, stride: 2, base: 0 } as const;
      parts.push(chunk.longest > PIECE_BYTES ? await withLongest(job, part) : part);
    }
    job.freeSince(mark, blocksOfTexts(textsOfChunks(parts)));
  }
  const { offsets } = await runsOf(job, cases.count, (pass) => pass.read(counts));
  return listsOfOffsets(job, cases.count, offsets, plainColumn(job, textsOfChunks(parts)));
}

/** The lists of a call whose operands are over leaves of `count` rows. */
export async function textParts(job: Job, count: number, call: CallExpr): Promise<Stored> {
  const { cases, rows, variables } = await casesOf(job, count, call), { pattern } = call.options;
  if (cases.count === 0) return missingColumn(job, call.type, count);
  const cutter = await (pattern ? byPattern(job, pattern) : bySeparator(job, cases));
  let lists: Stored;
  if ("reason" in cutter) {
    const values = `for each of ${cases.count} values`;
    job.note(() => `host: ${printExpr(originOf(call))}, ${values}, as ${cutter.reason}`);
    const args = await downloadColumns(job, call.args.map((_, i) => cases.column(i)));
    lists = uploadColumn(job, partsOfStrings(call, args));
  } else {
    lists = await cutCases(job, cases, cutter);
  }
  const nullable = variables.filter(({ selectors }) => selectors);
  if (isPlain(rows) && nullable.length === 0) return lists;

  const spanOf = byEntry(job, rows, lists.payload[0]),
    pass = new RowPass(job, "look up lists", count);
  const present = allOf(...nullable.map((of) => loadValue(pass, presenceOf(of).stored).present));
  const payload = [pass.emit(`select(vec2u(), ${spanOf(pass)}, ${present})`, 8)];
  const selectors = nullable.length > 0 ? pass.emit(`u32(${present})`, 1) : undefined;
  runPass(pass);
  return storedOf(call.type, count, { payload, selectors, elements: lists.elements });
}
