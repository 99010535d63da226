import { checkType } from "../../columns/check_type.ts";
import { type DataType, isFactor, isList, isScalar } from "../../columns/types.ts";
import { callExpr, type Expr as Node, literalExpr } from "../../plan/expr.ts";
import { aggregateExpr, withOneZeroInside } from "../../plan/typing/aggregates.ts";
import {
  argumentError,
  checkFlag,
  checkOptions,
  entriesOf,
  listNames,
} from "../../plan/typing/arguments.ts";
import { eachElement, ifElse, operand, operandError, test } from "../../plan/typing/build.ts";
import { compare } from "../../plan/typing/compare.ts";
import { TEXT } from "../../plan/typing/families.ts";
import { BLANK, isBlank } from "../../plan/typing/literals.ts";
import { alternatives } from "../../plan/typing/logic.ts";
import { element, field, indexOfTag, member, membersOf, tagOf } from "../../plan/typing/nested.ts";
import { position, textCall } from "../../plan/typing/text.ts";
import type { Expr } from "../expr.ts";
import type {
  AnyOperand,
  Binary,
  Chosen,
  Like,
  Numeric,
  Operand,
  Result,
  Typed,
} from "../types/operands.ts";
import type { AnyRow, IfAny, IfOpen, MemberOf, Missing, TagOf } from "../types/values.ts";
import { method, ofOperands } from "./calls.ts";
import { patternOf } from "./text.ts";

type List = readonly unknown[] | null;
type Searched = string | Uint8Array;

type Arm<T> = (value: Expr<T>) => AnyOperand;
type EveryArm<Union> = { readonly [Tag in TagOf<Union>]: Arm<MemberOf<Union, Tag>> };

/** An arm for every tag, or for some and `_` for the rest. */
type Arms<Union> = IfOpen<
  Union,
  { readonly [tag: string]: Arm<AnyRow> },
  | EveryArm<Union> & { readonly _?: Arm<Union> }
  | Partial<EveryArm<Union>> & { readonly _: Arm<Union> }
>;

type NoOtherArm<Union, Given> = {
  readonly [Tag in Exclude<keyof Given, TagOf<Union> | "_"> & string]: `there is no tag "${Tag}"`;
};

type Returned<Fn> = Fn extends (value: never) => infer Value ? Value : never;

const TEXTS: DataType = Object.freeze({ list: "string" });

function elementType(action: string, list: Node): DataType {
  if (isList(list.type)) return list.type.list;
  throw operandError(action, "a list", list);
}

function withoutMissing(list: Node): Node {
  return callExpr("dropMissing", { list: elementType("drop missing elements", list) }, [list]);
}

/** Each arm is given its member. The arm `_` takes every tag not named, and is given the union. */
function matchArms(subject: Node, builders: ReadonlyMap<string, (value: Node) => Node>): Node {
  const action = "use match";
  if (isBlank(subject)) return BLANK;
  const members = membersOf(action, subject);
  const tags = members.map(([tag]) => tag);
  for (const tag of builders.keys()) if (tag !== "_") indexOfTag(action, members, tag);
  const arms = members.flatMap(([tag, type], index) => {
    const value = builders.get(tag)?.(callExpr("as", type, [subject], { index }));
    return value ? [{ members: [index], value }] : [];
  });
  const rest = tags.filter((tag) => !builders.has(tag));
  if (rest.length > 0) {
    const fallback = tags.includes("_") ? undefined : builders.get("_");
    if (fallback === undefined) {
      throw new TypeError(`Cannot ${action}: no arm covers ${listNames(rest)}. Add it, or add _`);
    }
    arms.push({ members: rest.map((tag) => tags.indexOf(tag)), value: fallback(subject) });
  }
  const values = alternatives(action, arms.map((arm) => arm.value));
  return Object.freeze({
    kind: "match",
    type: values[0].type,
    subject,
    arms: arms.map((arm, i) => ({ ...arm, value: values[i] })),
  });
}

/** The parts of lists, unions and structs, and the methods that lists share with text. */
export class NestedMethods {
  /**
   * The number of elements in a list, of code points in text, or of bytes in binary.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const orders = fromColumns({ items: [["tea", "jam"], [], ["tea"]] });
   * const facts = orders.derive((c) => ({
   *   size: c.items.length(),
   *   last: c.items.get(-1),
   *   hasJam: c.items.contains("jam"),
   *   text: c.items.joinText(" + "),
   * }));
   * console.log(await facts.collect());
   * ```
   */
  readonly length: <A extends List | Searched>(this: Typed<A>) => Expr<Result<number, A>> =
    ofOperands((self) =>
      isList(self.type) ? callExpr("listLength", "i32", [self]) : textCall("length", [self])
    );

  /** Whether an element of a list equals the value, or text contains the given text. */
  readonly contains:
    & Binary<Searched, Searched, boolean>
    & (<A extends List, B extends Like<NonNullable<A>[number]>>(
      this: Typed<A>,
      value: B,
    ) => Expr<Result<boolean, A, B>>) = ofOperands((self, value) => {
      if (isBlank(self) && !TEXT.has(value.type)) return BLANK;
      if (!isList(self.type)) return textCall("contains", [self, value]);
      if (!isScalar(self.type.list)) throw operandError("use contains", "a list of scalars", self);
      if (value.kind === "literal") {
        if (value.value === null) return literalExpr(null, "bool");
        return test("anyElement", eachElement(self, (element) => compare("eq", element, value)));
      }
      const tests = eachElement(self, (element, other) => compare("eq", element, other), [value]);
      return ifElse(test("isMissing", value), literalExpr(null, "bool"), test("anyElement", tests));
    });

  /** An element of a list, counted from 0, or missing if there is none. -1 is the last. */
  readonly get: <A extends List>(
    this: Typed<A>,
    index: Operand<Numeric>,
  ) => Expr<Result<NonNullable<A>[number], A>> = method(1, (list, [given], { node }) => {
    // A constant index into lists of fixed size must be in range.
    const isFixed = isList(list.type) && list.type.size !== undefined;
    if (isFixed && typeof given !== "object") return element(list, given);
    const index = node(given);
    if (isBlank(list)) return BLANK;
    return callExpr("elementAt", elementType("use get", list), [list, position("use get", index)]);
  });

  /** The present elements of a list of text, with `separator` between them. */
  readonly joinText: <A extends readonly (string | null)[] | null, B extends Operand<string>>(
    this: Typed<A>,
    separator: B,
  ) => Expr<Result<string, A, B>> = ofOperands((list, separator) => {
    const action = "use joinText", between = operand(action, TEXT, separator);
    if (isBlank(list)) return literalExpr(null, "string");
    const type = elementType(action, list);
    if (type !== "string" && !isFactor(type)) {
      throw operandError(action, 'a list of text (cast it to { list: "string" })', list);
    }
    const texts = isFactor(type)
      ? eachElement(list, (level) => operand(action, TEXT, level))
      : list;
    return callExpr("joinText", "string", [withoutMissing(texts), between]);
  });

  /**
   * The parts of text between separators. An empty separator gives each code point.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const survey = fromColumns({ travel: ["bus;bike", "car"] });
   * console.log(await survey.derive((c) => ({ ways: c.travel.split(";") })).collect());
   * ```
   */
  readonly split: <A extends string | null, B extends Operand<string>>(
    this: Typed<A>,
    separator: B,
  ) => Expr<Result<string[], A, B>> = method(1, (text, [given], { action, node }) => {
    if (given instanceof RegExp) {
      throw argumentError(action, "text (replace a pattern by some first)", given);
    }
    return callExpr("split", TEXTS, [text, node(given)].map((arg) => operand(action, TEXT, arg)));
  });

  /**
   * Every whole match of `pattern` in text.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const posts = fromColumns({ text: ["#rain and #wind", "calm"] });
   * console.log(await posts.derive((c) => ({ tags: c.text.extractAll(/#\w+/) })).collect());
   * ```
   */
  readonly extractAll: <A extends string | null>(
    this: Typed<A>,
    pattern: RegExp,
  ) => Expr<Result<string[], A>> = method(1, (text, [pattern], { action }) => {
    const options = { pattern: patternOf(action, pattern) };
    return callExpr("extractAll", TEXTS, [operand(action, TEXT, text)], options);
  });

  /**
   * An aggregate: the group's values in row order. Missing ones stay, unless `skipMissing` is true.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const sales = fromColumns({ shop: ["a", "b", "a"], item: ["tea", "jam", "jam"] });
   * console.log(await sales.groupBy("shop").aggregate((c) => ({ items: c.item.list() })).collect());
   * ```
   */
  readonly list: <A>(this: Typed<A>, options?: { readonly skipMissing?: boolean }) => Expr<A[]> =
    method(1, (value, [options]) => {
      const action = "use list",
        { skipMissing = false } = checkOptions(action, options, ["skipMissing"]);
      const all = aggregateExpr("list", checkType({ list: value.type }), [value]);
      const skips = checkFlag(action, "skipMissing", skipMissing);
      return withOneZeroInside(skips ? withoutMissing(all) : all);
    });

  /** The tag of a union's member, as text. */
  readonly tag: <A extends object | null>(
    this: Typed<A>,
  ) => Expr<Result<TagOf<NonNullable<A>>, A>> = ofOperands(tagOf);

  /** Whether a union holds the member `tag`. */
  readonly is: <A extends object | null>(
    this: Typed<A>,
    tag: TagOf<NonNullable<A>>,
  ) => Expr<Result<boolean, A>> = method(1, (union, [tag]) => member("is", union, tag));

  /** The member `tag`, or missing where the union holds another. */
  readonly as: <A extends object | null, Tag extends TagOf<NonNullable<A>>>(
    this: Typed<A>,
    tag: Tag,
  ) => Expr<MemberOf<NonNullable<A>, Tag> | null> = method(
    1,
    (union, [tag]) => member("as", union, tag),
  );

  /** The value of the arm for the member that a union holds. `_` stands for all not named. */
  readonly match: <A extends object | null, Given extends Arms<NonNullable<A>>>(
    this: Typed<A>,
    arms: Given & NoOtherArm<NonNullable<A>, Given>,
  ) => Expr<IfAny<A, AnyRow, Chosen<Returned<Given[keyof Given]>> | Missing<A>>> = method(
    1,
    (union, [arms], { action, node, wrap, check }) => {
      const builders = entriesOf(action, "{ Tag: (member) => value }", arms).map(([tag, arm]) => {
        if (typeof arm !== "function") throw argumentError(action, `a function for ${tag}`, arm);
        check(arm);
        const build = (member: Node): Node => {
          const given = wrap(member);
          // An arm need not use its member, even a `bool` one.
          node(given);
          return node(arm(given));
        };
        return [tag, build] as const;
      });
      return matchArms(union, new Map(builders));
    },
  );

  /** A field of a struct. */
  readonly field: <A extends object | null, Name extends keyof NonNullable<A> & string>(
    this: Typed<A>,
    name: Name,
  ) => Expr<Result<NonNullable<A>[Name], A>> = method(1, (struct, [name]) => field(struct, name));
}
