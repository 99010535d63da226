import { columnOfValues } from "../../columns/from_values.ts";
import { isRecord, quote } from "../../columns/show_value.ts";
import { isFactor } from "../../columns/types.ts";
import type { Expr } from "../expr.ts";
import type { Field, Named, Plan } from "../plan.ts";
import { checkOptions, entriesOf } from "../typing/arguments.ts";
import { literalOf } from "../typing/literals.ts";
import { coalesced } from "../typing/logic.ts";
import { aggregateRows, matchingKeys } from "./aggregate.ts";
import { deriveColumns } from "./columns.ts";
import { joinRows } from "./join.ts";
import { keepFields, projectNode, scanNode } from "./nodes.ts";
import { concatRows, groupKeys } from "./rows.ts";
import { checkKey, fieldOf, indexOf, namer, passThrough, valueOf } from "./schema.ts";

const ACTION = "use complete";

/** The values of a column in order, with every level of a factor. */
function valuesOf(input: Plan, field: Field): Plan {
  const { name, type } = field, parts = [keepFields(input, [field])];
  if (isFactor(type)) {
    const levels = columnOfValues(type.factor, type);
    const table = { rowCount: levels.length, columns: new Map([[name, levels]]) };
    parts[0] = aggregateRows(input, [name], [], false);
    parts.push(scanNode({ kind: "host", table }, [field]));
  }
  return aggregateRows(concatRows(parts), [name], [], true);
}

function fillers(input: Plan, others: readonly Field[], fill: unknown): Named<Expr>[] {
  const entries = isRecord(fill)
    ? entriesOf(ACTION, "fill as { name: value }", fill)
    : others.map(({ name }) => [name, fill] as const);
  return entries.map(([name, value]) => {
    const field = fieldOf(input.schema, name, ACTION), action = `fill ${quote(name)}`;
    return { name, expr: coalesced(action, [valueOf(field), literalOf(action, value)]) };
  });
}

/** As tidyr's: the named columns come first and in order, and `fill` replaces any missing value. */
export function completeRows(input: Plan, args: readonly unknown[]): Plan {
  const last = args.at(-1), hasOptions = isRecord(last);
  const { fill = null } = checkOptions(ACTION, hasOptions ? last : undefined, ["fill"]);
  const fields = groupKeys(input, hasOptions ? args.slice(0, -1) : args, ACTION)
    .map((name) => checkKey(fieldOf(input.schema, name), ACTION));
  if (fields.length === 0) throw new TypeError(`Cannot ${ACTION}: no column was named`);
  const others = input.schema.filter((field) => !fields.includes(field));

  const fresh = namer((name) => indexOf(input.schema).has(name));
  const keys = fields.flatMap((field) =>
    matchingKeys(field).map((expr) => ({ name: fresh(field.name), expr }))
  );
  const grid = fields.map((field) => valuesOf(input, field))
    .reduce((left, right) => joinRows(left, right, { how: "cross" }));
  const joined = joinRows(
    deriveColumns(grid, [], keys),
    projectNode(input, [...others.map(passThrough), ...keys]),
    { on: keys.map(({ name }) => name), how: "left" },
  );
  return deriveColumns(
    keepFields(joined, [...fields, ...others]),
    [],
    fillers(input, others, fill),
  );
}
