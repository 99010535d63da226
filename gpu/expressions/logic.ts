import type { Scalar } from "../../columns/column_data.ts";
import { columnOfScalars } from "../../columns/scalars.ts";
import { type DataType, isFloat, type ScalarType } from "../../columns/types.ts";
import type { CallExpr, Expr } from "../../plan/expr.ts";
import type { CompareOp, LogicOp } from "../../plan/operators.ts";
import { type Listed, mergeDictionaries } from "../storage/dictionaries.ts";
import { hostWords } from "../storage/host_words.ts";
import { isSigned, wordCount } from "../storage/layout.ts";
import { lowerBound } from "../storage/listed_texts.ts";
import type { FloatBounds } from "../storage/statistics.ts";
import { dictionaryOf } from "./dictionary_of.ts";
import type { Operands, Operator } from "./operator.ts";
import { recode } from "./recode.ts";
import { allOf, anyOf, bitsOf, named, type Value } from "./value.ts";

/** Bits that order, as an unsigned number, the way that the value does. */
function orderedBits(type: DataType, value: Value): string {
  const bits = bitsOf(value);
  if (isFloat(type)) return `${type}_key(${bits})`;
  if (!isSigned(type)) return bits;
  return `(${bits} ^ ${value.words.length === 1 ? "0x80000000u" : "vec2u(0u, 0x80000000u)"})`;
}

function listOf(expr: Expr): readonly string[] {
  return (dictionaryOf(expr) as Listed).values;
}

/** Whether a pass can compute a comparison or `isIn` of text from the codes alone. */
export function comparesCodes({ op, args }: CallExpr): boolean {
  const dictionaries = args.map(dictionaryOf), [first, second] = dictionaries;
  if (first === second && (op === "eq" || op === "ne" ? first.distinct : first.sorted)) return true;
  if (!dictionaries.every(({ kind }) => kind === "listed")) return false;
  return args.some(({ kind }) => kind === "literal") ||
    mergeDictionaries(dictionaries).kind === "listed";
}

function comparableText({ pass, call: { args: exprs }, args }: Operands): string[] {
  const at = exprs.findLastIndex((expr) => expr.kind === "literal" && expr.value !== null);
  if (at < 0) {
    const dictionaries = exprs.map(dictionaryOf), merged = mergeDictionaries(dictionaries);
    return args.map((arg, i) => bitsOf(recode(pass, "string", arg, dictionaries[i], merged)));
  }
  // Doubling the codes leaves room between them for a literal that the dictionary lacks.
  const [text] = listOf(exprs[at]), dictionary = listOf(exprs[1 - at]);
  const rank = lowerBound(dictionary, text);
  const literal = pass.param(2 * rank + +(dictionary[rank] === text));
  return args.map((arg, i) => i === at ? literal : `(2u * ${bitsOf(arg)} + 1u)`);
}

/** A float that is known to be neither negative nor NaN needs no more than its sign set. */
function comparable({ call, args, bounds }: Operands): string[] {
  return call.args.map((expr, i) => {
    const known = expr.type === "f64" ? bounds.of(expr) as FloatBounds : undefined;
    if (!known || known.negative || known.special) return orderedBits(expr.type, args[i]);
    return `(${bitsOf(args[i])} | vec2u(0u, 0x80000000u))`;
  });
}

function comparison(test: "equal" | "less" | "greater", negated: boolean): Operator {
  return (operands) => {
    const { pass, call } = operands, { type } = call.args[0];
    const keys = type === "string" ? comparableText(operands) : comparable(operands);
    const [a, b] = test === "greater" ? keys.toReversed() : keys;
    const result = wordCount(type) === 1
      ? `(${a} ${test === "equal" ? "==" : "<"} ${b})`
      : test === "equal"
      ? `all(${a} == ${b})`
      : `u64_lt(${a}, ${b})`;
    return { words: [pass.let(`u32(${negated ? "!" : ""}${result})`)] };
  };
}

/** `deciding` is the value of one operand that decides the result, whatever the other is. */
function connective(deciding: 0 | 1): Operator {
  return ({ pass, args, given }) => {
    const decided = pass.let(
      anyOf(...args.map(({ present, words }) => allOf(present, `(${words[0]} == ${deciding}u)`))),
    );
    const words = [pass.let(`u32(${deciding ? "" : "!"}${decided})`)];
    return { present: named(pass, anyOf(given, decided)), words };
  };
}

const isIn: Operator = ({ pass, call, args: [value] }) => {
  const type = call.args[0].type as ScalarType, values = call.options.values as Scalar[];
  if (type === "string") {
    const dictionary = listOf(call.args[0]);
    const bits = new Uint32Array((dictionary.length >>> 5) + 1);
    for (const text of values) {
      const code = lowerBound(dictionary, text as string);
      if (dictionary[code] === text) bits[code >>> 5] |= 1 << code;
    }
    const [code] = value.words;
    return { words: [pass.let(`(${pass.lookUp(bits, `${code} >> 5u`)} >> (${code} & 31u)) & 1u`)] };
  }

  const order = (a: Scalar, b: Scalar): number => +(a > b || a !== a) - +(a < b || b !== b);
  const table = hostWords(columnOfScalars(values.toSorted(order), type));
  const count = wordCount(type), size = pass.param(values.length);
  const keyOf = (words: readonly string[]): string => {
    const bits = orderedBits(type, { present: "true", words });
    return count === 1 ? `vec2u(${bits}, 0u)` : bits;
  };
  const keyAt = (at: string): string =>
    keyOf(value.words.map((_, i) => pass.lookUp(table, `${count}u * ${at} + ${i}u`)));
  const key = pass.let(keyOf(value.words)), at = pass.name("at");
  pass.do(`var ${at} = 0u;`);
  pass.do(`for (var left = ${size}; left > 1u; left -= left >> 1u) {
    let middle = ${at} + (left >> 1u);
    ${at} = select(middle, ${at}, u64_lt(${key}, ${keyAt("middle")}));
  }`);
  return { words: [pass.let(`u32((${size} > 0u) & all(${key} == ${keyAt(at)}))`)] };
};

export const LOGIC_OPERATORS: Record<CompareOp | LogicOp, Operator> = {
  eq: comparison("equal", false),
  ne: comparison("equal", true),
  lt: comparison("less", false),
  ge: comparison("less", true),
  gt: comparison("greater", false),
  le: comparison("greater", true),
  and: connective(0),
  or: connective(1),
  not: ({ pass, args }) => ({ words: [pass.let(`${args[0].words[0]} ^ 1u`)] }),
  isMissing: ({ pass, given }) => ({ present: "true", words: [pass.let(`u32(!${given})`)] }),
  isIn,
};
