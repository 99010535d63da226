/**
 * The operators that engines implement. Type rules insert casts and rewrite every other public
 * method in terms of these, so operands arrive in exactly the types stated here. A missing operand
 * gives a missing result unless stated otherwise.
 */

/** Two operands of one scalar type. NaN equals itself and is greatest; -0 equals 0. */
export type CompareOp = "eq" | "ne" | "lt" | "le" | "gt" | "ge";

export type LogicOp =
  /** Three-valued, on `bool`. Both operands are evaluated. */
  | "and"
  | "or"
  | "not"
  /** Any type; never missing. */
  | "isMissing"
  /** A scalar, tested as `eq` does against `options.values`, which are of its type. */
  | "isIn";

export type NumberOp =
  /** Operands have the result's type: `int`, `i64`, `u64` or `f64`. Integers throw on overflow. */
  | "add"
  | "sub"
  | "mul"
  | "neg"
  | "abs"
  /**
   * As above. Integers floor, and give missing for a zero divisor. For `f64`, `mod` is `r = a % b`,
   * plus `b` if `r` is not zero and their signs differ, and 0 for either zero. With `q = a / b`,
   * `intDiv` is `floor(q)` if `q` or `b` is not finite or `|q| >= 2^52`, else
   * `round((a - mod(a, b)) / b) + 0`.
   */
  | "intDiv"
  | "mod"
  /** `f64` operands and result. `round` gives a whole number, taking halves away from zero. */
  | "div"
  | "sqrt"
  | "pow"
  | "exp"
  | "log"
  | "sin"
  | "cos"
  | "floor"
  | "ceil"
  | "round"
  /**
   * The tangent of an `f64` beyond ±2^20, with the bits that `semantics/numbers.ts` gives. For a
   * smaller angle it is anything.
   */
  | "farTan"
  /** `f64` to `bool`. */
  | "isNaN"
  /**
   * Between any two of `bool` and the numbers (non-zero, NaN too, is true; floats truncate; a finite
   * `f64` beyond `f32` does not fit); `date` to and from `i32` (days), and so every
   * logical type to and from its storage type, which no local engine sees. What does not fit throws, or is missing under `options.invalid`.
   */
  | "cast";

/**
 * The left operand has the result's type: `i32`, `u32`, `int`, `i64` or `u64`. The right one is any
 * integer, taken as two's complement at that width. `shiftRight` copies the sign of a signed type.
 * An `int` result beyond the safe range throws.
 */
export type BitOp = "bitAnd" | "bitOr" | "bitXor" | "shiftLeft" | "shiftRight";

/**
 * In the proleptic Gregorian calendar. The parts take a `date` and give `i32`. `makeDate` takes three
 * `i32`, and gives missing for a day that does not exist or a year beyond ±271,820.
 */
export type DateOp = "year" | "month" | "day" | "makeDate";

/** Operators that take or give text. */
export type TextOp =
  | "lower"
  | "upper"
  | "trim"
  /** Gives `i32`. */
  | "length"
  /** Two strings. */
  | "startsWith"
  | "endsWith"
  | "contains"
  | "concat"
  /** A string, an `int` start and perhaps an `int` end, as `String.prototype.substring`. */
  | "substring"
  /** A string and `options.pattern`. */
  | "matches"
  /** A string, the text to find (absent with `options.pattern`), and its replacement. */
  | "replace"
  /** A string, `options.pattern` and the group `options.index`; missing where nothing matches. */
  | "extract"
  /** A string, a separator and an `int` index, from the end if negative; missing past either end. */
  | "splitPart"
  /** A string and `options.format`. Text that does not fit is treated as by `parse`. */
  | "parseDate"
  | "parseTimestamp"
  /** A string to any other scalar, as CSV reads it. Throws, or is missing under `options.invalid`. */
  | "parse"
  /** A string's `i32` position among the distinct `options.values`. Other text fails as in `parse`. */
  | "indexIn"
  /** A code point for each byte of a string's UTF-8, where half a surrogate pair is U+FFFD. */
  | "encode"
  /** The reverse, of a string that `encode` could give. */
  | "decode"
  /** Any other scalar to a string, as CSV writes it. */
  | "format";

/** Look-ups in the constant list `options.values`, which is not empty. */
export type TableOp =
  /** The `i32` or string at an `i32` index. Any other index, as in a branch not taken, gives any. */
  | "pick"
  /** How many of the ascending values are at most an `int`, as `i32`. */
  | "search";

export type NestedOp =
  /** A union's tag, as a string. */
  | "tag"
  /** Whether a union holds member number `options.index`. */
  | "is"
  /** A union's member number `options.index`, or missing. */
  | "as"
  /** A struct's field number `options.index`. */
  | "field"
  /** A list's element number `options.index`, which is in range. */
  | "get"
  /** One operand for each field of the result's type; never missing. */
  | "struct"
  /** The operand as member number `options.index` of the result's type. */
  | "tagged";

/** They take lists of either kind, and those that they give have no size. */
export type ListOp =
  /** Gives `i32`. */
  | "listLength"
  /** A list and an `int` index, from the end if negative; missing past either end. */
  | "elementAt"
  /** Whether any element of a list of `bool` is true. */
  | "anyElement"
  /** The list without its missing elements. */
  | "dropMissing"
  /** The list of `options.each` for its elements. That may read a second operand, even if missing. */
  | "eachElement"
  /** A list of strings, none of them missing, and the string to put between them. */
  | "joinText"
  /** A string and a separator. An empty one gives each code point. */
  | "split"
  /** A string, and `options.pattern`, whose whole matches it gives. */
  | "extractAll";

export type Op =
  | CompareOp
  | LogicOp
  | NumberOp
  | BitOp
  | DateOp
  | TableOp
  | TextOp
  | NestedOp
  | ListOp;

/** Over no present values the counts are 0 and the rest missing. Floats give 0 for -0. */
export type AggregateOp =
  /** Rows with no operand; present values of any type with one. Gives `int`. */
  | "count"
  /** A scalar; gives `int`. */
  | "countDistinct"
  /** A `bool` or any number. Gives `f64` for floats, `i64` and `u64` for themselves, else `int`. */
  | "sum"
  /** A `bool` or any number; the exact sum is rounded to `f64`, then divided by the count. */
  | "mean"
  /** A scalar, whose type they keep. */
  | "min"
  | "max"
  /** Any type, which they keep. With `keepMissing`, the row's value even if it is missing. */
  | "first"
  | "last"
  /** Any type. A list of all the values in row order, missing ones too. It is never missing. */
  | "list"
  /** A `bool`. */
  | "any"
  | "all"
  /** Of the result's type, one that `BitOp` takes. */
  | "bitOrAll"
  | "bitAndAll"
  /**
   * One number, or two for `cov` and `corr`, which use complete pairs. They give `f64`: missing under
   * two rows, NaN if a value is not finite. `corr` of a constant is NaN.
   */
  | "variance"
  | "sd"
  | "cov"
  | "corr"
  /** An `f64`, and `fraction` in [0, 1]. */
  | "quantile"
  /**
   * The unrounded sum of a `bool` or number, or of the exact products of two, for merging batches. It
   * occurs only in a plan's top node. The engine chooses the result's type, a struct of `special`
   * (`f64`: 0, or what the values that are not finite sum to; NaN for such products), `exponent`
   * (`i32`), then `u32` limbs, lowest first, of a two's-complement multiple of `2 ** exponent`.
   * It is never missing: no values give zero.
   */
  | "exactSum";

/**
 * Functions of a group's rows in row order. A fill, a cumulative or a rolling window may have a second
 * operand `by`, a scalar other than text. It then takes the rows as a stable sort by that gives them.
 */
export type WindowOp =
  /** No operand; an `int` from 0. */
  | "rowNumber"
  /** Any type, from `size` rows earlier, or later if `size` is negative. */
  | "lag"
  /** Any type. */
  | "fillForward"
  | "fillBackward"
  /** A scalar; an `int` from 1, and missing where the operand is. They take `descending`. */
  | "rank"
  | "denseRank"
  /** Typed as their aggregates, and missing where the operand is. */
  | "cumSum"
  | "cumMin"
  | "cumMax"
  /**
   * Their aggregates, skipping missing values, over up to `size` rows that end `ahead` after this one.
   * With a third operand, they are over the rows whose `by` is above this row's `after` and at most its
   * `by`, and none if either is missing. Those two are both `i64` or both `f64`.
   */
  | "rollingSum"
  | "rollingMean"
  | "rollingMin"
  | "rollingMax"
  /** As those, of an `f64`. */
  | "rollingSd"
  /** An `f64` that is finite and present, plus `decay` times the result for the row before. */
  | "decayedSum";
