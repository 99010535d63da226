import type { Table } from "../../columns/column_data.ts";
import { scalarAt } from "../../columns/scalars.ts";
import { partsOf, type StructType } from "../../columns/types.ts";
import type { DeviceTable } from "../../plan/engine.ts";
import {
  type AggregateExpr,
  callExpr,
  columnExpr,
  type Expr,
  literalExpr,
} from "../../plan/expr.ts";
import type { AggregateOp, Op } from "../../plan/operators.ts";
import type { Named, Plan } from "../../plan/plan.ts";
import { aggregateExpr } from "../../plan/typing/aggregates.ts";
import { safeCast } from "../../plan/typing/build.ts";
import { field, struct } from "../../plan/typing/nested.ts";
import { aggregateNode, projectNode } from "../../plan/verbs/nodes.ts";
import { namer, passThrough, schemaOfDeviceTable } from "../../plan/verbs/schema.ts";
import { release, scanOf } from "../batches.ts";
import type { Scheduler } from "../scheduler.ts";
import { inputSize } from "../sizes.ts";
import { MERGES } from "./partial_aggregates.ts";

// Batches give their exact sums different exponents, so their limbs do not line up. Each sum is
// therefore spread over `i64` digits, where the one at place `p` counts `2 ** (32 * p)`. Digits of one
// place merge by an ordinary sum, and carries wait until the end.

/** An exact sum, as expressions over the rows of one part. */
interface Digits {
  readonly special: Expr;
  readonly places: ReadonlyMap<number, Expr>;
}

interface Part {
  readonly table: DeviceTable;
  readonly scan: Plan;
  readonly sums: ReadonlyMap<string, Digits>;
  /** Whether the table has columns of digits in place of each sum. */
  readonly merged?: true;
}

/** Sums over a vast range of exponents have too many digits for one shader, and go to the host. */
const MOST_COLUMNS = 64;
const ZERO = literalExpr(0n, "i64");

function apply(op: Op, value: Expr, other: Expr | number): Expr {
  return callExpr(op, "i64", [
    value,
    typeof other === "number" ? literalExpr(BigInt(other), "i64") : other,
  ]);
}

const lowWord = (value: Expr): Expr => apply("bitAnd", value, 2 ** 32 - 1);
const highWord = (value: Expr): Expr => apply("shiftRight", value, 32);

function digitsOf(sum: Expr, exponent: number): Digits {
  const limbs = partsOf(sum.type as StructType).slice(2), places = new Map<number, Expr>();
  let place = exponent >> 5, carry: Expr = ZERO;
  limbs.forEach(([name], i) => {
    let limb = safeCast(field(sum, name), "i64");
    if (i === limbs.length - 1) limb = highWord(apply("shiftLeft", limb, 32));
    const shifted = apply("shiftLeft", limb, exponent & 31);
    places.set(place++, apply("add", lowWord(shifted), carry));
    carry = highWord(shifted);
  });
  return { special: field(sum, "special"), places: places.set(place, carry) };
}

/** The struct that `exactSum` gives. */
function encode({ special, places }: Digits): Expr {
  const first = Math.min(...places.keys()), limbs: Named<Expr>[] = [];
  // One more limb takes the last carry and the sign.
  for (let place = first, carry: Expr = ZERO; place <= Math.max(...places.keys()) + 1; place++) {
    const total = apply("add", places.get(place) ?? ZERO, carry);
    limbs.push({ name: `limb${limbs.length}`, expr: safeCast(lowWord(total), "u32") });
    carry = highWord(total);
  }
  const exponent = literalExpr(32 * first, "i32");
  return struct([
    { name: "special", expr: special },
    { name: "exponent", expr: exponent },
    ...limbs,
  ]);
}

/** Keeps an aggregate's partial results on the device, and merges them there into fewer. */
export class DeviceFold {
  readonly #parts: Part[] = [];
  readonly #sums: readonly string[];
  readonly #others: readonly Named<AggregateExpr>[];
  /** The size of the parts just after they were last merged; infinite if they cannot be. */
  mergedSize = 0;

  constructor(
    readonly scheduler: Scheduler,
    readonly keys: readonly string[],
    partials: readonly Named<AggregateExpr>[],
  ) {
    this.#sums = partials.filter(({ expr }) => expr.op === "exactSum").map(({ name }) => name);
    this.#others = partials.filter(({ expr }) => expr.op !== "exactSum");
  }

  /** Takes over `table`. It merges once the new rows match those merged, so none is merged often. */
  async add(table: DeviceTable): Promise<void> {
    if (table.rowCount === 0) return release(table);
    const scan = scanOf(table, schemaOfDeviceTable(table)), sums = new Map<string, Digits>();
    this.#parts.push({ table, scan, sums });
    const columns = this.#sums.map((name) => columnExpr(name, table.columns.get(name)!.type));
    if (columns.length > 0) {
      // A device gives all the rows of a sum one exponent.
      const first: Plan = { kind: "slice", schema: scan.schema, input: scan, start: 0, end: 1 };
      const named = columns.map((sum) => ({ name: sum.name, expr: field(sum, "exponent") }));
      const exponents = await this.scheduler.table([projectNode(first, named)]);
      for (const sum of columns) {
        sums.set(sum.name, digitsOf(sum, scalarAt(exponents.columns.get(sum.name)!, 0) as number));
      }
    }
    if (this.#size >= 2 * this.mergedSize) await this.#merge();
  }

  /** Gives up what it holds, as partial results in host memory, in the order of their rows. */
  async *drain(): AsyncGenerator<Table> {
    await this.#merge();
    yield* this.scheduler.tables(
      this.#parts.map((part) =>
        !part.merged ? part.scan : projectNode(part.scan, [
          ...this.#plainColumns(part),
          ...this.#sums.map((name) => ({ name, expr: encode(part.sums.get(name)!) })),
        ])
      ),
    );
    this[Symbol.dispose]();
  }

  [Symbol.dispose](): void {
    for (const { table } of this.#parts.splice(0)) release(table);
    this.mergedSize = 0;
  }

  get #size(): number {
    return this.#parts.reduce((sum, { scan }) => sum + inputSize(scan), 0);
  }

  #plainColumns({ table }: Part): Named<Expr>[] {
    return [...this.keys, ...this.#others.map(({ name }) => name)]
      .map((name) => passThrough({ name, type: table.columns.get(name)!.type }));
  }

  async #merge(): Promise<void> {
    const { scheduler, keys } = this, parts = [...this.#parts];
    if (parts.length > 1) {
      const outputs = parts.map((part) => this.#plainColumns(part));
      const fresh = namer((name) => outputs[0].some((column) => column.name === name));
      const columns = this.#others.map(({ name, expr }): Named<AggregateExpr> => {
        const op = MERGES[expr.op] as AggregateOp;
        return { name, expr: { ...expr, op, args: [columnExpr(name, expr.type)] } };
      });
      const addUp = (exprs: readonly Expr[]): Expr => {
        const total = columnExpr(fresh("digit"), exprs[0].type), { name, type } = total;
        exprs.forEach((expr, i) => outputs[i].push({ name, expr }));
        columns.push({ name, expr: aggregateExpr("sum", type, [total]) });
        return total;
      };
      const sums = new Map(this.#sums.map((name) => {
        const all = parts.map((part) => part.sums.get(name)!), places = new Map<number, Expr>();
        for (const place of new Set(all.flatMap((of) => [...of.places.keys()]))) {
          places.set(place, addUp(all.map((of) => of.places.get(place) ?? ZERO)));
        }
        return [name, { special: addUp(all.map((of) => of.special)), places }];
      }));
      if (columns.length > MOST_COLUMNS) return void (this.mergedSize = Infinity);
      const inputs = parts.map(({ scan }, i) => projectNode(scan, outputs[i]));
      const merged = scheduler.results(
        [{ kind: "concat", schema: inputs[0].schema, inputs }],
        (rows) => scheduler.keep(aggregateNode(rows, keys, columns, false)) as Promise<DeviceTable>,
      );
      for await (const table of merged) {
        this.#parts.push({
          table,
          scan: scanOf(table, schemaOfDeviceTable(table)),
          sums,
          merged: true,
        });
      }
      for (const { table } of this.#parts.splice(0, parts.length)) release(table);
    }
    this.mergedSize = this.#size;
  }
}
