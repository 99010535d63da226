import { isList } from "../columns/types.ts";
import type { Expr as Node } from "../plan/expr.ts";
import { aggregate, mode, quantile, weightedMean } from "../plan/typing/aggregates.ts";
import { argumentError, entriesOf } from "../plan/typing/arguments.ts";
import { test } from "../plan/typing/build.ts";
import { cast } from "../plan/typing/cast.ts";
import { checkUnit, type TimeUnit } from "../plan/typing/clock.ts";
import { between, compare, isIn } from "../plan/typing/compare.ts";
import { cut } from "../plan/typing/cut.ts";
import { formatDate } from "../plan/typing/date_format.ts";
import * as steps from "../plan/typing/date_steps.ts";
import { dateField, FIELDS } from "../plan/typing/dates.ts";
import { calculate, keepingUnit } from "../plan/typing/durations.ts";
import { fillMissing, isPresent, logic } from "../plan/typing/logic.ts";
import * as maths from "../plan/typing/maths.ts";
import * as lists from "../plan/typing/lists.ts";
import * as nested from "../plan/typing/nested.ts";
import * as numbers from "../plan/typing/numbers.ts";
import * as neighbours from "../plan/typing/rolling.ts";
import * as text from "../plan/typing/text.ts";
import { pad, sliceText, toFixed } from "../plan/typing/text_layout.ts";
import * as windows from "../plan/typing/windows.ts";
import { type Zone, zoneOption } from "../plan/typing/zones.ts";
import type { Expr, Methods } from "./expr.ts";
import type { Rolling } from "./types/window_methods.ts";

/** The way between a user's operands and plan nodes. */
interface Context {
  node(operand: unknown): Node;
  /** As `node`, but text names a column. */
  column(operand: unknown): Node;
  wrap(node: Node): Expr;
  /** Refuses JavaScript's `||` and `??` in a callback that takes an expression. */
  check(callback: object): void;
}

/** The most arguments that a method takes, and its type rule. */
type Method = readonly [
  most: number,
  lower: (self: Node, args: unknown[], context: Context) => Node | Rolling<number>,
];

/** The same rule for each of `names`. */
function each<const Name extends string, T = Method>(
  names: readonly Name[],
  method: (name: Name) => NoInfer<T>,
): Record<Name, T> {
  return Object.fromEntries(names.map((name) => [name, method(name)])) as Record<Name, T>;
}

function unary(rule: (self: Node) => Node): Method {
  return [0, rule];
}

function binary(rule: (self: Node, other: Node) => Node): Method {
  return [1, (self, [other], { node }) => rule(self, node(other))];
}

/** A method of an operand, a unit and perhaps `{ zone }`. */
function byUnit(
  action: string,
  rule: (self: Node, other: Node, unit: TimeUnit, zone?: Zone) => Node,
): Method {
  return [
    3,
    (self, [other, unit, options], { node }) =>
      rule(self, node(other), checkUnit(action, unit), zoneOption(action, options)),
  ];
}

function candidates(values: unknown, { node }: Context): Node[] {
  if (typeof values !== "object" || values === null || !(Symbol.iterator in values)) {
    throw argumentError("use isIn", "an array or a Set of values", values);
  }
  return Array.from(values as Iterable<unknown>, (value) => node(value));
}

function match(self: Node, [arms]: unknown[], { node, wrap, check }: Context): Node {
  const expected = "{ Tag: (member) => value }";
  const builders = entriesOf("use match", expected, arms).map(([tag, arm]) => {
    if (typeof arm !== "function") throw argumentError("use match", `a function for ${tag}`, arm);
    check(arm);
    const build = (member: Node): Node => {
      const given = wrap(member);
      // An arm need not use its member, even a `bool` one.
      node(given);
      return node(arm(given));
    };
    return [tag, build] as const;
  });
  return nested.match(self, new Map(builders));
}

function rolling(self: Node, args: unknown[], { column, wrap }: Context): Rolling<number> {
  const frame = neighbours.rollingFrame(args, column);
  return each<keyof Rolling<number>, () => Expr>(
    neighbours.ROLLING,
    (name) => () => wrap(neighbours.rolling(name, self, frame)),
  );
}

/** A constant index into lists of fixed size must be in range. */
function get(self: Node, [index]: unknown[], { node }: Context): Node {
  const isFixed = isList(self.type) && self.type.size !== undefined && typeof index !== "object";
  return isFixed ? nested.element(self, index) : lists.elementAt(self, node(index));
}

function split(self: Node, [separator]: unknown[], { node }: Context): Node {
  if (!(separator instanceof RegExp)) return lists.split(self, node(separator));
  throw argumentError("use split", "text (replace a pattern by some first)", separator);
}

/** How each method of an expression is lowered to the operators that engines know. */
export const METHODS: Readonly<Record<keyof Methods, Method>> = {
  ...each(["eq", "ne", "lt", "le", "gt", "ge"], (op) => binary((a, b) => compare(op, a, b))),
  between: [2, (self, [low, high], { node }) => between(self, node(low), node(high))],
  isIn: [1, (self, [values], context) => isIn(self, candidates(values, context))],
  ...each(["and", "or"], (op) => binary((a, b) => logic(op, [a, b]))),
  not: unary((self) => logic("not", [self])),
  isMissing: unary((self) => test("isMissing", self)),
  isPresent: unary(isPresent),
  fillMissing: binary(fillMissing),
  isNaN: unary(numbers.isNaN),

  ...each(
    ["add", "sub", "mul", "div", "intDiv", "mod"],
    (op) => binary((a, b) => calculate(op, a, b)),
  ),
  pow: binary((a, b) => numbers.floatCall("pow", [a, b])),
  ...each(["sqrt", "exp", "log", "sin", "cos"], (op) => unary((a) => numbers.floatCall(op, [a]))),
  ...each(["neg", "abs"], (op) => unary((a) => keepingUnit(a, (x) => numbers.sign(op, x)))),
  ...each(["floor", "ceil"], (op) => unary((a) => numbers.toWhole(op, a))),
  ...each(["log2", "log10"], (name) => unary((a) => maths.logarithm(name, a))),
  tan: unary(maths.tan),
  atan2: binary(maths.atan2),
  sign: unary(maths.signum),
  clip: [2, (self, [low, high], { node }) => maths.clip(self, node(low), node(high))],
  toFixed: [1, (self, [digits = 0]) => toFixed(self, digits)],
  round: [1, (self, [digits = 0]) => numbers.round(self, digits)],
  cut: [2, (self, [breaks, options]) => cut(self, breaks, options)],
  cast: [2, (self, [type, options]) => cast(self, type, options)],
  ...each(
    ["bitAnd", "bitOr", "bitXor", "shiftLeft", "shiftRight"],
    (op) => binary((a, b) => numbers.bits(op, a, b)),
  ),

  ...each(["lower", "upper", "trim"], (op) => unary((a) => text.textCall(op, [a]))),
  ...each(
    ["startsWith", "endsWith"],
    (op) => binary((a, b) => text.textCall(op, [a, b])),
  ),
  concat: [Infinity, (self, parts, { node }) => text.concatText(self, parts.map(node))],
  substring: [
    2,
    (self, [start, end], { node }) =>
      text.substring(self, (end === undefined ? [start] : [start, end]).map(node)),
  ],
  slice: [
    2,
    (self, [start, end], { node }) =>
      sliceText(self, (end === undefined ? [start] : [start, end]).map(node)),
  ],
  ...each(
    ["padStart", "padEnd"],
    (op) => [2, (self, [width, fill = " "]) => pad(op, self, width, fill)],
  ),
  matches: [1, (self, [pattern]) => text.matches(self, pattern)],
  replace: [
    2,
    (self, [find, by], { node }) =>
      find instanceof RegExp
        ? text.replacePattern(self, find, node(by))
        : text.replaceText(self, node(find), node(by)),
  ],
  extract: [2, (self, [pattern, group = 1]) => text.extract(self, pattern, group)],
  splitPart: [2, (self, [by, index], { node }) => text.splitPart(self, node(by), node(index))],
  ...each(
    ["parseDate", "parseTimestamp"],
    (op) => [2, (self, [format, options]) => text.parseTime(op, self, format, options)],
  ),

  ...each(
    FIELDS,
    (name) => [1, (self, [options]) => dateField(name, self, zoneOption(`use ${name}`, options))],
  ),
  format: [
    2,
    (self, [pattern, options]) => formatDate(self, pattern, zoneOption("use format", options)),
  ],
  truncate: [2, (self, [unit, options]) => steps.truncate(self, unit, options)],
  addDays: [
    2,
    (self, [days, options], { node }) =>
      steps.plus("use addDays", self, node(days), "day", zoneOption("use addDays", options)),
  ],
  plus: byUnit("use plus", (...args) => steps.plus("use plus", ...args)),
  diff: byUnit("use diff", steps.diff),
  elapsed: byUnit("use elapsed", steps.elapsed),

  ...each(
    ["count", "countDistinct", "sum", "mean", "min", "max", "variance", "sd", "first", "last"],
    (op) => [1, (self, [options]) => aggregate(op, [self], options)],
  ),
  ...each(
    ["any", "all", "bitOrAll", "bitAndAll"],
    (op) => [1, (self, [options]) => aggregate(op, [self], options)],
  ),
  median: [1, (self, [options]) => quantile("use median", self, 0.5, options)],
  weightedMean: [
    2,
    (self, [weight, options], { node }) => weightedMean(self, node(weight), options),
  ],
  mode: [1, (self, [options]) => mode(self, options)],
  quantile: [2, (self, [fraction, options]) => quantile("use quantile", self, fraction, options)],

  ...each(["lag", "lead"], (op) => [1, (self, [rows = 1]) => windows.shift(op, self, rows)]),
  ...each(["cumSum", "cumMin", "cumMax"], (op) => unary((a) => windows.running(op, a))),
  ...each(["fillForward", "fillBackward"], (op) => unary((a) => windows.fill(op, a))),
  ...each(["rank", "denseRank"], (op) => [1, (self, [options]) => windows.rank(op, self, options)]),
  ntile: [1, (self, [buckets]) => windows.ntile(self, buckets)],
  rolling: [2, rolling],
  interpolate: [1, (self, [options], { column }) => neighbours.interpolate(self, options, column)],
  ewm: [1, (self, [options]) => neighbours.ewm(self, options)],

  tag: unary(nested.tagOf),
  ...each(["is", "as"], (op) => [1, (self, [tag]) => nested.member(op, self, tag)]),
  match: [1, match],
  field: [1, (self, [name]) => nested.field(self, name)],

  length: unary(lists.length),
  contains: binary(lists.contains),
  get: [1, get],
  joinText: binary(lists.joinText),
  split: [1, split],
  extractAll: [1, (self, [pattern]) => lists.extractAll(self, pattern)],
  list: [1, (self, [options]) => lists.listOfGroup(self, options)],
};
