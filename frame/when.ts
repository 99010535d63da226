import type { Expr as Node } from "../plan/expr.ts";
import { caseExpr, operand } from "../plan/typing/build.ts";
import { BOOLEAN } from "../plan/typing/families.ts";
import { BLANK, isBlank } from "../plan/typing/literals.ts";
import { alternatives } from "../plan/typing/logic.ts";
import { Expr, nodeOf } from "./expr.ts";
import type { AnyOperand, Chosen, Like, Operand, Typed } from "./types/operands.ts";

interface Branch {
  readonly test: Node;
  readonly value: Node;
  readonly earlier?: Branch;
}

/** `values` has one entry for each test, then one for when no test is true. */
function choose(tests: readonly Node[], values: readonly Node[]): Node {
  const checked = tests.map((expr) => operand("use when", BOOLEAN, expr));
  if (values.every(isBlank)) return BLANK;
  const unified = alternatives("use when", values);
  return caseExpr(checked.map((test, i) => ({ test, value: unified[i] })), unified[tests.length]);
}

/** Constant text may yet turn out to stand beside dates. */
type Alternative<Values> =
  | Like<Chosen<Values>>
  | ([Values] extends [string] ? Typed<Date | null> : never);

/** A choice among `Values` that still needs its `otherwise`. */
export class When<Values> {
  readonly #last: Branch;

  /** A choice starts with {@link when}. */
  constructor(test: unknown, value: unknown, earlier?: Branch) {
    this.#last = { test: nodeOf("use when", test), value: nodeOf("use when", value), earlier };
  }

  /** Another branch, for rows that no earlier test chose. */
  when<Value extends Alternative<Values>>(
    test: Operand<boolean>,
    value: Value,
  ): When<Values | Value> {
    return new When(test, value, this.#last);
  }

  /** The finished choice, with `value` for the remaining rows. `null` leaves them missing. */
  otherwise<Value extends Alternative<Values>>(value: Value): Expr<Chosen<Values | Value>> {
    const tests: Node[] = [], values = [nodeOf("use otherwise", value)];
    for (let branch: Branch | undefined = this.#last; branch; branch = branch.earlier) {
      tests.push(branch.test);
      values.push(branch.value);
    }
    return new Expr(choose(tests.reverse(), values.reverse()));
  }
}

/**
 * Chooses `value` on the rows where `test` is true. A branch that is not taken never throws.
 *
 * @example
 * ```ts
 * import { fromColumns, when } from "lacuna";
 *
 * const sized = fromColumns({ mass: [2900, 4100, 5600] }).derive((c) => ({
 *   size: when(c.mass.lt(3500), "small").when(c.mass.lt(5000), "medium").otherwise("large"),
 * }));
 * console.log(await sized.collect());
 * ```
 */
export function when<Value extends AnyOperand>(test: Operand<boolean>, value: Value): When<Value> {
  return new When(test, value);
}
