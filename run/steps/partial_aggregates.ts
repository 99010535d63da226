import { type AggregateExpr, type Expr, literalExpr } from "../../plan/expr.ts";
import { type MomentOp, MOMENTS } from "../../plan/semantics/moments.ts";
import type { AggregateOp } from "../../plan/operators.ts";
import type { AggregateNode, Named } from "../../plan/plan.ts";
import { aggregateExpr } from "../../plan/typing/aggregates.ts";
import { ifElse, safeCast, test } from "../../plan/typing/build.ts";
import { namer } from "../../plan/verbs/schema.ts";

/** How the results of an aggregate over several batches become its result over all of them. */
type Merge =
  /** That aggregate of the partial results, in the order of their rows. */
  | AggregateOp
  /** From a count and exact sums, which are added up, and rounded once at the end. */
  | "sums"
  /** They cannot: it needs every value, so its rows are partitioned. */
  | "never";

export const MERGES: Readonly<Record<AggregateOp, Merge>> = {
  count: "sum",
  min: "min",
  max: "max",
  first: "first",
  last: "last",
  any: "any",
  all: "all",
  bitOrAll: "bitOrAll",
  bitAndAll: "bitAndAll",
  sum: "sums",
  mean: "sums",
  variance: "sums",
  sd: "sums",
  cov: "sums",
  corr: "sums",
  exactSum: "sums",
  countDistinct: "never",
  quantile: "never",
  list: "never",
};

export function merges({ expr }: Named<AggregateExpr>): boolean {
  return MERGES[expr.op] !== "never";
}

/** How one aggregate follows from partial ones, which are given by name. */
type Recipe =
  | { readonly kind: "merged"; readonly name: string }
  | { readonly kind: "sums"; readonly count: string; readonly sums: readonly string[] };

/** What to compute over each batch, so that merging gives the bits of one pass over all rows. */
export interface Partials {
  readonly columns: readonly Named<AggregateExpr>[];
  /** One for each column of the node. */
  readonly recipes: readonly Recipe[];
  /** The count of rows, if a batch that has none must be told apart. */
  readonly rows?: string;
  /** What stands for `columns` where each row is its own partial result. */
  readonly ofRow: readonly Named<Expr>[];
  /** A count or an exact sum is not among those, but its operands are. These are their names. */
  readonly operandsOf: ReadonlyMap<string, readonly string[]>;
}

/** An engine widens this with as many limbs as its sums need. */
export const EXACT_SUM = { struct: { special: "f64", exponent: "i32", limb0: "u32" } } as const;

export function partialsOf(node: AggregateNode): Partials {
  const columns: Named<AggregateExpr>[] = [];
  const fresh = namer((name) => node.keys.includes(name));
  const names = new Map<string, string>(), operands = new Map<Expr, number>();
  const idOf = (arg: Expr): number =>
    operands.get(arg) ?? operands.set(arg, operands.size).size - 1;
  const add = (expr: AggregateExpr): string => {
    const key = `${expr.op} ${expr.keepMissing === true} ${expr.args.map(idOf)}`;
    if (!names.has(key)) {
      names.set(key, fresh(expr.op));
      columns.push({ name: names.get(key)!, expr });
    }
    return names.get(key)!;
  };
  const fromSums = (counted: Expr, sums: readonly (readonly Expr[])[]): Recipe => ({
    kind: "sums",
    count: add(aggregateExpr("count", "int", [counted])),
    sums: sums.map((args) => add(aggregateExpr("exactSum", EXACT_SUM, args))),
  });

  const recipes = node.columns.map(({ expr }): Recipe => {
    const { op, args } = expr;
    if (MERGES[op] === "sums") {
      if (!Object.hasOwn(MOMENTS, op)) return fromSums(args[0], [args]);
      const pair = args.length === 1
        ? args
        : [whereBoth(args[0], args[1]), whereBoth(args[1], args[0])];
      return fromSums(pair[0], MOMENTS[op as MomentOp].map((of) => of.map((i) => pair[i])));
    }
    // Some rows of an `int` may give -(2 ** 53), which is unsafe, where all of them do not.
    const partial = op === "bitAndAll" && expr.type === "int"
      ? aggregateExpr(op, "i64", [safeCast(args[0], "i64")])
      : expr;
    return { kind: "merged", name: add(partial) };
  });
  const takesAnyRow = node.keys.length === 0 && node.columns.some(({ expr }) => expr.keepMissing);
  const rows = takesAnyRow ? add(aggregateExpr("count", "int", [])) : undefined;
  const operandsOf = new Map<string, string[]>();
  const ofRow = columns.flatMap(({ name, expr }) => {
    if (expr.op !== "exactSum" && expr.op !== "count") return { name, expr: expr.args[0] };
    operandsOf.set(name, expr.args.map(() => fresh("operand")));
    return expr.args.map((arg, i) => ({ name: operandsOf.get(name)![i], expr: arg }));
  });
  return { columns, recipes, rows, ofRow, operandsOf };
}

/** `value`, but missing where `other` is. */
function whereBoth(value: Expr, other: Expr): Expr {
  return ifElse(test("isMissing", other), literalExpr(null, value.type), value);
}
