import type { ListData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { type CallExpr, type Expr, nodesOf, operandsOf } from "../../plan/expr.ts";
import { isListOp } from "../../plan/semantics/lists.ts";
import { failureOf, isScalarOp, isTextOp } from "../../plan/semantics/mod.ts";
import { makeNumbers, type Numbers } from "../numbers.ts";
import { scratch } from "../scratch.ts";
import { TextCall } from "../text/call.ts";
import { evaluateCase, evaluateMatch, SharedEntries } from "./branches.ts";
import { LIST_CALLS } from "./lists.ts";
import { NESTED } from "./nested.ts";
import { callOnNumbers } from "./on_numbers.ts";
import { callOnWide } from "./on_scalars.ts";
import { callOnTable } from "./tables.ts";
import {
  columnOf,
  type Faults,
  gatherVector,
  literalVector,
  mergeFaults,
  presentIn,
  type Value,
  type Vector,
  vectorOf,
} from "./vector.ts";

/** Computes expressions over one batch after another, each shared node once. */
export class Evaluator {
  readonly #nodes: readonly Expr[];
  /** For each node, the positions of its operands. */
  readonly #operands: readonly (readonly number[])[];
  readonly #roots: readonly number[];
  readonly #literals: Vector[] = [];
  readonly #textCalls: TextCall[] = [];
  readonly #entries: SharedEntries[] = [];
  /** Those of the expressions over elements of lists. */
  readonly #inner: Evaluator[] = [];

  constructor(roots: readonly Expr[]) {
    this.#nodes = [...nodesOf(roots)];
    const positions = new Map(this.#nodes.map((node, i) => [node, i]));
    this.#operands = this.#nodes.map((node) => operandsOf(node).map((arg) => positions.get(arg)!));
    this.#roots = roots.map((root) => positions.get(root)!);
  }

  /** A vector for each root, in scratch memory. It throws for the first row that fails. */
  run(length: number, read: (name: string) => Vector): Vector[] {
    const values: Value[] = [];
    this.#nodes.forEach((node, i) => {
      if (node.kind === "column") values.push({ vector: read(node.name) });
      else if (node.kind === "literal") {
        if (!(this.#literals[i]?.length >= length)) this.#literals[i] = literalVector(node, length);
        values.push({ vector: gatherVector(this.#literals[i], { from: 0, length, list: null }) });
      } else values.push(this.#compute(i, this.#operands[i].map((at) => values[at]), length));
    });
    return this.#roots.map((root) => {
      const { vector, faults } = values[root];
      const fault = faults?.find((fault) => fault !== undefined);
      if (fault !== undefined) throw failureOf(fault.call, fault.operand);
      return vector;
    });
  }

  #compute(at: number, operands: readonly Value[], length: number): Value {
    const node = this.#nodes[at];
    if (node.kind === "case") {
      const shared = this.#entries[at] ??= new SharedEntries();
      return evaluateCase(operands, scratch(Float64Array, length), shared);
    }
    if (node.kind === "match") return evaluateMatch(node, operands, scratch(Float64Array, length));
    const { vector, faults } = this.#call(at, operands.map(({ vector }) => vector), length);
    const inherited = operands.reduce<Faults | undefined>(
      (all, operand) => mergeFaults(all, operand.faults),
      undefined,
    );
    return { vector, faults: mergeFaults(inherited, faults) };
  }

  #call(at: number, args: readonly Vector[], length: number): Value {
    const node = this.#nodes[at] as CallExpr, { op } = node;
    if (op === "split" || op === "extractAll") {
      return (this.#textCalls[at] ??= new TextCall(node)).run(args);
    }
    if (isListOp(op)) {
      const each = (count: number, read: (name: string) => Vector): Vector =>
        (this.#inner[at] ??= new Evaluator([node.options.each!])).run(count, read)[0];
      return { vector: LIST_CALLS[op](args[0] as ListData, args.slice(1), node, each) };
    }
    if (!isScalarOp(op)) return { vector: vectorOf(NESTED[op](args.map(columnOf), node, length)) };
    if (op === "isMissing") return { vector: whereMissing(args[0]) };
    if ((op === "pick" || op === "search") && args[0].kind === "numbers") {
      return { vector: callOnTable(node, args[0]) };
    }
    if (isTextOp(op) || args[0].kind === "text") {
      return (this.#textCalls[at] ??= new TextCall(node)).run(args);
    }
    const onNumbers = args.every((arg) => arg.kind === "numbers") &&
      callOnNumbers(node, args, scratch(Float64Array, length));
    return onNumbers || callOnWide(node, args);
  }
}

const whereMissing = hot((vector: Vector): Numbers => {
  const present = presentIn(vector), out = scratch(Float64Array, vector.length);
  for (let row = 0; row < out.length; row++) out[row] = present === null ? 0 : 1 - present[row];
  return makeNumbers("bool", out, null);
});
