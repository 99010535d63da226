/**
 * On the device a text value is a code: the number of an entry of its column's dictionary. Entries
 * may repeat, so plain text is the case where each row has an entry of its own. Steps that move rows
 * move codes alone, and bytes are copied only when something needs them in a new order.
 */

import { compareText } from "../../columns/text/compare.ts";
import type { Texts } from "../../columns/text/texts.ts";
import type { Block } from "../runtime/memory.ts";
import { blocksOfTexts, type DeviceTexts } from "./device_texts.ts";
import { mergeLists } from "./listed_texts.ts";
import { blocksOfVectors, type Vector } from "./vector.ts";

interface Entries {
  readonly count: number;
  /** Known that no two are equal, so that codes are equal when their text is. */
  readonly distinct: boolean;
  /** Known to be distinct and in order, so that codes compare as their text does. */
  readonly sorted: boolean;
}

/** So few that the host knows them, and can turn a constant into a code before a pass. */
export interface Listed extends Entries {
  readonly kind: "listed";
  readonly values: readonly string[];
}

export interface Resident extends Entries {
  readonly kind: "resident";
  readonly texts: DeviceTexts;
  /** The same entries, if the host has them, which spares their download. */
  readonly host?: Texts;
}

/** Entry `i` is entry `entries[i]` of `source`. */
export interface Picked extends Entries {
  readonly kind: "picked";
  readonly source: Dictionary;
  readonly entries: Vector;
}

/** The entries of each member in turn. */
export interface Chained extends Entries {
  readonly kind: "chained";
  readonly members: ReadonlyMap<Dictionary, number>;
}

export type Dictionary = Listed | Resident | Picked | Chained;

/** The most entries that merging keeps listed, and that an uploaded column may have to be so. */
export const MOST_LISTED = 4096;

const listings = new WeakMap<readonly string[], Listed>();

function listedInOrder(values: readonly string[]): Listed {
  if (!listings.has(values)) {
    const count = values.length;
    listings.set(values, { kind: "listed", count, distinct: true, sorted: true, values });
  }
  return listings.get(values)!;
}

export function listed(values: Iterable<string>): Listed {
  return listedInOrder([...new Set(values)].sort(compareText));
}

export const NO_TEXT: Listed = listed([]);

export function resident(texts: DeviceTexts, distinct = false, host?: Texts): Resident {
  return { kind: "resident", count: texts.count, distinct, sorted: false, texts, host };
}

/** The dictionaries that make up `dictionary`, each with the code of its first entry there. */
export function membersOf(dictionary: Dictionary): ReadonlyMap<Dictionary, number> {
  return dictionary.kind === "chained" ? dictionary.members : new Map([[dictionary, 0]]);
}

function mergeListed(all: readonly Listed[]): Listed | undefined {
  let { values } = all[0];
  for (const other of all) {
    values = mergeLists(values, other.values);
    if (values.length > MOST_LISTED) return undefined;
  }
  return listedInOrder(values);
}

/** A dictionary with all the text of `all`: one of them, where it has that already. */
export function mergeDictionaries(all: readonly Dictionary[]): Dictionary {
  const filled = [...new Set(all)].filter(({ count }) => count > 0);
  if (filled.length <= 1) return filled[0] ?? NO_TEXT;
  const merged = filled.every((one) => one.kind === "listed") && mergeListed(filled);
  if (merged) return merged;
  const members = new Map<Dictionary, number>();
  let count = 0;
  for (const member of filled.flatMap((one) => [...membersOf(one).keys()])) {
    if (members.has(member)) continue;
    members.set(member, count);
    count += member.count;
  }
  return filled[0].count === count
    ? filled[0]
    : { kind: "chained", count, distinct: false, sorted: false, members };
}

/** What to add to the codes of `from`, from each `first` on, for those of a merge that has it. */
export function shiftsOf(from: Dictionary, to: Dictionary): { first: number; add: number }[] {
  const targets = membersOf(to);
  return Array.from(membersOf(from), ([member, first]) => {
    return { first, add: targets.get(member)! - first };
  }).filter(({ add }, i, all) => add !== all[i - 1]?.add);
}

export function blocksOfDictionary(dictionary: Dictionary): Block[] {
  switch (dictionary.kind) {
    case "listed":
      return [];
    case "resident":
      return blocksOfTexts(dictionary.texts);
    case "picked":
      return [...blocksOfVectors([dictionary.entries]), ...blocksOfDictionary(dictionary.source)];
    case "chained":
      return [...dictionary.members.keys()].flatMap(blocksOfDictionary);
  }
}
