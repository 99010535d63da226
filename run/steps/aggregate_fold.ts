import type { ColumnData, FixedData, Table } from "../../columns/column_data.ts";
import { concatColumns, concatTables } from "../../columns/concat.ts";
import { scalarAt } from "../../columns/scalars.ts";
import { Recoder } from "../../columns/text/encodings.ts";
import { firstUnsafeRow } from "../../columns/views.ts";
import { addCounts, addPresent } from "../../cpu/aggregates/counts.ts";
import { Aggregator } from "../../cpu/aggregates/mod.ts";
import { groupRows } from "../../cpu/keys/groups.ts";
import { makeNumbers, readNumbers, storeNumbers } from "../../cpu/numbers.ts";
import { columnsNamed, selectColumns } from "../../cpu/rows.ts";
import { inKeyOrder, keysOfGroups } from "../../cpu/steps/aggregate.ts";
import { finishSums } from "../../cpu/sums/finish.ts";
import { GroupSums } from "../../cpu/sums/group_sums.ts";
import { addEncoded, encodeSums } from "../../cpu/sums/limbs.ts";
import { addRows } from "../../cpu/sums/terms.ts";
import { overflowError } from "../../plan/errors.ts";
import type { AggregateExpr } from "../../plan/expr.ts";
import type { AggregateNode, Plan } from "../../plan/plan.ts";
import { aggregateNode, projectNode } from "../../plan/verbs/nodes.ts";
import { passThrough } from "../../plan/verbs/schema.ts";
import { detach } from "../batches.ts";
import { textBytes } from "../sizes.ts";
import { type Partials, partialsOf } from "./partial_aggregates.ts";

const BYTES_PER_VALUE = 12;

/** Merges partial aggregates. A group keeps its row in the merged table as others join it. */
export class AggregateFold {
  readonly keys: readonly string[];
  /** Whether it is now given {@link rows} in place of partial results. */
  takesRows = false;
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

  /** As {@link partial}, with no grouping, for where that would hardly shorten `input`. */
  rows(input: Plan): Plan {
    const keys = input.schema.filter(({ name }) => this.keys.includes(name)).map(passThrough);
    return projectNode(input, [...keys, ...this.#partials.ofRow]);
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
    if ((this.#excess += this.takesRows ? rowCount / 2 : rowCount) < 0) return;
    this.#parts = [detach(this.#merge(), this.keys)];
    this.#excess = -this.#parts[0].rowCount;
  }

  #merge(): Table {
    const { keys } = this, given = this.#parts, { rows, operandsOf } = this.#partials;
    const filled = given.filter((part) => !rows || scalarAt(part.columns.get(rows)!, 0) !== 0);
    const parts = filled.length > 0 ? filled : given;
    const all = concatTables(parts.map((part) => keysOver(part, keys, given.at(-1)!)));
    const groups = groupRows(columnsNamed(all, keys), all.rowCount);
    const columns = keysOfGroups(all, keys, groups), aggregator = new Aggregator(groups);
    let end = 0;
    const idsOf = parts.map(({ rowCount }) => groups.ids.subarray(end, end += rowCount));
    for (const { name, expr } of this.#partials.columns) {
      const names = operandsOf.get(name), sums = this.#sums.get(name);
      if (names === undefined) {
        const values = concatColumns(parts.map((part) => part.columns.get(name)!));
        columns.set(name, aggregator.run(expr, [values]));
        continue;
      }
      const counts = new Float64Array(sums ? 0 : groups.count);
      sums?.extend(groups.count);
      parts.forEach((part, i) => {
        const partial = part.columns.get(name), ids = idsOf[i];
        if (partial && sums) addEncoded(sums, ids, partial);
        else if (partial) addCounts(counts, ids, readNumbers(partial as FixedData).values);
        else if (!sums) addPresent(counts, ids, columnsNamed(part, names)[0]?.validity ?? null);
        else if (part.columns.has(names[0])) addRows(sums, ids, columnsNamed(part, names));
      });
      if (!sums) columns.set(name, storeNumbers(makeNumbers("int", counts, null)));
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
