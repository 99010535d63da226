/** Runs a query for `explain`, each step on its own, to count its rows and time it. */

import { CapacityError } from "../plan/engine.ts";
import { inputsOf, type Plan, withInputs } from "../plan/plan.ts";
import type { Measures, StepMeasures } from "../plan/print_physical.ts";
import { graphOf, rewritePlan } from "../plan/rules/walk.ts";
import { type Batch, hostView, release, scanOf } from "./batches.ts";
import { isDevice } from "./budget.ts";
import type { Observer, Scheduler } from "./scheduler.ts";
import { scanRows } from "./sizes.ts";

/** Marks a step. The copies that loading makes of it keep the mark, and so do its pieces. */
const STEP = Symbol();

/** One time through a step's rows, of which there may be several. */
interface Reading {
  readonly step: StepMeasures;
  rows: number;
  batches: number;
}

type Timer = (milliseconds: number) => void;

export class Analysis implements Observer, Measures {
  /** The plan to run. */
  readonly plan: Plan;
  readonly steps = new Map<Plan, StepMeasures>();
  downloadMs = 0;
  /** What the host decoded in the device's place, each as a sentence. */
  readonly hostWork = new Set<string>();
  /** For each step, the first node to come by with its mark. Later ones are only parts of it. */
  readonly #wholes = new Map<StepMeasures, Plan>();
  /** What the rows of a node of some piece count towards, until they are counted. */
  readonly #uncounted = new WeakMap<Plan, Reading[]>();
  /** The step whose time a node's is. */
  readonly #owners = new WeakMap<Plan, StepMeasures>();
  /** The steps that are making a piece, each for the one before. */
  readonly #cutting: StepMeasures[] = [];
  #timer: Timer = () => {};
  #since = performance.now();

  constructor(plan: Plan) {
    const { nodes } = graphOf(plan);
    this.plan = rewritePlan(plan, (node) => {
      const step = { batches: 0, cutMs: 0, runMs: 0, inMemory: 0, inFiles: 0 };
      this.steps.set(nodes[this.steps.size], step);
      return { ...node, [STEP]: step };
    });
  }

  async *pieces(plan: Plan, pieces: AsyncGenerator<Plan>): AsyncGenerator<Plan> {
    const own = this.#stepOf(plan), others = this.#uncounted.get(plan) ?? [];
    const readings = [...others.filter(({ step }) => step !== own), ...readingOf(own)];
    this.#uncounted.delete(plan);
    await using _ = { [Symbol.asyncDispose]: async () => void await pieces.return(undefined) };
    for (let next; !(next = await this.#cut(own, () => pieces.next())).done;) {
      const piece = next.value, { nodes } = graphOf(piece);
      for (const node of piece === plan ? nodes.slice(0, -1) : []) {
        if (!this.#uncounted.has(node)) this.#expect(node, readingOf(this.#stepOf(node)));
      }
      this.#expect(piece, readings);
      // No engine need ever see such a piece.
      const [scan] = nodes;
      if (scan.kind === "scan" && (piece === scan || hostView(piece))) {
        for (const node of nodes) this.#count(node, scanRows(scan));
      }
      yield piece;
    }
  }

  async run<T>({ engine }: Scheduler, piece: Plan, run: (rest: Plan) => Promise<T>): Promise<T> {
    const { nodes } = graphOf(piece), rest = new Map<Plan, Plan>(), held = new Map<Plan, Batch>();
    const readers = Map.groupBy(nodes.flatMap(inputsOf), (input) => input);
    const rows = new Map<Plan, number>();
    const doneWith = (node: Plan): void => {
      if (readers.get(node)!.pop() && readers.get(node)!.length > 0) return;
      if (!held.has(node)) return inputsOf(node).forEach(doneWith);
      release(held.get(node)!);
      held.delete(node);
    };
    try {
      for (const node of nodes) {
        const alone = withInputs(node, inputsOf(node).map((input) => rest.get(input)!));
        const step = this.#owners.get(node);
        rest.set(node, alone);
        if (step === undefined) continue;
        const batch = await this.#timed<Batch | void>(
          (ms) => step.runMs += ms,
          () => (isDevice(engine) ? engine.hold(alone) : engine.collect(alone)).catch(passValues),
        );
        if (!batch) continue;
        held.set(node, batch);
        rest.set(node, scanOf(batch, node.schema));
        rows.set(node, batch.rowCount);
        inputsOf(node).forEach(doneWith);
      }
      const timer: Timer = this.#cutting.length > 0 ? this.#timer : (ms) => this.downloadMs += ms;
      const result = await this.#timed(timer, () => run(rest.get(piece)!));
      for (const [node, count] of rows) this.#count(node, count);
      return result;
    } finally {
      held.forEach(release);
    }
  }

  spilled(bytes: number, inMemory: boolean): void {
    const step = this.#cutting.at(-1);
    if (step) step[inMemory ? "inMemory" : "inFiles"] += bytes;
  }

  tookOver(label: string, clause: string): void {
    this.hostWork.add(`In ${label}, the host ${clause}`);
  }

  #stepOf(node: Plan): StepMeasures | undefined {
    const step = (node as { [STEP]?: StepMeasures })[STEP];
    if (step && !this.#wholes.has(step)) this.#wholes.set(step, node);
    return step && this.#wholes.get(step) === node ? step : undefined;
  }

  #expect(node: Plan, readings: readonly Reading[]): void {
    if (readings.length === 0) return;
    this.#uncounted.set(node, [...this.#uncounted.get(node) ?? [], ...readings]);
    if (!this.#owners.has(node)) this.#owners.set(node, readings[0].step);
  }

  #count(node: Plan, rows: number): void {
    for (const reading of this.#uncounted.get(node) ?? []) {
      const { step } = reading;
      reading.rows += rows;
      reading.batches++;
      if (reading.rows >= (step.rows ?? 0)) {
        [step.rows, step.batches] = [reading.rows, reading.batches];
      }
    }
    this.#uncounted.delete(node);
  }

  async #cut<T>(step: StepMeasures | undefined, work: () => Promise<T>): Promise<T> {
    if (step === undefined) return await work();
    this.#cutting.push(step);
    return await this.#timed((ms) => step.cutMs += ms, work).finally(() => this.#cutting.pop());
  }

  /** Gives `timer` the time of `work`, but for what is timed within it. */
  async #timed<T>(timer: Timer, work: () => Promise<T>): Promise<T> {
    const outer = this.#switchTo(timer);
    return await work().finally(() => this.#switchTo(outer));
  }

  #switchTo(timer: Timer): Timer {
    const earlier = this.#timer, now = performance.now();
    earlier(now - this.#since);
    [this.#timer, this.#since] = [timer, now];
    return earlier;
  }
}

function readingOf(step: StepMeasures | undefined): Reading[] {
  return step ? [{ step, rows: 0, batches: 0 }] : [];
}

/** A value may fail on a row that a later step drops. The two then run as one, and decide it. */
function passValues(error: unknown): void {
  if (error instanceof CapacityError) throw error;
}
