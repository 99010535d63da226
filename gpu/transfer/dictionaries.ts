/** The dictionaries of text columns, on their way to the device and back. */

import type { TextData } from "../../columns/column_data.ts";
import { withoutUnusedEntries as withoutUnusedOnHost } from "../../columns/text/encodings.ts";
import { textAt, textCount, type Texts, textSize, textsOf } from "../../columns/text/texts.ts";
import type { Job } from "../runtime/job.ts";
import {
  type Dictionary,
  type Listed,
  listed,
  MOST_LISTED,
  NO_TEXT,
  type Resident,
  resident,
  shiftsOf,
} from "../storage/dictionaries.ts";
import { holdsText } from "../storage/layout.ts";
import { lowerBound, recoding } from "../storage/listed_texts.ts";
import type { Stored } from "../storage/stored.ts";
import { unpicked, withoutUnusedEntries, withOwnBytes } from "../text/columns.ts";
import { type Fetch, requestTexts, uploadTexts } from "./texts.ts";

/** Host text whose dictionary is ready. A row's code is `ranks[codes[row]]`, less what is absent. */
export interface Coded {
  readonly length: number;
  readonly dictionary: Dictionary;
  readonly codes: Int32Array | null;
  readonly ranks?: Uint32Array;
}

const MOST_LISTED_BYTES = 2 ** 18;
const listings = new WeakMap<Texts, { dictionary: Listed; ranks: Uint32Array }>();
const spellings = new WeakMap<Listed, Texts>();

function listingOf(texts: Texts): { dictionary: Listed; ranks: Uint32Array } {
  if (!listings.has(texts)) {
    const values = Array.from({ length: textCount(texts) }, (_, entry) => textAt(texts, entry));
    const dictionary = listed(values);
    const ranks = Uint32Array.from(values, (value) => lowerBound(dictionary.values, value));
    listings.set(texts, { dictionary, ranks });
  }
  return listings.get(texts)!;
}

export function uploadDictionary(job: Job, data: TextData): Coded {
  const { length } = data, count = textCount(data.texts);
  if (data.texts.distinct && count <= MOST_LISTED && textSize(data.texts) <= MOST_LISTED_BYTES) {
    return { length, codes: data.codes, ...listingOf(data.texts) };
  }
  const { texts, codes } = count > 2 * length ? withoutUnusedOnHost(data) : data;
  // Keeping plain text would keep the whole column in host memory.
  const host = texts.distinct && codes ? texts : undefined;
  return { length, codes, dictionary: resident(uploadTexts(job, texts), texts.distinct, host) };
}

/** Each row's code in `merged`, which has the column's dictionary. */
export function codesIn(
  { length, dictionary, codes, ranks }: Coded,
  merged: Dictionary,
): Int32Array {
  const bothListed = dictionary.kind === "listed" && merged.kind === "listed";
  const table = bothListed ? recoding(dictionary.values, merged.values) : undefined;
  const shift = table || dictionary.count === 0 ? 0 : shiftsOf(dictionary, merged)[0].add;
  return new Int32Array(length).map((_, row) => {
    const entry = codes ? codes[row] : row, own = ranks ? ranks[entry] : entry;
    return table ? table[own] : own + shift;
  });
}

function isOnHost(dictionary: Dictionary): boolean {
  return dictionary.kind === "listed" || dictionary.kind === "resident" && !!dictionary.host;
}

/** The same values, over dictionaries that {@link requestDictionary} takes, with little unused. */
export async function forDownload(job: Job, column: Stored): Promise<Stored> {
  const { type, dictionary } = column;
  if (isOnHost(dictionary)) return column;
  if (column.children.length > 0) {
    const children: Stored[] = [];
    for (const child of column.children) children.push(await forDownload(job, child));
    return { ...column, children };
  }
  if (!holdsText(type)) return { ...column, dictionary: NO_TEXT };
  if (type !== "string") return withOwnBytes(job, column, true);
  if (dictionary.kind === "picked" && isOnHost(dictionary.source)) return unpicked(job, column);
  return withOwnBytes(job, await withoutUnusedEntries(job, column, 1), true);
}

/** Asks for the entries that the host lacks. The result gives them all, once that has been read. */
export function requestDictionary(dictionary: Dictionary, fetch: Fetch): () => Texts {
  if (dictionary.kind === "listed") {
    if (!spellings.has(dictionary)) spellings.set(dictionary, textsOf(dictionary.values, true));
    return () => spellings.get(dictionary)!;
  }
  const { host, texts, distinct } = dictionary as Resident;
  return host ? () => host : requestTexts(texts, distinct, fetch);
}
