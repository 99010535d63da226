import { compareText } from "../../columns/text/compare.ts";
/** Short lists of distinct strings in code-point order: constants, tags and small dictionaries. */

type List = readonly string[];

/** In a recoding, text that the target lacks. */
const ABSENT = 0xffffffff;

type PairCache<T> = WeakMap<List, WeakMap<List, T>>;
const merges: PairCache<List> = new WeakMap();
const recodings: PairCache<Uint32Array> = new WeakMap();

function cached<T>(cache: PairCache<T>, a: List, b: List, compute: () => T): T {
  if (!cache.has(a)) cache.set(a, new WeakMap());
  const known = cache.get(a)!;
  if (!known.has(b)) known.set(b, compute());
  return known.get(b)!;
}

/** The first position from `from` whose text is not less than `text`. */
export function lowerBound(list: List, text: string, from = 0): number {
  let low = from, high = list.length;
  while (low < high) {
    const middle = low + high >>> 1;
    if (list[middle] !== text && compareText(list[middle], text) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A list with the text of both: one of them, where it has that already. */
export function mergeLists(a: List, b: List): List {
  if (a.length < b.length) return mergeLists(b, a);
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

/** For each position of `from`, that of the same text in `to`, or {@link ABSENT}. */
export function recoding(from: List, to: List): Uint32Array {
  return cached(recodings, from, to, () => {
    let at = 0;
    return Uint32Array.from(from, (text) => {
      at = lowerBound(to, text, at);
      return to[at] === text ? at : ABSENT;
    });
  });
}
