import { type Alphabet, alphabetOf } from "./alphabet.ts";
import { contestedNodes } from "./contested.ts";
import { Budget, checkSize, MOST_GROUPS } from "./limits.ts";
import { KIND, MATCH, type Nfa } from "./nfa.ts";
import { States } from "./states.ts";
import { type Step, type StepsFrom, stepsOf } from "./steps.ts";
import { ACTION, DONE, FAILED, type Finder, FIRST_CLASS, MATCHED } from "./tables.ts";

/**
 * The right-to-left pass. A state holds the nodes that can read what follows, up to a match. With
 * `contested`, any other node need only read the next character.
 */
function scanOf(
  nfa: Nfa,
  { classes }: Alphabet,
  stepsFrom: StepsFrom,
  budget: Budget,
  contested?: ReadonlySet<number>,
): {
  live: States;
  cells: number[];
} {
  const readers = nfa.nodes.flatMap((node, at) => node.is === "character" ? [{ at, ...node }] : []);
  const live = new States(FIRST_CLASS + classes.length, 0);
  live.number([], KIND.edge);
  const cells = live.table(({ nodes, kind: after }, state) => {
    const alive = new Set([MATCH, ...nodes]), known: typeof readers[] = [];
    const row = [state, state];
    for (const { kind, sets } of classes) {
      known[kind] ??= readers.filter(({ at, next }) => {
        if (contested && !contested.has(at)) return true;
        return stepsFrom(next, kind, after).some(({ node }) => alive.has(node));
      });
      budget.spend(8 + known[kind].length);
      row.push(live.number(known[kind].filter(({ set }) => sets[set]).map(({ at }) => at), kind));
    }
    return row;
  });
  return { live, cells };
}

/** The lists of orders, each kept once. */
class Actions {
  readonly words: number[] = [0];
  mostOrders = 0;
  readonly #places = new Map([["", 0]]);

  constructor(readonly groups: readonly number[], readonly budget: Budget) {}

  /** What a step's tags come to: the last word on each slot. */
  ordersOf(step: Step, begins: boolean): number[] {
    const orders = new Map<number, number>();
    for (let trail = step.trail; trail; trail = trail.earlier) {
      const { group, does } = trail.tag, slot = 2 * this.groups.indexOf(group) + +(does !== "open");
      if (slot >= 0 && !orders.has(slot)) orders.set(slot, 2 * slot + +(does !== "clear"));
      this.budget.spend(1);
    }
    for (let end = 1; begins && end < 2 * this.groups.length; end += 2) {
      if (!orders.has(end)) orders.set(end, 2 * end);
    }
    this.budget.spend(8 + orders.size);
    return step.node === MATCH ? [...orders.values(), MATCHED] : [...orders.values()];
  }

  place(orders: readonly number[]): number {
    const key = orders.join();
    if (!this.#places.has(key)) {
      this.#places.set(key, this.words.length);
      this.words.push(orders.length, ...orders);
      this.mostOrders = Math.max(this.mostOrders, orders.length);
      checkSize(this.words.length, 2 ** 32 / ACTION, "words of actions");
    }
    return this.#places.get(key)!;
  }
}

/** Finds `groups` in the first match, or in every match as a global `replace` goes through them. */
export function finderOf(nfa: Nfa, groups: readonly number[], every: boolean): Finder {
  checkSize(groups.length, MOST_GROUPS, "groups");
  const budget = new Budget(), stepsFrom = stepsOf(nfa, budget), alphabet = alphabetOf(nfa, budget);
  // A walk that may fail part way is of use only for the first match.
  const contested = every ? undefined : contestedNodes(nfa, alphabet, stepsFrom, budget);
  const { live, cells } = scanOf(nfa, alphabet, stepsFrom, budget, contested);
  const actions = new Actions(groups, budget);
  const inputs = Array.from({ length: live.count }, (_, state) => {
    const { nodes, kind } = live.at(state), alive = new Set([MATCH, ...nodes]);
    return { after: kind, isLive: ({ node }: Step): boolean => alive.has(node) };
  });

  // A state of the walk is the node that it has reached, or none between matches.
  const walk = new States(live.count, 2), start = walk.number([], KIND.edge);
  const moves = walk.table(({ nodes: [node], kind: before }) =>
    inputs.map(({ after, isLive }) => {
      const orders: number[] = [];
      const move = (next: number): number => next + ACTION * actions.place(orders);
      if (node !== undefined) {
        const step = stepsFrom(node, before, after).find(isLive);
        if (step === undefined) return FAILED;
        orders.push(...actions.ordersOf(step, false));
        if (step.node !== MATCH) return move(walk.number([step.next], after));
        if (!every) return move(DONE);
      }
      // The next match may start where one has just ended, but not where an empty one has.
      const step = stepsFrom(nfa.start, before, after).find(isLive);
      if (contested && step === undefined) return FAILED;
      if (step) orders.push(...actions.ordersOf(step, true));
      if (step && step.node !== MATCH) return move(walk.number([step.next], after));
      return move(step && !every ? DONE : walk.number([], after));
    })
  );

  const { trie } = alphabet, at = trie.length + cells.length;
  return {
    kind: "finder",
    words: new Uint32Array(trie.concat(cells, moves, actions.words)),
    scan: { at: trie.length, width: live.width, states: live.count, start: 0 },
    walk: { at, width: walk.width, states: walk.count, start },
    actions: at + moves.length,
    mostOrders: actions.mostOrders,
    groups,
  };
}
