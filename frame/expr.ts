import type { Expr as Node } from "../plan/expr.ts";
import type { Schema } from "../plan/plan.ts";
import { printExpr } from "../plan/print_expr.ts";
import { showOperand } from "../plan/typing/build.ts";
import { literalOf } from "../plan/typing/literals.ts";
import { fieldOf, valueOf } from "../plan/verbs/schema.ts";
import { AggregateMethods } from "./methods/aggregates.ts";
import { asWritten, type Definition } from "./methods/calls.ts";
import { DateStepMethods } from "./methods/date_steps.ts";
import { DateMethods } from "./methods/dates.ts";
import { LogicMethods } from "./methods/logic.ts";
import { MathsMethods } from "./methods/maths.ts";
import { NestedMethods } from "./methods/nested.ts";
import { NumberMethods } from "./methods/numbers.ts";
import { TextMethods } from "./methods/text.ts";
import { WindowMethods } from "./methods/windows.ts";
import { shortCircuitIn } from "./short_circuit.ts";
import type { Typed } from "./types/operands.ts";
import type { AnyRow } from "./types/values.ts";

/** Every method of an expression. A field in `methods/` defines each: its docs, types and meaning. */
export interface Methods
  extends
    LogicMethods,
    NumberMethods,
    MathsMethods,
    TextMethods,
    DateMethods,
    DateStepMethods,
    AggregateMethods,
    WindowMethods,
    NestedMethods {}

const METHODS: Methods = {
  ...new LogicMethods(),
  ...new NumberMethods(),
  ...new MathsMethods(),
  ...new TextMethods(),
  ...new DateMethods(),
  ...new DateStepMethods(),
  ...new AggregateMethods(),
  ...new WindowMethods(),
  ...new NestedMethods(),
};

/** What the running callback has done so far. */
interface Watch {
  /** The tests and the columns that it has made and not used. */
  readonly unused: Set<Expr>;
  tookBoolean: boolean;
  /** The columns that it may name. */
  readonly schema: Schema;
}

let watch: Watch | undefined;
let unwrap: (expr: Expr) => Node;

/** The methods of an expression, and the type of its values. */
export interface Expr<T = AnyRow> extends Typed<T>, Methods {}

/**
 * A computation on columns whose values are `T`. It holds no values itself.
 *
 * @example
 * ```ts
 * import { type Expr, fromColumns } from "lacuna";
 *
 * const standardise = (x: Expr<number | null>) => x.sub(x.mean()).div(x.sd());
 * console.log(await fromColumns({ x: [1, 2, 3] }).derive((c) => ({ z: standardise(c.x) })).collect());
 * ```
 */
export class Expr<T> {
  readonly #node: Node;

  /** Expressions come from a verb's callback and from functions such as `lit`. */
  constructor(node: Node) {
    this.#node = node;
    const isTest = node.type === "bool" && node.kind !== "literal";
    if (isTest || node.kind === "column") watch?.unused.add(this);
  }

  /** Throws, since JavaScript's operators would give a wrong answer in silence. */
  [Symbol.toPrimitive](): never {
    throw new TypeError(
      `Cannot turn ${printExpr(this.#node)} into a JavaScript value: it is an expression, which ` +
        `has no value until the query runs. Use its methods, such as add, gt and concat`,
    );
  }

  /** What `console.log` prints. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `Expr ${showOperand(this.#node)}`;
  }

  static {
    unwrap = (expr) => expr.#node;
  }
}

/** The plan node of an expression or a plain value, which now counts as used. */
export function nodeOf(action: string, operand: unknown): Node {
  if (operand instanceof Expr) {
    watch?.unused.delete(operand);
    return unwrap(operand);
  }
  if (typeof operand === "object" && operand !== null && "otherwise" in operand) {
    throw new TypeError(`Cannot ${action}: a when(…) is unfinished. End it with otherwise(value)`);
  }
  if (watch && typeof operand === "boolean") watch.tookBoolean = true;
  return literalOf(action, operand);
}

/**
 * Runs `build`, and gives its result beside an expression that an operator of JavaScript seems to
 * have swallowed: an unused test, or an unused column where a plain boolean came in its stead.
 */
export function watchUses<T>(
  build: () => T,
  schema: Schema = [],
): [result: T, swallowed: Node | undefined] {
  const outer = watch, own: Watch = watch = { unused: new Set(), tookBoolean: false, schema };
  try {
    const result = build();
    return [
      result,
      own.unused.values().map(unwrap).find((node) => own.tookBoolean || node.type === "bool"),
    ];
  } finally {
    watch = outer;
  }
}

/** Throws if the source of `callback` has `||` or `??` after an expression. */
export function checkOperators(
  action: string,
  callback: object,
  parameter: "columns" | "expression",
): void {
  const isMethod = (name: string): boolean => Object.hasOwn(METHODS, name) || name === "otherwise";
  const operator = shortCircuitIn(callback, parameter, isMethod);
  if (operator === undefined) return;
  throw new TypeError(
    `Cannot ${action}: JavaScript's ${operator} follows an expression, so its right side would ` +
      `never be used. Use or for tests, and fillMissing for missing values`,
  );
}

/** The expression that `rule` makes for a call of `name`. It turns operands into nodes by `node`. */
export function lowerCall(
  name: string,
  self: Node | undefined,
  args: readonly unknown[],
  rule: (node: (operand: unknown) => Node) => Node | object,
): Expr {
  const operands = new Map<unknown, Node>();
  const result = rule((operand) => {
    // A map would take -0 for 0, so each operand's node is made afresh.
    const node = nodeOf(`use ${name}`, operand);
    operands.set(operand, node);
    return node;
  });
  // A few methods, such as `rolling`, give an object of further methods.
  if (!("kind" in result)) return result as Expr;
  return new Expr(asWritten(result, { name, self, args, operands }));
}

for (const [name, { most, lower }] of Object.entries(METHODS) as [string, Definition][]) {
  const action = `use ${name}`;
  const wrap = (node: Node): Expr => new Expr(node);
  const check = (callback: object): void => checkOperators(action, callback, "expression");
  Object.defineProperty(Expr.prototype, name, {
    value(this: Expr, ...args: unknown[]): unknown {
      // An ignored argument, as in `a.and(b, c)`, would be a wrong answer.
      if (args.length > most) {
        throw new TypeError(
          `Cannot ${action}: it takes ${most === 0 ? "no" : `at most ${most}`} ` +
            `argument${most === 1 ? "" : "s"}, and was given ${args.length}`,
        );
      }
      const self = nodeOf(action, this);
      return lowerCall(name, self, args, (node) => {
        const column = (operand: unknown): Node =>
          typeof operand === "string"
            ? valueOf(fieldOf(watch?.schema ?? [], operand, action))
            : node(operand);
        return lower(self, args, { action, node, column, wrap, check });
      });
    },
  });
}
