import { textColumn } from "../../columns/text/encodings.ts";
import { textsOf } from "../../columns/text/texts.ts";
import type { CallExpr } from "../../plan/expr.ts";
import { BRANCH, DONE, END, type Tester } from "../../plan/pattern/tables.ts";
import { LOOPS, runLoop } from "../expressions/loops.ts";
import { scratch } from "../scratch.ts";
import { containsInRun } from "./search.ts";
import { type Spans, spansOf } from "./spans.ts";

/** A `matches` whose pattern has been compiled. */
export type TestedCall = CallExpr & {
  readonly options: { readonly tester?: Tester; readonly required?: readonly string[] };
};

const tables = new WeakMap<Tester, Int32Array>();

/** For each state and byte the next state, or -1 beyond ASCII. A state is the start of its row. */
function movesOf(tester: Tester): Int32Array {
  if (!tables.has(tester)) {
    const { words, scan: { at, width, states } } = tester,
      moves = new Int32Array(256 * states).fill(-1);
    for (let state = 0; state < states; state++) {
      for (let byte = 0; byte < 128; byte++) {
        moves[256 * state + byte] = 256 * words[at + state * width + words[byte]];
      }
    }
    tables.set(tester, moves);
  }
  return tables.get(tester)!;
}

/** 1 for each of some adjoining texts that holds all of `required`, and so may match. */
export function markCandidates(out: Float64Array, text: Spans, required: readonly string[]): void {
  const holds = scratch(Float64Array, out.length);
  out.fill(1);
  for (const part of required) {
    containsInRun(holds, text, spansOf(textColumn(textsOf([part]), null, null)));
    runLoop(LOOPS.mul, out, out, holds, holds);
  }
}

/** Whether each text that `out` marks holds a match, in one step for each byte. */
export function testPattern(
  out: Float64Array,
  { bytes, starts, ends }: Spans,
  tester: Tester,
): void {
  const moves = movesOf(tester), { words, scan } = tester;
  const step = (state: number, input: number): number =>
    words[scan.at + (state >> 8) * scan.width + input] << 8;
  for (let row = 0; row < out.length; row++) {
    if (out[row] === 0) continue;
    const end = ends[row];
    let at = starts[row], state = scan.start << 8;
    while (at < end && state > DONE << 8) {
      // Most bytes leave the state as it is, and then no look-up waits for the one before.
      let next = moves[state + bytes[at++]];
      while (next === state && at < end) next = moves[state + bytes[at++]];
      if (next >= 0) {
        state = next;
        continue;
      }
      let input = words[bytes[at - 1]];
      while (input >= BRANCH) input = words[input - BRANCH + (bytes[at++] & 63)];
      state = step(state, input);
    }
    out[row] = +(step(state, END) === DONE << 8);
  }
}
