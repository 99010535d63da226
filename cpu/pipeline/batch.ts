import type { ColumnData } from "../../columns/column_data.ts";
import {
  columnOf,
  gatherVector,
  type Selection,
  type Vector,
  vectorOf,
} from "../expressions/vector.ts";
import { pick } from "../rows.ts";
import { scratch } from "../scratch.ts";
import type { Slot } from "./pipeline.ts";

/** A few thousand rows on their way through a pipeline. All that it gives is in scratch memory. */
export class Batch {
  readonly #selections: (Selection | undefined)[] = [];

  private constructor(
    readonly length: number,
    /** For each lane that is computed, its vectors. */
    readonly computed: (readonly Vector[])[],
    readonly parent?: Batch,
    readonly kept?: Int32Array,
  ) {}

  static ofSource(from: number, length: number): Batch {
    return new Batch(length, []).withLane(0, { from, length, list: null });
  }

  /** The rows at the positions `kept`. A lane's own rows are worked out when it is next read. */
  select(kept: Int32Array): Batch {
    return new Batch(kept.length, this.computed, this, kept);
  }

  withLane(lane: number, selection: Selection): this {
    this.#selections[lane] = selection;
    return this;
  }

  withVectors(lane: number, vectors: readonly Vector[]): this {
    this.computed[lane] = vectors;
    return this.withLane(lane, { from: 0, length: this.length, list: null });
  }

  /** The rows that it has of a lane; `undefined` if no stage has added that. */
  selection(lane: number): Selection | undefined {
    if (this.#selections[lane] !== undefined) return this.#selections[lane];
    const before = this.parent?.selection(lane), { length, kept } = this;
    if (before === undefined) return undefined;
    const list = before.list === null
      ? kept!
      : pick(before.list, kept!, scratch(Int32Array, length));
    return this.#selections[lane] = { from: before.from, length, list, gaps: before.gaps };
  }

  #gather({ lane, data }: Slot): Vector {
    return gatherVector(
      typeof data === "number" ? this.computed[lane][data] : data,
      this.selection(lane)!,
    );
  }

  vector(slot: Slot): Vector {
    const vector = this.#gather(slot);
    return vector.kind === "numbers" ? vector : vectorOf(vector);
  }

  column(slot: Slot): ColumnData {
    return columnOf(this.#gather(slot));
  }
}
