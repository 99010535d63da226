import type { Expr } from "../expr.ts";
import type { Like, Numeric, Plain, Typed, Wide } from "./operands.ts";
import type { Binary, Unary } from "./scalar_methods.ts";
import type { AnyRow, IfAny, Missing } from "./values.ts";

/** Functions of numbers that are written out in the basic operations. */
export interface MathsMethods {
  /**
   * The value, kept from `low` to `high`. A missing bound is no bound, and NaN stays NaN.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [-2.5, 0, 1000] });
   * console.log(await data.derive((c) => ({ y: c.x.clip(0, 100) })).collect());
   * ```
   */
  clip<A extends Plain>(
    this: Typed<A>,
    low: Like<A>,
    high: Like<A>,
  ): Expr<IfAny<A, AnyRow, Wide<A>>>;
  /**
   * -1, 0 or 1, in the same type.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [-2.5, 0, 1000] });
   * console.log(await data.derive((c) => ({ y: c.x.sign() })).collect());
   * ```
   */
  sign<A extends Numeric | null>(this: Typed<A>): Expr<Wide<A>>;
  /**
   * The logarithm to base 10, which is exact for a power of 10.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [-2.5, 0, 1000] });
   * console.log(await data.derive((c) => ({ y: c.x.log10() })).collect());
   * ```
   */
  readonly log10: Unary<Numeric, number>;
  /**
   * The logarithm to base 2, which is exact for a power of 2.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [0.5, 8] });
   * console.log(await data.derive((c) => ({ y: c.x.log2() })).collect());
   * ```
   */
  readonly log2: Unary<Numeric, number>;
  /**
   * The tangent of an angle in radians.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [-2.5, 0, 1000] });
   * console.log(await data.derive((c) => ({ y: c.x.tan() })).collect());
   * ```
   */
  readonly tan: Unary<Numeric, number>;
  /**
   * As `y.atan2(x)`, the angle of the point (x, y) in radians, from -π to π.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [1, -1], y: [1, 0] });
   * console.log(await data.derive((c) => ({ angle: c.y.atan2(c.x) })).collect());
   * ```
   */
  readonly atan2: Binary<Numeric, Numeric, number>;
  /**
   * As text with `digits` decimals (0 by default, at most 20), rounded as by JavaScript's `toFixed`.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [-2.5, 0, 1000] });
   * console.log(await data.derive((c) => ({ shown: c.x.toFixed(2) })).collect());
   * ```
   */
  toFixed<A extends Numeric | null>(this: Typed<A>, digits?: number): Expr<string | Missing<A>>;
}
