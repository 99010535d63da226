import type { ShaderType } from "../plan/expr.ts";
import { callUserFunction, userFunction } from "../plan/typing/user_function.ts";
import { Expr, nodeOf } from "./expr.ts";
import type { Numeric, Operand } from "./types/operands.ts";
import type { ValueOfType } from "./types/values.ts";

/** The type of each argument, in order. `{ column }` gives the function the whole column. */
type Arguments = { readonly [name: string]: ShaderType | { readonly column: ShaderType } };

type Accepted<T> = T extends "bool" | { readonly column: "bool" } ? boolean : Numeric;

/** What {@link wgsl} takes. */
export interface WgslDefinition<Args, Returns> {
  /** The arguments, in the order in which they are passed. */
  readonly args: Args;
  /** The type of the result. */
  readonly returns: Returns;
  /** The statements of the WGSL function. */
  readonly body: string;
  /** Proclaims that it reads only its own row of each whole column, so that it can be fused. */
  readonly copyableArguments?: boolean;
}

/**
 * A function written in WGSL, to call in expressions. It runs on the GPU alone.
 *
 * A missing argument gives a missing result. An argument `xs: { column: "f32" }` is read at any
 * row through `xs(i)`, `xs_present(i)`, `row` and `rowCount`.
 *
 * @example
 * ```ts
 * import { fromColumns, wgsl } from "lacuna";
 *
 * const hypot = wgsl({
 *   args: { x: "f32", y: "f32" },
 *   returns: "f32",
 *   body: "return sqrt(x * x + y * y);",
 * });
 * const steps = fromColumns({ dx: [3], dy: [4] });
 * console.log(await steps.derive((c) => ({ d: hypot(c.dx, c.dy) })).collect());
 * ```
 */
export function wgsl<const Args extends Arguments, Returns extends ShaderType>(
  definition: WgslDefinition<Args, Returns>,
): (...args: Operand<Accepted<Args[keyof Args]>>[]) => Expr<ValueOfType<Returns> | null> {
  const fn = userFunction(definition);
  return (...args) =>
    new Expr(callUserFunction(fn, args.map((arg) => nodeOf("call a WGSL function", arg))));
}
