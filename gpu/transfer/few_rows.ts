/**
 * Downloads a small result with fewer passes and round trips than a large one takes. Selectors cross
 * as they are, and text in slots of one size, so that no size has to be read back first.
 */

import type { Bitmap } from "../../columns/bitmap.ts";
import type { ColumnData, TextData } from "../../columns/column_data.ts";
import { toDictionary } from "../../columns/text/encodings.ts";
import { type Texts, TextsBuilder } from "../../columns/text/texts.ts";
import { viewOf } from "../../columns/text/utf8.ts";
import { isScalar } from "../../columns/types.ts";
import { runKernel } from "../passes/kernel.ts";
import type { Job } from "../runtime/job.ts";
import type { Region } from "../runtime/memory.ts";
import type { Download } from "../runtime/program.ts";
import { type DeviceTexts, longestOf } from "../storage/device_texts.ts";
import { regionsOf, whole } from "../storage/vector.ts";
import type { Stored } from "../storage/stored.ts";
import { codesOf, unpicked } from "../text/columns.ts";
import { byteReader, LOW_BYTES } from "../wgsl/bytes.ts";
import { prepareDownload, type Targets } from "./download.ts";
import { uploadColumn } from "./upload.ts";

/** A table this small is likely to be looked up by a large one. */
const MOST_LISTED_ROWS = 256;
const MOST_ROWS = 4096, MOST_BYTES = 2 ** 19;

// A slot is a size, and then the bytes.
const FILL_SLOTS = /* wgsl */ `${LOW_BYTES}${byteReader("bytes")}

fn run(item: u32) {
  let entry = codes[item / args.words] - args.first;
  if (entry >= args.count) { return; }
  let start = spans[args.stride * entry];
  let size = spans[args.stride * entry + 1u] - start;
  let word = item % args.words;
  if (word == 0u) { slots[item] = size; }
  else if (4u * word - 4u < size) { slots[item] = bytes_word(start - args.base + 4u * word - 4u); }
}`;

function slotWords(texts: DeviceTexts): number {
  return 1 + Math.ceil(longestOf(texts) / 4);
}

/** The bytes behind a column of text, if only the device has them and the slots would be few. */
function fewTextsOf(job: Job, { type, dictionary, length }: Stored): DeviceTexts | undefined {
  const source = dictionary.kind === "picked" ? dictionary.source : dictionary;
  if (type !== "string" || source.kind !== "resident" || source.host) return undefined;
  return 4 * length * slotWords(source.texts) <= Math.min(MOST_BYTES, job.capabilities.bindingBytes)
    ? source.texts
    : undefined;
}

function fillSlots(job: Job, column: Stored, texts: DeviceTexts): Region {
  const { length } = column, words = slotWords(texts), slots = job.zeroed(4 * words * length);
  const codes = whole(codesOf(job, unpicked(job, column)));
  for (const { first, count, bytes, spans, stride, base } of texts.chunks) {
    runKernel(job, {
      label: "copy text into slots",
      code: FILL_SLOTS,
      params: { words, first, count, stride, base },
      buffers: {
        codes: { region: codes },
        bytes: { region: bytes },
        spans: { region: spans },
        slots: { region: slots, access: "write" },
      },
    }, words * length);
  }
  return { ...slots, bytes: 4 * words * length };
}

function textsOfSlots(slots: Uint8Array, rows: number): Texts {
  const view = viewOf(slots), builder = new TextsBuilder(rows);
  for (let at = 0; at < slots.length; at += slots.length / rows) {
    builder.add(view, at + 4, at + 4 + view.getUint32(at, true));
  }
  return builder.finish();
}

function validityOf(selectors: Uint8Array): Bitmap | null {
  if (!selectors.includes(0)) return null;
  const bytes = new Uint8Array(Math.ceil(selectors.length / 8));
  for (let row = 0; row < selectors.length; row++) bytes[row >>> 3] |= selectors[row] << (row & 7);
  return { bytes, offset: 0 };
}

/** As `prepareDownload`, which it leaves large columns and those with parts to. */
export async function prepareResult(
  job: Job,
  columns: readonly Stored[],
  targets?: Targets,
): Promise<Download<ColumnData[]>> {
  const own: Region[][] = [], others: Stored[] = [];
  const places = columns.map((column) => {
    const { type, length, selectors } = column, isFew = length <= MOST_ROWS && isScalar(type);
    const texts = isFew ? fewTextsOf(job, column) : undefined;
    const marks = isFew && selectors ? own.push(regionsOf(selectors, 0, length)) - 1 : undefined;
    if (texts) return { marks, slots: own.push([fillSlots(job, column, texts)]) - 1 };
    return { marks, other: others.push(isFew ? { ...column, selectors: undefined } : column) - 1 };
  });
  const rest = await prepareDownload(job, others, targets);
  return {
    requests: [...own, ...rest.requests],
    finish(results) {
      const data = rest.finish(results.slice(own.length));
      return places.map(({ marks, slots, other }, i) => {
        const { length } = columns[i];
        const column: ColumnData = slots === undefined ? data[other!] : {
          kind: "text",
          type: "string",
          length,
          validity: null,
          codes: null,
          texts: textsOfSlots(results[slots], length),
        };
        return marks === undefined ? column : { ...column, validity: validityOf(results[marks]) };
      });
    },
  };
}

/**
 * Gives the text among `columns` of a very small table a dictionary that the host knows. Joins carry
 * it to many rows, where passes can then compare, group and sort its codes.
 */
export async function listFewTexts(job: Job, columns: Map<string, Stored>): Promise<void> {
  const few = [...columns].filter(([, column]) =>
    column.length <= MOST_LISTED_ROWS && fewTextsOf(job, column)
  );
  if (few.length === 0) return;
  const { requests, finish } = await prepareResult(job, few.map(([, column]) => column));
  finish(await job.read(requests)).forEach((data, i) => {
    columns.set(few[i][0], uploadColumn(job, toDictionary(data as TextData)));
  });
}
