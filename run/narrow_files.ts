import { scalarAt } from "../columns/scalars.ts";
import { isFloat } from "../columns/types.ts";
import { columnExpr, type Expr, literalExpr } from "../plan/expr.ts";
import { inputsOf, type JoinNode, type Plan, withInputs } from "../plan/plan.ts";
import { pushFilters } from "../plan/rules/push_filters.ts";
import { graphOf } from "../plan/rules/walk.ts";
import { aggregateExpr } from "../plan/typing/aggregates.ts";
import { balanced, test } from "../plan/typing/build.ts";
import { aggregateNode, filterNode } from "../plan/verbs/nodes.ts";
import { indexOf, namesOf } from "../plan/verbs/schema.ts";
import type { Scheduler } from "./scheduler.ts";
import { inputSize, scansOf } from "./sizes.ts";

/** The small side is read once more for this, so it must be this many times smaller. */
const LEAST_RATIO = 32;

/** Whether `side` reads files that say where their values lie, so that a filter can skip parts. */
function canSkip(side: Plan): boolean {
  return scansOf(side).some(({ source, schema }) =>
    source.kind === "stream" && source.stream.fileSize?.(namesOf(schema)).format === "parquet"
  );
}

/** A test that the left keys of `node` lie within the range of the right ones. */
async function rangeTest(scheduler: Scheduler, node: JoinNode): Promise<Expr | undefined> {
  const { right, leftKeys, rightKeys } = node;
  const keys = rightKeys.map((name, i) => ({
    ...indexOf(right.schema).get(name)!,
    other: leftKeys[i],
  }))
    .filter(({ type }) => !isFloat(type));
  if (keys.length === 0) return undefined;
  const ends = keys.flatMap(({ name, type, other }) =>
    (["min", "max"] as const).map((op) => (
      { name: `${op} ${other}`, expr: aggregateExpr(op, type, [columnExpr(name, type)]), other }
    ))
  );
  const found = await scheduler.table(scheduler.pieces(aggregateNode(right, [], ends, false)));
  const tests = ends.map(({ name, expr: { op, type }, other }) => {
    const end = scalarAt(found.columns.get(name)!, 0);
    return test(op === "min" ? "ge" : "le", columnExpr(other, type), literalExpr(end, type));
  });
  return balanced(tests, (a, b) => test("and", a, b));
}

/** `plan` where the keys of each join's small side filter the files of its large side. */
export async function narrowFiles(scheduler: Scheduler, plan: Plan): Promise<Plan> {
  const done = new Map<Plan, Plan>();
  for (const original of graphOf(plan).nodes) {
    let node = withInputs(original, inputsOf(original).map((input) => done.get(input)!));
    if (
      node.kind === "join" && (node.how === "inner" || node.how === "semi") && !node.relationship &&
      canSkip(node.left) && LEAST_RATIO * inputSize(node.right) <= inputSize(node.left)
    ) {
      const within = await rangeTest(scheduler, node);
      if (within) node = withInputs(node, [filterNode(node.left, within), node.right]);
    }
    done.set(original, node);
  }
  return done.get(plan) === plan ? plan : pushFilters(done.get(plan)!);
}
