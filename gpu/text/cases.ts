/** Finds the fewest cases for which a call must be computed, and the case of each row. */

import { isFloat } from "../../columns/types.ts";
import type { CallExpr, Expr } from "../../plan/expr.ts";
import { loadValue } from "../expressions/load.ts";
import { storeValue } from "../expressions/store.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import { keyCodes, tupleCount, tupleIndex } from "../primitives/key_codes.ts";
import { storeColumns } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { dictionaryOf } from "../expressions/dictionary_of.ts";
import { Evaluator } from "../expressions/evaluator.ts";
import type { DeviceTexts } from "../storage/device_texts.ts";
import { NO_TEXT } from "../storage/dictionaries.ts";
import type { Vector } from "../storage/vector.ts";
import { isLeaf, leaf, type Stored, storedOf } from "../storage/stored.ts";
import { codesOf, isPlain, rowNumbers, withoutUnusedEntries } from "./columns.ts";
import { copyTexts } from "./copy.ts";
import { entriesOf } from "./entries.ts";
import type { Cases } from "./function.ts";
import type { Operand } from "./pieces.ts";

/** Every tuple of values is a case when the rows outnumber the tuples by this much. */
const ROWS_FOR_EACH_TUPLE = 4;

function variablesOf({ args }: CallExpr): Expr[] {
  return [...new Set(args)].filter(({ kind }) => kind !== "literal");
}

/** Whether a call's cases are the entries of one dictionary, so that it need not look at the rows. */
export function followsDictionary(call: CallExpr): boolean {
  const variables = variablesOf(call);
  return variables.length === 1 && variables[0].type === "string";
}

/** Operands that are constants, or columns with a row for each case. */
class StoredCases implements Cases {
  constructor(readonly job: Job, readonly count: number, readonly args: readonly Expr[]) {}

  async subject(): Promise<DeviceTexts> {
    const [first] = this.args;
    if (isLeaf(first) && isPlain(first.stored)) return entriesOf(this.job, first.stored.dictionary);
    return await copyTexts(this.job, this.count, await this.text(0));
  }

  async text(operand: number): Promise<Operand> {
    const arg = this.args[operand], texts = await entriesOf(this.job, dictionaryOf(arg));
    return { texts, codes: isLeaf(arg) ? codesOf(this.job, arg.stored) : undefined };
  }

  position(operand: number): Vector {
    return computeVector(this.job, "narrow positions", this.count, (pass) => {
      const { words: [low, high] } = new Evaluator(pass).use(this.args[operand]);
      const fits = `${high} == 0u - (${low} >> 31u)`;
      return `select(0x7fffffffu + (${high} >> 31u), ${low}, ${fits})`;
    });
  }

  column(operand: number): Stored {
    return storeColumns(this.job, this.count, [this.args[operand]])[0];
  }
}

/** A column for each variable with a row for each tuple, and the tuple of each row, if they are few. */
async function tuplesOf(
  job: Job,
  rows: number,
  columns: readonly Stored[],
): Promise<{ count: number; tuples: Stored[]; numbers: Vector } | undefined> {
  if (columns.some(({ type }) => isFloat(type))) return undefined;
  const keys = columns.map((column) => ({ expr: leaf(column) }));
  const codes = await keyCodes(job, { count: rows, filters: [] }, keys);
  if (tupleCount(codes) * BigInt(ROWS_FOR_EACH_TUPLE) > rows) return undefined;
  const count = Number(tupleCount(codes)),
    pass = new RowPass(job, "list tuples of operands", count);
  let step = count;
  const tuples = codes.map((code, i) => {
    const size = Number(code.size), { type, dictionary } = columns[i];
    const own = pass.let(`row / ${pass.param(step /= size)} % ${pass.param(size)}`);
    return storeValue(pass, type, code.decode(pass, [own]), { dictionary });
  });
  runPass(pass);
  const numbers = computeVector(job, "number dense keys", rows, (pass) => {
    return tupleIndex(pass, codes, columns.map((column) => loadValue(pass, column)));
  });
  return { count, tuples, numbers };
}

export interface Dealt {
  readonly cases: Cases;
  /** Codes that give the case of each row. Its dictionary says no more than how many there are. */
  readonly rows: Stored;
  /** The operands that are not constants, for each row. */
  readonly variables: readonly Stored[];
}

export async function casesOf(job: Job, rows: number, call: CallExpr): Promise<Dealt> {
  const exprs = variablesOf(call), variables: Stored[] = [];
  // An operand that fails here may lie in a branch not taken. The call still carries its fault.
  for (const column of storeColumns(job, rows, exprs, { quiet: true })) {
    variables.push(column.type === "string" ? await withoutUnusedEntries(job, column) : column);
  }
  const dealt = (count: number, columns: readonly Stored[], codes: Partial<Stored>): Dealt => {
    const args = call.args.map((arg) =>
      arg.kind === "literal" ? arg : leaf(columns[exprs.indexOf(arg)])
    );
    const dictionary = { ...NO_TEXT, count };
    return {
      cases: new StoredCases(job, count, args),
      rows: storedOf("string", rows, { ...codes, dictionary }),
      variables,
    };
  };

  if (followsDictionary(call)) {
    const [{ dictionary, payload, selectors }] = variables, { count } = dictionary;
    const numbers = isPlain(variables[0]) ? payload : [rowNumbers(job, count)];
    const entries = storedOf("string", count, { payload: numbers, dictionary });
    return dealt(count, [entries], { payload, selectors });
  }
  const few = await tuplesOf(job, rows, variables);
  return few
    ? dealt(few.count, few.tuples, { payload: [few.numbers] })
    : dealt(rows, variables, { payload: [rowNumbers(job, rows)] });
}
