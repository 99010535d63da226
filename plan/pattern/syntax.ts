// A pattern's syntax tree as an automaton, by the rules of ECMAScript's RepeatMatcher.

import { type AST, RegExpParser, visitRegExpAST } from "@eslint-community/regexpp";
import { type CharacterNode, choicesOf } from "./character_sets.ts";
import { byCodePoint } from "./code_points.ts";
import { Budget, checkSize, MOST_NESTING, NoAutomaton } from "./limits.ts";
import { KIND, MATCH, Nfa } from "./nfa.ts";

interface Flags {
  readonly ignoreCase: boolean;
  readonly multiline: boolean;
  readonly dotAll: boolean;
}

function modified(flags: Flags, modifiers: AST.Modifiers | null): Flags {
  const flag = (name: keyof Flags): boolean =>
    modifiers?.add[name] || flags[name] && !modifiers?.remove?.[name];
  return { ignoreCase: flag("ignoreCase"), multiline: flag("multiline"), dotAll: flag("dotAll") };
}

class Builder {
  readonly nfa = new Nfa();
  readonly #groups: AST.CapturingGroup[] = [];
  readonly #choices = new Map<CharacterNode, number[][]>();
  readonly #budget = new Budget();

  constructor(tree: AST.Pattern, flags: Flags, readonly mode: "u" | "v") {
    visitRegExpAST(tree, { onCapturingGroupEnter: (group) => void this.#groups.push(group) });
    for (const { name } of this.#groups) this.nfa.names.push(name);
    this.nfa.start = this.nfa.group(0, (next) => this.#either(tree, flags, next), MATCH);
  }

  #choice(ways: number[]): number {
    return ways.length === 1 ? ways[0] : this.nfa.add({ is: "choice", ways });
  }

  #either(node: { alternatives: AST.Alternative[] }, flags: Flags, next: number): number {
    return this.#choice(
      node.alternatives.map(({ elements }) =>
        elements.reduceRight((next, element) => this.#element(element, flags, next), next)
      ),
    );
  }

  #element(node: AST.Element, flags: Flags, next: number): number {
    const { nfa } = this;
    this.#budget.spend(16);
    switch (node.type) {
      case "Backreference":
        throw new NoAutomaton("it holds a back-reference");
      case "Assertion":
        return this.#assertion(node, flags, next);
      case "Quantifier":
        return this.#repeat(node, flags, next);
      case "Group":
        return this.#either(node, modified(flags, node.modifiers), next);
      case "CapturingGroup": {
        const number = this.#groups.indexOf(node) + 1;
        return nfa.group(number, (next) => this.#either(node, flags, next), next);
      }
      default:
        if (!this.#choices.has(node)) {
          const choices = choicesOf(node, flags, this.mode);
          this.#choices.set(node, choices.map((sets) => sets.map((set) => nfa.set(set))));
        }
        return this.#choice(this.#choices.get(node)!.map((sets) => nfa.sequence(sets, next)));
    }
  }

  #assertion(node: AST.Assertion, flags: Flags, next: number): number {
    const add = (kinds: number, holds: (before: boolean, after: boolean) => boolean): number => {
      this.nfa.kinds |= kinds;
      return this.nfa.add({
        is: "assertion",
        holds: (before, after) => holds((before & kinds) !== 0, (after & kinds) !== 0),
        next,
      });
    };
    const ends = KIND.edge | (flags.multiline ? KIND.lineEnd : 0);
    switch (node.kind) {
      case "start":
        return add(ends, (before) => before);
      case "end":
        return add(ends, (_, after) => after);
      case "word": {
        const letters = flags.ignoreCase ? KIND.foldedWord : KIND.word;
        return add(letters, (before, after) => (before === after) === node.negate);
      }
      default:
        throw new NoAutomaton("it holds a look-around");
    }
  }

  #repeat(node: AST.Quantifier, flags: Flags, exit: number): number {
    const { nfa } = this, { min, max, greedy, element } = node;
    const inner = this.#groups.flatMap(({ start }, i) => {
      return start >= element.start && start < element.end ? [i + 1] : [];
    });
    // Each round forgets the groups of the round before.
    const round = (next: number): number =>
      inner.reduce(
        (next, group) => nfa.add({ is: "tag", tag: { group, does: "clear" }, next }),
        this.#element(element, flags, next),
      );
    const optional = (next: number): number[] => {
      const body = nfa.add({ is: "enter", next: round(nfa.add({ is: "leave", next })) });
      return greedy ? [body, exit] : [exit, body];
    };
    let next = exit;
    if (max === Infinity) {
      const ways: number[] = [];
      next = nfa.add({ is: "choice", ways });
      ways.push(...optional(next));
    } else for (let i = min; i < max; i++) next = this.#choice(optional(next));
    for (let i = 0; i < min; i++) next = round(next);
    return next;
  }
}

/** The parser recurses, so depth is checked first. */
function checkNesting(source: string, mode: "u" | "v"): void {
  const skipped = mode === "u" ? /\\[^]|\[(?:\\[^]|[^\]\\])*\]/g : /\\[^]/g;
  let depth = 0;
  for (const char of source.replace(skipped, "")) {
    if ("([".includes(char)) checkSize(++depth, MOST_NESTING, "levels of nesting");
    else if (")]".includes(char)) depth--;
  }
}

export function nfaOfPattern(given: RegExp): Nfa {
  const pattern = byCodePoint(given), { source, unicode, unicodeSets } = pattern;
  const mode = unicode ? "u" : "v";
  checkNesting(source, mode);
  const tree = new RegExpParser().parsePattern(source, 0, source.length, { unicode, unicodeSets });
  return new Builder(tree, pattern, mode).nfa;
}
