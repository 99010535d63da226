import type { Expr } from "../../plan/expr.ts";
import { isDense } from "../aggregate/groups.ts";
import { dictionaryOf } from "../expressions/dictionary_of.ts";
import { Evaluator } from "../expressions/evaluator.ts";
import { allOf, type Value } from "../expressions/value.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import { type HashKeys, matchRows } from "../primitives/hash.ts";
import { keyCodes, packedWords, tupleCount, tupleIndex } from "../primitives/key_codes.ts";
import { compact, type Rows, storeColumns } from "../primitives/rows.ts";
import { Selection } from "../primitives/selection.ts";
import { isClear } from "../runtime/guards.ts";
import type { Job } from "../runtime/job.ts";
import type { Region } from "../runtime/memory.ts";
import { blocksOfVectors, NO_ROW, type Vector, whole, zeroedVector } from "../storage/vector.ts";
import { leaf } from "../storage/stored.ts";
import { joinCodes } from "../text/keys.ts";

/** One side of a join, and the names of its keys. */
export interface Side {
  readonly rows: Rows;
  readonly keys: readonly string[];
}

/** A side whose keys have been given slots, which the two sides share. */
export interface Slotted {
  readonly rows: Rows;
  /** The number of slots. */
  readonly size: number;
  /** This row's slot. The pass skips a row that fails a filter, or whose key can match nothing. */
  readonly slotOf: (pass: RowPass) => string;
  /** Where keys were hashed, each row's slot or `NO_ROW`. A slot is then a row of the first side. */
  readonly hashed?: Vector;
  /** For each row, some row of the other side with its key or `NO_ROW`, if that came for free. */
  readonly matches?: Vector;
}

/** A slot of an index is one word, so it may be this much sparser than a group table. */
const SPARSENESS = 4;

function keysOf({ rows, keys }: Side): Expr[] {
  return keys.map((name) => rows.columns.get(name)!);
}

/** The keys of each side, with text as numbers that are equal when it is. */
async function numericKeys(job: Job, sides: readonly Side[]): Promise<Expr[][]> {
  const keys = sides.map(keysOf);
  for (const [i, { type }] of keys[0].entries()) {
    if (type !== "string") continue;
    const [first, second] = sides.map(({ rows: { count, filters } }, side) =>
      storeColumns(job, count, [keys[side][i]], { filters })[0]
    );
    (await joinCodes(job, first, second)).forEach((codes, side) => keys[side][i] = leaf(codes));
  }
  return keys;
}

/** Numbers the keys of the first side, directly if they are dense and else by a hash table. */
export async function slotKeys(job: Job, ...given: Side[]): Promise<Slotted[]> {
  const sides: Side[] = [];
  for (const side of given) {
    const readsBytes = keysOf(side).some((key) => dictionaryOf(key).kind !== "listed");
    sides.push(readsBytes ? { ...side, rows: await compact(job, side.rows) } : side);
  }
  const keys = await numericKeys(job, sides), [{ rows: first }] = sides;
  const codes = await keyCodes(job, first, keys[0].map((expr) => ({ expr })));
  const read = (pass: RowPass, side: number): Value[] => {
    const evaluator = new Evaluator(pass, sides[side].rows.filters);
    const values = keys[side].map((key) => evaluator.use(key));
    pass.skipIf(`!${allOf(...values.map((value, i) => codes[i].covers(pass, value)))}`);
    return values;
  };

  if (isDense(job, codes, SPARSENESS * sides.reduce((sum, { rows }) => sum + rows.count, 0))) {
    return sides.map(({ rows }, side) => ({
      rows,
      size: Number(tupleCount(codes)),
      slotOf: (pass) => tupleIndex(pass, codes, read(pass, side)),
    }));
  }
  const fewer = await compact(job, first);
  if (fewer !== first) return slotKeys(job, { ...sides[0], rows: fewer }, ...sides.slice(1));
  const mark = job.mark();
  const [built, probing] = sides.map(({ rows: { count } }, side): HashKeys => {
    const pass = new RowPass(job, "pack keys", count);
    const words = packedWords(pass, codes, read(pass, side)).map((word) => pass.emit(word));
    const valid = pass.emit("1u", 1);
    runPass(pass);
    return { count, words, valid };
  });
  const matches = matchRows(job, built, probing).filter((vector) => vector !== undefined);
  job.freeSince(mark, blocksOfVectors(matches));
  return sides.map(({ rows }, side) => ({
    rows,
    size: first.count,
    hashed: matches[side],
    matches: side === 1 ? matches[side] : undefined,
    slotOf(pass) {
      pass.skipIf(`${pass.read(matches[side])} == ${NO_ROW}`);
      return pass.read(matches[side]);
    },
  }));
}

/** The row number that `rowOf` gives for each of `count` rows, or `NO_ROW` where it skips one. */
export function rowVector(
  job: Job,
  label: string,
  count: number,
  rowOf: (pass: RowPass) => string,
): Vector {
  const pass = new RowPass(job, label, count), vector = pass.emit(rowOf(pass));
  pass.skipped = NO_ROW;
  runPass(pass);
  return vector;
}

/** For each slot, 0 or one more than a row that has it. `repeats` is set if a slot has several. */
export function indexSlots(job: Job, { rows, size, slotOf }: Slotted, repeats?: Region): Vector {
  const index = zeroedVector(job, size), pass = new RowPass(job, "index rows by key", rows.count);
  const cell = `&${pass.array(whole(index), "atomic")}[${slotOf(pass)}]`;
  // Looking first keeps a frequent key from queueing every thread at one address.
  if (repeats === undefined) {
    pass.do(`if (atomicLoad(${cell}) == 0u) { atomicStore(${cell}, row + 1u); }`);
  } else {
    pass.declarations.push("var<private> repeated: bool;");
    pass.do(
      `if (atomicLoad(${cell}) != 0u || atomicExchange(${cell}, row + 1u) != 0u) { repeated = true; }`,
    );
    const flag = `&${pass.array(repeats, "atomic")}[0]`;
    pass.epilogue.push(`if (repeated && atomicLoad(${flag}) == 0u) { atomicStore(${flag}, 1u); }`);
  }
  runPass(pass);
  return index;
}

/** The index of a side's slots, unless a key repeats there. With `assumes`, a later read checks that. */
export async function uniqueIndex(
  job: Job,
  side: Slotted,
  assumes = false,
): Promise<Vector | undefined> {
  const mark = job.mark(), repeats = job.zeroed(4), index = indexSlots(job, side, repeats);
  const found = !await isClear(job, repeats, assumes);
  job.freeSince(mark, found ? [] : blocksOfVectors([index]));
  return found ? undefined : index;
}

function rowIn(pass: RowPass, { slotOf }: Slotted, index: Vector): string {
  return `${pass.readAt(index, slotOf(pass))} - 1u`;
}

/** For each row of `side`, the row that `index` holds for its key, or `NO_ROW`. */
export function lookUp(job: Job, side: Slotted, index: Vector): Vector {
  return rowVector(job, "look up keys", side.rows.count, (pass) => rowIn(pass, side, index));
}

/** As {@link lookUp}, and from the same pass the rows that have a match. */
export function lookUpAndSelect(job: Job, side: Slotted, index: Vector): [Vector, Selection] {
  let matches!: Vector;
  const found = new Selection(job, "look up keys, and mark matches", side.rows.count, (pass) => {
    pass.reservedBindings = 1;
    pass.skipped = NO_ROW;
    const match = pass.let(rowIn(pass, side, index));
    matches = pass.emit(match);
    return `${match} != ${NO_ROW}`;
  });
  return [matches, found];
}
