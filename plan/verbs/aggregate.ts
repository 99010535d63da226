import { storageOf } from "../../columns/logical.ts";
import { quote } from "../../columns/show_value.ts";
import type { ListType } from "../../columns/types.ts";
import {
  type AggregateExpr,
  type CallExpr,
  callExpr,
  columnExpr,
  columnsOf,
  ELEMENT_NAMES,
  type Expr,
  literalExpr,
  nodesOf,
  operandsOf,
  withOperands,
} from "../expr.ts";
import type { Op } from "../operators.ts";
import type { Field, Named, Plan } from "../plan.ts";
import { printExpr } from "../print_expr.ts";
import { eachElement, ifElse, safeCast, test, TRUE } from "../typing/build.ts";
import { intOp } from "../typing/clock.ts";
import { isBig } from "../typing/literals.ts";
import { isPresent } from "../typing/logic.ts";
import { rowNumber } from "../typing/windows.ts";
import { aggregateNode, checkExprs, liftWindows, projectNode } from "./nodes.ts";
import { fieldOf, indexOf, namer, passThrough } from "./schema.ts";

function perRowError(output: string, expr: Expr): TypeError {
  return new TypeError(
    `Cannot aggregate ${quote(output)}: ${printExpr(expr)} has a value for each row, not ` +
      `one for the group. Follow it with an aggregate such as sum() or first(), or use derive`,
  );
}

export function checkOutputs(keys: readonly string[], outputs: readonly Named<Expr>[]): void {
  const clash = outputs.find(({ name }) => keys.includes(name));
  if (clash === undefined) return;
  throw new RangeError(
    `Cannot aggregate: ${quote(clash.name)} is a group key. Give the result another name`,
  );
}

/**
 * An aggregate node for the outermost aggregates of `outputs`, with window nodes beneath it for what
 * they contain, and a projection above it for arithmetic on them.
 */
export function aggregateRows(
  input: Plan,
  keys: readonly string[],
  outputs: readonly Named<Expr>[],
  ordered: boolean,
): Plan {
  checkExprs("aggregate", input.schema, outputs.map(({ expr }) => expr));
  checkOutputs(keys, outputs);
  const keyNames = new Set(keys);
  const names = new Map<AggregateExpr, string>();
  for (const { name, expr } of outputs) {
    if (expr.kind === "aggregate" && !names.has(expr)) names.set(expr, name);
  }

  const outputNames = new Set(outputs.map(({ name }) => name));
  const fresh = namer((name) => keyNames.has(name) || outputNames.has(name));
  const done = new Map<Expr, Expr>();
  function perGroup(output: string, expr: Expr): Expr {
    if (expr.kind === "window" || expr.kind === "column" && !keyNames.has(expr.name)) {
      throw perRowError(output, expr);
    }
    if (expr.kind === "aggregate") {
      if (!names.has(expr)) names.set(expr, fresh(printExpr(expr)));
      return columnExpr(names.get(expr)!, expr.type);
    }
    if (!done.has(expr)) {
      const operands: Expr[] = [];
      for (const operand of operandsOf(expr)) operands.push(perGroup(output, operand));
      done.set(expr, withOperands(expr, operands));
    }
    return done.get(expr)!;
  }
  const results = outputs.map(({ name, expr }) => ({ name, expr: perGroup(name, expr) }));

  const { plan, exprs } = liftGroups(input, keys, [...names.keys()].flatMap(({ args }) => args));
  let next = 0;
  const columns = Array.from(names, ([expr, name]) => ({
    name,
    expr: withOperands(expr, expr.args.map(() => exprs[next++])) as AggregateExpr,
  }));
  const grouped = aggregateNode(plan, keys, columns, ordered);
  const keyColumns = grouped.schema.slice(0, keys.length).map(passThrough);
  return projectNode(grouped, [...keyColumns, ...results]);
}

/** Whether `expr` has one value for each group of `keys`. */
function isOfGroup(expr: Expr, keys: readonly string[]): boolean {
  const seen = new Set([expr]);
  for (const part of seen) {
    if (part.kind === "window" || part.kind === "column" && !keys.includes(part.name)) return false;
    if (part.kind !== "aggregate") operandsOf(part).forEach((operand) => seen.add(operand));
  }
  return true;
}

const isCall = (expr: Expr, ...ops: Op[]): expr is CallExpr =>
  expr.kind === "call" && ops.includes(expr.op);

/** A group's `list()`, perhaps with its elements changed. It is never missing. */
function isGathered(expr: Expr): boolean {
  if (isCall(expr, "dropMissing", "eachElement")) return isGathered(expr.args[0]);
  return expr.kind === "aggregate" && expr.op === "list";
}

/** Join keys under which a missing value matches itself. */
export function matchingKeys(field: Field): Expr[] {
  const { expr } = passThrough(field), type = storageOf(field.type);
  const value = type === "string" ? expr : safeCast(expr, type), lacks = test("isMissing", expr);
  const zero = type === "string" ? "" : type === "bool" ? false : isBig(type) ? 0n : 0;
  return [lacks, ifElse(lacks, literalExpr(zero, value.type), value)];
}

function joinable({ schema }: Plan, keys: readonly string[]): Expr[] {
  return keys.length === 0 ? [TRUE] : keys.flatMap((name) => matchingKeys(fieldOf(schema, name)));
}

/**
 * As `liftWindows`. But a copy of a group's `list()` on each row would take time by the square of
 * the group's size, so what rows ask of such a list is looked up by a join instead.
 */
export function liftGroups(
  input: Plan,
  keys: readonly string[],
  roots: readonly Expr[],
): { plan: Plan; exprs: Expr[] } {
  if (!nodesOf(roots).values().some(isGathered)) return liftWindows(input, keys, roots);
  let plan = input;
  const fresh = namer((name) => indexOf(plan.schema).has(name)), done = new Map<Expr, Expr>();
  const named = (expr: Expr): Named<Expr> => ({ name: fresh("key"), expr });
  const last = ({ schema }: Plan): Expr => passThrough(schema.at(-1)!).expr;
  const perGroup = (expr: Expr): Plan =>
    aggregateRows(input, keys, [{ name: fresh("value"), expr }], false);

  function elementsOf(list: Expr): Plan {
    const lists = perGroup(list), { name } = lists.schema.at(-1)!;
    const schema = lists.schema.with(-1, { name, type: (list.type as ListType).list });
    return Object.freeze({ kind: "explode", schema, input: lists, name });
  }

  /** For each row, `value` in its group's row of `table` where `theirs` equal its `own`. */
  function lookUp(table: Plan, value: Expr, own: Expr[] = [], theirs: Expr[] = []): Expr {
    const [[left, leftKeys], [right, rightKeys]] = [
      liftWindows(plan, keys, own),
      liftWindows(table, keys, theirs),
    ].map((side) => [side.plan, [...joinable(side.plan, keys), ...side.exprs].map(named)] as const);
    const found = { name: fresh("found"), expr: value };
    const sides = {
      left: projectNode(left, [...plan.schema.map(passThrough), ...leftKeys]),
      right: projectNode(right, [...rightKeys, found]),
    };
    plan = Object.freeze({
      kind: "join",
      schema: [...sides.left.schema, ...sides.right.schema],
      ...sides,
      how: "left",
      leftKeys: leftKeys.map(({ name }) => name),
      rightKeys: rightKeys.map(({ name }) => name),
    });
    return last(plan);
  }

  /** Whether any element equals a row's value, if `tests` say no more than that. */
  function membership({ args: [list, sought], options: { each } }: CallExpr): Expr | undefined {
    if (!sought || !isOfGroup(list, keys) || !isCall(each!, "eq")) return undefined;
    const [element, other] = ELEMENT_NAMES.map((name) =>
      each.args.find((arg) => [...columnsOf([arg])].join() === name)
    );
    if (!element || !other) return undefined;
    const given = (expr: Expr): Expr =>
      expr.kind === "column" ? rewrite(sought) : withOperands(expr, operandsOf(expr).map(given));
    const all = elementsOf(eachElement(list, () => element));
    const table = aggregateNode(all, all.schema.map(({ name }) => name), [], false);
    return isPresent(lookUp(table, TRUE, [given(other)], [last(table)]));
  }

  function asked(expr: CallExpr): Expr | undefined {
    const [list] = expr.args;
    if (isOfGroup(expr, keys)) {
      const table = perGroup(expr);
      return lookUp(table, last(table));
    }
    if (isCall(list, "eachElement") && expr.op === "anyElement") return membership(list);
    if (expr.op !== "elementAt" || !isOfGroup(list, keys)) return undefined;
    const index = rewrite(expr.args[1]), size = rewrite(callExpr("listLength", "i32", [list]));
    const place = ifElse(
      test("lt", index, literalExpr(0, "int")),
      intOp("add", index, size),
      index,
    );
    const table = elementsOf(list);
    return lookUp(table, last(table), [place], [rowNumber()]);
  }

  function rewrite(expr: Expr): Expr {
    if (!done.has(expr)) {
      const asks = isCall(expr, "listLength", "elementAt", "anyElement", "joinText") &&
        isGathered(expr.args[0]);
      done.set(expr, asks && asked(expr) || withOperands(expr, operandsOf(expr).map(rewrite)));
    }
    return done.get(expr)!;
  }

  const exprs = roots.map(rewrite);
  return liftWindows(plan, keys, exprs);
}
