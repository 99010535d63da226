import type { Expr } from "../expr.ts";
import type { Like, Numeric, Operand, Result, Typed } from "./operands.ts";
import type { Binary } from "./scalar_methods.ts";

type List = readonly unknown[] | null;
type Searched = string | Uint8Array;

/** Lists, and the methods that they share with text. */
export interface ListMethods {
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
  length<A extends List | Searched>(this: Typed<A>): Expr<Result<number, A>>;
  /** Whether an element of a list equals the value, or text contains the given text. */
  readonly contains:
    & Binary<Searched, Searched, boolean>
    & (<A extends List, B extends Like<NonNullable<A>[number]>>(
      this: Typed<A>,
      value: B,
    ) => Expr<Result<boolean, A, B>>);
  /** An element of a list, counted from 0, or missing if there is none. -1 is the last. */
  get<A extends List>(
    this: Typed<A>,
    index: Operand<Numeric>,
  ): Expr<Result<NonNullable<A>[number], A>>;
  /** The present elements of a list of text, with `separator` between them. */
  joinText<A extends readonly (string | null)[] | null, B extends Operand<string>>(
    this: Typed<A>,
    separator: B,
  ): Expr<Result<string, A, B>>;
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
  split<A extends string | null, B extends Operand<string>>(
    this: Typed<A>,
    separator: B,
  ): Expr<Result<string[], A, B>>;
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
  extractAll<A extends string | null>(this: Typed<A>, pattern: RegExp): Expr<Result<string[], A>>;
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
  list<A>(this: Typed<A>, options?: { readonly skipMissing?: boolean }): Expr<A[]>;
}
