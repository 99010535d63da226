import { overflowError } from "../../plan/errors.ts";
import {
  type CallExpr,
  type CaseExpr,
  type Expr,
  type MatchExpr,
  operandsOf,
  type UserExpr,
} from "../../plan/expr.ts";
import type { ListOp, Op, TextOp } from "../../plan/operators.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { computeVector } from "../passes/run_pass.ts";
import { gatherColumn, picksOf } from "../primitives/gather.ts";
import type { Job } from "../runtime/job.ts";
import { wordCount } from "../storage/layout.ts";
import { NO_ROW, type Vector } from "../storage/vector.ts";
import { isLeaf, type Leaf, type Stored, vectorsOf } from "../storage/stored.ts";
import { bottomUp } from "./bottom_up.ts";
import { BoundsFinder } from "./bounds.ts";
import { dictionaryOf } from "./dictionary_of.ts";
import { type Gathered, isGathered, mayBeMissing } from "./gathered.ts";
import { gatheredValue, loadValue } from "./load.ts";
import { LOGIC_OPERATORS } from "./logic.ts";
import { NESTED_OPERATORS } from "./nested.ts";
import { NUMBER_OPERATORS } from "./numbers.ts";
import type { Operator, Result } from "./operator.ts";
import { isPrecomputed, precomputedValue } from "./precomputed.ts";
import { recode } from "./recode.ts";
import { storeValue } from "./store.ts";
import { TABLE_OPERATORS } from "./tables.ts";
import { callUser } from "./user.ts";
import {
  allOf,
  constantValue,
  firstFault,
  isTrue,
  missingValue,
  named,
  type Value,
} from "./value.ts";

/** Text and list operators have been computed by the time that a pass is written. */
const OPERATORS: Record<Exclude<Op, TextOp | ListOp>, Operator> = {
  ...LOGIC_OPERATORS,
  ...NUMBER_OPERATORS,
  ...TABLE_OPERATORS,
  ...NESTED_OPERATORS,
};

/** An expression over leaves remembers the one that the user wrote, for messages. */
export function originOf(expr: Expr): Expr {
  return (expr as { origin?: Expr }).origin ?? expr;
}

/** The bindings that gathers leave to the rest of a pass. */
const OTHER_BINDINGS = 6;

/** Stores `expr` by passes that every query shares. `indices` keeps the row numbers for the next. */
export function storeGathered(
  job: Job,
  count: number,
  { source, args: [index], gaps }: Gathered,
  indices: Map<Expr, Vector>,
): Stored {
  if (!indices.has(index)) {
    const isReady = isLeaf(index) && !index.stored.selectors && index.stored.payload[0].width === 4;
    const numberOf = (pass: RowPass): string => {
      const { present, words: [row] } = new Evaluator(pass).use(index);
      return `select(${NO_ROW}, ${row}, ${present})`;
    };
    indices.set(
      index,
      isReady ? index.stored.payload[0] : computeVector(job, "follow row numbers", count, numberOf),
    );
  }
  return gatherColumn(
    job,
    source,
    picksOf(indices.get(index)!, count, gaps || mayBeMissing(index)),
  );
}

/** Writes expressions over leaves into a pass, each shared node once. */
export class Evaluator {
  readonly bounds = new BoundsFinder();
  readonly #values = new Map<Expr, Value>();
  /** The nodes computed since an arm of a match began, which go out of scope with it. */
  #scoped: Expr[] = [];
  /** Each gather that has been met, and its values if the pass has no binding left for its source. */
  readonly #gathers = new Map<Expr, Stored | undefined>();
  readonly #indices = new Map<Expr, Vector>();
  #gatherBindings = 0;

  /** The rest of the pass sees only rows that satisfy each of `filters`, tested in order. */
  constructor(readonly pass: RowPass, filters: readonly Expr[] = []) {
    for (const filter of filters) pass.skipIf(`!${isTrue(this.use(filter))}`);
  }

  /** The value of `expr`. A row on which it fails makes the job fail. */
  use(expr: Expr): Value {
    const { present, words, fault } = this.value(expr);
    if (fault !== undefined) this.pass.raise(fault);
    return { present, words };
  }

  /** Writes `value`, that of `expr`, to a new column. */
  store(expr: Expr, value: Value): Stored {
    const bounds = { ...this.bounds.of(expr), measured: false };
    return storeValue(this.pass, expr.type, value, { dictionary: dictionaryOf(expr), bounds });
  }

  /** The value of `expr`, with its fault still attached. */
  value(expr: Expr): Value {
    bottomUp(expr, (node) => this.#values.has(node), (node) => {
      this.#values.set(node, this.#compute(node));
      this.#scoped.push(node);
    }, (node) => this.#needs(node));
    return this.#values.get(expr)!;
  }

  /** The nodes to compute before `expr`. */
  #needs(expr: Expr): readonly Expr[] {
    if (isGathered(expr)) return this.#storedFirst(expr) ? [] : expr.args;
    if (expr.kind === "match") return [expr.subject, ...this.#hoisted(expr)];
    if (expr.kind !== "user" || expr.fn.copyable) return operandsOf(expr);
    return expr.args.filter((_, i) => !expr.fn.params[i].whole);
  }

  #storedFirst(expr: Gathered): Stored | undefined {
    if (!this.#gathers.has(expr)) {
      const { job, rows, reservedBindings } = this.pass;
      this.#gatherBindings += vectorsOf(expr.source).length;
      const fits =
        this.#gatherBindings + OTHER_BINDINGS + reservedBindings <= job.capabilities.bindings;
      this.#gathers.set(expr, fits ? undefined : storeGathered(job, rows, expr, this.#indices));
    }
    return this.#gathers.get(expr);
  }

  #compute(expr: Expr): Value {
    if (isGathered(expr)) {
      const stored = this.#storedFirst(expr), { pass } = this;
      return stored ? loadValue(pass, stored) : gatheredValue(pass, expr, this.value(expr.args[0]));
    }
    switch (expr.kind) {
      case "column":
        return loadValue(this.pass, (expr as Leaf).stored);
      case "literal":
        if (expr.value === null) return missingValue(expr.type);
        this.pass.constants.push([expr, this.pass.params.length]);
        return constantValue(this.pass, expr.type, expr.value);
      case "call":
        return this.#call(expr);
      case "case":
        return this.#case(expr);
      case "match":
        return this.#match(expr);
      case "user":
        return this.#user(expr);
      default:
        throw new TypeError(`Cannot compute an expression: it still holds a ${expr.kind}`);
    }
  }

  #call(call: CallExpr): Value {
    const { pass, bounds } = this, args = call.args.map((arg) => this.value(arg));
    if (isPrecomputed(call)) return precomputedValue(pass, call, args);
    const given = named(pass, allOf(...args.map(({ present }) => present)));
    const result = OPERATORS[call.op as keyof typeof OPERATORS]({
      pass,
      call,
      args,
      given,
      bounds,
    });
    return this.#finish(call, args, result, result.present ?? given);
  }

  #user(expr: UserExpr): Value {
    const { params, copyable } = expr.fn;
    const args = expr.args.map((arg, i) =>
      params[i].whole && !copyable ? undefined : this.value(arg)
    );
    const result = callUser(this.pass, expr, args);
    return this.#finish(expr, args, result, result.present);
  }

  #finish(
    expr: CallExpr | UserExpr,
    args: readonly (Value | undefined)[],
    { words, ok = "true" }: Result,
    present: string,
  ): Value {
    const { pass } = this, faults = args.map((arg) => arg?.fault);
    if (ok !== "true" && expr.kind === "call" && expr.options.invalid === "missing") {
      present = pass.let(allOf(present, ok));
    } else if (ok !== "true") {
      faults.push(pass.faultIf(allOf(present, `!(${ok})`), () => overflowError(originOf(expr))));
    }
    return { present, words, fault: firstFault(pass, faults) };
  }

  /** One alternative of `whole`, with its text in the dictionary of the whole. */
  #alternative(whole: Expr, expr: Expr): Value {
    return recode(this.pass, expr.type, this.value(expr), dictionaryOf(expr), dictionaryOf(whole));
  }

  // Every branch is computed and one is selected: threads that diverged would wait for all anyway.
  #case(expr: CaseExpr): Value {
    const { pass } = this;
    const branches: (readonly [Value, Value])[] = [];
    for (const { test, value } of expr.branches) {
      branches.push([this.value(test), this.#alternative(expr, value)]);
    }
    return branches.reduceRight((rest, [test, value]) => {
      const taken = pass.let(isTrue(test));
      const pick = (a: string, b: string): string =>
        a === b ? a : pass.let(`select(${b}, ${a}, ${taken})`);
      const fault = value.fault ?? rest.fault
        ? pick(value.fault ?? "0u", rest.fault ?? "0u")
        : undefined;
      return {
        present: pick(value.present, rest.present),
        words: value.words.map((word, i) => pick(word, rest.words[i])),
        fault: firstFault(pass, [test.fault, fault]),
      };
    }, this.#alternative(expr, expr.otherwise));
  }

  /** What several arms share, and inner matches. Computed inside each arm, their code would multiply. */
  #hoisted({ arms }: MatchExpr): Expr[] {
    const owners = new Map<Expr, object>(), hoisted: Expr[] = [];
    for (const arm of arms) {
      for (const waiting = [arm.value]; waiting.length > 0;) {
        const node = waiting.pop()!, owner = owners.get(node);
        if (this.#values.has(node) || owner === arm) continue;
        if (owner !== undefined || node.kind === "match") hoisted.push(node);
        else waiting.push(...operandsOf(node));
        owners.set(node, arm);
      }
    }
    return hoisted;
  }

  #match(expr: MatchExpr): Value {
    const { pass } = this, subject = this.value(expr.subject);
    const present = pass.name("present"), fault = pass.name("fault");
    const words = Array.from({ length: wordCount(expr.type) }, () => pass.name("word"));
    pass.do(`var ${present} = false; ${[fault, ...words].map((v) => `var ${v} = 0u;`).join(" ")}`);
    pass.do(`switch select(0u, ${subject.words[0]}, ${subject.present}) {`);
    let fails = false;
    for (const { members, value: arm } of expr.arms) {
      if (members.length === 0) continue;
      this.#scoped = [];
      pass.do(`case ${members.map((member) => `${member + 1}u`).join(", ")}: {`);
      const value = this.#alternative(expr, arm);
      fails ||= value.fault !== undefined;
      pass.do(`${present} = ${value.present}; ${fault} = ${value.fault ?? "0u"};`);
      pass.do(`${words.map((word, i) => `${word} = ${value.words[i]};`).join(" ")} }`);
      for (const node of this.#scoped) this.#values.delete(node);
    }
    pass.do("default: {} }");
    return { present, words, fault: firstFault(pass, [subject.fault, fails ? fault : undefined]) };
  }
}
