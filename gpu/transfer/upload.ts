import type { Bitmap } from "../../columns/bitmap.ts";
import type { ColumnData, UnionData } from "../../columns/column_data.ts";
import { sortDictionary } from "../../columns/dictionary.ts";
import { isScalar } from "../../columns/types.ts";
import { bytesOf } from "../../columns/words.ts";
import { BoundsFinder } from "../expressions/bounds.ts";
import { loadValue } from "../expressions/load.ts";
import { encodingOf, storeValue } from "../expressions/store.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import { expandBitmap } from "../primitives/bitmaps.ts";
import { measureColumns } from "../primitives/measure.ts";
import type { Job } from "../runtime/job.ts";
import { type Dictionary, mergeDictionaries } from "../storage/dictionaries.ts";
import { codedText, hostRecoding, hostWords } from "../storage/host_words.ts";
import { isSigned, slotWidths, widthOf, wordCount } from "../storage/layout.ts";
import {
  allocatePlane,
  allocatePlanes,
  type Plane,
  regionsOf,
  type Width,
} from "../storage/plane.ts";
import { blocksOf, leaf, type Stored, storedOf } from "../storage/stored.ts";

function fill(job: Job, plane: Plane, data: ArrayBufferView): void {
  const bytes = bytesOf(data);
  let at = 0;
  for (const region of regionsOf(plane, 0, bytes.length / plane.width)) {
    job.runtime.recorder.write(region, bytes.subarray(at, at += region.bytes));
  }
}

/** Planes of `widths`, and selectors made from a bitmap, which is what crosses the bus. */
function withSelectors(
  job: Job,
  { length, validity }: { length: number; validity: Bitmap | null },
  widths: readonly Width[],
): { payload: Plane[]; selectors?: Plane } {
  if (validity === null) return { payload: allocatePlanes(job, length, widths) };
  const payload = allocatePlanes(job, length, [...widths, 1]), selectors = payload.pop()!;
  const { bytes, offset } = validity, mark = job.mark();
  const used = bytes.subarray(offset >>> 3, Math.ceil((offset + length) / 8));
  const bits = allocatePlane(job, used.length + 1, 1);
  fill(job, bits, used);
  expandBitmap(job, bits, offset & 7, selectors, length);
  job.freeSince(mark);
  return { payload, selectors };
}

function dictionariesOf(data: ColumnData): Dictionary[] {
  switch (data.kind) {
    case "fixed":
      return [];
    case "text":
      return [sortDictionary(codedText(data).dictionary).sorted];
    case "list":
      return dictionariesOf(data.elements);
    default:
      return (data.kind === "struct" ? data.fields : data.members).flatMap(dictionariesOf);
  }
}

function uploadUnion(job: Job, data: UnionData, dictionary: Dictionary): Stored {
  const { type, length } = data, stride = wordCount(type), words = hostWords(data, dictionary);
  const payload = allocatePlanes(job, length, [...slotWidths(type), 1]), selectors = payload.pop()!;
  payload.forEach((plane, i) => {
    const count = plane.width / 4, slot = new Uint32Array(length * count);
    for (let row = 0; row < length; row++) {
      for (let j = 0; j < count; j++) slot[row * count + j] = words[row * stride + 1 + 2 * i + j];
    }
    fill(job, plane, slot);
  });
  const bytes = new Uint8Array(length);
  for (let row = 0; row < length; row++) bytes[row] = words[row * stride];
  fill(job, selectors, bytes);
  return storedOf(type, length, { payload, selectors, dictionary });
}

function upload(job: Job, data: ColumnData, dictionary: Dictionary): Stored {
  const { type, length } = data;
  if (data.kind === "union") return uploadUnion(job, data, dictionary);
  if (data.kind === "struct" || data.kind === "list") {
    const parts = data.kind === "struct" ? data.fields : [data.elements];
    const children = parts.map((part) => upload(job, part, dictionary));
    return storedOf(type, length, { ...withSelectors(job, data, []), children, dictionary });
  }
  const mark = job.mark(), planes = withSelectors(job, data, [widthOf(data.type)]);
  fill(job, planes.payload[0], data.kind === "text" ? codedText(data).codes : data.values);
  const raw = storedOf(type, length, { ...planes, signed: isSigned(type), dictionary });
  if (data.kind === "fixed") return raw;

  const pass = new RowPass(job, "put text codes in order", length);
  const { present, words: [code] } = loadValue(pass, raw);
  const table = hostRecoding(codedText(data).dictionary, dictionary);
  const words = [table ? pass.let(pass.lookUp(table, code)) : code];
  const sorted = storeValue(pass, type, { present, words }, { dictionary });
  runPass(pass);
  job.freeSince(mark, blocksOf([sorted]));
  return sorted;
}

export function uploadColumn(job: Job, data: ColumnData): Stored {
  return upload(job, data, mergeDictionaries(dictionariesOf(data)));
}

/** For a column that will stay: gathers its statistics, and stores integers as narrowly as they allow. */
export async function tuneColumn(job: Job, column: Stored): Promise<Stored> {
  const { type, length, payload, statistics } = column, children: Stored[] = [];
  for (const child of column.children) children.push(await tuneColumn(job, child));
  if (!isScalar(type) || type === "string") return { ...column, children };
  await measureColumns(job, length, [leaf(column)]);
  const bounds = new BoundsFinder().of(leaf(column));
  if (encodingOf(type, { bounds }).width >= payload[0].width) return column;
  const pass = new RowPass(job, "narrow integers", length);
  const narrow = storeValue(pass, type, loadValue(pass, column), { bounds });
  runPass(pass);
  return { ...narrow, statistics };
}
