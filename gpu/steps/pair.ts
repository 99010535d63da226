import { type Expr, literalExpr } from "../../plan/expr.ts";
import type { PairNode } from "../../plan/plan.ts";
import { MAX_ROWS } from "../../plan/size.ts";
import { test } from "../../plan/typing/build.ts";
import { Evaluator } from "../expressions/evaluator.ts";
import { exactTotal } from "../join/pairs.ts";
import { checkSize } from "../join/size.ts";
import { type Runs, runsOf } from "../lists/spans.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import { concatColumns } from "../primitives/concat.ts";
import { picksOf } from "../primitives/gather.ts";
import { applyFilters, numberedBy, pickRows, type Rows, storeRows } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import {
  allocateVector,
  blocksOfVectors,
  type Vector,
  whole,
  zeroedVector,
} from "../storage/vector.ts";
import { storedOf } from "../storage/stored.ts";
import { bind } from "./bind.ts";

/** The most pairs that are tested at once, and about the bytes of work for each. */
const PAIRS_AT_ONCE = 2 ** 25, BYTES_PER_PAIR = 128;

/** The row of each side for `count` pairs. */
interface Listed {
  readonly count: number;
  readonly rows: readonly Vector[];
}

/** The runs of the left rows from `first` on. */
type Stretch = Runs & { readonly first: number };

/** The runs of rows `[from, to)`, in stretches whose pairs can be numbered in 31 bits. */
async function* stretches(
  job: Job,
  sizes: Vector,
  from: number,
  to: number,
): AsyncGenerator<Stretch> {
  const sizeOf = (pass: RowPass): string => pass.readAt(sizes, `row + ${pass.param(from)}`);
  const runs = await runsOf(job, to - from, sizeOf, MAX_ROWS);
  if (runs.total < Infinity) return yield { ...runs, first: from };
  const middle = Math.floor((from + to) / 2);
  yield* stretches(job, sizes, from, middle);
  yield* stretches(job, sizes, middle, to);
}

/** Each pair searches for its left row, so a long run is no more work for one thread. */
function listPairs(job: Job, starts: Vector, runs: Stretch, from: number, count: number): Listed {
  const pass = new RowPass(job, "list the pairs of runs", count);
  const item = pass.let(`row + ${pass.param(from)}`);
  pass.do(`var owner = 0u;
  for (var span = ${pass.param(runs.count)}; span > 1u; span -= span >> 1u) {
    let middle = owner + (span >> 1u);
    owner = select(owner, middle, ${pass.readAt(runs.offsets, "middle")} <= ${item});
  }`);
  const left = pass.let(`owner + ${pass.param(runs.first)}`);
  const right = `${pass.readAt(starts, left)} + ${item} - ${pass.readAt(runs.offsets, "owner")}`;
  const rows = [pass.emit(left), pass.emit(pass.let(right))];
  runPass(pass);
  return { count, rows };
}

function sideBySide(job: Job, sides: readonly Rows[], { count, rows }: Listed): Rows {
  const picked = sides.map((side, i) => pickRows(job, side, picksOf(rows[i], count)));
  return { count, filters: [], columns: new Map(picked.flatMap(({ columns }) => [...columns])) };
}

/** The pairs that pass `where`. Their row numbers travel under the names of the runs' ends. */
async function tested(job: Job, node: PairNode, sides: Rows[], pairs: Listed): Promise<Listed> {
  if (!node.where) return pairs;
  const names = [node.start, node.end], all = sideBySide(job, sides, pairs);
  const columns = new Map(all.columns);
  names.forEach((name, i) => columns.set(name, numberedBy(pairs.rows[i], pairs.count)));
  const { rows, exprs } = await bind(job, { ...all, columns }, [node.where]);
  const numbers = new Map(names.map((name) => [name, rows.columns.get(name)!]));
  const kept = await storeRows(job, { count: rows.count, filters: exprs, columns: numbers });
  return { count: kept.count, rows: names.map((name) => kept.columns.get(name)!.payload[0]) };
}

export async function pair(job: Job, node: PairNode, ...inputs: Rows[]): Promise<Rows> {
  const sides = [await applyFilters(job, inputs[0]), await applyFilters(job, inputs[1])];
  const [left, right] = sides, { where, keep } = node;
  const [start, end] = [node.start, node.end].map((name) => left.columns.get(name)!);
  const wordOf = (pass: RowPass, expr: Expr): string => new Evaluator(pass, []).use(expr).words[0];
  const starts = computeVector(job, "find each run", left.count, (pass) => wordOf(pass, start));
  const sizes = computeVector(job, "measure each run", left.count, (pass) => {
    return `${wordOf(pass, end)} - ${pass.read(starts)}`;
  });
  const keepsAll = !where && !keep, { limit } = job.runtime.memory.options;
  if (keepsAll) checkSize(job, await exactTotal(job, sizes, left.count, right.count), sides);
  const step = keepsAll ? MAX_ROWS : Math.min(PAIRS_AT_ONCE, Math.ceil(limit / BYTES_PER_PAIR));

  const side = Number(keep === "right"), marks = keep && zeroedVector(job, sides[side].count);
  const parts: Listed[] = [];
  let count = 0;
  for await (const runs of stretches(job, sizes, 0, left.count)) {
    for (let from = 0; from < runs.total; from += step) {
      const mark = job.mark();
      const listed = listPairs(job, starts, runs, from, Math.min(step, runs.total - from));
      const kept = await tested(job, node, sides, listed);
      if (marks) {
        const pass = new RowPass(job, "mark matched rows", kept.count);
        pass.do(`${pass.array(whole(marks), "write")}[${pass.read(kept.rows[side])}] = 1u;`);
        runPass(pass);
      } else if (kept.count > 0) parts.push(kept);
      job.freeSince(mark, parts.at(-1) === kept ? blocksOfVectors(kept.rows) : []);
      if (!marks) checkSize(job, BigInt(count += kept.count), sides, !keepsAll);
    }
  }
  if (marks) {
    const isMarked = test("ne", numberedBy(marks, sides[side].count), literalExpr(0, "u32"));
    return { ...sides[side], filters: [isMarked] };
  }
  const rows = [0, 1].map((i) => {
    if (parts.length < 2) return parts[0]?.rows[i] ?? allocateVector(job, 0);
    const columns = parts.map((part) => storedOf("u32", part.count, { payload: [part.rows[i]] }));
    return concatColumns(job, columns).payload[0];
  });
  return sideBySide(job, sides, { count, rows });
}
