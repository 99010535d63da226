import type { Expr } from "../../plan/expr.ts";
import { Evaluator } from "../expressions/evaluator.ts";
import { computeVector } from "../passes/run_pass.ts";
import { gatherVector, picksOf, positionsIn } from "../primitives/gather.ts";
import { matchRows } from "../primitives/hash.ts";
import { type Key, KeyCode, keyCodes, tupleCount, tupleIndex } from "../primitives/key_codes.ts";
import { compact, type Rows } from "../primitives/rows.ts";
import { Selection } from "../primitives/selection.ts";
import { packCodes, type PackedKeys, pickKeys, sortedOrder } from "../primitives/sort.ts";
import type { Job } from "../runtime/job.ts";
import { blocksOfVectors, type Vector } from "../storage/vector.ts";
import { type Leaf, leaf, storedOf } from "../storage/stored.ts";

/** Rows, each with a slot that it shares with exactly the rows that have equal keys. */
export interface Groups {
  readonly rows: Rows;
  /** Their number. Some may be empty. */
  readonly slots: number;
  /** The expressions whose tuple of codes is the slot. */
  readonly keys: readonly Expr[];
  readonly codes: readonly KeyCode[];
  /** For sparse keys, a row of each slot. The slot's keys cannot be decoded from its number. */
  readonly samples?: Vector;
  /** Whether some of those may be `NO_ROW`, for a slot that is empty. */
  readonly loose?: boolean;
}

/** A table this small is cheap however few rows there are. */
const SMALL_TABLE = 2 ** 16;
/** Filling a table larger than this takes longer than a readback. */
const LARGE_TABLE = 2 ** 22;
/** Giving each of this many rows a slot costs less than reading how many they need. */
const FEW_ROWS = 2 ** 13;

/** Whether a table with a slot for every tuple of codes is in proportion to `rows` rows. */
export function isDense(job: Job, codes: readonly KeyCode[], rows: number): boolean {
  const most = Math.min(Math.max(SMALL_TABLE, 2 * rows), job.capabilities.bindingBytes / 4 - 512);
  return tupleCount(codes) <= most;
}

export function slotOf(evaluator: Evaluator, { keys, codes }: Groups): string {
  return tupleIndex(evaluator.pass, codes, keys.map((key) => evaluator.use(key)));
}

/** Groups `rows` by some of its columns. With `ordered`, slots are in key order. */
export async function groupRows(
  job: Job,
  rows: Rows,
  names: readonly string[],
  ordered: boolean,
): Promise<Groups> {
  const keysOf = ({ columns }: Rows): Expr[] => names.map((name) => columns.get(name)!);
  const codes = await keyCodes(job, rows, keysOf(rows).map((expr) => ({ expr })));
  const filtered = rows.filters.length > 0;
  // Filters may leave far too few rows to be worth a large table, or hashing them all.
  if (tupleCount(codes) > LARGE_TABLE || !isDense(job, codes, rows.count)) {
    rows = await compact(job, rows);
  }
  if (isDense(job, codes, rows.count)) {
    return { rows, slots: Number(tupleCount(codes)), keys: keysOf(rows), codes };
  }

  const { count } = rows, mark = job.mark();
  const packed = packCodes(job, rows, keysOf(rows).map((expr) => ({ expr })), codes);
  const [matches] = matchRows(job, packed);
  const distinct = new Selection(job, "find a row of each key", count, (pass) => {
    return `${pass.read(matches)} == row`;
  });
  const { rows: slots, loose } = count > FEW_ROWS && job.mayRead
    ? await distinct.size(() => filtered)
    : { rows: count, loose: true };
  const allDiffer = slots === count && !loose;
  let samples = distinct.indices(slots), ids: Vector;
  if (ordered) {
    const order = sortedOrder(
      job,
      allDiffer ? packed : pickKeys(job, packed, samples, slots),
    );
    samples = allDiffer ? order : gatherVector(job, samples, picksOf(order, slots));
    const ranks = positionsIn(job, samples, slots, count);
    ids = gatherVector(job, ranks, picksOf(matches, count));
  } else {
    ids = computeVector(job, "number the keys", count, (pass) => {
      return distinct.before(pass, pass.read(matches));
    });
  }
  job.freeSince(mark, blocksOfVectors([samples, ids]));
  const bounds = { min: 0n, max: BigInt(Math.max(slots - 1, 0)) };
  const key = leaf(storedOf("u32", count, { payload: [ids] }));
  return { rows, slots, keys: [key], codes: [new KeyCode("u32", bounds, false)], samples, loose };
}

/** The slot of each row. That of a row that fails a filter is arbitrary. */
export function slotVector(job: Job, groups: Groups): Vector {
  const { keys: [key], rows, samples } = groups;
  if (samples) return (key as Leaf).stored.payload[0];
  return computeVector(job, "find each row's group", rows.count, (pass) => {
    return slotOf(new Evaluator(pass, rows.filters), groups);
  });
}

/** The keys that sort the rows by slot and then `by`. */
export async function packWithin(
  job: Job,
  groups: Groups,
  by: readonly Key[],
): Promise<PackedKeys> {
  const keys = [...groups.keys.map((expr) => ({ expr })), ...by];
  const codes = [...groups.codes, ...await keyCodes(job, groups.rows, by)];
  return packCodes(job, groups.rows, keys, codes);
}
