import type { ColumnData, Table } from "../../columns/column_data.ts";

import { sliceColumn } from "../../columns/slice.ts";
import { isDictionary } from "../../columns/text/encodings.ts";
import { textCount } from "../../columns/text/texts.ts";
import { type CallExpr, type Expr, nodesOf, operandsOf } from "../../plan/expr.ts";
import { failureOf, isScalarOp, isTextOp } from "../../plan/meaning/mod.ts";
import { BLOCK_ROWS, makeNumbers, type Numbers } from "../numbers.ts";
import { markedRows } from "../rows.ts";
import { evaluateCase, evaluateMatch } from "./branches.ts";
import { type ColumnWriter, columnWriter } from "./column_writer.ts";
import { NESTED } from "./nested.ts";
import { callOnNumbers } from "./on_numbers.ts";
import { callOnTuples, callOnWide } from "./on_scalars.ts";
import {
  columnOf,
  type Faults,
  literalVector,
  mergeFaults,
  presentIn,
  type Value,
  type Vector,
  vectorOf,
} from "./vector.ts";

/** The most values that all the nodes of an expression hold at once. */
const MOST_CELLS = 2 ** 25;
/** Work that is done once per distinct text in a block is spread over this many rows for each. */
const ROWS_PER_TEXT = 256;

/** The column that each of `roots` gives over `table`. */
export function evaluate(roots: readonly Expr[], table: Table): ColumnData[] {
  const writers = new Map<Expr, ColumnWriter>();
  for (const root of new Set(roots)) {
    if (root.kind !== "column") writers.set(root, columnWriter(root.type, table.rowCount));
  }
  forEachValue(
    [...writers.keys()],
    table,
    (root, block, from) => writers.get(root)!.write(block, from),
  );
  const results = new Map(Array.from(writers, ([root, writer]) => [root, writer.finish()]));
  return roots.map((root) =>
    root.kind === "column" ? table.columns.get(root.name)! : results.get(root)!
  );
}

/** The rows of `table` for which `predicate` is true. */
export function rowsWhere(predicate: Expr, table: Table): Int32Array {
  const marks = new Uint8Array(table.rowCount);
  forEachValue([predicate], table, (_, vector, from) => {
    const { values, present } = vector as Numbers;
    for (let i = 0; i < values.length; i++) {
      marks[from + i] = values[i] & (present === null ? 1 : present[i]);
    }
  });
  return markedRows(marks);
}

/** Computes `roots` by blocks of rows, each shared node once. A block is valid during its visit. */
function forEachValue(
  roots: readonly Expr[],
  table: Table,
  visit: (root: Expr, vector: Vector, from: number) => void,
): void {
  if (roots.length === 0) return;
  const nodes = [...nodesOf(roots)], step = blockRows(nodes, table);
  const values = new Map<Expr, Value>();
  // Fresh memory costs more than most operators do, so each node keeps its own from block to block.
  const buffers = nodes.map(() => new Float64Array(Math.min(step, table.rowCount)));
  for (let from = 0; from < table.rowCount; from += step) {
    const length = Math.min(step, table.rowCount - from);
    for (let i = 0; i < nodes.length; i++) {
      const node = nodes[i], out = buffers[i].subarray(0, length);
      if (node.kind === "column") {
        const block = sliceColumn(table.columns.get(node.name)!, from, from + length);
        values.set(node, { vector: vectorOf(block, out) });
      } else if (node.kind !== "literal") {
        values.set(node, compute(node, operandsOf(node).map((arg) => values.get(arg)!), out));
      } else if (values.get(node)?.vector.length !== length) {
        values.set(node, { vector: literalVector(node, length) });
      }
    }
    for (const root of roots) {
      const { vector, faults } = values.get(root)!;
      const fault = faults?.find((fault) => fault !== undefined);
      if (fault !== undefined) throw failureOf(fault.call, fault.operand);
      visit(root, vector, from);
    }
  }
}

function blockRows(nodes: readonly Expr[], table: Table): number {
  let rows = BLOCK_ROWS;
  for (const node of nodes) {
    if (node.kind === "call" && isTextOp(node.op)) rows = Infinity;
    if (node.kind === "column") {
      rows = Math.max(rows, ROWS_PER_TEXT * codedCount(table.columns.get(node.name)!));
    }
  }
  // A multiple of 8 lets the blocks' bitmaps be joined byte by byte.
  return 8 * Math.ceil(Math.min(rows, MOST_CELLS / nodes.length) / 8);
}

function codedCount(data: ColumnData): number {
  if (data.kind === "fixed") return 0;
  if (data.kind === "text") return isDictionary(data) ? textCount(data.texts) : 0;
  if (data.kind === "list") return codedCount(data.elements);
  const parts = data.kind === "struct" ? data.fields : data.members;
  return parts.reduce((count, part) => count + codedCount(part), 0);
}

function compute(node: Expr, operands: readonly Value[], out: Float64Array): Value {
  if (node.kind === "case") return evaluateCase(operands, out);
  if (node.kind === "match") return evaluateMatch(node, operands, out);
  const { vector, faults } = call(node as CallExpr, operands.map(({ vector }) => vector), out);
  const inherited = operands.reduce<Faults | undefined>(
    (all, operand) => mergeFaults(all, operand.faults),
    undefined,
  );
  return { vector, faults: mergeFaults(inherited, faults) };
}

function call(node: CallExpr, args: readonly Vector[], out: Float64Array): Value {
  const { op } = node;
  if (!isScalarOp(op)) {
    return { vector: vectorOf(NESTED[op](args.map(columnOf), node, out.length), out) };
  }
  if (op === "isMissing") return { vector: whereMissing(args[0], out) };
  if (isTextOp(op) || args[0].kind === "text") return callOnTuples(node, args, out);
  const onNumbers = args.every((arg) => arg.kind === "numbers") && callOnNumbers(node, args, out);
  return onNumbers || callOnWide(node, args);
}

function whereMissing(vector: Vector, out: Float64Array): Numbers {
  const present = presentIn(vector);
  for (let row = 0; row < out.length; row++) out[row] = present === null ? 0 : 1 - present[row];
  return makeNumbers("bool", out, null);
}
