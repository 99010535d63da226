import { compareText } from "../../columns/dictionary.ts";

/** Distinct strings in code-point order, so that codes compare as their text does. */
export type Dictionary = readonly string[];

export const NO_TEXT: Dictionary = [];

/** In a recoding, text that the target lacks. */
const ABSENT = 0xffffffff;

type PairCache<T> = WeakMap<Dictionary, WeakMap<Dictionary, T>>;
const merges: PairCache<Dictionary> = new WeakMap();
const recodings: PairCache<Uint32Array> = new WeakMap();

function cached<T>(cache: PairCache<T>, a: Dictionary, b: Dictionary, compute: () => T): T {
  if (!cache.has(a)) cache.set(a, new WeakMap());
  const known = cache.get(a)!;
  if (!known.has(b)) known.set(b, compute());
  return known.get(b)!;
}

/** The first position from `from` whose text is not less than `text`, found by galloping. */
export function lowerBound(dictionary: Dictionary, text: string, from = 0): number {
  const less = (at: number): boolean =>
    dictionary[at] !== text && compareText(dictionary[at], text) < 0;
  let low = from, high = from;
  for (let step = 1; high < dictionary.length && less(high); step *= 2) {
    low = high + 1;
    high = Math.min(high + step, dictionary.length);
  }
  while (low < high) {
    const middle = low + high >>> 1;
    if (less(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function mergeTwo(a: Dictionary, b: Dictionary): Dictionary {
  if (a.length < b.length) return mergeTwo(b, a);
  if (b.length === 0 || a === b) return a;
  return cached(merges, a, b, () => {
    const merged: string[] = [];
    let at = 0;
    for (const text of b) {
      for (const end = lowerBound(a, text, at); at < end; at++) merged.push(a[at]);
      if (a[at] !== text) merged.push(text);
    }
    return merged.length === at ? a : merged.concat(a.slice(at));
  });
}

/** A dictionary with all the text of `all`: one of them, where it has that already. */
export function mergeDictionaries(all: readonly Dictionary[]): Dictionary {
  if (all.length <= 1) return all[0] ?? NO_TEXT;
  const half = all.length >> 1;
  return mergeTwo(mergeDictionaries(all.slice(0, half)), mergeDictionaries(all.slice(half)));
}

/** For each code of `from`, the code of the same text in `to`, or {@link ABSENT}. */
export function recoding(from: Dictionary, to: Dictionary): Uint32Array {
  return cached(recodings, from, to, () => {
    let at = 0;
    return Uint32Array.from(from, (text) => {
      at = lowerBound(to, text, at);
      return to[at] === text ? at : ABSENT;
    });
  });
}
