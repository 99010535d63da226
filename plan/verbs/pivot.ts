import { quote } from "../../columns/show_value.ts";
import { callExpr, columnExpr, type Expr, literalExpr } from "../expr.ts";
import type { Field, Named, Plan } from "../plan.ts";
import { checkFlag, checkOptions, checkText } from "../typing/arguments.ts";
import { balanced, pick, test } from "../typing/build.ts";
import { convert, fieldExpr, unifiedType, unify } from "../typing/convert.ts";
import { BLANK } from "../typing/literals.ts";
import { isPresent } from "../typing/logic.ts";
import { struct } from "../typing/nested.ts";
import { substring } from "../typing/text.ts";
import { filterNode, projectNode } from "./nodes.ts";
import { namesOf, passThrough, selectFields, valueOf } from "./schema.ts";

const ACTION = "use pivotLonger";
/** In `namesTo`, the part of a name that says which column its values go to. */
const VALUE = ".value";

/** What the names of the picked columns say. Each input row becomes one row for each of `rows`. */
interface Layout {
  readonly rows: readonly { readonly labels: string[]; readonly cells: Map<string, Field> }[];
  readonly valueNames: readonly string[];
}

function layoutOf(
  fields: readonly Field[],
  namesTo: readonly string[],
  valuesTo: string,
  separator: string | RegExp,
): Layout {
  const rows = new Map<string, Layout["rows"][number]>(), valueNames = new Set<string>();
  for (const field of fields) {
    const parts = namesTo.length === 1 ? [field.name] : field.name.split(separator);
    if (parts.length !== namesTo.length) {
      throw new RangeError(
        `Cannot ${ACTION}: the separator cuts ${quote(field.name)} into ${parts.length}, and ` +
          `namesTo has ${namesTo.length} names`,
      );
    }
    const labels = parts.filter((_, i) => namesTo[i] !== VALUE), key = JSON.stringify(labels);
    const target = parts[namesTo.indexOf(VALUE)] ?? valuesTo;
    if (!rows.has(key)) rows.set(key, { labels, cells: new Map() });
    const { cells } = rows.get(key)!, rival = cells.get(target);
    if (rival) {
      throw new RangeError(
        `Cannot ${ACTION}: ${quote(rival.name)} and ${quote(field.name)} have the same parts`,
      );
    }
    cells.set(target, field);
    valueNames.add(target);
  }
  return { rows: [...rows.values()], valueNames: [...valueNames] };
}

function unpivotNode(
  input: Plan,
  others: readonly Field[],
  columns: readonly Named<Expr>[],
  namesTo: string,
  values: Field,
): Plan {
  return Object.freeze({
    kind: "unpivot",
    schema: [...others, { name: namesTo, type: "string" as const }, values],
    input: projectNode(input, [...others.map(passThrough), ...columns]),
    names: columns.map(({ name }) => name),
    namesTo,
    valuesTo: values.name,
  });
}

/** Each row's values travel as one column, under a number by which its labels are looked up. */
function byParts(input: Plan, others: Field[], labelNames: string[], layout: Layout): Plan {
  const { rows, valueNames } = layout;
  let mark = "#";
  while (others.some(({ name }) => name.startsWith(mark))) mark += "#";
  const byValue = valueNames.map((name) => {
    const given = rows.map(({ cells }) => cells.has(name) ? valueOf(cells.get(name)!) : BLANK);
    const type = unifiedType(ACTION, given);
    return given.map((value) => ({ name, expr: convert(ACTION, value, type) }));
  });
  const isOne = valueNames.length === 1;
  const columns = rows.map((_, i) => ({
    name: mark + i,
    expr: isOne ? byValue[0][i].expr : struct(byValue.map((values) => values[i])),
  }));
  const packed = { name: `${mark}values`, type: columns[0].expr.type };
  const numbered = columnExpr(`${mark}name`, "string"), { expr } = passThrough(packed);
  const digits = substring(numbered, [literalExpr(mark.length, "int")]);
  const row = callExpr("parse", "i32", [digits], { invalid: "missing" });
  return projectNode(unpivotNode(input, others, columns, numbered.name, packed), [
    ...others.map(passThrough),
    ...labelNames.map((name, i) => ({
      name,
      expr: pick(row, rows.map(({ labels }) => labels[i]), "string"),
    })),
    ...valueNames.map((name) => ({ name, expr: isOne ? expr : fieldExpr(expr, name) })),
  ]);
}

export function lengthen(input: Plan, selectors: unknown, given?: unknown): Plan {
  const options = checkOptions(ACTION, given, ["namesTo", "valuesTo", "separator", "dropMissing"]);
  const namesTo = [options.namesTo ?? "name"].flat().map((it) => checkText(ACTION, "namesTo", it));
  const valuesTo = checkText(ACTION, "valuesTo", options.valuesTo ?? "value");
  const separator = options.separator instanceof RegExp
    ? options.separator
    : checkText(ACTION, "the separator", options.separator ?? "_");
  const fields = selectFields(input.schema, [selectors].flat(), ACTION);
  if (fields.length === 0) throw new RangeError(`Cannot ${ACTION}: no column was picked`);
  const picked = new Set(fields), others = input.schema.filter((field) => !picked.has(field));

  const layout = layoutOf(fields, namesTo, valuesTo, separator), seen = new Set<string>();
  for (const name of [...namesOf(others), ...namesTo, ...layout.valueNames]) {
    if (seen.has(name)) {
      throw new RangeError(
        `Cannot ${ACTION}: two columns would be named ${quote(name)}. Change namesTo or valuesTo`,
      );
    }
    seen.add(name);
  }

  let long: Plan;
  if (namesTo.length > 1 || namesTo[0] === VALUE) {
    long = byParts(input, others, namesTo.filter((name) => name !== VALUE), layout);
  } else {
    const values = unify(ACTION, fields.map(valueOf)), blank = fields.every(({ blank }) => blank);
    const columns = fields.map(({ name }, i) => ({ name, expr: values[i] }));
    const field = { name: valuesTo, type: values[0].type, ...blank && { blank } };
    long = unpivotNode(input, others, columns, namesTo[0], field);
  }
  if (!checkFlag(ACTION, "dropMissing", options.dropMissing ?? false)) return long;
  const present = long.schema.slice(-layout.valueNames.length)
    .map((field) => isPresent(passThrough(field).expr));
  return filterNode(long, balanced(present, (a, b) => test("or", a, b)));
}
