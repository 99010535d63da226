import { checkType } from "../../columns/check_type.ts";
import { storageOf } from "../../columns/logical.ts";
import { type DataType, isFactor, isFloat, isList, isScalar } from "../../columns/types.ts";
import { callExpr, type Expr, literalExpr } from "../expr.ts";
import { aggregateExpr, withOneZeroInside } from "./aggregates.ts";
import { checkFlag, checkOptions } from "./arguments.ts";
import { eachElement, ifElse, operand, operandError, safeCast, test } from "./build.ts";
import { compare } from "./compare.ts";
import { TEXT } from "./families.ts";
import { BLANK, isBlank } from "./literals.ts";
import { concatText, patternOf, position, textCall } from "./text.ts";

const TEXTS: DataType = Object.freeze({ list: "string" });

function elementType(action: string, list: Expr): DataType {
  if (isList(list.type)) return list.type.list;
  throw operandError(action, "a list", list);
}

function withoutMissing(list: Expr): Expr {
  return callExpr("dropMissing", { list: elementType("drop missing elements", list) }, [list]);
}

export function length(self: Expr): Expr {
  return isList(self.type) ? callExpr("listLength", "i32", [self]) : textCall("length", [self]);
}

/** For any list and any index. */
export function elementAt(list: Expr, index: Expr): Expr {
  if (isBlank(list)) return BLANK;
  return callExpr("elementAt", elementType("use get", list), [list, position("use get", index)]);
}

export function contains(self: Expr, value: Expr): Expr {
  if (isBlank(self) && !TEXT.has(value.type)) return BLANK;
  if (!isList(self.type)) return textCall("contains", [self, value]);
  if (!isScalar(self.type.list)) throw operandError("use contains", "a list of scalars", self);
  if (value.kind === "literal") {
    if (value.value === null) return literalExpr(null, "bool");
    return test("anyElement", eachElement(self, (element) => compare("eq", element, value)));
  }
  const tests = eachElement(self, (element, other) => compare("eq", element, other), [value]);
  return ifElse(test("isMissing", value), literalExpr(null, "bool"), test("anyElement", tests));
}

export function joinText(list: Expr, separator: Expr): Expr {
  const action = "use joinText", between = operand(action, TEXT, separator);
  if (isBlank(list)) return literalExpr(null, "string");
  const type = elementType(action, list);
  if (type !== "string" && !isFactor(type)) {
    throw operandError(action, 'a list of text (cast it to { list: "string" })', list);
  }
  const texts = isFactor(type) ? eachElement(list, (level) => operand(action, TEXT, level)) : list;
  return callExpr("joinText", "string", [withoutMissing(texts), between]);
}

export function split(text: Expr, separator: Expr): Expr {
  return callExpr("split", TEXTS, [text, separator].map((arg) => operand("use split", TEXT, arg)));
}

export function extractAll(text: Expr, pattern: unknown): Expr {
  const action = "use extractAll", options = { pattern: patternOf(action, pattern) };
  return callExpr("extractAll", TEXTS, [operand(action, TEXT, text)], options);
}

/** Unlike other aggregates it keeps missing values unless told otherwise, as R and Polars do. */
export function listOfGroup(value: Expr, options: unknown): Expr {
  const action = "use list",
    { skipMissing = false } = checkOptions(action, options, ["skipMissing"]);
  const all = aggregateExpr("list", checkType({ list: value.type }), [value]);
  const skips = checkFlag(action, "skipMissing", skipMissing);
  return withOneZeroInside(skips ? withoutMissing(all) : all);
}

/** A scalar as text that says where it ends. */
function delimited(scalar: Expr): Expr {
  let value = safeCast(scalar, storageOf(scalar.type));
  if (isFloat(value.type)) {
    value = callExpr("add", "f64", [safeCast(value, "f64"), literalExpr(0, "f64")]);
  }
  const text = (of: string): Expr => literalExpr(of, "string");
  const parts = value.type === "string" ? [length(value), text(":"), value] : [value];
  return ifElse(test("isMissing", value), text("?"), concatText(text("<"), [...parts, text(">")]));
}

/** Text that is equal exactly when two lists are, given the scalars that say so of elements. */
export function listKey(list: Expr, scalarParts: (element: Expr) => Expr[]): Expr {
  const keys = eachElement(list, (element) => {
    const [first, ...rest] = scalarParts(element).map(delimited);
    return concatText(first, rest);
  });
  return callExpr("joinText", "string", [keys, literalExpr("", "string")]);
}
