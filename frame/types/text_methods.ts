import type { Expr } from "../expr.ts";
import type { ZoneOptions } from "./date_methods.ts";
import type { Numeric, Operand, Plain, Result, Typed } from "./operands.ts";
import type { Binary, InvalidOptions, Unary } from "./scalar_methods.ts";

type Text = string | null;
type Pad = <A extends Text>(
  this: Typed<A>,
  width: number,
  filler?: string,
) => Expr<Result<string, A>>;
type Parser = (
  this: Typed<Text>,
  format: string,
  options?: InvalidOptions & ZoneOptions,
) => Expr<Date | null>;

/** Text, with positions counted in code points from 0. */
export interface TextMethods {
  /** In lower case. */
  readonly lower: Unary<string, string>;
  /** In upper case. */
  readonly upper: Unary<string, string>;
  /** Without white space at either end. */
  readonly trim: Unary<string, string>;
  /** Whether it starts with the given text. */
  readonly startsWith: Binary<string | Uint8Array, string | Uint8Array, boolean>;
  /** Whether it ends with the given text. */
  readonly endsWith: Binary<string | Uint8Array, string | Uint8Array, boolean>;
  /** The text followed by `parts`. Those of other types are written as in CSV. */
  concat<A extends Text, B extends readonly Operand<Plain>[]>(
    this: Typed<A>,
    ...parts: B
  ): Expr<Result<string, A, B[number]>>;
  /** From `start` up to `end`, or to the end of the text. */
  substring<A extends Text, B extends Operand<Numeric>, C extends Operand<Numeric> = number>(
    this: Typed<A>,
    start: B,
    end?: C,
  ): Expr<Result<string, A, B | C>>;
  /**
   * From `start` up to `end`, or to the end of the text. Negative positions count from the end.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ file: ["a.csv", "b.json"] });
   * console.log(await data.derive((c) => ({ tail: c.file.slice(-3) })).collect());
   * ```
   */
  slice<A extends Text, B extends Operand<Numeric>, C extends Operand<Numeric> = number>(
    this: Typed<A>,
    start: B,
    end?: C,
  ): Expr<Result<string, A, B | C>>;
  /**
   * With `filler`, a space by default, repeated before it up to `width` code points in all.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ zip: ["501", "90210"] });
   * console.log(await data.derive((c) => ({ zip: c.zip.padStart(5, "0") })).collect());
   * ```
   */
  readonly padStart: Pad;
  /**
   * With `filler`, a space by default, repeated after it up to `width` code points in all.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ name: ["Al", "Barbara"] });
   * console.log(await data.derive((c) => ({ name: c.name.padEnd(8, ".") })).collect());
   * ```
   */
  readonly padEnd: Pad;
  /** Whether `pattern` matches anywhere. */
  matches<A extends Text>(this: Typed<A>, pattern: RegExp): Expr<Result<boolean, A>>;
  /** The text with every match of `find` replaced. */
  replace<A extends Text, B extends Operand<string> | RegExp, C extends Operand<string>>(
    this: Typed<A>,
    find: B,
    by: C,
  ): Expr<Result<string, A, B | C>>;
  /** A group (1 by default, 0 for the whole) of the first match, or missing. */
  extract(this: Typed<Text>, pattern: RegExp, group?: number): Expr<Text>;
  /** Part number `index` between separators, or missing if there is none. -1 is the last. */
  splitPart(this: Typed<Text>, separator: Operand<string>, index: Operand<Numeric>): Expr<Text>;
  /** The date that the text gives in a format such as `%d/%m/%Y`. */
  readonly parseDate: Parser;
  /** The timestamp that the text gives in a format such as `%d/%m/%Y %H:%M`. */
  readonly parseTimestamp: Parser;
}
