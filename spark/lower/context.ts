import { host } from "../../platform/host.ts";
import type { Message } from "../connect/protocol.ts";
import { choose, fn, PINNED, type Term } from "./terms.ts";

/** Spark cannot run a step with Lacuna's answer. The message is a phrase that names the step. */
export class Unsupported extends Error {}

/** The error for a step that needs an order where rows have none. */
export function unorderedError(step: string): TypeError {
  return new TypeError(
    `Cannot run ${step} on Spark: it depends on row order, and a Spark scan has none. ` +
      "Sort the rows first",
  );
}

const MAX_NODES = 100_000;
const FAILURE = /lacuna failure (\d+) \[([\dA-F]*)\]/;

/** What the parts of one query share while it is lowered. */
export class Context {
  /** Counts to take first. Unless one is 0, the whole query fails with its error. */
  readonly checks: { readonly violations: Message; readonly error: Error }[] = [];
  #names = 0;
  #nodes = 0;
  readonly #failures: ((detail: string) => Error)[] = [];

  /** A column name that nothing else in the query has. */
  freshName(): string {
    return `_${this.#names++}`;
  }

  /** Spark's plans are trees, so a part that is used twice is sent twice, and that can compound. */
  spend(nodes: number): void {
    this.#nodes += nodes;
    if (this.#nodes > MAX_NODES) {
      throw new RangeError(
        "Cannot run on Spark: the query is too large once its shared parts are written out",
      );
    }
  }

  /**
   * A term that fails the query with `error`, which is told the start of the text `detail`. It is
   * pinned, so Spark cannot move it to rows that a filter or join would have removed.
   */
  fail(error: (detail: string) => Error, detail: Term | string = ""): Term {
    const number = this.#failures.push(error) - 1;
    const text = fn("concat", `lacuna failure ${number} [`, fn("hex", fn("left", detail, 99)), "]");
    return { ...fn("raise_error", choose(PINNED, text)), size: 1, throws: true };
  }

  /** The error that a `fail` term stands for, if the server's message came from one. */
  failureIn(message: string): Error | undefined {
    const found = FAILURE.exec(message);
    if (found === null) return undefined;
    return this.#failures[+found[1]]?.(new TextDecoder().decode(host.fromHex(found[2])));
  }
}
