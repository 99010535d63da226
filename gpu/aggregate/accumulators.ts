import type { Expr } from "../../plan/expr.ts";
import type { Evaluator } from "../expressions/evaluator.ts";
import { allOf, anyOf, named, widened } from "../expressions/value.ts";
import type { Field } from "../wgsl/group_table.ts";
import type { Place } from "../wgsl/places.ts";
import { isAdded, type Scale, termOf } from "./terms.ts";

/** Bits of a slot's word. */
export interface Flag {
  readonly word: number;
  readonly shift: number;
}

export interface Sum {
  readonly at: number;
  readonly scale: Scale;
  readonly special?: Flag;
  /** Set by any finite term, if it was asked for. */
  seen?: Flag;
}

/** What a row contributes: WGSL for either place, and when that is sure to leave a trace. */
interface Change {
  readonly apply: (place: Place) => string;
  readonly traces?: string;
}

/** Prepares a row's change in one round. `earlier` reads the slot as earlier rounds left it. */
type Update = (evaluator: Evaluator, round: number, earlier: (word: number) => string) => Change;

const NOTHING: Change = { apply: () => "" };

function allPresent(evaluator: Evaluator, exprs: readonly Expr[]): string {
  return named(evaluator.pass, allOf(...exprs.map((expr) => evaluator.use(expr).present)));
}

function raise({ word, shift }: Flag, bits: string): string {
  return `flags${word} |= ${bits} << ${shift}u;`;
}

/**
 * The words that a group table keeps for each slot, and how a row changes them. Every change is an
 * atomic that commutes, so no result depends on the order of threads. An empty slot is all zeros.
 */
export class Accumulators {
  readonly fields: Field[] = [];
  words = 0;
  /** Passes over the rows. There is no 64-bit atomic, so a wide extreme decides a word in each. */
  rounds = 1;
  readonly #updates: Update[] = [];
  readonly #flagWords: number[] = [];
  /** Words of which one is not 0 in a slot that any row has reached. */
  readonly #traces: number[] = [];
  #flagBits = 32;
  readonly #ids = new Map<Expr, number>();
  readonly #counts = new Map<string, number>();
  readonly #sums = new Map<string, Sum>();
  #reached?: Flag;

  /** The word that counts rows in which all of `exprs` are present. */
  count(exprs: readonly Expr[]): number {
    const key = this.#key(exprs);
    if (this.#counts.has(key)) return this.#counts.get(key)!;
    const at = this.#field(1, "add", true);
    this.#counts.set(key, at);
    this.#once((evaluator) => {
      const given = allPresent(evaluator, exprs);
      return { traces: given, apply: (place) => `if (${given}) { ${place.add(at, "1u")} }` };
    });
    return at;
  }

  /** The word of {@link count}, if something has asked for it. */
  countIfKept(exprs: readonly Expr[]): number | undefined {
    return this.#counts.get(this.#key(exprs));
  }

  /** The sum of the products of `factors`, over rows in which all of `over` are present. */
  sum(factors: readonly Expr[], over: readonly Expr[], scale: Scale): Sum {
    const key = `${this.#key(factors)} over ${this.#key(over)}`;
    if (this.#sums.has(key)) return this.#sums.get(key)!;
    const special = scale.special ? this.#flag(2) : undefined;
    const sum: Sum = { at: this.#field(scale.limbs, "add"), scale, special };
    this.#sums.set(key, sum);
    this.#once((evaluator) => addTerm(evaluator, sum, factors, allPresent(evaluator, over)));
    return sum;
  }

  /** A flag that is set once `sum` has had a finite term. It costs less than a count. */
  seen(sum: Sum): Flag {
    return sum.seen ??= this.#flag(1);
  }

  /** Two flags: the lower is set by a false value of `expr`, and the higher by a true one. */
  truths(expr: Expr): Flag {
    const flag = this.#flag(2);
    this.#once((evaluator) => {
      const { present, words } = evaluator.use(expr);
      return {
        traces: present,
        apply: () => raise(flag, `select(0u, ${words[0]} + 1u, ${present})`),
      };
    });
    return flag;
  }

  /** The union of the bits of `expr`, or of their complements. */
  union(expr: Expr, words: number, complement: boolean): number {
    const at = this.#field(words, "or");
    for (let i = 0; i < words; i++) this.#flagWords.push(at + i);
    this.#flagBits = 32;
    this.#once((evaluator) => {
      const { present, words } = evaluator.use(expr);
      const bits = words.map((word) => `select(0u, ${complement ? "~" : ""}${word}, ${present})`);
      return {
        apply: () => bits.map((word, i) => raise({ word: at + i, shift: 0 }, word)).join(" "),
      };
    });
    return at;
  }

  /** The greatest of the numbers that `numberOf` gives, lowest word first. None may be 0. */
  greatest(
    words: number,
    numberOf: (evaluator: Evaluator) => { present: string; words: readonly string[] },
  ): number {
    const at = this.#field(words, "max", true);
    this.rounds = Math.max(this.rounds, words);
    this.#updates.push((evaluator, round, earlier) => {
      const i = words - 1 - round;
      if (i < 0) return NOTHING;
      const { present, words: own } = numberOf(evaluator);
      const ties = own.slice(i + 1).map((word, j) => `(${word} == ${earlier(at + i + 1 + j)})`);
      const word = evaluator.pass.let(`select(0u, ${own[i]}, ${allOf(present, ...ties)})`);
      return { traces: present, apply: (place) => place.max(at + i, word) };
    });
    return at;
  }

  /** Words of which one is not 0 if any row reached the slot. Ask after all other requests. */
  reached(): readonly number[] {
    if (this.countIfKept([]) === undefined) this.#reached ??= this.#flag(1);
    return this.#traces;
  }

  /** Writes what a row needs into the pass, and gives the statements that change its slot. */
  prepare(...[evaluator, round, earlier]: Parameters<Update>): (place: Place) => string {
    const changes = this.#updates.map((update) => update(evaluator, round, earlier));
    const flags = round === 0 ? this.#flagWords : [];
    const traced = anyOf(...changes.flatMap(({ traces }) => traces ?? []));
    return (place) =>
      [
        ...flags.map((word) => `var flags${word} = 0u;`),
        ...changes.map(({ apply }) => apply(place)),
        round === 0 && this.#reached ? raise(this.#reached, `u32(!${traced})`) : "",
        ...flags.map((word) => place.or(word, `flags${word}`)),
      ].filter((line) => line !== "").join("\n    ");
  }

  #once(update: (evaluator: Evaluator) => Change): void {
    this.#updates.push((evaluator, round) => round === 0 ? update(evaluator) : NOTHING);
  }

  #field(words: number, merge: Field["merge"], traces = false): number {
    const at = this.words;
    this.fields.push({ at, words, merge });
    for (; this.words < at + words; this.words++) if (traces) this.#traces.push(this.words);
    return at;
  }

  #flag(bits: number): Flag {
    if (this.#flagBits + bits > 32) {
      this.#flagWords.push(this.#field(1, "or", true));
      this.#flagBits = 0;
    }
    this.#flagBits += bits;
    return { word: this.#flagWords.at(-1)!, shift: this.#flagBits - bits };
  }

  #key(exprs: readonly Expr[]): string {
    for (const expr of exprs) if (!this.#ids.has(expr)) this.#ids.set(expr, this.#ids.size);
    return exprs.map((expr) => this.#ids.get(expr)).join();
  }
}

function addTerm(evaluator: Evaluator, sum: Sum, factors: readonly Expr[], given: string): Change {
  const { pass } = evaluator, { at, scale, seen, special } = sum;
  const operands = factors.map((expr) => ({ type: expr.type, value: evaluator.value(expr) }));
  const traces = seen && given, mark = seen && ((first: string) => raise(seen, `u32(${first})`));
  if (scale.total && scale.limbs === 1) {
    const word = pass.let(operands.map(({ type, value }) => widened(type, value)[0]).join(" * "));
    return { traces, apply: (place) => `if (${given}) { ${place.add(at, word, mark)} }` };
  }
  const term = termOf(pass, scale, operands);
  const specials = special ? raise(special, `select(0u, ${term.special}, ${given})`) : "";
  const apply = (place: Place): string =>
    `${specials}
    if (${isAdded(term, given)}) {
      ${place.addLimbs(at, scale, term, mark)}
    }`;
  return { traces, apply };
}
