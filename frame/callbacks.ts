import { quote } from "../columns/show_value.ts";
import type { Expr as Node } from "../plan/expr.ts";
import type { Named, Schema } from "../plan/plan.ts";
import { printExpr } from "../plan/print_expr.ts";
import { argumentError, entriesOf } from "../plan/typing/arguments.ts";
import { fieldOf, indexOf, namesOf, valueOf } from "../plan/verbs/schema.ts";
import { checkOperators, Expr, nodeOf, watchUses } from "./expr.ts";

// Runs the callbacks of verbs, and catches JavaScript's operators where they would fail silently.

const schemas = new WeakMap<object, Schema>();

/** The schema behind a callback's `c`. */
export function schemaOfColumns(action: string, c: unknown): Schema {
  const schema = schemas.get(c as object);
  if (schema === undefined) throw argumentError(action, "the callback's c first", c);
  return schema;
}

/** The `c` of a callback. A proxy can name the nearest column to a misspelt one. */
function columnsOf(
  action: string,
  schema: Schema,
  callback: object,
  nameOf = (name: string): string => name,
): unknown {
  // The callback has not returned yet, so only its source tells which columns it makes.
  const makes = (name: string): boolean =>
    (action === "derive" || action === "aggregate") &&
    String(callback).matchAll(/[{,]\s*(?:(["'])(.*?)\1|([^\s{},:]+))\s*:/g)
      .some((key) => (key[2] ?? key[3]) === name);
  const index = indexOf(schema);
  let listed = false;
  const columns = new Proxy({}, {
    get(_, name): Expr | undefined {
      if (typeof name === "symbol") return undefined;
      if (!index.has(name) && makes(name)) {
        throw new RangeError(
          `Cannot ${action}: ${
            quote(name)
          } is made in this same call, which sees only the columns ` +
            `from before it. To use it, ${
              action === "derive" ? "chain two derives" : "chain a derive"
            }, or keep its expression in a const`,
        );
      }
      const column = new Expr(valueOf({ ...fieldOf(schema, name, action), name: nameOf(name) }));
      // Code that lists every column has not asked for each as a test.
      if (listed) nodeOf(action, column);
      return column;
    },
    has: (_, name) => index.has(name as string),
    ownKeys() {
      listed = true;
      return namesOf(schema);
    },
    getOwnPropertyDescriptor: (_, name) =>
      index.has(name as string) ? { enumerable: true, configurable: true } : undefined,
    set(): never {
      throw new TypeError(`Cannot ${action}: columns cannot be assigned. Return { name: value }`);
    },
  });
  schemas.set(columns, schema);
  return columns;
}

/** Calls a verb's callback, and gives what `read` makes of its result. */
export function run<T>(
  action: string,
  schema: Schema,
  callback: unknown,
  read: (result: unknown) => T,
  ...others: unknown[]
): T {
  if (typeof callback !== "function") {
    throw argumentError(action, "a callback, such as (c) => …", callback);
  }
  checkOperators(action, callback, "columns");
  const [result, swallowed] = watchUses(
    () => read(callback(columnsOf(action, schema, callback), ...others)),
    schema,
  );
  if (swallowed === undefined) return result;
  throw new TypeError(
    `Cannot ${action}: ${
      printExpr(swallowed)
    } was built and never used. JavaScript's &&, !, ===, ` +
      `if and ?: cannot see rows; use and, not, eq and when`,
  );
}

/** dplyr and Polars take several tests. Ignoring all but the first would keep too many rows. */
export function checkOneTest(count: number): void {
  if (count > 1) throw new TypeError(`Cannot filter: it takes one test, not ${count}. Use and`);
}

function readTest(action: string, result: unknown): Node {
  if (typeof result === "object" && result !== null) return nodeOf(action, result);
  const advice = typeof result === "boolean" ? " (use eq, ne and not for ===, !== and !)" : "";
  throw argumentError(action, `the callback to return an expression${advice}`, result);
}

/** The test that a `filter` callback builds. */
export function testOf(schema: Schema, callback: unknown): Node {
  return run("filter", schema, callback, (result) => readTest("filter", result));
}

/** The test that a join's `where` builds. It reads each right column as `nameOf` calls it. */
export function pairTestOf(
  [left, right]: readonly Schema[],
  callback: unknown,
  nameOf: (name: string) => string,
): Node {
  if (typeof callback !== "function") {
    throw argumentError("join", "where as a callback, such as (l, r) => …", callback);
  }
  const r = columnsOf("join on the right frame", right, callback, nameOf);
  return run("join", left, callback, (result) => readTest("join", result), r);
}

/** The named expressions of an object. */
export function namedNodes(action: string, expected: string, record: unknown): Named<Node>[] {
  return entriesOf(action, expected, record)
    .map(([name, value]) => ({ name, expr: nodeOf(`compute ${quote(name)}`, value) }));
}

/** The columns that a `derive` or `aggregate` callback builds. */
export function outputsOf(action: string, schema: Schema, callback: unknown): Named<Node>[] {
  const expected = "the callback to return an object, as (c) => ({ name: … }) does";
  return run(action, schema, callback, (result) => namedNodes(action, expected, result));
}
