import { columnExpr, type Expr, literalExpr } from "../../plan/expr.ts";
import type { PairNode, Plan } from "../../plan/plan.ts";
import { caseExpr, safeCast, test } from "../../plan/typing/build.ts";
import { intOp } from "../../plan/typing/clock.ts";
import { deriveColumns } from "../../plan/verbs/columns.ts";
import { BatchList, gather, mapPieces } from "../gather.ts";
import type { Scheduler } from "../scheduler.ts";
import { Store } from "../spill/store.ts";

/** The runs of `left`, cut to the `count` right rows that start at `first`. */
function runsWithin({ start, end }: PairNode, left: Plan, first: number, count: number): Plan {
  const cut = (name: string): Expr => {
    const place = columnExpr(name, "i32");
    return caseExpr([
      { test: test("lt", place, literalExpr(first, "i32")), value: literalExpr(0, "i32") },
      {
        test: test("gt", place, literalExpr(first + count, "i32")),
        value: literalExpr(count, "i32"),
      },
    ], safeCast(intOp("sub", place, first), "i32"));
  };
  return deriveColumns(left, [], [start, end].map((name) => ({ name, expr: cut(name) })));
}

/** Pairs each batch of the right side with each piece of the left, which is computed only once. */
export async function* pair(scheduler: Scheduler, node: PairNode): AsyncGenerator<Plan> {
  using store = new Store(scheduler);
  const left = await store.spool(scheduler.pieces(node.left), node.left.schema);
  let first = 0;
  for await (const { plan } of gather(scheduler, node.right, scheduler.budget.batch)) {
    using right = new BatchList(node.right.schema);
    await right.keep(scheduler, [plan]);
    yield* mapPieces(scheduler.pieces(left.scan()), (piece) => ({
      ...node,
      left: runsWithin(node, piece, first, right.rowCount),
      right: right.plan,
    }));
    first += right.rowCount;
  }
}
