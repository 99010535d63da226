import { type Plan, type Schema, withInputs } from "../plan/plan.ts";
import { type Batch, concatOf, detach, hostView, release, scanOf } from "./batches.ts";
import { isDevice } from "./budget.ts";
import type { Demand, Pieces, Scheduler } from "./scheduler.ts";
import { inputSize, readsStream } from "./sizes.ts";

/** Past this, rows from files go to the device as they come, so that host memory stays level. */
const MOST_WAITING = 32 * 2 ** 20;

/** Batches in memory, which are released together. */
export class BatchList {
  readonly #batches: Batch[] = [];
  size = 0;
  rowCount = 0;

  constructor(readonly schema: Schema) {}

  /** Their rows, end to end. */
  get plan(): Plan {
    return concatOf(this.#batches, this.schema);
  }

  add(batch: Batch): void {
    if (batch.rowCount === 0) return release(batch);
    this.#batches.push("engine" in batch ? batch : detach(batch));
    this.size += inputSize(scanOf(batch, this.schema));
    this.rowCount += batch.rowCount;
  }

  /** Adds the results of `pieces`, which stay in the engine's memory. */
  async keep(scheduler: Scheduler, pieces: Pieces): Promise<void> {
    for await (const batch of scheduler.results(pieces, scheduler.keep)) this.add(batch);
  }

  /** Hands its batches to a new list. */
  move(): BatchList {
    const other = new BatchList(this.schema);
    for (const batch of this.#batches.splice(0)) other.add(batch);
    this.clear();
    return other;
  }

  clear(): void {
    this.#batches.splice(0).forEach(release);
    this.size = this.rowCount = 0;
  }

  [Symbol.dispose](): void {
    this.clear();
  }
}

/** A piece that only joins batches in memory. */
export interface Gathered {
  readonly plan: Plan;
  /** Whether it has all the rows. */
  readonly whole: boolean;
}

/**
 * The rows of `input` in at least one piece, each computed already and of about `bytes`. After each,
 * `later` may ask for another size. At 0, pieces come as they are.
 */
export async function* gather(
  scheduler: Scheduler,
  input: Plan,
  bytes: number,
  demand?: Demand,
  later?: () => number,
): AsyncGenerator<Gathered> {
  const { engine } = scheduler, mayWait = readsStream(input) ? MOST_WAITING : Infinity;
  const inUse = (): number => isDevice(engine) ? engine.bytesInUse : 0;
  using batches = new BatchList(input.schema);
  let whole = true, taken = 0;
  const keep = async (piece: Plan): Promise<Batch> => {
    const view = batches.size < mayWait && hostView(piece), before = inUse();
    const batch = view || await scheduler.keep(piece);
    taken += inUse() - before;
    return batch;
  };
  const size = (): number => Math.max(batches.size, taken);
  function* flush(): Generator<Gathered> {
    yield { plan: batches.plan, whole: whole = false };
    batches.clear();
    taken = 0;
    bytes = later?.() ?? bytes;
  }
  for await (const piece of scheduler.pieces(input, demand)) {
    if (size() > bytes / 2 && size() + inputSize(piece) > bytes) yield* flush();
    if (bytes === 0) {
      yield { plan: piece, whole };
      continue;
    }
    for await (const batch of scheduler.results([piece], keep)) {
      batches.add(batch);
      if (size() > 1.5 * bytes) yield* flush();
    }
  }
  if (whole || batches.rowCount > 0) yield { plan: batches.plan, whole };
}

export async function* plansOf(gathered: AsyncIterable<Gathered>): AsyncGenerator<Plan> {
  for await (const { plan } of gathered) yield plan;
}

/** `small` of the gathered rows if they came as one piece, and otherwise `large` of them. */
export async function* bySize(
  gathered: AsyncGenerator<Gathered>,
  small: (rows: Plan) => Pieces,
  large: (pieces: AsyncIterable<Plan>) => Pieces,
): AsyncGenerator<Plan> {
  try {
    const first = (await gathered.next()).value as Gathered;
    yield* first.whole ? small(first.plan) : large(async function* () {
      yield first.plan;
      for await (const { plan } of gathered) yield plan;
    }());
  } finally {
    await gathered.return(undefined);
  }
}

/** `node` as one piece if its input fits in a batch, and otherwise as `large` gives it. */
export function wholeOr(
  scheduler: Scheduler,
  node: Plan & { readonly input: Plan },
  large: (input: AsyncIterable<Plan>) => Pieces,
  demand?: Demand,
): AsyncGenerator<Plan> {
  const gathered = gather(scheduler, node.input, scheduler.budget.batch, demand);
  return bySize(gathered, (rows) => [withInputs(node, [rows])], large);
}

/** `step` over each of `pieces`. */
export async function* mapPieces(
  pieces: Pieces,
  step: (piece: Plan) => Plan,
): AsyncGenerator<Plan> {
  for await (const piece of pieces) yield step(piece);
}
