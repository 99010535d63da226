/**
 * Elements are copied end to end, each after its separator, with a thread for each piece of each. Those
 * bytes are the result already, but for where its chunks end.
 */

import { loadValue } from "../expressions/load.ts";
import { allOf } from "../expressions/value.ts";
import { runKernel } from "../passes/kernel.ts";
import { computeVector } from "../passes/run_pass.ts";
import type { Job } from "../runtime/job.ts";
import type { TextChunk } from "../storage/device_texts.ts";
import { NO_ROW } from "../storage/vector.ts";
import { presenceOf, type Stored } from "../storage/stored.ts";
import { codesOf, plainColumn, rowNumbers, withoutUnusedEntries } from "../text/columns.ts";
import { copyTexts, operandSizes } from "../text/copy.ts";
import { entriesOf } from "../text/entries.ts";
import { layOut } from "../text/lay_out.ts";
import type { Operand } from "../text/pieces.ts";
import { joinSurrogates } from "../text/splice.ts";
import { LOW_BYTES } from "../wgsl/bytes.ts";
import { packLists } from "./pack.ts";
import { ownersOf, runsOf, spanOf } from "./spans.ts";

// Both chunks are zeros outside their entries, so their words can be merged.
const MERGE = /* wgsl */ `${LOW_BYTES}

fn word_at(at: u32) -> u32 { return select(0u, source[min(at >> 2u, args.words - 1u)], at >> 2u < args.words); }

fn run(word: u32) {
  let at = 4u * word + args.shift;
  out[word] |= bytes_across(word_at(at), word_at(at + 4u), at & 3u);
}`;

/** Copies the bytes that two chunks both have of one run of text. */
function copyOverlap(job: Job, source: TextChunk, target: TextChunk): void {
  const shift = target.base - source.base, words = source.bytes.bytes >>> 2;
  const end = Math.min(target.bytes.bytes >>> 2, Math.ceil(words - shift / 4));
  runKernel(
    job,
    {
      label: "copy joined text",
      code: MERGE,
      params: { shift, words },
      buffers: { source: { region: source.bytes }, out: { region: target.bytes, access: "write" } },
    },
    end,
    Math.max(0, Math.floor(-shift / 4)),
  );
}

async function operandOf(job: Job, given: Stored): Promise<Required<Operand>> {
  const column = await withoutUnusedEntries(job, given);
  return { texts: await entriesOf(job, column.dictionary), codes: codesOf(job, column) };
}

/** No element of the lists is missing. */
export async function joinText(job: Job, given: Stored, separators: Stored): Promise<Stored> {
  const lists = await packLists(job, given), { length: count } = lists;
  const runs = await runsOf(job, count, (pass) => spanOf(pass, lists).size), { total } = runs;
  const owners = ownersOf(job, runs), by = await operandOf(job, separators);
  const codes = computeVector(job, "find the separators of elements", total, (pass) => {
    const owner = pass.read(owners), isFirst = `row == ${pass.readAt(runs.offsets, owner)}`;
    return `select(${pass.readAt(by.codes, owner)}, ${NO_ROW}, ${isFirst})`;
  });
  const joined = await copyTexts(
    job,
    total,
    { ...by, codes },
    await operandOf(job, lists.elements!),
  );

  const sizes = operandSizes(job, { texts: joined, codes: rowNumbers(job, total) }, total);
  const bytes = await runsOf(job, total, (pass) => pass.read(sizes));
  const rowSizes = computeVector(job, "measure joined text", count + 1, (pass) => {
    const [start, end] = ["row", "row + 1u"]
      .map((row) => pass.readAt(bytes.offsets, pass.readAt(runs.offsets, row)));
    return `${end} - ${start}`;
  });
  const texts = await layOut(job, rowSizes, count);
  for (const target of texts.chunks) {
    for (const source of joined.chunks) copyOverlap(job, source, target);
  }
  const nullable = [lists, separators].filter(({ selectors }) => selectors);
  const selectors = nullable.length < 2
    ? nullable[0]?.selectors
    : computeVector(job, "find missing text", count, (pass) => {
      return `u32(${
        allOf(...nullable.map((of) => loadValue(pass, presenceOf(of).stored).present))
      })`;
    }, 1);
  return plainColumn(job, await joinSurrogates(job, texts), selectors);
}
