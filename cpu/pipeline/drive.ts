import { Evaluator } from "../expressions/evaluate.ts";
import { probe } from "../join/probe.ts";
import { BLOCK_ROWS } from "../numbers.ts";
import { withScratch } from "../scratch.ts";
import { Batch } from "./batch.ts";
import { filter } from "./filter.ts";
import { type Flow, nodesIn, type Stage } from "./pipeline.ts";

/** Takes a batch, which lasts until it returns and is never empty. */
export type Sink = (batch: Batch) => void;

/** The most values that all the nodes of a pipeline hold at once. */
const MOST_CELLS = 2 ** 25;

/** A function that sends the source rows `[from, to)` through `flow`, and what comes out to `sink`. */
export function drive(flow: Flow, sink: Sink): (from: number, to: number) => void {
  // A multiple of 8 lets the batches' bitmaps be joined byte by byte.
  const step = 8 * Math.ceil(Math.min(BLOCK_ROWS, MOST_CELLS / nodesIn(flow).size) / 8);
  const first = flow.stages.reduceRight(
    (next, stage, i) => operator(stage, i + 1, step, next),
    sink,
  );
  return (from, to) => {
    for (; from < to; from += step) {
      withScratch(() => first(Batch.ofSource(from, Math.min(step, to - from))));
    }
  };
}

function operator(stage: Stage, lane: number, step: number, next: Sink): Sink {
  if (stage.kind === "filter") return filter(stage.predicate, stage.scope, next);
  if (stage.kind === "probe") return probe(stage, lane, step, next);
  const evaluator = new Evaluator(stage.exprs);
  return (batch) => {
    const vectors = evaluator.run(batch.length, (name) => batch.vector(stage.scope.get(name)!));
    next(batch.withVectors(lane, vectors));
  };
}
