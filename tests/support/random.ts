/** The first seed of every seeded test: `LACUNA_SEED`, or 1. */
export const SEED: number = wholeFromEnv("LACUNA_SEED") ?? 1;

/** How many cases a seeded test tries: `LACUNA_RUNS`, or its usual number. */
export function runs(usual: number): number {
  return wholeFromEnv("LACUNA_RUNS") ?? usual;
}

function wholeFromEnv(name: string): number | undefined {
  const text = Deno.env.get(name);
  if (!text) return undefined;
  if (!/^\d+$/.test(text)) throw new RangeError(`Cannot read ${name}: ${text} is no whole number`);
  return Number(text);
}

/** Repeatable random choices. */
export class Random {
  #counter: number;

  constructor(seed: number) {
    this.#counter = scramble(seed);
  }

  /** 32 random bits. */
  word(): number {
    return scramble(this.#counter = this.#counter + 0x9e3779b9 | 0);
  }

  /** In `[0, 1)`. */
  fraction(): number {
    return this.word() / 2 ** 32;
  }

  /** A whole number from `least` to `most`, both included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)];
  }

  /** Up to `count` different items, in random order. */
  sample<T>(items: readonly T[], count: number): T[] {
    const rest = [...items], picked: T[] = [];
    while (picked.length < count && rest.length > 0) {
      const at = this.between(0, rest.length - 1);
      picked.push(rest[at]);
      rest[at] = rest[rest.length - 1];
      rest.pop();
    }
    return picked;
  }
}

function scramble(word: number): number {
  word = Math.imul(word ^ word >>> 16, 0x85ebca6b);
  word = Math.imul(word ^ word >>> 13, 0xc2b2ae35);
  return (word ^ word >>> 16) >>> 0;
}
