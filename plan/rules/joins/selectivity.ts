import type { ColumnStatistics } from "../../engine.ts";
import type { CallExpr, Expr } from "../../expr.ts";
import { operandsJoinedBy } from "../conditions.ts";

type Columns = ReadonlyMap<string, ColumnStatistics>;

/** The shares of rows that are taken to pass a test, where statistics say nothing. */
const EQUAL = 0.1, OTHER = 1 / 3;

/** An estimate of the share of rows for which `predicate` is true. */
export function selectivityOf(predicate: Expr, columns: Columns): number {
  // The two ends of a range are not independent, so they are put together first.
  const ranges = new Map<ColumnStatistics, [low: number, high: number]>();
  let share = 1;
  for (const test of operandsJoinedBy("and", predicate)) {
    const limit = test.kind === "call" ? limitOf(test, columns) : undefined;
    if (limit === undefined) {
      share *= test.kind === "call" ? shareOf(test, columns) : OTHER;
      continue;
    }
    const { column, value, isUpper } = limit;
    const [low, high] = ranges.get(column) ?? [column.min!, column.max!];
    ranges.set(column, isUpper ? [low, Math.min(high, value)] : [Math.max(low, value), high]);
  }
  for (const [{ min, max, distinct }, [low, high]] of ranges) {
    share *= Math.max((high - low) / (max! - min!) || 0, 1 / distinct);
  }
  return Math.min(share, 1);
}

function statisticsOf(expr: Expr, columns: Columns): ColumnStatistics | undefined {
  const inner = expr.kind === "call" && expr.options.implicit ? expr.args[0] : expr;
  return inner.kind === "column" ? columns.get(inner.name) : undefined;
}

/** The limit that a comparison with a constant puts on a column whose range is known. */
function limitOf(
  { op, args: [operand, constant] }: CallExpr,
  columns: Columns,
): { column: ColumnStatistics; value: number; isUpper: boolean } | undefined {
  if (!["lt", "le", "gt", "ge"].includes(op) || constant.kind !== "literal") return undefined;
  const column = statisticsOf(operand, columns), value = Number(constant.value);
  if (column?.min === undefined || Number.isNaN(value)) return undefined;
  return { column, value, isUpper: op[0] === "l" };
}

function shareOf(test: CallExpr, columns: Columns): number {
  const { op, args, options } = test;
  const equal = (): number => 1 / (statisticsOf(args[0], columns)?.distinct ?? 1 / EQUAL);
  // Looking only one level further keeps the work linear where tests share their parts.
  const inner = (expr: Expr): number =>
    operandsJoinedBy("and", expr).reduce((share, part) => {
      const isPlain = part.kind === "call" && part.op !== "or" && part.op !== "not";
      return share * (isPlain ? shareOf(part, columns) : OTHER);
    }, 1);
  switch (op) {
    case "eq":
      return equal();
    case "ne":
      return 1 - equal() / 2;
    case "isIn":
      return Math.min(1, options.values!.length * equal());
    case "not":
      return 1 - inner(args[0]) / 2;
    case "or":
      return Math.min(1, operandsJoinedBy("or", test).reduce((sum, arm) => sum + inner(arm), 0));
    case "isMissing":
      return EQUAL;
    default:
      return args[0]?.type === "string" ? EQUAL : OTHER;
  }
}
