import type { ColumnData, FixedData, Table } from "../../columns/column_data.ts";
import { concatColumns, concatTables } from "../../columns/concat.ts";
import { scalarAt } from "../../columns/scalars.ts";
import { Recoder } from "../../columns/text/encodings.ts";
import { firstUnsafeRow } from "../../columns/views.ts";
import { Aggregator } from "../../cpu/aggregates/mod.ts";
import { groupRows } from "../../cpu/keys/groups.ts";
import { readNumbers } from "../../cpu/numbers.ts";
import { columnsNamed, selectColumns } from "../../cpu/rows.ts";
import { inKeyOrder, keysOfGroups } from "../../cpu/steps/aggregate.ts";
import { finishSums } from "../../cpu/sums/finish.ts";
import { GroupSums } from "../../cpu/sums/group_sums.ts";
import { addEncoded, encodeSums } from "../../cpu/sums/limbs.ts";
import { overflowError } from "../../plan/errors.ts";
import type { AggregateExpr } from "../../plan/expr.ts";
import type { AggregateOp } from "../../plan/operators.ts";
import type { AggregateNode, Plan } from "../../plan/plan.ts";
import { aggregateNode } from "../../plan/verbs/nodes.ts";
import { detach } from "../batches.ts";
import { textBytes } from "../sizes.ts";
import { MERGES, type Partials, partialsOf } from "./partial_aggregates.ts";

const BYTES_PER_VALUE = 12;

/** Merges partial aggregates. A group keeps its row in the merged table as others join it. */
export class AggregateFold {
  readonly keys: readonly string[];
  readonly #partials: Partials;
  /** The exact sums so far, which merged tables leave out. */
  readonly #sums = new Map<string, GroupSums>();
  /** With one dictionary for each key, a batch's texts are looked up once, and then forgotten. */
  readonly #recoders = new Map<string, Recoder>();
  /** The merged table, if there is one yet, then newer partial results. */
  #parts: Table[] = [];
  /** By how many rows the newer ones outnumber it. */
  #excess = 0;

  constructor(readonly node: AggregateNode) {
    this.keys = node.keys;
    this.#partials = partialsOf(node);
    for (const key of node.keys) this.#recoders.set(key, new Recoder());
    for (const { name, expr } of this.#partials.columns) {
      if (expr.op === "exactSum") this.#sums.set(name, new GroupSums(0));
    }
  }

  /** What a partial result has beside the keys. */
  get columns(): Partials["columns"] {
    return this.#partials.columns;
  }

  partial(input: Plan): Plan {
    return aggregateNode(input, this.keys, this.#partials.columns, false);
  }

  /** About the memory that the groups merged so far take. A single group is never too much. */
  get size(): number {
    const [{ rowCount, columns }] = this.#parts;
    const fixed = rowCount * BYTES_PER_VALUE * (columns.size + this.#sums.size);
    return rowCount > 1 ? columns.values().reduce((sum, data) => sum + textBytes(data), fixed) : 0;
  }

  /** Merges whenever the new rows match those merged so far, so no row is merged many times. */
  add({ rowCount, columns }: Table): void {
    if (rowCount === 0 && this.#parts.length > 0) return;
    const shared = new Map(columns);
    for (const [key, recoder] of this.#recoders) {
      const data = columns.get(key)!;
      if (data.kind === "text") shared.set(key, recoder.recode(data));
    }
    this.#parts.push(detach({ rowCount, columns: shared }, this.keys));
    if ((this.#excess += rowCount) < 0) return;
    this.#parts = [detach(this.#merge(), this.keys)];
    this.#excess = -this.#parts[0].rowCount;
  }

  #merge(): Table {
    const { keys } = this, given = this.#parts, { rows } = this.#partials;
    const filled = given.filter((part) => !rows || scalarAt(part.columns.get(rows)!, 0) !== 0);
    const parts = filled.length > 0 ? filled : given;
    const all = concatTables(parts.map((part) => keysOver(part, keys, given.at(-1)!)));
    const groups = groupRows(columnsNamed(all, keys), all.rowCount);
    const columns = keysOfGroups(all, keys, groups), aggregator = new Aggregator(groups);
    for (const { name, expr } of this.#partials.columns) {
      const sums = this.#sums.get(name);
      if (sums === undefined) {
        const values = concatColumns(parts.map((part) => part.columns.get(name)!));
        columns.set(
          name,
          aggregator.run({ ...expr, op: MERGES[expr.op] as AggregateOp }, [values]),
        );
        continue;
      }
      sums.extend(groups.count);
      let from = 0;
      for (const part of parts) {
        const encoded = part.columns.get(name);
        if (encoded !== undefined) addEncoded(sums, groups.ids.subarray(from), encoded);
        from += part.rowCount;
      }
    }
    return { rowCount: groups.count, columns };
  }

  finish(): Table {
    const merged = this.#parts.length === 1 ? this.#parts[0] : this.#merge();
    const columns = new Map(selectColumns(merged, this.keys).columns);
    this.node.columns.forEach(({ name, expr }, i) => {
      const recipe = this.#partials.recipes[i];
      if (recipe.kind === "merged") {
        columns.set(name, asResult(expr, merged.columns.get(recipe.name)!));
      } else if (expr.op === "exactSum") {
        columns.set(name, encodeSums(this.#sums.get(recipe.sums[0])!));
      } else {
        const counts = readNumbers(merged.columns.get(recipe.count) as FixedData).values;
        columns.set(name, finishSums(expr, counts, recipe.sums.map((of) => this.#sums.get(of)!)));
      }
    });
    const table = { rowCount: merged.rowCount, columns };
    return this.node.ordered ? inKeyOrder(table, this.keys) : table;
  }
}

/** The keys of `part` over the dictionaries of `latest`, which begin with its own and so need no merging. */
function keysOver(part: Table, keys: readonly string[], latest: Table): Table {
  const columns = keys.map((key) => {
    const data = part.columns.get(key)!, last = latest.columns.get(key)!;
    return [key, last.kind === "text" ? { ...data, texts: last.texts } : data] as const;
  });
  return { rowCount: part.rowCount, columns: new Map(columns) };
}

/** Narrows an `int` that was merged as `i64`. */
function asResult(expr: AggregateExpr, merged: ColumnData): ColumnData {
  if (merged.type !== "i64" || expr.type !== "int") return merged;
  const result: FixedData = { ...merged as FixedData, type: "int" };
  if (firstUnsafeRow(result) >= 0) throw overflowError(expr);
  return result;
}
