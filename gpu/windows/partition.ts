import { type Groups, packWithin, slotVector } from "../aggregate/groups.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import { gatherColumn, gatherVector, picksOf, positionsIn } from "../primitives/gather.ts";
import type { Key } from "../primitives/key_codes.ts";
import { Selection } from "../primitives/selection.ts";
import { type PackedKeys, sortedOrder } from "../primitives/sort.ts";
import type { Job } from "../runtime/job.ts";
import { allocateVector, type Vector, whole } from "../storage/vector.ts";
import type { Stored } from "../storage/stored.ts";

/** The rows that differ in some vector from the row before, and the first. */
export function runHeads(job: Job, vectors: readonly Vector[], count: number): Selection {
  return new Selection(job, "find runs of equal keys", count, (pass) =>
    [
      "row == 0u",
      ...vectors.map((vector) =>
        `${pass.readAt(vector, "row")} != ${pass.readAt(vector, "row - 1u")}`
      ),
    ].join(" || "));
}

/** For each row, the first row of its run. */
export function runStarts(job: Job, heads: Selection): Vector {
  const index = (pass: RowPass): string => `${heads.before(pass, "row + 1u")} - 1u`;
  return gatherVector(job, heads.indices(heads.rows), { count: heads.rows, index });
}

/** Rows rearranged so that each group is one run. Window functions work in this order. */
export class Partition {
  readonly count: number;
  readonly #order?: Vector;
  readonly #starts?: Vector;
  readonly #places?: Vector;

  private constructor(readonly job: Job, groups: Groups, readonly keys?: PackedKeys) {
    const count = this.count = groups.rows.count;
    this.#order = keys && sortedOrder(job, keys);
    this.#places = this.#order && positionsIn(job, this.#order, count);
    if (groups.keys.length === 0) return;
    this.#starts = runStarts(
      job,
      runHeads(job, [this.arrangeVector(slotVector(job, groups))], count),
    );
  }

  /** Within a group, rows are ordered `by` keys, and then as they were. */
  static async of(job: Job, groups: Groups, by: readonly Key[] = []): Promise<Partition> {
    const sorts = groups.keys.length + by.length > 0;
    return new Partition(job, groups, sorts ? await packWithin(job, groups, by) : undefined);
  }

  /** The first row of this row's group. */
  start(pass: RowPass): string {
    return this.#starts ? pass.read(this.#starts) : "opaque_zero()";
  }

  /** Records a pass, and gives what reads the row after the last of this row's group. */
  ends(): (pass: RowPass) => string {
    if (!this.#starts) return (pass) => pass.param(this.count);
    const ends = allocateVector(this.job, this.count);
    const marking = new RowPass(this.job, "find each group's end", this.count);
    marking.skipIf(this.holds(marking, "(row + 1u)"));
    marking.do(`${marking.array(whole(ends), "write")}[${this.start(marking)}] = row + 1u;`);
    runPass(marking);
    return (pass) => pass.let(pass.readAt(ends, this.start(pass)));
  }

  /** Whether `other`, any `u32`, is a row of this row's group. */
  holds(pass: RowPass, other: string): string {
    const inside = `${other} < ${pass.param(this.count)}`;
    if (!this.#starts) return `(${inside})`;
    return `(${inside} && ${pass.readAt(this.#starts, other)} == ${this.start(pass)})`;
  }

  arrangeVector(vector: Vector): Vector {
    return gatherVector(this.job, vector, picksOf(this.#order!, this.count));
  }

  arrange(column: Stored): Stored {
    return this.#order ? gatherColumn(this.job, column, picksOf(this.#order, this.count)) : column;
  }

  /** A column in this order, back in the order of the rows. */
  restore(column: Stored): Stored {
    return this.#places
      ? gatherColumn(this.job, column, picksOf(this.#places, this.count))
      : column;
  }
}
