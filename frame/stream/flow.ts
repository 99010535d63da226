import type { Table } from "../../columns/column_data.ts";
import { sliceTable } from "../../columns/slice.ts";
import { bytesPerRow } from "../../plan/size.ts";
import { CapacityError, type Engine } from "../../plan/engine.ts";
import { type JoinNode, type Plan, type SliceNode, withInputs } from "../../plan/plan.ts";
import { scanNode } from "../../plan/verbs/nodes.ts";
import { isDevice, release } from "./budget.ts";
import type { Demand, Reader } from "./reader.ts";
import { type Blocker, RIGHT_SIDE } from "./refusals.ts";
import { emptyTable, scanOf } from "./tables.ts";

/** Some of a step's rows, as work not yet done, so that the steps over one batch can fuse. */
export interface Piece {
  readonly batch: Table;
  /** The bytes in a row of the batch. */
  readonly width: number;
  /** The plan that gives the piece from its batch, or a part of the piece from a part of that. */
  plan(batch: Table): Plan;
}

const ANY: Demand = { filters: [], rows: 0 };
/** How often a batch that does not fit is halved before the query fails. */
const MOST_HALVINGS = 5;

/** A piece that is all of `plan`. */
function wholePiece(plan: Plan): Piece {
  return { batch: emptyTable([]), width: 0, plan: () => plan };
}

export function under(piece: Piece, step: (input: Plan) => Plan): Piece {
  return { ...piece, plan: (batch) => step(piece.plan(batch)) };
}

/** Passes batches through the steps in `batched`. */
export class Flow {
  /** The nodes whose rows come in batches. Any other node can be run as it stands. */
  readonly batched = new Set<Plan>();
  /** The latest step to take a large input whole, which a lack of memory is put down to. */
  blocker: Blocker | undefined;

  constructor(readonly engine: Engine, readonly reader: Reader) {}

  collect = (plan: Plan): Promise<Table> =>
    this.engine.collect(plan, { signal: this.reader.options.signal });

  /** The result of `run` over each piece of `node`, to which `step` is applied first. */
  async *results<T>(
    node: Plan,
    run: (plan: Plan) => Promise<T>,
    step: (input: Plan) => Plan = (input) => input,
  ): AsyncGenerator<T> {
    for await (const piece of this.#pieces(node, ANY)) yield* this.#run(under(piece, step), run);
  }

  async *#run<T>(piece: Piece, run: (plan: Plan) => Promise<T>, halvings = 0): AsyncGenerator<T> {
    const { batch, width } = piece, half = Math.floor(batch.rowCount / 2);
    let result: T;
    try {
      result = await run(piece.plan(batch));
    } catch (error) {
      const mayFit = error instanceof CapacityError && isDevice(this.engine) && half > 0;
      if (!mayFit || halvings === MOST_HALVINGS) throw error;
      this.reader.batchBytes = Math.min(this.reader.batchBytes, half * Math.max(1, width));
      for (const [from, to] of [[0, half], [half, batch.rowCount]]) {
        yield* this.#run({ ...piece, batch: sliceTable(batch, from, to) }, run, halvings + 1);
      }
      return;
    }
    yield result;
  }

  /** The rows of `node` in order, in at least one piece. A piece is valid until the next. */
  async *#pieces(node: Plan, demand: Demand): AsyncGenerator<Piece> {
    if (!this.batched.has(node)) return yield wholePiece(node);
    if (node.kind === "scan") {
      const width = bytesPerRow(node.schema), plan = (of: Table): Plan => scanOf(of, node.schema);
      for await (const batch of this.reader.read(node, demand)) yield { batch, width, plan };
    } else if (node.kind === "concat") {
      for (const input of node.inputs) yield* this.#pieces(input, demand);
    } else if (node.kind === "join") {
      yield* this.#joined(node, demand);
    } else if (node.kind === "slice") {
      yield* this.#sliced(node);
    } else {
      const filters = node.kind === "filter" ? [node.predicate, ...demand.filters] : [];
      for await (const piece of this.#pieces(node.input, { ...demand, filters })) {
        yield under(piece, (input) => withInputs(node, [input]));
      }
    }
  }

  async *#sliced(node: SliceNode): AsyncGenerator<Piece> {
    const { schema, start, end } = node, width = bytesPerRow(schema);
    const plan = (batch: Table): Plan => scanOf(batch, schema);
    let seen = 0;
    const wanted = (input: Plan): Plan => ({ ...node, input, start: 0, end: end - seen });
    for await (const rows of this.results(node.input, this.collect, wanted)) {
      const from = Math.min(rows.rowCount, Math.max(0, start - seen));
      seen += rows.rowCount;
      yield { batch: sliceTable(rows, from, rows.rowCount), width, plan };
      if (seen >= end) return;
    }
  }

  /** Joins each piece of the left side to the right side, which the engine holds throughout. */
  async *#joined(node: JoinNode, demand: Demand): AsyncGenerator<Piece> {
    const { engine, reader: { options: { signal } } } = this, { left, right } = node;
    const earlier = this.blocker;
    this.blocker = { node, reason: RIGHT_SIDE };
    const source = isDevice(engine)
      ? { kind: "device" as const, table: await engine.hold(right, { signal }) }
      : { kind: "host" as const, table: await this.collect(right) };
    try {
      const isSmall =
        source.table.rowCount * bytesPerRow(right.schema) < this.reader.batchBytes / 8;
      if (isSmall) this.blocker = earlier;
      const held = scanNode(source, right.schema);
      const how = node.how === "right" ? "inner" : node.how === "full" ? "left" : node.how;
      let unmatched = how === node.how ? undefined : held;
      // Each batch indexes the right side again, so batches should be as long as it is.
      const rows = Math.max(demand.rows, source.table.rowCount);
      for await (const piece of this.#pieces(left, { filters: [], rows })) {
        yield under(piece, (input) => ({ ...node, left: input, right: held, how }));
        if (unmatched === undefined) continue;
        const rest = under(piece, (input) => matchedRight(node, input, unmatched!, "anti"));
        for await (const table of this.#run(rest, this.collect)) {
          unmatched = scanOf(table, right.schema);
        }
      }
      if (unmatched === undefined) return;
      const nothing = scanOf(emptyTable(left.schema), left.schema);
      yield wholePiece({ ...node, left: nothing, right: unmatched });
    } finally {
      if (source.kind === "device") release(source.table);
    }
  }
}

/** The rows of `right` that match a row of `left` on the keys of `join`, or those that do not. */
export function matchedRight(join: JoinNode, left: Plan, right: Plan, how: "semi" | "anti"): Plan {
  const keys = { leftKeys: join.rightKeys, rightKeys: join.leftKeys };
  return { kind: "join", schema: right.schema, left: right, right: left, how, ...keys };
}
