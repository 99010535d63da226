/** Keeps the programs of queries on resident columns, by the shape of their plans. */

import type { Table } from "../columns/column_data.ts";
import { type Expr, type LiteralExpr, operandsOf } from "../plan/expr.ts";
import { expressionsOf, inputsOf, type Plan } from "../plan/plan.ts";
import { settingsOf } from "../plan/rules/share_expressions.ts";
import { constantWords } from "./expressions/value.ts";
import type { Job } from "./runtime/job.ts";
import { type Download, Program } from "./runtime/program.ts";
import type { Residents } from "./steps/scan.ts";
import { blocksOf, type Stored } from "./storage/stored.ts";

/** All that decides a plan's passes. Its `constants` are compared with values, and decide none. */
export interface Shape {
  /** The programs over a column go when it does. */
  readonly owner: Stored;
  readonly key: string;
  readonly constants: readonly LiteralExpr[];
  readonly residents: Residents;
}

interface Entry {
  readonly program: Program<Table>;
  readonly constants: readonly LiteralExpr[];
  /** Those of them that the program takes as parameters. Any other must stay as it was. */
  readonly open: ReadonlySet<object>;
}

const MOST_PROGRAMS = 32;
const COMPARISONS: ReadonlySet<string> = new Set(["eq", "ne", "lt", "le", "gt", "ge"]);
/** The parts of a node that are not its settings. */
const PARTS: ReadonlySet<string> = new Set([
  "schema",
  "input",
  "inputs",
  "left",
  "right",
  "source",
  "predicate",
  "expr",
]);

const entries = new WeakMap<Stored, Map<string, Entry>>(), serials = new WeakMap<object, number>();
let nextSerial = 0;

function serialOf(thing: unknown): number {
  if (!serials.has(thing as object)) serials.set(thing as object, nextSerial++);
  return serials.get(thing as object)!;
}

function isNumeric(expr: Expr): expr is LiteralExpr {
  return expr.kind === "literal" &&
    (typeof expr.value === "number" || typeof expr.value === "bigint");
}

/** The shape of a plan whose nodes are `nodes`, inputs first, if it reads only resident columns. */
export function shapeOf(nodes: readonly Plan[], residents: Residents): Shape | undefined {
  const ids = new Map<Plan | Expr, number>(), constants: LiteralExpr[] = [];
  let key = "", owner: Stored | undefined;
  const idOf = (thing: Plan | Expr): number => {
    if (!ids.has(thing)) ids.set(thing, ids.size);
    return ids.get(thing)!;
  };
  const written = new Set<Expr>();
  const write = (expr: Expr): void => {
    key += `(${idOf(expr)}`;
    if (written.has(expr)) return;
    written.add(expr);
    const { kind, type } = expr, settings = settingsOf(expr, serialOf);
    key += ` ${kind} ${
      typeof type === "string" ? type : JSON.stringify(type)
    } ${settings.length} ${settings}`;
    const compares = kind === "call" && COMPARISONS.has(expr.op);
    for (const operand of operandsOf(expr)) {
      if (!compares || !isNumeric(operand)) {
        write(operand);
        continue;
      }
      // A comparison is cheaper with a float that is finite and not negative.
      const value = Number(operand.value), isPlain = value >= 0 && value < Infinity;
      key += `(${idOf(operand)} ? ${operand.type} ${isPlain}`;
      constants.push(operand);
    }
    key += ")";
  };

  for (const node of nodes) {
    key += `\n${idOf(node)} of ${inputsOf(node).map(idOf)} `;
    key += JSON.stringify(node, (name, part) => PARTS.has(name) ? undefined : part);
    expressionsOf(node).forEach(write);
    if (node.kind !== "scan") continue;
    if (node.source.kind !== "device") return undefined;
    const columns = residents.get(node)!;
    key += JSON.stringify([
      node.source.table.rowCount,
      node.schema.map(({ name }) => name),
      columns.map(serialOf),
    ]);
    owner ??= columns[0];
  }
  return owner && { owner, key, constants, residents };
}

/** The result of the program that is kept for `shape`, if there is one and it can run. */
export function runKept(
  job: Job,
  { owner, key, constants }: Shape,
): Promise<Table | undefined> | undefined {
  const entry = entries.get(owner)?.get(key);
  if (entry === undefined) return undefined;
  const changed = new Map<object, number[]>();
  for (const [i, old] of entry.constants.entries()) {
    const { type, value } = constants[i];
    if (Object.is(value, old.value)) continue;
    if (!entry.open.has(old)) return undefined;
    changed.set(old, constantWords(type, value!));
  }
  return entry.program.run(job, (constant) => changed.get(constant));
}

/** Takes what `job` has recorded. The result keeps it for `shape`, once it is known to have worked. */
export function programOf(job: Job, shape: Shape, download: Download<Table>): () => void {
  const { owner, key, constants, residents } = shape;
  const program = Program.of(job, blocksOf([...residents.values()].flat()), download);
  return () => {
    if (program === undefined) return;
    const kept = entries.get(owner) ?? new Map<string, Entry>();
    kept.delete(key);
    if (kept.size === MOST_PROGRAMS) kept.delete(kept.keys().next().value!);
    entries.set(owner, kept.set(key, { program, constants, open: program.constants }));
  };
}
