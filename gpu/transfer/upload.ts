import type { Bitmap } from "../../columns/bitmap.ts";
import { chunksOf } from "../../columns/chunked.ts";
import {
  bytesOf,
  type ColumnData,
  type TextData,
  type UnionData,
} from "../../columns/column_data.ts";
import { offsetsFromZero } from "../../columns/lists.ts";
import { isScalar } from "../../columns/types.ts";
import { BoundsFinder } from "../expressions/bounds.ts";
import { loadValue } from "../expressions/load.ts";
import { encodingOf, storeValue } from "../expressions/store.ts";
import { listsOfOffsets } from "../lists/spans.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import { expandBitmap } from "../primitives/bitmaps.ts";
import { sharingDictionary } from "../primitives/concat.ts";
import { measureColumns } from "../primitives/measure.ts";
import type { Job } from "../runtime/job.ts";
import { mergeDictionaries } from "../storage/dictionaries.ts";
import { hostWords } from "../storage/host_words.ts";
import { isSigned, slotWidths, widthOf, wordCount } from "../storage/layout.ts";
import {
  allocateVector,
  allocateVectors,
  regionsOf,
  type Vector,
  type Width,
} from "../storage/vector.ts";
import { blocksOf, leaf, type Stored, storedOf } from "../storage/stored.ts";
import { rowNumbers } from "../text/columns.ts";
import { codesIn, uploadDictionary } from "./dictionaries.ts";

/** Writes `data` from row `first`, which lies at a multiple of 4 bytes. */
function fill(job: Job, vector: Vector, data: ArrayBufferView, first = 0): void {
  const bytes = bytesOf(data);
  let at = 0;
  for (const region of regionsOf(vector, first, first + bytes.length / vector.width)) {
    job.runtime.recorder.write(region, bytes.subarray(at, at += region.bytes));
  }
}

export function uploadVector(job: Job, data: ArrayBufferView, width: Width): Vector {
  const vector = allocateVector(job, data.byteLength / width, width);
  fill(job, vector, data);
  return vector;
}

/** Vectors of `widths`, and selectors made from a bitmap, which is what crosses the bus. */
function withSelectors(
  job: Job,
  { length, validity }: { length: number; validity: Bitmap | null },
  widths: readonly Width[],
): { payload: Vector[]; selectors?: Vector } {
  if (validity === null) return { payload: allocateVectors(job, length, widths) };
  const payload = allocateVectors(job, length, [...widths, 1]), selectors = payload.pop()!;
  const { bytes, offset } = validity, mark = job.mark();
  const used = bytes.subarray(offset >>> 3, Math.ceil((offset + length) / 8));
  const bits = allocateVector(job, used.length + 1, 1);
  fill(job, bits, used);
  expandBitmap(job, bits, offset & 7, selectors, length);
  job.freeSince(mark);
  return { payload, selectors };
}

function textPartsOf(data: ColumnData): TextData[] {
  if (data.kind === "text") return [data];
  if (data.kind === "struct") return data.fields.flatMap(textPartsOf);
  return data.kind === "union" ? data.members.flatMap(textPartsOf) : [];
}

function uploadUnion(job: Job, data: UnionData): Stored {
  const coded = new Map(textPartsOf(data).map((text) => [text, uploadDictionary(job, text)]));
  const dictionary = mergeDictionaries([...coded.values()].map((part) => part.dictionary));
  const { type, length } = data, stride = wordCount(type);
  const words = hostWords(data, (text) => codesIn(coded.get(text)!, dictionary));
  const payload = allocateVectors(job, length, [...slotWidths(type), 1]),
    selectors = payload.pop()!;
  payload.forEach((vector, i) => {
    const count = vector.width / 4, slot = new Uint32Array(length * count);
    for (let row = 0; row < length; row++) {
      for (let j = 0; j < count; j++) slot[row * count + j] = words[row * stride + 1 + 2 * i + j];
    }
    fill(job, vector, slot);
  });
  const bytes = new Uint8Array(length);
  for (let row = 0; row < length; row++) bytes[row] = words[row * stride];
  fill(job, selectors, bytes);
  return storedOf(type, length, { payload, selectors, dictionary });
}

function uploadText(job: Job, data: TextData): Stored {
  const { type, length } = data, { dictionary, codes, ranks } = uploadDictionary(job, data);
  const mark = job.mark(), vectors = withSelectors(job, data, codes ? [4] : []);
  if (codes) fill(job, vectors.payload[0], codes);
  else vectors.payload.push(rowNumbers(job, length));
  const raw = storedOf(type, length, { ...vectors, dictionary });
  if (!ranks && (!codes || encodingOf(type, { dictionary }).width === 4)) return raw;

  const pass = new RowPass(job, "narrow text codes", length);
  const { present, words: [code] } = loadValue(pass, raw);
  const words = [ranks ? pass.let(pass.lookUp(ranks, code)) : code];
  const narrow = storeValue(pass, type, { present, words }, { dictionary });
  runPass(pass);
  job.freeSince(mark, blocksOf([narrow]));
  return narrow;
}

export function uploadColumn(job: Job, data: ColumnData): Stored {
  const { type, length } = data;
  if (data.kind === "text") return uploadText(job, data);
  if (data.kind === "union") return uploadUnion(job, data);
  if (data.kind === "fixed") {
    const width = widthOf(data.type), vectors = withSelectors(job, data, [width]);
    let first = 0;
    for (const chunk of width >= 4 ? chunksOf(data) : [data.values]) {
      fill(job, vectors.payload[0], chunk, first);
      first += chunk.length;
    }
    return storedOf(type, length, { ...vectors, signed: isSigned(type) });
  }
  if (data.kind === "list" && data.offsets) {
    const offsets = uploadVector(job, offsetsFromZero(data), 4);
    const { selectors } = withSelectors(job, data, []);
    return listsOfOffsets(job, length, offsets, uploadColumn(job, data.elements), selectors);
  }
  const parts = data.kind === "struct" ? data.fields : [data.elements];
  const shared = sharingDictionary(job, parts.map((part) => uploadColumn(job, part)));
  return storedOf(type, length, { ...withSelectors(job, data, []), ...shared });
}

/** For a column that will stay: gathers its statistics, and stores integers as narrowly as they allow. */
export async function tuneColumn(job: Job, column: Stored): Promise<Stored> {
  if (column.elements) return { ...column, elements: await tuneColumn(job, column.elements) };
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
