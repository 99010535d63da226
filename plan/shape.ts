import type { DataType } from "../columns/types.ts";
import { type Expr, type LiteralExpr, operandsOf } from "./expr.ts";
import { inputsOf, type Plan } from "./plan.ts";
import { settingsOf } from "./rules/share_expressions.ts";
import { graphOf } from "./rules/walk.ts";

/** All of a plan over resident columns but the numbers that it compares values with. */
export interface Shape {
  /** One of the columns. What is kept for the shape goes when that does. */
  readonly owner: object;
  readonly key: string;
  readonly constants: readonly LiteralExpr[];
}

const COMPARISONS: ReadonlySet<string> = new Set(["eq", "ne", "lt", "le", "gt", "ge"]);
/** The parts of a node that are not its settings. */
const PARTS: ReadonlySet<string> = new Set(
  ["schema", "input", "inputs", "left", "right", "source", "predicate", "where", "columns"],
);
/** How many shapes are kept for one column. */
const MOST_SHAPES = 32;

const serials = new WeakMap<object, number>();
let nextSerial = 0;

function serialOf(thing: unknown): number {
  if (!serials.has(thing as object)) serials.set(thing as object, nextSerial++);
  return serials.get(thing as object)!;
}

function isNumeric(expr: Expr): expr is LiteralExpr {
  return expr.kind === "literal" &&
    (typeof expr.value === "number" || typeof expr.value === "bigint");
}

const shapes = new WeakMap<Plan, Shape | undefined>();

/** `undefined` unless `plan` reads only resident columns. */
export function shapeOf(plan: Plan): Shape | undefined {
  if (!shapes.has(plan)) shapes.set(plan, describeNodes(graphOf(plan).nodes));
  return shapes.get(plan);
}

function typeText(type: DataType): string {
  return typeof type === "string" ? type : JSON.stringify(type);
}

function describeNodes(nodes: readonly Plan[]): Shape | undefined {
  if (nodes.some((node) => node.kind === "scan" && node.source.kind !== "device")) return undefined;
  const ids = new Map<Plan | Expr, number>(),
    written = new Set<Expr>(),
    constants: LiteralExpr[] = [];
  let key = "", owner: object | undefined;
  const idOf = (thing: Plan | Expr): number => {
    if (!ids.has(thing)) ids.set(thing, ids.size);
    return ids.get(thing)!;
  };
  const write = (expr: Expr): void => {
    if (expr.kind === "column") return void (key += `(c${expr.name.length} ${expr.name})`);
    key += `(${idOf(expr)}`;
    if (written.has(expr)) return void (key += ")");
    written.add(expr);
    const { kind, type } = expr, settings = settingsOf(expr, serialOf);
    key += ` ${kind} ${typeText(type)} ${settings.length} ${settings}`;
    const compares = kind === "call" && COMPARISONS.has(expr.op);
    for (const operand of operandsOf(expr)) {
      if (!compares || !isNumeric(operand)) {
        write(operand);
        continue;
      }
      // A comparison is cheaper with a float that is finite and not negative.
      const value = Number(operand.value);
      key += `(${idOf(operand)} ? ${typeText(operand.type)} ${value >= 0 && value < Infinity})`;
      constants.push(operand);
    }
    key += ")";
  };

  for (const node of nodes) {
    key += `\n${idOf(node)} of ${inputsOf(node).map(idOf)}`;
    for (const part in node) {
      if (PARTS.has(part)) continue;
      // JSON has one spelling for both infinities.
      const setting: unknown = node[part as keyof Plan];
      key += ` ${part} ${typeof setting === "number" ? setting : JSON.stringify(setting)}`;
    }
    if (node.kind === "filter") write(node.predicate);
    if (node.kind === "pair" && node.where) write(node.where);
    for (const { name, expr } of "columns" in node ? node.columns : []) {
      key += `${name.length} ${name}`;
      write(expr);
    }
    if (node.kind !== "scan" || node.source.kind !== "device") continue;
    const { rowCount, columns } = node.source.table;
    key += ` ${rowCount}`;
    for (const { name, type } of node.schema) {
      key += ` ${name.length} ${name} ${typeText(type)} ${serialOf(columns.get(name))}`;
      owner ??= columns.get(name);
    }
  }
  return owner && { owner, key, constants };
}

/** What has been made for recent shapes. */
export class ShapeCache<T> {
  readonly #kept = new WeakMap<object, Map<string, T>>();

  get({ owner, key }: Shape): T | undefined {
    return this.#kept.get(owner)?.get(key);
  }

  set({ owner, key }: Shape, value: T): void {
    const kept = this.#kept.get(owner) ?? new Map<string, T>();
    kept.delete(key);
    if (kept.size === MOST_SHAPES) kept.delete(kept.keys().next().value!);
    this.#kept.set(owner, kept.set(key, value));
  }
}
