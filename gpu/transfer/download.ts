import { type Bitmap, countMissing } from "../../columns/bitmap.ts";
import { ARRAY_OF, type ColumnData, type FixedArray } from "../../columns/column_data.ts";
import { isList, isScalar, isStruct, isUnion, type ScalarType } from "../../columns/types.ts";
import { packSelectors } from "../primitives/bitmaps.ts";
import { asWords, type Job } from "../runtime/job.ts";
import type { Request } from "../runtime/readback.ts";
import { columnOfWords, textsOfDictionary } from "../storage/host_words.ts";
import { widthOf, wordCount } from "../storage/layout.ts";
import { type Plane, regionsOf } from "../storage/plane.ts";
import type { Stored } from "../storage/stored.ts";

/** Asks for the first `rows` rows of a plane. The result gives them, once all has been read. */
type Fetch = (plane: Plane, rows: number) => () => Uint8Array;

const NARROW = {
  1: [Uint8Array, Int8Array],
  2: [Uint16Array, Int16Array],
  4: [Uint32Array, Int32Array],
} as const;

/** Values cross the bus as narrow as they are stored. */
function widen(
  { type, length, payload: [{ width }], signed }: Stored,
  bytes: Uint8Array,
): FixedArray {
  const Wide = type === "string" ? Int32Array : ARRAY_OF[type as Exclude<ScalarType, "string">];
  const buffer = bytes.buffer as ArrayBuffer;
  if (width === 8 || width === widthOf(type as ScalarType)) {
    return new Wide(buffer, bytes.byteOffset, length);
  }
  const narrow = new NARROW[width][+signed](buffer, bytes.byteOffset, length);
  const wide = new Wide(length);
  if (wide instanceof BigInt64Array || wide instanceof BigUint64Array) {
    const words = new Int32Array(wide.buffer);
    for (let row = 0; row < length; row++) {
      words[2 * row] = narrow[row];
      if (narrow[row] < 0) words[2 * row + 1] = -1;
    }
  } else {
    wide.set(narrow);
  }
  return wide;
}

function unionOf(column: Stored, selectors: Uint8Array, slots: readonly Uint8Array[]): ColumnData {
  const { type, length, dictionary } = column, stride = wordCount(type);
  const words = new Uint32Array(length * stride), starts = new Float64Array(length);
  for (let row = 0; row < length; row++) {
    words[row * stride] = selectors[row];
    starts[row] = selectors[row] === 0 ? -1 : row * stride;
  }
  slots.map(asWords).forEach((slot, i) => {
    const count = column.payload[i].width / 4;
    for (let row = 0; row < length; row++) {
      for (let j = 0; j < count; j++) words[row * stride + 1 + 2 * i + j] = slot[row * count + j];
    }
  });
  return columnOfWords(type, words, starts, dictionary);
}

function request(job: Job, column: Stored, fetch: Fetch): () => ColumnData {
  const { type, length, selectors, dictionary } = column;
  const payload = column.payload.map((plane) => fetch(plane, length));
  if (isUnion(type)) {
    const bytes = fetch(selectors!, length);
    return () => unionOf(column, bytes(), payload.map((slot) => slot()));
  }
  const bits = selectors && fetch(packSelectors(job, selectors, length), Math.ceil(length / 8));
  const children = column.children.map((child) => request(job, child, fetch));
  return () => {
    const bitmap: Bitmap | null = bits ? { bytes: bits(), offset: 0 } : null;
    const rows = { length, validity: countMissing(bitmap, length) === 0 ? null : bitmap };
    if (isList(type)) return { kind: "list", type, ...rows, elements: children[0]() };
    if (!isScalar(type) && isStruct(type)) {
      return { kind: "struct", type, ...rows, fields: children.map((child) => child()) };
    }
    const values = widen(column, payload[0]());
    return type === "string"
      ? {
        kind: "text",
        type,
        ...rows,
        codes: values as Int32Array,
        texts: textsOfDictionary(dictionary),
      }
      : { kind: "fixed", type, ...rows, values };
  };
}

/** Brings columns at offset 0 to the host, together. */
export async function downloadColumns(job: Job, columns: readonly Stored[]): Promise<ColumnData[]> {
  const requests: Request[] = [];
  const builders = columns.map((column) =>
    request(job, column, (plane, rows) => {
      const index = requests.push(regionsOf(plane, 0, rows)) - 1;
      return () => results[index];
    })
  );
  const results = await job.read(requests);
  return builders.map((build) => build());
}
