import { isListOp } from "../../plan/semantics/lists.ts";
import { printExpr } from "../../plan/print_expr.ts";
import type { Expr } from "../../plan/expr.ts";
import type { ListOp, Op } from "../../plan/operators.ts";
import { Unsupported } from "./context.ts";
import { DATE_RULES } from "./dates.ts";
import { LOGIC_RULES } from "./logic.ts";
import { memberOf, NESTED_RULES } from "./nested.ts";
import { BIT_RULES, NUMBER_RULES } from "./numbers.ts";
import type { OrderedRelation } from "./rows.ts";
import type { Rule } from "./rule.ts";
import { constant } from "./storage.ts";
import { TABLE_RULES } from "./tables.ts";
import { apply, choose, fn, PINNED, type Term } from "./terms.ts";
import { TEXT_RULES } from "./text.ts";

const RULES: Record<Exclude<Op, ListOp>, Rule> = {
  ...LOGIC_RULES,
  ...NUMBER_RULES,
  ...BIT_RULES,
  ...DATE_RULES,
  ...TABLE_RULES,
  ...TEXT_RULES,
  ...NESTED_RULES,
};

/** A larger term becomes a column of its own, so that repeating operands cannot compound. */
const MAX_INLINE_SIZE = 64;

interface Branch {
  readonly test: (scope: Scope) => Term;
  readonly value: Expr;
}

/** Lowers expressions over `rows`, for those rows that reach one branch of a conditional. */
export class Scope {
  readonly #rows: OrderedRelation;
  readonly #parent: Scope | undefined;
  /** What a row that reached the parent must pass to reach this scope. */
  readonly #test: Term;
  readonly #lowered = new Map<Expr, Term>();
  /** Terms that cannot fail, which hold in every scope. */
  readonly #safe: Map<Expr, Term>;
  #guard: Term | undefined;

  constructor(rows: OrderedRelation, parent?: Scope, test = PINNED) {
    this.#rows = rows;
    this.#parent = parent;
    this.#test = test;
    this.#safe = parent ? parent.#safe : new Map();
  }

  lower(expr: Expr): Term {
    let term = this.#safe.get(expr) ?? this.#lowered.get(expr);
    if (term === undefined) {
      this.#rows.context.spend(1);
      term = this.share(this.#lowerNode(expr));
      (term.throws ? this.#lowered : this.#safe).set(expr, term);
    }
    return term;
  }

  /** A plain column that holds `expr`. */
  column(expr: Expr): Term {
    return this.#rows.define(this.lower(expr));
  }

  readonly share = (term: Term, costly = false): Term => {
    if (term.size <= MAX_INLINE_SIZE && !costly) return term;
    const column = this.#rows.define(choose(term.throws ? this.#reached() : PINNED, term));
    return { ...column, size: 1, throws: term.throws };
  };

  /** Whether a row reaches this scope. */
  #reached(): Term {
    const parent = this.#parent;
    if (parent === undefined) return PINNED;
    return this.#guard ??= this.#rows.define(choose(parent.#reached(), this.#test, false));
  }

  #lowerNode(expr: Expr): Term {
    switch (expr.kind) {
      case "column":
        return this.#rows.slot(expr.name).term;
      case "literal":
        return constant(expr.value, expr.type);
      case "call": {
        // Lists pass through as they are, with any -0 that an aggregate would have changed.
        if (expr.op === "eachElement" && expr.options.implicit) return this.lower(expr.args[0]);
        if (isListOp(expr.op)) throw new Unsupported(printExpr(expr));
        const site = { call: expr, context: this.#rows.context, share: this.share };
        return RULES[expr.op](expr.args.map((arg) => this.lower(arg)), site);
      }
      case "case": {
        const branches = expr.branches.map(({ test, value }) => ({
          test: (scope: Scope) => scope.lower(test),
          value,
        }));
        return this.#lowerBranches(branches, expr.otherwise);
      }
      case "match": {
        const member = memberOf(this.lower(expr.subject));
        return this.#lowerBranches(expr.arms.map(({ members, value }) => ({
          test: () => apply("in", [member, ...members]),
          value,
        })));
      }
      default:
        throw new Unsupported(`the WGSL function in ${printExpr(expr)}`);
    }
  }

  #lowerBranches(branches: readonly Branch[], otherwise?: Expr): Term {
    const args: Term[] = [];
    const rest = branches.reduce((scope: Scope, branch) => {
      const test = branch.test(scope), taken = fn("<=>", test, true);
      args.push(test, new Scope(this.#rows, scope, taken).lower(branch.value));
      return new Scope(this.#rows, scope, fn("not", taken));
    }, this);
    if (otherwise) args.push(rest.lower(otherwise));
    return apply("when", args);
  }
}
