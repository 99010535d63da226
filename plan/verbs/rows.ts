import { quote } from "../../columns/show_value.ts";
import { formatType, isList, isScalar } from "../../columns/types.ts";
import type { Expr } from "../expr.ts";
import type { Field, Named, Plan, SortKey } from "../plan.ts";
import { aggregate } from "../typing/aggregates.ts";
import { checkText, checkWhole } from "../typing/arguments.ts";
import { balanced, operand, test } from "../typing/build.ts";
import { intOp } from "../typing/clock.ts";
import { compare } from "../typing/compare.ts";
import { convert, unifiedType } from "../typing/convert.ts";
import { BOOLEAN } from "../typing/families.ts";
import { BLANK, isBlank, literalOf } from "../typing/literals.ts";
import { isPresent } from "../typing/logic.ts";
import { listKey, scalarParts } from "../typing/nested.ts";
import { rowNumber } from "../typing/windows.ts";
import { liftGroups } from "./aggregate.ts";
import { checkExprs, filterNode, keepFields, projectNode } from "./nodes.ts";
import { checkKey, fieldOf, indexOf, namer, passThrough, selectFields, valueOf } from "./schema.ts";

// The verbs that choose, order, repeat and stack rows.

export function filterRows(input: Plan, keys: readonly string[], predicate: Expr): Plan {
  checkExprs("filter", input.schema, [predicate]);
  const { plan, exprs } = liftGroups(input, keys, [operand("filter", BOOLEAN, predicate)]);
  const filtered = filterNode(plan, exprs[0]);
  return plan === input ? filtered : keepFields(filtered, input.schema);
}

/** Patterns that all match nothing would turn the verb into another in silence. */
function someFields(input: Plan, selectors: readonly unknown[], action: string): readonly Field[] {
  const fields = selectFields(input.schema, selectors, action);
  if (fields.length > 0 || selectors.length === 0) return fields;
  throw new RangeError(`Cannot ${action}: no column matches ${selectors.join(" or ")}`);
}

function namedOrAll(input: Plan, selectors: readonly unknown[], action: string): readonly Field[] {
  return selectors.length === 0 ? input.schema : someFields(input, selectors, action);
}

export function dropMissingRows(input: Plan, selectors: readonly unknown[]): Plan {
  const tests = namedOrAll(input, selectors, "drop missing values")
    .map((field) => isPresent(passThrough(field).expr));
  if (tests.length === 0) return input;
  return filterNode(input, balanced(tests, (a, b) => test("and", a, b)));
}

/** Columns with parts are compared through hidden scalar columns. */
export function distinctRows(input: Plan, selectors: readonly unknown[]): Plan {
  const action = "keep distinct rows";
  const fields = namedOrAll(input, selectors, action);
  const index = indexOf(input.schema);
  const fresh = namer((name) => index.has(name));
  const hidden: Named<Expr>[] = [];
  const keys = fields.flatMap((field) => {
    if (isScalar(field.type)) return field.name;
    return scalarParts(passThrough(field).expr).map((expr) => {
      const name = fresh(field.name);
      hidden.push({ name, expr });
      return name;
    });
  });
  const keyed = projectNode(input, [...input.schema.map(passThrough), ...hidden]);
  const kept: Plan = Object.freeze({ kind: "distinct", schema: keyed.schema, input: keyed, keys });
  return keepFields(kept, input.schema);
}

export function groupKeys(
  input: Plan,
  selectors: readonly unknown[],
  action: string = "group",
): string[] {
  return someFields(input, selectors, action).map((field) => checkKey(field, action, true).name);
}

/** `input` with a hidden scalar for each of `names` that is a list, and the names to use instead. */
export function withListKeys(input: Plan, names: readonly string[]): [Plan, string[]] {
  const fresh = namer((name) => indexOf(input.schema).has(name)), hidden: Named<Expr>[] = [];
  const keys = names.map((name) => {
    const field = indexOf(input.schema).get(name)!;
    if (!isList(field.type)) return name;
    hidden.push({ name: fresh(`key of ${name}`), expr: listKey(valueOf(field)) });
    return hidden.at(-1)!.name;
  });
  if (hidden.length === 0) return [input, keys];
  return [projectNode(input, [...input.schema.map(passThrough), ...hidden]), keys];
}

/** A key that repeats an earlier one can break no tie, and is left out. */
function ordered(
  input: Plan,
  given: readonly SortKey[],
  action: string,
  node: (input: Plan, by: SortKey[]) => Plan,
): Plan {
  if (given.length === 0) throw new TypeError(`Cannot ${action}: no column to order by was given`);
  const keys = new Map<string, SortKey>();
  for (const key of given) {
    checkKey(fieldOf(input.schema, key.name, action), action, true);
    if (!keys.has(key.name)) keys.set(key.name, key);
  }
  const [keyed, names] = withListKeys(input, [...keys.keys()]);
  const result = node(keyed, [...keys.values()].map((key, i) => ({ ...key, name: names[i] })));
  return keyed === input ? result : keepFields(result, input.schema);
}

export function sortRows(rows: Plan, order: readonly SortKey[]): Plan {
  return ordered(
    rows,
    order,
    "sort",
    (input, by) => Object.freeze({ kind: "sort", schema: input.schema, input, by }),
  );
}

export function topRows(
  rows: Plan,
  keys: readonly string[],
  k: unknown,
  order: readonly SortKey[],
): Plan {
  const count = checkWhole("use topK", "k", k, 0, Number.MAX_SAFE_INTEGER);
  return ordered(
    rows,
    order,
    "use topK",
    (input, by) => Object.freeze({ kind: "topK", schema: input.schema, input, keys, by, count }),
  );
}

/** Within each group of `keys` if there are any, and then with the groups in key order. */
export function sliceRows(
  input: Plan,
  from: unknown,
  to: unknown,
  keys: readonly string[] = [],
): Plan {
  const start = checkWhole("slice", "the start", from, -Infinity, Infinity);
  const end = checkWhole("slice", "the end", to, -Infinity, Infinity);
  if (keys.length === 0) {
    return Object.freeze({ kind: "slice", schema: input.schema, input, start, end });
  }
  const place = rowNumber(), fromEnd = intOp("sub", place, aggregate("count", []));
  const hasReached = (at: number): Expr =>
    compare("ge", at < 0 ? fromEnd : place, literalOf("slice", at));
  const inside = test("and", hasReached(start), test("not", hasReached(end)));
  return sortRows(
    filterRows(input, keys, inside),
    keys.map((name) => ({ name, descending: false })),
  );
}

export function headRows(input: Plan, count: unknown, keys?: readonly string[]): Plan {
  return sliceRows(
    input,
    0,
    checkWhole("use head", "the number of rows", count, 0, Infinity),
    keys,
  );
}

export function explodeRows(input: Plan, given: unknown): Plan {
  const action = "use explode", name = checkText(action, "a column's name", given);
  const { type, blank } = fieldOf(input.schema, name, action);
  if (blank) return input;
  if (!isList(type)) {
    const advice = type === "string" ? ". Make lists of text with split" : "";
    throw new TypeError(
      `Cannot ${action}: ${quote(name)} is ${formatType(type)}, not a list${advice}`,
    );
  }
  const schema = input.schema.map((field) =>
    field.name === name ? { name, type: type.list } : field
  );
  return Object.freeze({ kind: "explode", schema, input, name });
}

/** Every column of any frame, in order of first appearance, in a type that holds it in all. */
function mergedSchema(frames: readonly Plan[]): Field[] {
  const values = new Map<string, Expr[]>();
  for (const { schema } of frames) {
    for (const field of schema) {
      if (!values.has(field.name)) values.set(field.name, []);
      values.get(field.name)!.push(valueOf(field));
    }
  }
  return Array.from(values, ([name, exprs]) => {
    const type = unifiedType("concatenate", exprs);
    return exprs.every(isBlank) ? { name, type, blank: true } : { name, type };
  });
}

export function concatRows(frames: readonly Plan[]): Plan {
  if (frames.length === 1) return frames[0];
  const schema = mergedSchema(frames);
  const [first, ...rest] = frames.map((frame) => {
    const index = indexOf(frame.schema);
    const columns = schema.map(({ name, type, blank }) => {
      const field = index.get(name);
      const value = field ? valueOf({ ...field, blank: field.blank && !blank }) : BLANK;
      return { name, expr: convert("concatenate", value, type) };
    });
    return projectNode(frame, columns);
  });
  // Appending in a loop makes one wide node, not a deep chain.
  const inputs = [...first.kind === "concat" ? first.inputs : [first], ...rest];
  return Object.freeze({ kind: "concat", schema, inputs });
}
