import { quote } from "../../columns/show_value.ts";
import { describeLevels } from "../../columns/text_types.ts";
import {
  type DataType,
  type FactorType,
  formatType,
  INTEGER_RANGE,
  type IntegerType,
  isFactor,
  isFloat,
  isInteger,
  isList,
  isNumber,
  isStruct,
  isUnion,
  isVariableList,
  MICROS_PER_DAY,
  partsOf,
  sameType,
  type StructType,
  type UnionType,
} from "../../columns/types.ts";
import { callExpr, type CallOptions, type Expr, literalExpr } from "../expr.ts";
import { printExpr } from "../print_expr.ts";
import { eachElement, ifElse, pick, safeCast, showOperand, test } from "./build.ts";
import { adopt, besideType, type Constant, isBlank, isConstant, isTemporal } from "./literals.ts";

const NARROWEST_FIRST = Object.keys(INTEGER_RANGE) as IntegerType[];

function covers(wide: IntegerType, narrow: IntegerType): boolean {
  const [least, most] = INTEGER_RANGE[wide];
  return least <= INTEGER_RANGE[narrow][0] && most >= INTEGER_RANGE[narrow][1];
}

function sameFields(a: StructType, b: StructType): boolean {
  const names = Object.keys(a.struct);
  return names.length === Object.keys(b.struct).length &&
    names.every((name) => Object.hasOwn(b.struct, name));
}

function hasTagsOf(wide: UnionType, narrow: UnionType): boolean {
  return wide.discriminator === narrow.discriminator &&
    Object.keys(narrow.union).every((tag) => Object.hasOwn(wide.union, tag));
}

/** An inferred union has only the members that its values had, in the order in which they came. */
function commonUnion(a: UnionType, b: UnionType): UnionType | undefined {
  if (!hasTagsOf(a, b)) return hasTagsOf(b, a) ? commonUnion(b, a) : undefined;
  const members = partsOf(a).map(([tag, type]) => {
    return [tag, Object.hasOwn(b.union, tag) ? commonType(type, b.union[tag]) : type];
  });
  if (!members.every(([, type]) => type)) return undefined;
  return { ...a, union: Object.fromEntries(members) };
}

/** The narrowest type for the values of both, if there is one. An integer with a float is `f64`. */
export function commonType(a: DataType, b: DataType): DataType | undefined {
  if (sameType(a, b)) return a;
  if (isInteger(a) && isInteger(b)) {
    return NARROWEST_FIRST.find((type) => covers(type, a) && covers(type, b));
  }
  if (isNumber(a) && isNumber(b)) return "f64";
  if (isTemporal(a) && isTemporal(b)) return "timestamp";
  if ([a, b].every((type) => type === "string" || isFactor(type))) return "string";
  if (isUnion(a) && isUnion(b)) return commonUnion(a, b);
  if (isList(a) && isList(b) && (isVariableList(a) || isVariableList(b))) {
    const list = commonType(a.list, b.list);
    return list && { list };
  }
  if (!isStruct(a) || !isStruct(b) || !sameFields(a, b)) return undefined;
  const fields = partsOf(a).map(([name, type]) => [name, commonType(type, b.struct[name])]);
  return fields.every(([, type]) => type) ? { struct: Object.fromEntries(fields) } : undefined;
}

/** Field `name` of a struct that has it. */
export function fieldExpr(struct: Expr, name: string): Expr {
  const fields = (struct.type as StructType).struct;
  const index = Object.keys(fields).indexOf(name);
  if (struct.kind === "call" && struct.op === "struct") return struct.args[index];
  return callExpr("field", fields[name], [struct], { index });
}

function dateToTimestamp(date: Expr): Expr {
  const day = literalExpr(MICROS_PER_DAY, "i64");
  return safeCast(callExpr("mul", "i64", [safeCast(date, "i64"), day]), "timestamp");
}

/**
 * `expr` as `type`, which is wider or at least of the same kind. A number that does not fit throws
 * when the query runs.
 */
export function convert(action: string, expr: Expr, type: DataType): Expr {
  if (sameType(expr.type, type)) return expr;
  if (isBlank(expr)) return literalExpr(null, type);
  expr = besideType(action, expr, type);
  const adopted = isConstant(expr) && adopt(expr, type);
  if (adopted) return adopted;
  const from = expr.type;
  if (isInteger(from) && isInteger(type)) {
    return covers(type, from) ? safeCast(expr, type) : callExpr("cast", type, [expr]);
  }
  if (isNumber(from) && isFloat(type)) {
    return from === "f64" ? callExpr("cast", type, [expr]) : safeCast(expr, type);
  }
  if (isFactor(from) && type === "string") return factorAsText(expr);
  if (isFactor(type) && (from === "string" || isFactor(from))) return toFactor(expr, type);
  if (from === "date" && type === "timestamp") return dateToTimestamp(expr);
  if (isList(from) && isList(type) && isVariableList(type)) {
    return eachElement(expr, (element) => convert(action, element, type.list));
  }
  if (isStruct(from) && isStruct(type) && sameFields(from, type)) {
    const fields = partsOf(type).map(([name, part]) =>
      convert(action, fieldExpr(expr, name), part)
    );
    const struct = callExpr("struct", type, fields);
    if (expr.kind === "call" && expr.op === "struct") return struct;
    return ifElse(test("isMissing", expr), literalExpr(null, type), struct);
  }
  if (isUnion(from) && isUnion(type) && hasTagsOf(type, from)) {
    const tags = Object.keys(type.union);
    const arms = partsOf(from).map(([tag, part], index) => {
      const member = convert(action, callExpr("as", part, [expr], { index }), type.union[tag]);
      const value = callExpr("tagged", type, [member], { index: tags.indexOf(tag) });
      return { members: [index], value };
    });
    return Object.freeze({ kind: "match", type, subject: expr, arms });
  }
  throw new TypeError(`Cannot ${action}: expected ${formatType(type)}, found ${showOperand(expr)}`);
}

function holds(type: DataType, constant: Constant): boolean {
  const adopted = adopt(constant, type);
  if (type !== "f32" || adopted === undefined) return adopted !== undefined;
  return Number.isFinite(adopted.value) || !Number.isFinite(Number(constant.value));
}

/** One type for all of `exprs`. Constants widen it only when it cannot hold them. */
export function unifiedType(action: string, exprs: readonly Expr[]): DataType {
  const typed = exprs.filter((expr) => !isBlank(expr));
  const ordered = [...typed.filter((expr) => !isConstant(expr)), ...typed.filter(isConstant)];
  let type = ordered[0]?.type ?? "bool";
  for (const given of ordered) {
    const expr = besideType(action, given, type);
    if (isConstant(expr) && holds(type, expr)) continue;
    const common = commonType(type, expr.type);
    if (common === undefined) {
      throw new TypeError(
        `Cannot ${action}: ${showOperand(ordered[0])} and ${showOperand(expr)} have no type in ` +
          `common. Use cast on one of them`,
      );
    }
    type = common;
  }
  return type;
}

/** `exprs`, all converted to one type. */
export function unify(action: string, exprs: readonly Expr[]): Expr[] {
  const type = unifiedType(action, exprs);
  return exprs.map((expr) => convert(action, expr, type));
}

// A cast between a factor and `i32` gives or takes the number of the level.

/** A factor as the text of its levels. Anything else stays as it is. */
export function factorAsText(expr: Expr): Expr {
  const { type } = expr;
  if (!isFactor(type)) return expr;
  if (expr.kind === "literal") return literalExpr(expr.value, "string");
  if (type.factor.length === 0) return literalExpr(null, "string");
  return Object.freeze({ ...pick(expr, type.factor, "string"), written: printExpr(expr) });
}

export function unknownLevel(action: string, text: string, type: FactorType): RangeError {
  return new RangeError(`Cannot ${action}: ${quote(text)} is not ${describeLevels(type)}`);
}

/** Text or another factor as `type`. A value that is no level throws, unless it is `invalid`. */
export function toFactor(expr: Expr, type: FactorType, options?: CallOptions): Expr {
  const refusal = {
    subject: `cast ${printExpr(expr)} to a factor`,
    expected: describeLevels(type),
  };
  const settings = { ...options, values: type.factor, refusal };
  return safeCast(callExpr("indexIn", "i32", [factorAsText(expr)], settings), type);
}
