import type { Table } from "../../columns/column_data.ts";
import { concatTables } from "../../columns/concat.ts";
import { bytesPerRow } from "../../plan/size.ts";
import type { DeviceEngine, DeviceTable, Engine } from "../../plan/engine.ts";
import { inputsOf, type JoinNode, type Plan, withInputs } from "../../plan/plan.ts";
import { graphOf } from "../../plan/rules/walk.ts";
import { keepFields, scanNode } from "../../plan/verbs/nodes.ts";
import { isShortage, readsStream, release } from "./budget.ts";
import { Flow, matchedRight } from "./flow.ts";
import { foldOf, runFold } from "./folds.ts";
import type { StreamOptions } from "./mod.ts";
import { Reader } from "./reader.ts";
import {
  type Blocker,
  gatherError,
  MOST_GATHERED_BYTES,
  RIGHT_SIDE,
  shortageError,
} from "./refusals.ts";
import { isBatchedScan, narrowsRight, roleOf } from "./roles.ts";
import { detach, scanOf, textBytes } from "./tables.ts";

/** One run of a plan in batches. */
export class StreamRun {
  readonly #flow: Flow;

  constructor(readonly engine: Engine, batchBytes: number, readonly options: StreamOptions) {
    this.#flow = new Flow(engine, new Reader(batchBytes, options));
  }

  async *batches(plan: Plan): AsyncGenerator<Table> {
    try {
      const rest = await this.#settle(plan);
      const table = rest === plan ? undefined : hostTableOf(rest);
      if (table !== undefined) yield table;
      else yield* this.#flow.results(rest, this.#flow.collect);
    } catch (error) {
      throw this.#explained(error);
    }
  }

  collect(plan: Plan): Promise<Table> {
    return joinBatches(this.batches(plan));
  }

  async hold(plan: Plan): Promise<DeviceTable> {
    const engine = this.engine as DeviceEngine, { schema } = plan, parts: DeviceTable[] = [];
    const hold = (of: Plan): Promise<DeviceTable> =>
      engine.hold(of, { signal: this.options.signal });
    const scan = (table: DeviceTable): Plan => scanNode({ kind: "device", table }, schema);
    try {
      for await (const part of this.#flow.results(await this.#settle(plan), hold)) parts.push(part);
      if (parts.length === 1) return parts.pop()!;
      try {
        return await hold({ kind: "concat", schema, inputs: parts.map(scan) });
      } catch (error) {
        if (!isShortage(error, engine)) throw error;
      }
      // There is room for the result, but not twice.
      const tables: Table[] = [];
      for (const part of parts) tables.push(await this.#flow.collect(scan(part)));
      parts.splice(0).forEach(release);
      return await hold(scanOf(concatTables(tables), schema));
    } catch (error) {
      throw this.#explained(error);
    } finally {
      parts.forEach(release);
    }
  }

  #explained(error: unknown): unknown {
    const { blocker } = this.#flow;
    return blocker && isShortage(error, this.engine) ? shortageError(blocker, error) : error;
  }

  /** Runs the steps that fold or gather, and gives the rest of the plan over their results. */
  async #settle(plan: Plan): Promise<Plan> {
    const { batched, reader } = this.#flow, settled = new Map<Plan, Plan>();
    const { nodes } = graphOf(plan), unread = new Map<Plan, number>();
    for (const input of nodes.flatMap(inputsOf)) unread.set(input, (unread.get(input) ?? 0) + 1);
    for (const original of nodes) {
      const inputs = inputsOf(original);
      const node = await this.#settleStep(
        withInputs(original, inputs.map((of) => settled.get(of)!)),
      );
      if (isBatchedScan(node, reader.batchBytes)) batched.add(node);
      settled.set(original, node);
      for (const input of inputs) {
        unread.set(input, unread.get(input)! - 1);
        if (unread.get(input) === 0) settled.delete(input);
      }
    }
    return settled.get(plan)!;
  }

  async #settleStep(node: Plan): Promise<Plan> {
    const flow = this.#flow, inputs = [...inputsOf(node)];
    const batched = inputs.map((input) => flow.batched.has(input));
    if (!batched.includes(true)) return node;
    const role = roleOf(node, batched);
    if (role.kind === "folds") {
      const fold = foldOf(node),
        partials = flow.results(inputs[0], flow.collect, (of) => fold.partial(of));
      return scanOf(await runFold(fold, partials), node.schema);
    }

    if (role.kind === "passes" && node.kind === "join") {
      if (batched[1]) inputs[1] = await this.#gather(inputs[1], { node, reason: RIGHT_SIDE });
    } else if (role.kind === "gathers") {
      const blocker = { node, reason: role.reason };
      if (node.kind === "join" && !batched[0] && narrowsRight(node)) {
        inputs[1] = this.#narrowed(node);
      }
      for (let i = 0; i < inputs.length; i++) {
        if (batched[i]) inputs[i] = await this.#gather(inputs[i], blocker);
      }
      flow.blocker = blocker;
    }
    const step = withInputs(node, inputs);
    if (role.kind === "passes") flow.batched.add(step);
    return step;
  }

  /** The right side of a join without the rows that match nothing, which streams. */
  #narrowed(join: JoinNode): Plan {
    const keys = join.left.schema.filter(({ name }) => join.leftKeys.includes(name));
    const narrowed = matchedRight(join, keepFields(join.left, keys), join.right, "semi");
    this.#flow.batched.add(narrowed);
    return narrowed;
  }

  /** All the rows of a step's input, in memory. Rows from files are held only up to a limit. */
  async #gather(input: Plan, blocker: Blocker): Promise<Plan> {
    const most = readsStream(input) ? MOST_GATHERED_BYTES : Infinity;
    let bytes = 0;
    const check = (batch: Table): void => {
      bytes += batch.rowCount * bytesPerRow(input.schema);
      for (const data of batch.columns.values()) bytes += textBytes(data);
      if (bytes > most) throw gatherError(blocker);
    };
    const table = hostTableOf(input) ??
      await joinBatches(this.#flow.results(input, this.#flow.collect), check);
    return scanOf(table, input.schema);
  }
}

function hostTableOf(plan: Plan): Table | undefined {
  return plan.kind === "scan" && plan.source.kind === "host" ? plan.source.table : undefined;
}

async function joinBatches(
  batches: AsyncIterable<Table>,
  check?: (batch: Table) => void,
): Promise<Table> {
  const parts: Table[] = [];
  for await (const batch of batches) {
    if (batch.rowCount === 0 && parts.length > 0) continue;
    parts.push(detach(batch));
    check?.(parts.at(-1)!);
  }
  return concatTables(parts);
}
