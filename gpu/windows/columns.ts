import type { Expr, WindowExpr } from "../../plan/expr.ts";
import type { Groups } from "../aggregate/groups.ts";
import { storeColumns } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { blocksOf, leaf, type Stored } from "../storage/stored.ts";
import { type Frame, frameOfRows, frameOfSpan } from "./frames.ts";
import { WINDOW_FUNCTIONS } from "./mod.ts";
import { Partition } from "./partition.ts";

function isRank({ op }: WindowExpr): boolean {
  return op === "rank" || op === "denseRank";
}

/** The column of each window. Those with one order share a sort, and those with one span a search. */
export async function windowColumns(
  job: Job,
  groups: Groups,
  exprs: readonly WindowExpr[],
): Promise<Stored[]> {
  const results = new Map<Expr, Stored>(), start = job.mark();
  const stored = (expr: Expr): Stored => storeColumns(job, groups.rows.count, [expr])[0];
  for (const alike of Map.groupBy(exprs, (expr) => isRank(expr) ? expr : expr.args[1]).values()) {
    const [first] = alike, { descending } = first, order = first.args[isRank(first) ? 0 : 1];
    const by = order && stored(order);
    const partition = await Partition.of(job, groups, by ? [{ expr: leaf(by), descending }] : []);
    for (const [after, windows] of Map.groupBy(alike, ({ args }) => args[2])) {
      const span: Frame | undefined = after &&
        frameOfSpan(partition, partition.arrange(by), partition.arrange(stored(after)));
      for (const expr of windows) {
        const mark = job.mark(), [operand] = expr.args;
        const column = operand && partition.arrange(operand === order ? by : stored(operand));
        const frame = span ?? frameOfRows(partition, expr);
        const result = partition.restore(await WINDOW_FUNCTIONS[expr.op](frame, expr, column));
        job.freeSince(mark, blocksOf([result]));
        results.set(expr, result);
      }
    }
    job.freeSince(start, blocksOf([...results.values()]));
  }
  return exprs.map((expr) => results.get(expr)!);
}
