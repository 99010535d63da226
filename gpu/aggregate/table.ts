import { isFloat } from "../../columns/types.ts";
import type { AggregateExpr, Expr } from "../../plan/expr.ts";
import { MOMENTS } from "../../plan/semantics/moments.ts";
import { dictionaryOf } from "../expressions/dictionary_of.ts";
import { Evaluator } from "../expressions/evaluator.ts";
import { storeValue } from "../expressions/store.ts";
import { RowPass } from "../passes/row_pass.ts";
import { reducingThreads, runPass } from "../passes/run_pass.ts";
import { concatColumns } from "../primitives/concat.ts";
import { boundsFor } from "../primitives/measure.ts";
import type { Job } from "../runtime/job.ts";
import type { Region } from "../runtime/memory.ts";
import { powerOfTwoBelow } from "../storage/vector.ts";
import type { Bounds } from "../storage/statistics.ts";
import { blocksOf, type Stored } from "../storage/stored.ts";
import { fieldWord, type GroupTable, lineWords, renderGroupTable } from "../wgsl/group_table.ts";
import { Accumulators } from "./accumulators.ts";
import { type Groups, slotOf } from "./groups.ts";
import { type Finish, REDUCTIONS, SIZED_BY_BOUNDS, type TableOp, wordAt } from "./reductions.ts";
import { scaleOf } from "./terms.ts";

/** A table takes aggregates until it has this many, or this many words for a slot. */
const MOST_AGGREGATES = 12, MOST_WORDS = 64;
const MOST_CLAIMED_LINES = 256;
const MOST_REGISTERS = 24;
/** Reading the rows again costs about as much as this many words in device memory. */
const WORDS_PER_PASS = 4;
const MOST_PASSES = 8, LEAST_ROWS_PER_SLOT = 256;

export interface TableOptions {
  /** Adds a `bool` that says whether the slot has rows, and the keys, decoded from its number. */
  readonly withKeys?: boolean;
  /**
   * More work for each slot, given its count of the first aggregate's operand. One pass then does
   * that and finishes the aggregates, for a step that must have few shaders.
   */
  readonly alongside?: (pass: RowPass, countOf: (operand: Expr) => string) => void;
}

/** Whether bounds are so narrow that measuring could not repay its pass. */
export function isNarrow(bounds: Bounds, rows: number, limbs = 6): boolean {
  return "min" in bounds
    ? bounds.max - bounds.min < 2n ** 31n
    : scaleOf([bounds], rows).limbs <= limbs;
}

function nearShape(
  { capabilities: { workgroupWords, software } }: Job,
  words: number,
  slots: number,
): Pick<GroupTable, "copies" | "nearWords" | "claimed" | "registers"> {
  const line = lineWords(words), most = software ? 4 : 32;
  if (slots * line <= workgroupWords) {
    const copies = Math.min(most, powerOfTwoBelow(workgroupWords / (slots * line)));
    // Few sizes make few pipelines.
    const wanted = Math.max(2048, 2 * powerOfTwoBelow(slots * line * copies));
    const registers = slots === 1 && words <= MOST_REGISTERS;
    return { copies, nearWords: Math.min(workgroupWords, wanted), registers };
  }
  const copies = Math.min(most, 8, powerOfTwoBelow(workgroupWords / (line + 1)));
  const lines = powerOfTwoBelow(workgroupWords / (line * copies + 1));
  const claimed = Math.min(MOST_CLAIMED_LINES, lines);
  return { copies, nearWords: claimed * line * copies, claimed };
}

/**
 * How many slots one pass fills. Where a few passes bring them all into workgroup memory, that beats
 * one pass with an atomic in device memory for every word.
 */
function slotsPerPass(job: Job, words: number, slots: number, rows: number): number {
  const passes = Math.ceil(slots / Math.floor(job.capabilities.workgroupWords / lineWords(words)));
  const repays = passes > 1 && passes <= Math.min(MOST_PASSES, words / WORDS_PER_PASS) &&
    rows >= LEAST_ROWS_PER_SLOT * slots;
  return repays ? Math.ceil(slots / passes) : slots;
}

/** The table for slots `[first, first + slots)`. */
function accumulate(
  job: Job,
  groups: Groups,
  accumulators: Accumulators,
  first: number,
  slots: number,
): Region {
  const { words, fields, rounds } = accumulators, { count, filters } = groups.rows;
  const step = slotsPerPass(job, words, slots, count), near = nearShape(job, words, step);
  const table = job.zeroed(4 * words * slots);
  const earlier = rounds > 1 ? job.allocate(table.bytes) : undefined;
  const memory = near.claimed ? "device memory" : "workgroup memory";
  const label = `${filters.length > 0 ? "filter and " : ""}aggregate in ${memory}`;
  const fill = (round: number, from: number): void => {
    const pass = new RowPass(job, label, count), evaluator = new Evaluator(pass, filters);
    const size = pass.param(Math.min(step, slots - from)), base = pass.param(from);
    let slot = groups.keys.length === 0 ? "0u" : slotOf(evaluator, groups);
    if (step < groups.slots) {
      slot = pass.let(`${slot} - ${pass.param(first + from)}`);
      pass.skipIf(`${slot} >= ${size}`);
    }
    pass.reduces();
    const change = accumulators.prepare(evaluator, round, (word) => {
      return `${pass.array(earlier!)}[(${base} + ${slot}) * ${words}u + ${word}u]`;
    });
    const names = { table: pass.array(table, "atomic"), base, slots: size };
    const fieldsAt = pass.params.length;
    for (const field of fields) pass.param(fieldWord(field));
    const shape = { ...names, ...near, words, fields, fieldsAt, threads: reducingThreads(job) };
    const { declarations, body, epilogue } = renderGroupTable(shape, slot, change);
    pass.declarations.push(declarations);
    pass.do(body);
    pass.epilogue.push(epilogue);
    runPass(pass);
  };
  for (let round = 0; round < rounds; round++) {
    if (round > 0) job.runtime.recorder.copy(table, earlier!.block.buffer, 0);
    for (let from = 0; from < slots; from += step) fill(round, from);
  }
  return table;
}

function decodedKeys(pass: RowPass, { keys, codes }: Groups, slot: string): Stored[] {
  return codes.toReversed().map((code, i) => {
    const key = keys.at(-1 - i)!, size = pass.param(Number(code.size));
    const value = code.decode(pass, [pass.let(`${slot} % ${size}`)]);
    slot = pass.let(`${slot} / ${size}`);
    // Every code has a slot, so measuring would find the same.
    const bounds = { ...code.bounds, measured: true };
    return storeValue(pass, key.type, value, { dictionary: dictionaryOf(key), bounds });
  }).reverse();
}

function runTable(
  job: Job,
  groups: Groups,
  accumulators: Accumulators,
  finishes: readonly Finish[],
  { withKeys, alongside }: TableOptions,
): Stored[] {
  const traces = withKeys ? accumulators.reached() : [], { words } = accumulators;
  const most = Math.floor(job.capabilities.bindingBytes / 4 / words), outer = job.mark();
  // A table too large for a binding is filled a range of slots at a time.
  const ranges: Stored[][] = [];
  for (let first = 0; first === 0 || first < groups.slots; first += most) {
    const slots = Math.min(most, groups.slots - first), mark = job.mark();
    const table = accumulate(job, groups, accumulators, first, slots);
    const overSlots = (label: string): RowPass => {
      const pass = new RowPass(job, label, slots);
      pass.declarations.push(`fn limb_at(i: u32) -> u32 { return ${pass.array(table)}[i]; }`);
      pass.do(`let first_word = row * ${pass.param(words)};`);
      return pass;
    };
    const pass = overSlots("finish aggregates");
    const columns = finishes.map((finish) => {
      if (!finish.rounds || alongside) return finish(pass);
      const own = overSlots("round exact sums"), column = finish(own, true);
      runPass(own);
      return column;
    });
    alongside?.(pass, (operand) => pass.let(wordAt(pass, accumulators.count([operand]))));
    if (withKeys) {
      const occupied = `u32((${traces.map((at) => wordAt(pass, at)).join(" | ")}) != 0u)`;
      columns.push(storeValue(pass, "bool", { present: "true", words: [occupied] }));
      columns.push(...decodedKeys(pass, groups, pass.let(`row + ${pass.param(first)}`)));
    }
    if (pass.outputs.length > 0) runPass(pass);
    ranges.push(columns);
    job.freeSince(mark, blocksOf(columns));
  }
  if (ranges.length === 1) return ranges[0];
  const columns = ranges[0].map((_, i) => concatColumns(job, ranges.map((range) => range[i])));
  job.freeSince(outer, blocksOf(columns));
  return columns;
}

/** A column with a row for each slot, for each aggregate. */
export async function reduceInTables(
  job: Job,
  groups: Groups,
  aggregates: readonly AggregateExpr[],
  options: TableOptions = {},
): Promise<Stored[]> {
  const rows = groups.rows.count;
  const sized = aggregates.filter(({ op, type }) =>
    SIZED_BY_BOUNDS.has(op) && !((op === "min" || op === "max") && isFloat(type))
  );
  const args = [...new Set(sized.flatMap(({ args }) => args))];
  // One slot has room for the whole range of an f32.
  const limbs = groups.slots === 1 ? 10 : undefined;
  const bounds = await boundsFor(job, groups.rows, args, (found) => isNarrow(found, rows, limbs));
  const boundsOf = (arg: Expr): Bounds => bounds[args.indexOf(arg)];
  const withMoments = aggregates.some(({ op }) => op in MOMENTS);

  // Sums come last, to reuse a count that another aggregate keeps.
  const waiting = [...new Set(aggregates)].sort((a, b) => +(a.op === "sum") - +(b.op === "sum"));
  const results = new Map<AggregateExpr, Stored>();
  let extraColumns: Stored[] | undefined;
  while (waiting.length > 0 || !extraColumns && options.withKeys) {
    const table = new Accumulators(), taken: AggregateExpr[] = [], finishes: Finish[] = [];
    while (waiting.length > 0 && taken.length < MOST_AGGREGATES && table.words < MOST_WORDS) {
      const expr = waiting.shift()!;
      taken.push(expr);
      finishes.push(REDUCTIONS[expr.op as TableOp]({ expr, table, rows, boundsOf, withMoments }));
    }
    const columns = runTable(job, groups, table, finishes, extraColumns ? {} : options);
    taken.forEach((expr, i) => results.set(expr, columns[i]));
    extraColumns ??= columns.slice(taken.length);
  }
  return [...aggregates.map((expr) => results.get(expr)!), ...extraColumns ?? []];
}
