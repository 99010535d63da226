import type { SortKey, SortNode, TopKNode } from "../../plan/plan.ts";
import { groupRows, packWithin, slotVector } from "../aggregate/groups.ts";
import { Evaluator } from "../expressions/evaluator.ts";
import { gathered } from "../expressions/gathered.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import { everyNth, gatherVector, picksOf } from "../primitives/gather.ts";
import { type Key, knownCodes, packedWords } from "../primitives/key_codes.ts";
import { rankRows, suitsRanking } from "../primitives/rank_sort.ts";
import { applyFilters, hasRow, numberedBy, pickRows, type Rows } from "../primitives/rows.ts";
import { Selection } from "../primitives/selection.ts";
import { type PackedKeys, packKeys, pickKeys, sortedOrder } from "../primitives/sort.ts";
import type { Job } from "../runtime/job.ts";
import { keepingVector, NO_ROW, regionsOf, type Vector } from "../storage/vector.ts";

/** Sampling pays when the rows outnumber those wanted by this much. */
const SAMPLING_RATIO = 64;

function keysOf({ columns }: Rows, by: readonly SortKey[]): Key[] {
  return by.map(({ name, descending }) => ({ expr: columns.get(name)!, descending }));
}

/**
 * The first `wanted` rows in order, where there are few enough to rank. Rows that fail a filter are
 * not counted and dropped first: they sort last, and stay behind a filter.
 */
function ranked(job: Job, rows: Rows, by: readonly SortKey[], wanted: number): Rows | undefined {
  const { count, filters } = rows, keys = keysOf(rows, by), codes = knownCodes(keys);
  const bits = codes.reduce((sum, code) => sum + code.bits, 0), length = (bits >> 5) + 1;
  if (count === 0 || !suitsRanking(job, count, wanted, length)) return undefined;
  const pass = new RowPass(job, "pack keys", count), evaluator = new Evaluator(pass, filters);
  const packed = packedWords(pass, codes, keys.map(({ expr }) => evaluator.use(expr)));
  // The last word has a bit to spare, so only a row that is skipped fills it.
  const words = Array.from({ length }, (_, i) => pass.emit(packed[i] ?? "0u"));
  pass.skipped = NO_ROW;
  runPass(pass);
  const order = rankRows(job, count, words, wanted);
  const last = gathered(
    numberedBy(words[length - 1], count).stored,
    numberedBy(order, wanted),
    false,
  );
  return {
    ...pickRows(job, rows, picksOf(order, wanted)),
    filters: filters.length > 0 ? [hasRow(last)] : [],
  };
}

export async function sort(job: Job, { by }: SortNode, input: Rows): Promise<Rows> {
  const few = ranked(job, input, by, input.count);
  if (few) return few;
  const rows = await applyFilters(job, input), { count } = rows;
  return ranked(job, rows, by, count) ??
    pickRows(
      job,
      rows,
      picksOf(sortedOrder(job, await packKeys(job, count, keysOf(rows, by))), count),
    );
}

/**
 * Rows among which are the first `wanted` in sorted order. The row in that place in a sample cannot
 * come before the true one, so no later row is needed. About `sqrt(wanted * count)` remain.
 */
function candidates(job: Job, keys: PackedKeys, wanted: number): Selection {
  const { count } = keys,
    size = Math.ceil(Math.sqrt(wanted * count)),
    step = Math.floor(count / size);
  const words = keys.words.map((word) => gatherVector(job, word, everyNth(size, 0, step)));
  const order = sortedOrder(job, { ...keys, count: size, words }, wanted);
  const limit = (pass: RowPass): string => pass.let(pass.readAt(order, pass.param(wanted - 1)));
  const limits = job.allocate(4 * words.length);
  words.forEach((word, i) => {
    const [picked] = regionsOf(gatherVector(job, word, { count: 1, index: limit }), 0, 1);
    job.runtime.recorder.copy(picked, limits.block.buffer, 4 * i);
  });
  return new Selection(
    job,
    "keep rows up to a sample's limit",
    count,
    (pass) =>
      keys.words.reduce((lower, word, i) => {
        const own = pass.read(word), most = pass.let(`${pass.array(limits)}[${i}]`);
        return pass.let(`select(${own} < ${most}, ${lower}, ${own} == ${most})`);
      }, `row <= ${limit(pass)} * ${pass.param(step)}`),
  );
}

async function firstRows(job: Job, keys: PackedKeys, wanted: number): Promise<Vector> {
  if (wanted * SAMPLING_RATIO > keys.count) return sortedOrder(job, keys);
  const selection = candidates(job, keys, wanted), count = await selection.count();
  return keepingVector(job, () => {
    const rows = selection.indices(count);
    return gatherVector(
      job,
      rows,
      picksOf(sortedOrder(job, pickKeys(job, keys, rows, count), wanted), wanted),
    );
  });
}

export async function topK(job: Job, node: TopKNode, input: Rows): Promise<Rows> {
  const ofAll = (rows: Rows): Rows | undefined =>
    node.keys.length === 0 && node.count > 0
      ? ranked(job, rows, node.by, Math.min(node.count, rows.count))
      : undefined;
  let first = ofAll(input);
  if (first) return first;
  const rows = await applyFilters(job, input), { count } = rows;
  const wanted = Math.min(node.count, count);
  if (wanted === 0) return applyFilters(job, rows, 0, 0);
  if ((first = ofAll(rows))) return first;
  if (node.keys.length === 0) {
    const order = await firstRows(job, await packKeys(job, count, keysOf(rows, node.by)), wanted);
    return pickRows(job, rows, picksOf(order, wanted));
  }

  const groups = await groupRows(job, rows, node.keys, true);
  const order = sortedOrder(job, await packWithin(job, groups, keysOf(rows, node.by)));
  const slots = gatherVector(job, slotVector(job, groups), picksOf(order, count));
  const leaders = new Selection(job, "keep each group's first rows", count, (pass) => {
    const k = pass.param(wanted);
    return `row < ${k} || ${pass.readAt(slots, `row - ${k}`)} != ${pass.readAt(slots, "row")}`;
  });
  const kept = await leaders.count();
  return pickRows(
    job,
    rows,
    picksOf(gatherVector(job, order, picksOf(leaders.indices(kept), kept)), kept),
  );
}
