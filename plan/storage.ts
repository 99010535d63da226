import type { Scalar, Table } from "../columns/column_data.ts";
import { type LogicalName, relabelTable, storageOf } from "../columns/logical.ts";
import { levelsOf } from "../columns/text_types.ts";
import { type DataType, isFactor, isFixed, type ScalarType } from "../columns/types.ts";
import { type BatchRequest, type BatchSource, DEVICE_COPIES } from "./engine.ts";
import {
  type CallExpr,
  columnsOf,
  type Expr,
  operandsOf,
  spelledType,
  withOperands,
} from "./expr.ts";
import type { Plan, Schema, Source } from "./plan.ts";
import { printExpr } from "./print_expr.ts";
import { mapExpressions, rewritePlan } from "./rules/walk.ts";
import { indexOf } from "./verbs/schema.ts";

// The way from the user's types to those that the optimiser and the engines see, and back.

type Kept = readonly LogicalName[] | undefined;

/** The logical types that Spark has too. Its files and functions need them. */
export const SPARK_TYPES: readonly LogicalName[] = ["date", "timestamp"];

const SPELLS: readonly string[] = ["parse", "parseDate", "parseTimestamp", "format"];
/** A source keeps one stored form, so that whatever is cached for that is found again. */
const storedForms = new WeakMap<object, object>();

/**
 * `plan` with storage types alone, but for the logical types that an engine has too.
 *
 * ```text
 * filter day.ge(2024-01-01)   =>   filter day.ge(19723)
 *   scan day: date                   scan day: i32
 * ```
 */
export function toStorage(plan: Plan, kept?: Kept): Plan {
  const lower = expressionLowerer(kept);
  return rewritePlan(plan, (given) => {
    const node = mapExpressions(given, lower), schema = storedSchema(node.schema, kept);
    if (schema === node.schema) return node;
    if (node.kind !== "scan") return Object.freeze({ ...node, schema });
    return Object.freeze({ ...node, schema, source: storedSource(node.source, kept) });
  });
}

/** The result of a plan from {@link toStorage}, with the types of the plan that it was made from. */
export function withTypes(table: Table, schema: Schema): Table {
  if (storedSchema(schema) === schema) return table;
  return relabelTable(table, (name) => indexOf(schema).get(name)!.type);
}

function storedSchema(schema: Schema, kept?: Kept): Schema {
  if (schema.every(({ type }) => storageOf(type, kept) === type)) return schema;
  return schema.map((field) => ({ ...field, type: storageOf(field.type, kept) }));
}

function storedTable(table: Table, kept?: Kept): Table {
  const columns = new Map(table.columns);
  for (const [name, data] of columns) {
    const copy = DEVICE_COPIES.get(data);
    if (copy !== undefined) columns.set(name, copy.labelled(storageOf(data.type, kept)));
  }
  return relabelTable({ ...table, columns }, (_, { type }) => storageOf(type, kept));
}

function remembered<T extends object>(original: T, store: (original: T) => T): T {
  if (!storedForms.has(original)) storedForms.set(original, store(original));
  return storedForms.get(original) as T;
}

/** A device's tables hold storage types already. */
function storedSource(source: Source, kept: Kept): Source {
  if (source.kind === "stream") {
    const store = (stream: BatchSource): BatchSource => storedStream(stream, kept);
    return { ...source, stream: kept ? store(source.stream) : remembered(source.stream, store) };
  }
  if (source.kind !== "host") return source;
  const { table } = source;
  return { ...source, table: kept ? storedTable(table, kept) : remembered(table, storedTable) };
}

function storedStream(stream: BatchSource, kept: Kept): BatchSource {
  // A file's statistics of a factor or binary are of other values than those stored here.
  const isAsInFile = (name: string): boolean => {
    const { type } = indexOf(stream.schema).get(name)!;
    return isFixed(type) || storageOf(type) === type;
  };
  const narrowed = (request: BatchRequest): BatchRequest => ({
    ...request,
    filters: request.filters.filter((test) => columnsOf([test]).values().every(isAsInFile)),
  });
  return {
    ...stream,
    schema: storedSchema(stream.schema, kept),
    fileSize: stream.fileSize?.bind(stream),
    encoded: stream.encoded && ((request) => stream.encoded!(narrowed(request))),
    async *batches(request) {
      for await (const batch of stream.batches(narrowed(request))) yield storedTable(batch, kept);
    },
  };
}

function storedValue(value: Scalar, type: DataType): Scalar {
  return isFactor(type) ? levelsOf(type).codes.get(value as string)! : value;
}

function expressionLowerer(kept: Kept): (expr: Expr) => Expr {
  const done = new Map<Expr, Expr>();
  const changes = ({ type }: Expr): boolean => storageOf(type, kept) !== type;

  function lowerCall(call: CallExpr, stored: CallExpr): Expr {
    const { op, args: [first], options } = call, { written } = call;
    if (op === "cast" && stored.args[0].type === stored.type) {
      const [value] = stored.args;
      return written && value.kind !== "column" ? Object.freeze({ ...value, written }) : value;
    }
    if (SPELLS.includes(op)) {
      return Object.freeze({ ...stored, options: { ...options, spelling: spelledType(call) } });
    }
    if (op !== "isIn") return stored;
    const values = options.values!.map((value) => storedValue(value, first.type as ScalarType));
    return Object.freeze({ written: printExpr(call), ...stored, options: { ...options, values } });
  }

  return function lower(expr: Expr): Expr {
    let result = done.get(expr);
    if (result !== undefined) return result;
    const operands = operandsOf(expr);
    result = withOperands(expr, operands.map(lower));
    if (result.kind === "call" && result.options.each) {
      result = Object.freeze({ ...result, options: { each: lower(result.options.each) } });
    }
    if (changes(expr)) {
      result = Object.freeze({ ...result, type: storageOf(expr.type, kept) }) as Expr;
    }
    if (expr.kind === "literal" && expr.value !== null && changes(expr)) {
      const value = storedValue(expr.value, expr.type);
      result = Object.freeze({ ...result, value, written: printExpr(expr) });
    } else if (expr.kind === "call" && (changes(expr) || operands.some(changes))) {
      result = lowerCall(expr, result as CallExpr);
    }
    done.set(expr, result);
    return result;
  };
}
