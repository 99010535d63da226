import { isDense } from "../aggregate/groups.ts";
import { loadValue } from "../expressions/load.ts";
import { allOf, type Value } from "../expressions/value.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computePlane, runPass } from "../passes/run_pass.ts";
import { type HashKeys, matchRows } from "../primitives/hash.ts";
import { keyCodes, packedWords, tupleCount, tupleIndex } from "../primitives/key_codes.ts";
import type { Job } from "../runtime/job.ts";
import type { Region } from "../runtime/memory.ts";
import { blocksOfPlanes, NO_ROW, type Plane, whole, zeroedPlane } from "../storage/plane.ts";
import { leaf, type Stored } from "../storage/stored.ts";
import { joinCodes } from "../text/keys.ts";

/** The key columns of one side of a join. */
export interface Side {
  readonly count: number;
  readonly keys: readonly Stored[];
}

/** For each row of a side, its key's slot, or `NO_ROW` if the key can match nothing. */
export interface Slotted {
  readonly count: number;
  readonly slots: Plane;
  /** The number of slots, which the two sides share. */
  readonly size: number;
}

async function withoutText(job: Job, sides: readonly Side[]): Promise<Side[]> {
  const result = sides.map(({ count, keys }) => ({ count, keys: [...keys] }));
  for (const [i, key] of sides[0].keys.entries()) {
    if (key.type !== "string") continue;
    const codes = await joinCodes(job, key, sides[1]?.keys[i]);
    codes.forEach((column, side) => result[side].keys[i] = column);
  }
  return result;
}

/** Numbers the keys of `build`, directly if they are dense and else by a hash table. */
export async function slotKeys(job: Job, build: Side, probe?: Side): Promise<Slotted[]> {
  const sides = await withoutText(job, probe ? [build, probe] : [build]);
  const keys = sides[0].keys.map((column) => ({ expr: leaf(column) }));
  const codes = await keyCodes(job, { count: build.count, filters: [] }, keys);
  const read = (pass: RowPass, side: Side): { values: Value[]; valid: string } => {
    const values = side.keys.map((column) => loadValue(pass, column));
    return { values, valid: allOf(...values.map((value, i) => codes[i].covers(pass, value))) };
  };

  if (isDense(job, codes, build.count + (probe?.count ?? 0))) {
    return sides.map((side) => {
      const slots = computePlane(job, "number dense keys", side.count, (pass) => {
        const { values, valid } = read(pass, side);
        return pass.let(`select(${NO_ROW}, ${tupleIndex(pass, codes, values)}, ${valid})`);
      });
      return { count: side.count, slots, size: Number(tupleCount(codes)) };
    });
  }
  const mark = job.mark();
  const [built, probing] = sides.map((side): HashKeys => {
    const pass = new RowPass(job, "pack keys", side.count), { values, valid } = read(pass, side);
    const words = packedWords(pass, codes, values).map((word) => pass.emit(word));
    const packed = { count: side.count, words, valid: pass.emit(`u32(${valid})`, 1) };
    runPass(pass);
    return packed;
  });
  const matches = matchRows(job, built, probing).filter((plane) => plane !== undefined);
  job.freeSince(mark, blocksOfPlanes(matches));
  return sides.map(({ count }, i) => ({ count, slots: matches[i], size: build.count }));
}

/** For each slot, 0 or one more than a row that has it; and a word that is set if a slot has several. */
export function indexSlots(
  job: Job,
  { count, slots, size }: Slotted,
): { rows: Plane; repeats: Region } {
  const rows = zeroedPlane(job, size), repeats = job.zeroed(4);
  const pass = new RowPass(job, "index rows by key", count), slot = pass.read(slots);
  const cell = `&${pass.array(whole(rows), "atomic")}[${slot}]`;
  pass.skipIf(`${slot} == ${NO_ROW}`);
  pass.declarations.push("var<private> repeated: bool;");
  // Looking first keeps a frequent key from queueing every thread at one address.
  pass.do(
    `if (atomicLoad(${cell}) != 0u || atomicExchange(${cell}, row + 1u) != 0u) { repeated = true; }`,
  );
  const flag = `&${pass.array(repeats, "atomic")}[0]`;
  pass.epilogue.push(`if (repeated && atomicLoad(${flag}) == 0u) { atomicStore(${flag}, 1u); }`);
  runPass(pass);
  return { rows, repeats };
}

/** The row that `index` holds for this row's key, or `NO_ROW`. */
export function matchOf(pass: RowPass, { slots }: Slotted, index: Plane): string {
  const slot = pass.read(slots), match = pass.name("match");
  pass.do(`var ${match} = ${NO_ROW};`);
  pass.do(`if (${slot} != ${NO_ROW}) { ${match} = ${pass.readAt(index, slot)} - 1u; }`);
  return match;
}
