import { isFloat, isScalar } from "../../columns/types.ts";
import type { CallExpr, Expr, LiteralExpr } from "../../plan/expr.ts";
import { bitLength, exactOf } from "../../plan/semantics/exact.ts";
import { arithmeticInterval, isWithin, spanning } from "../../plan/semantics/intervals.ts";
import {
  ANY_FLOAT,
  asFloatBounds,
  type Bounds,
  boundsOfType,
  type FloatBounds,
  hull,
  type IntegerBounds,
} from "../storage/statistics.ts";
import { isLeaf, type Leaf } from "../storage/stored.ts";
import { bottomUp } from "./bottom_up.ts";
import { dictionaryOf } from "./dictionary_of.ts";
import { isGathered } from "./gathered.ts";

/** Where the statistics of `expr` are kept, if it is a column or a part of a union column. */
export function statisticsPath(expr: Expr): { column: Leaf; path: string } | undefined {
  if (isLeaf(expr)) return { column: expr, path: "" };
  if (expr.kind !== "call" || expr.op !== "as" && expr.op !== "field") return undefined;
  const parent = statisticsPath(expr.args[0]);
  return parent && { column: parent.column, path: `${parent.path}/${expr.options.index}` };
}

/** Carries the statistics of columns through scalar expressions. */
export class BoundsFinder {
  readonly #known = new Map<Expr, { bounds: Bounds; fits: boolean }>();

  of(expr: Expr): Bounds {
    return this.#find(expr).bounds;
  }

  ofInteger(expr: Expr): IntegerBounds {
    return this.of(expr) as IntegerBounds;
  }

  /** Whether an integer call is sure to stay within its type. */
  fits(call: CallExpr): boolean {
    return this.#find(call).fits;
  }

  #find(expr: Expr): { bounds: Bounds; fits: boolean } {
    bottomUp(expr, (node) => this.#known.has(node), (node) => {
      const own = boundsOfType(node.type), found = this.#unchecked(node);
      const fits = found !== undefined && ("low" in found || isWithin(found, own as IntegerBounds));
      this.#known.set(node, { bounds: fits ? found : own, fits });
    });
    return this.#known.get(expr)!;
  }

  #unchecked(expr: Expr): Bounds | undefined {
    if (!isScalar(expr.type) || expr.type === "bool") return undefined;
    if (expr.type === "string") {
      return { min: 0n, max: BigInt(Math.max(dictionaryOf(expr).count - 1, 0)), measured: true };
    }
    if (isGathered(expr)) return expr.source.statistics.get("");
    const kept = statisticsPath(expr);
    if (kept) return kept.column.stored.statistics.get(kept.path);
    switch (expr.kind) {
      case "literal":
        return literalBounds(expr);
      case "case":
        return this.#either([...expr.branches.map(({ value }) => value), expr.otherwise]);
      case "match":
        return this.#either(expr.arms.map(({ value }) => value));
      case "call": {
        const args = expr.args.map((arg) => this.of(arg));
        if (isFloat(expr.type)) return floatBounds(expr, args.map(asFloatBounds));
        return args.every((arg) => "min" in arg) ? integerBounds(expr, args) : undefined;
      }
      default:
        return undefined;
    }
  }

  #either(values: readonly Expr[]): Bounds | undefined {
    const possible = values.filter((value) => value.kind !== "literal" || value.value !== null);
    if (possible.length === 0) return undefined;
    return { ...hull(possible.map((value) => this.of(value))), measured: false };
  }
}

function literalBounds({ type, value }: LiteralExpr): Bounds {
  if (!isFloat(type)) return { ...spanning([BigInt(value ?? 0)]), measured: true };
  const x = value as number | null, special = x !== null && !Number.isFinite(x);
  const { mantissa, exponent } = exactOf(x && !special ? x : 1);
  const high = exponent + bitLength(mantissa), low = exponent + bitLength(mantissa & -mantissa) - 1;
  return { low, least: high - 1, high, negative: x !== null && x < 0, special, measured: true };
}

function integerBounds(
  { op, options }: CallExpr,
  [a, b]: IntegerBounds[],
): IntegerBounds | undefined {
  switch (op) {
    case "cast":
      return a;
    case "intDiv":
      if (b.min > 0n && a.min >= 0n) return { min: a.min / b.max, max: a.max / b.min };
      return arithmeticInterval(op, a, b);
    case "bitAnd":
      return a.min >= 0n
        ? { min: 0n, max: a.max }
        : b.min >= 0n
        ? { min: 0n, max: b.max }
        : undefined;
    case "year":
      return {
        min: 1968n + a.min / (a.min < 0n ? 365n : 366n),
        max: 1971n + a.max / (a.max < 0n ? 366n : 365n),
      };
    case "pick":
      return spanning(options.values!.map(BigInt));
    case "month":
      return { min: 1n, max: 12n };
    case "day":
      return { min: 1n, max: 31n };
    default:
      return arithmeticInterval(op, a, b);
  }
}

/** Rounding keeps a value between the same powers of two, and leaves at most 53 bits. */
function rounded({ low, least, high, negative, special }: FloatBounds): FloatBounds {
  const clamp = (exponent: number): number => Math.min(1024, Math.max(-1074, exponent));
  return {
    low: clamp(Math.max(low, least - 52)),
    least: clamp(least),
    high: clamp(high),
    negative,
    special: special || high >= 1024,
  };
}

function floatBounds({ op, type }: CallExpr, [a, b]: FloatBounds[]): FloatBounds | undefined {
  const both = a && b ? hull([a, b]) as FloatBounds : a;
  switch (op) {
    case "cast":
      return type === "f64" ? a : { ...a, measured: false };
    case "neg":
    case "abs":
      return { ...a, negative: op === "neg" };
    case "floor":
    case "ceil":
    case "round":
      return rounded({ ...a, low: Math.max(a.low, 0), least: 0, high: Math.max(a.high, 0) });
    case "add":
    case "sub": {
      const negative = both.negative || op === "sub";
      return rounded({
        ...both,
        least: negative ? both.low : both.least,
        high: both.high + 1,
        negative,
      });
    }
    case "mul":
      return rounded({
        ...both,
        low: a.low + b.low,
        least: a.least + b.least,
        high: a.high + b.high,
      });
    case "div":
      return rounded({
        ...ANY_FLOAT,
        least: a.least - b.high,
        high: a.high - b.least,
        negative: both.negative,
      });
    case "sqrt":
      return rounded({ ...ANY_FLOAT, least: a.least >> 1, high: a.high + 1 >> 1, negative: false });
    default:
      return undefined;
  }
}
