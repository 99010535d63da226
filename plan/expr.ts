import type { Scalar } from "../columns/column_data.ts";
import type { DataType, NumberType, ScalarType } from "../columns/types.ts";
import type { AggregateOp, Op, WindowOp } from "./operators.ts";

/** What messages say of a node that a type rule made. It has no bearing on any value. */
interface Wording {
  /** The user's call, if this node gives its result. */
  readonly written?: string;
  /** What follows "Cannot" in the error, if the node's result does not fit. */
  readonly failure?: string;
}

export interface ColumnExpr extends Wording {
  readonly kind: "column";
  readonly type: DataType;
  readonly name: string;
}

/** A constant. Only the missing one can have a type with parts. */
export interface LiteralExpr extends Wording {
  readonly kind: "literal";
  readonly type: DataType;
  readonly value: Scalar | null;
}

/** Constant settings of a call; `operators.ts` says which operator takes which. */
export interface CallOptions {
  readonly index?: number;
  readonly values?: readonly Scalar[];
  readonly pattern?: RegExp;
  /** An expression over the elements of a list, with the columns of {@link ELEMENT_NAMES}. */
  readonly each?: Expr;
  readonly format?: string;
  readonly invalid?: "missing";
  /** What a call that fails on text was to do, and what that is not. `parse` has "!" before it. */
  readonly refusal?: { readonly subject: string; readonly expected: string };
  /** The logical type whose spelling `parse` or `format` uses, once only storage types are left. */
  readonly spelling?: ScalarType;
  /** Marks a cast, or an `eachElement`, that a type rule inserted and that cannot fail. */
  readonly implicit?: true;
}

export interface CallExpr extends Wording {
  readonly kind: "call";
  readonly type: DataType;
  readonly op: Op;
  readonly args: readonly Expr[];
  readonly options: CallOptions;
}

/**
 * The value of the first branch whose test is true. A row evaluates no later test and no other
 * value. Every value has the result's type.
 */
export interface CaseExpr extends Wording {
  readonly kind: "case";
  readonly type: DataType;
  readonly branches: readonly { readonly test: Expr; readonly value: Expr }[];
  readonly otherwise: Expr;
}

/**
 * The value of the one arm that lists the subject's member, or missing with the subject. The arms
 * cover every member, and reach it through `as`. Values have the result's type, which holds no list.
 */
export interface MatchExpr extends Wording {
  readonly kind: "match";
  readonly type: DataType;
  readonly subject: Expr;
  readonly arms: readonly { readonly members: readonly number[]; readonly value: Expr }[];
}

/** The types that a WGSL function takes and returns. */
export type ShaderType = NumberType | "bool";

export interface UserFunction {
  /** A `whole` parameter is a column, read at any row. Names are valid WGSL identifiers. */
  readonly params: readonly {
    readonly name: string;
    readonly type: ShaderType;
    readonly whole: boolean;
  }[];
  readonly returns: ShaderType;
  readonly body: string;
  /** Whether it reads its own row alone: inferred with no `whole` parameter, else proclaimed. */
  readonly copyable: boolean;
}

/** A call of WGSL. Operands have the parameters' types; a missing by-value one gives missing. */
export interface UserExpr extends Wording {
  readonly kind: "user";
  readonly type: ShaderType;
  readonly fn: UserFunction;
  readonly args: readonly Expr[];
}

/** In an aggregate node, one value per group; in a window node, that value on each of its rows. */
export interface AggregateExpr extends Wording {
  readonly kind: "aggregate";
  readonly type: DataType;
  readonly op: AggregateOp;
  readonly args: readonly Expr[];
  readonly fraction?: number;
  readonly keepMissing?: boolean;
  /** Whether its operand is one more key of its groups. Verbs lift it so, and no engine sees this. */
  readonly byOperand?: true;
}

export interface WindowExpr extends Wording {
  readonly kind: "window";
  readonly type: DataType;
  readonly op: WindowOp;
  /** The value, and perhaps `by` and `after`; see {@link WindowOp}. */
  readonly args: readonly Expr[];
  readonly size?: number;
  /** How many of a rolling window's rows come after its own. */
  readonly ahead?: number;
  readonly decay?: number;
  readonly descending?: boolean;
}

/**
 * A frozen, typed expression. Nodes may be shared, so a walk must remember what it has seen. Verbs
 * lift aggregates and windows into nodes of their own; engines never find one inside an expression.
 */
export type Expr =
  | ColumnExpr
  | LiteralExpr
  | CallExpr
  | CaseExpr
  | MatchExpr
  | UserExpr
  | AggregateExpr
  | WindowExpr;

/** What `options.each` calls an element, and the second operand's value on that element's row. */
export const ELEMENT_NAMES: readonly string[] = ["element", "value"];

/** Whether an aggregate's value depends on the order of its rows. */
export function followsRowOrder({ op }: AggregateExpr): boolean {
  return op === "first" || op === "last" || op === "list";
}

export function columnExpr(name: string, type: DataType): ColumnExpr {
  return Object.freeze({ kind: "column", type, name });
}

export function literalExpr(value: Scalar | null, type: DataType): LiteralExpr {
  return Object.freeze({ kind: "literal", type, value });
}

/** A call whose operands already have the types that `op` takes. */
export function callExpr(
  op: Op,
  type: DataType,
  args: readonly Expr[],
  options: CallOptions = {},
): CallExpr {
  return Object.freeze({ kind: "call", type, op, args, options });
}

/** The type that a call which reads or writes text spells. */
export function spelledType({ op, type, args, options }: CallExpr): ScalarType {
  return options.spelling ?? (op === "format" ? args[0].type : type) as ScalarType;
}

/** The direct operands of `expr`. */
export function operandsOf(expr: Expr): readonly Expr[] {
  switch (expr.kind) {
    case "column":
    case "literal":
      return [];
    case "case":
      return [...expr.branches.flatMap(({ test, value }) => [test, value]), expr.otherwise];
    case "match":
      return [expr.subject, ...expr.arms.map((arm) => arm.value)];
    default:
      return expr.args;
  }
}

/** `expr` over other operands, given in the order of {@link operandsOf}. */
export function withOperands(expr: Expr, operands: readonly Expr[]): Expr {
  if (operandsOf(expr).every((operand, i) => operand === operands[i])) return expr;
  switch (expr.kind) {
    case "case":
      return Object.freeze({
        ...expr,
        branches: expr.branches.map((_, i) => ({
          test: operands[2 * i],
          value: operands[2 * i + 1],
        })),
        otherwise: operands[operands.length - 1],
      });
    case "match":
      return Object.freeze({
        ...expr,
        subject: operands[0],
        arms: expr.arms.map((arm, i) => ({ ...arm, value: operands[i + 1] })),
      });
    default:
      return Object.freeze({ ...expr, args: operands });
  }
}

/** Every distinct node under `roots`, operands first. */
export function nodesOf(roots: Iterable<Expr>): Set<Expr> {
  const seen = new Set<Expr>();
  const visit = (expr: Expr): void => {
    if (seen.has(expr)) return;
    operandsOf(expr).forEach(visit);
    seen.add(expr);
  };
  for (const root of roots) visit(root);
  return seen;
}

/** A function that applies `rewrite` to each distinct node once, operands first. */
export function rewriter(rewrite: (expr: Expr) => Expr): (expr: Expr) => Expr {
  const done = new Map<Expr, Expr>();
  return function visit(expr: Expr): Expr {
    let result = done.get(expr);
    if (result === undefined) {
      result = rewrite(withOperands(expr, operandsOf(expr).map(visit)));
      done.set(expr, result);
    }
    return result;
  };
}

/** The names of the columns that `roots` read. */
export function columnsOf(roots: Iterable<Expr>): Set<string> {
  const names = new Set<string>();
  for (const node of nodesOf(roots)) if (node.kind === "column") names.add(node.name);
  return names;
}
