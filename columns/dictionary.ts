/** Orders text by code point. JavaScript's `<` orders by UTF-16 unit, which differs past U+D7FF. */
export function compareText(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const x = a.charCodeAt(i), y = b.charCodeAt(i);
    if (x !== y) return unitRank(x) - unitRank(y);
  }
  return a.length - b.length;
}

function unitRank(unit: number): number {
  if (unit < 0xd800) return unit;
  return unit < 0xe000 ? unit + 0x2000 : unit - 0x800;
}

/** A dictionary in code-point order. */
export interface SortedDictionary {
  readonly sorted: readonly string[];
  /** The position in `sorted` of each original entry; `null` when nothing moved. */
  readonly ranks: Int32Array | null;
}

const orders = new WeakMap<readonly string[], SortedDictionary>();

/** Sorts a dictionary once; columns that share it share the result. */
export function sortDictionary(dictionary: readonly string[]): SortedDictionary {
  let known = orders.get(dictionary);
  if (known === undefined) {
    const order = Array.from(dictionary.keys())
      .sort((a, b) => compareText(dictionary[a], dictionary[b]));
    if (order.every((code, rank) => code === rank)) {
      known = { sorted: dictionary, ranks: null };
    } else {
      const ranks = new Int32Array(order.length);
      order.forEach((code, rank) => ranks[code] = rank);
      known = { sorted: order.map((code) => dictionary[code]), ranks };
      orders.set(known.sorted, { sorted: known.sorted, ranks: null });
    }
    orders.set(dictionary, known);
  }
  return known;
}
