import type { Table } from "../../columns/column_data.ts";
import { concatTables } from "../../columns/concat.ts";
import { bytesPerRow } from "../../cpu/size.ts";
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
  /** The latest step that was given all of an input at once, which a lack of memory is put down to. */
  #blocker: Blocker | undefined;

  constructor(readonly engine: Engine, batchBytes: number, readonly options: StreamOptions) {
    this.#flow = new Flow(engine, new Reader(batchBytes, options));
  }

  async *batches(plan: Plan): AsyncGenerator<Table> {
    try {
      const rest = await this.#settle(plan);
      if (isHostScan(rest) && rest !== plan) yield await this.#gather(rest);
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
    return this.#blocker && isShortage(error, this.engine)
      ? shortageError(this.#blocker, error)
      : error;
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
        original,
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

  async #settleStep(node: Plan, original: Plan): Promise<Plan> {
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
      this.#blocker = { node: original, reason: RIGHT_SIDE };
      if (batched[1]) inputs[1] = await this.#gatherInput(inputs[1]);
    } else if (role.kind === "gathers") {
      this.#blocker = { node: original, reason: role.reason };
      if (node.kind === "join" && !batched[0] && narrowsRight(node)) {
        inputs[1] = this.#narrowed(node);
      }
      for (let i = 0; i < inputs.length; i++) {
        if (batched[i]) inputs[i] = await this.#gatherInput(inputs[i]);
      }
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

  async #gatherInput(input: Plan): Promise<Plan> {
    return scanOf(await this.#gather(input), input.schema);
  }

  /** All the rows of a step's input. Rows from files are held only up to a limit. */
  async #gather(input: Plan): Promise<Table> {
    if (input.kind === "scan" && input.source.kind === "host") return input.source.table;
    const most = readsStream(input) ? MOST_GATHERED_BYTES : Infinity;
    let bytes = 0;
    return await joinBatches(this.#flow.results(input, this.#flow.collect), (batch) => {
      bytes += batch.rowCount * bytesPerRow(input.schema);
      for (const data of batch.columns.values()) bytes += textBytes(data);
      if (bytes > most) throw gatherError(this.#blocker!);
    });
  }
}

function isHostScan(plan: Plan): boolean {
  return plan.kind === "scan" && plan.source.kind === "host";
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
