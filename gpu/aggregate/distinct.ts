/** Counts the distinct values in each slot. */

import { type Expr, literalExpr } from "../../plan/expr.ts";
import { aggregateExpr } from "../../plan/typing/aggregates.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { computeVector } from "../passes/run_pass.ts";
import { matchRows } from "../primitives/hash.ts";
import { keyCodes, tupleCount } from "../primitives/key_codes.ts";
import { packCodes } from "../primitives/sort.ts";
import type { Job } from "../runtime/job.ts";
import { blocksOfVectors, whole, zeroedVector } from "../storage/vector.ts";
import { leaf, type Stored, storedOf } from "../storage/stored.ts";
import type { Groups } from "./groups.ts";
import { reduceInTables } from "./table.ts";

/** With so few, every thread would wait for the same words of a bitmap. */
const FEW_PAIRS = 2 ** 16;

/** The keys and codes of the groups, and then those of the value. */
type Pairs = Pick<Groups, "rows" | "keys" | "codes">;

/** One pass over the rows finds the pairs that occur, and each of those adds 1 to its slot. */
async function countInTable(job: Job, pairs: Pairs, slots: number): Promise<Stored> {
  const counts = zeroedVector(job, slots), mark = job.mark();
  const arg = pairs.keys.at(-1)!, values = pairs.codes.at(-1)!.size;
  const table = { ...pairs, slots: Number(tupleCount(pairs.codes)) };
  await reduceInTables(job, table, [aggregateExpr("count", "int", [arg])], {
    alongside(pass, countOf): void {
      const count = `&${pass.array(whole(counts), "atomic")}[row / ${pass.param(Number(values))}]`;
      pass.do(`if (${countOf(arg)} > 0u) { atomicAdd(${count}, 1u); }`);
    },
  });
  job.freeSince(mark);
  const statistics = new Map([["", { min: 0n, max: values }]]);
  return storedOf("int", slots, { payload: [counts], statistics });
}

/** A test that is true for exactly one of the rows that share a pair. */
function oneRowOfEach(job: Job, { rows, keys, codes }: Pairs): Expr {
  const { count } = rows, mark = job.mark();
  const packed = packCodes(job, rows, keys.map((expr) => ({ expr })), codes);
  let test: (pass: RowPass) => string;
  if (2 ** packed.bits <= Math.min(2 ** 16 + 64 * count, 2 ** 30, job.capabilities.bindingBytes)) {
    const bitmap = job.zeroed(4 + 2 ** packed.bits / 8);
    test = (pass) => {
      if (packed.valid) pass.skipIf(`${pass.read(packed.valid)} == 0u`);
      const key = pass.read(packed.words[0]), bit = pass.let(`1u << (${key} & 31u)`);
      const cell = `&${pass.array(bitmap, "atomic")}[${key} >> 5u]`;
      pass.skipIf(`(atomicLoad(${cell}) & ${bit}) != 0u`);
      return pass.let(`u32((atomicOr(${cell}, ${bit}) & ${bit}) == 0u)`);
    };
  } else {
    const [matches] = matchRows(job, packed);
    test = (pass) => `u32(${pass.read(matches)} == row)`;
  }
  const marks = computeVector(job, "mark one row of each value", count, test, 1);
  job.freeSince(mark, blocksOfVectors([marks]));
  return leaf(storedOf("bool", count, { payload: [marks] }));
}

/** The counts, or else a value that is present `once` for each distinct one, for a table to count. */
export async function countDistinct(
  job: Job,
  { rows, slots, keys, codes }: Groups,
  arg: Expr,
): Promise<{ counts: Stored } | { once: Expr }> {
  const [code] = await keyCodes(job, rows, [{ expr: arg }]), { type } = arg;
  const pairs = { rows, keys: [...keys, arg], codes: [...codes, code] };
  if (tupleCount(pairs.codes) <= FEW_PAIRS) {
    return { counts: await countInTable(job, pairs, slots) };
  }
  const branches = [{ test: oneRowOfEach(job, pairs), value: arg }];
  return { once: { kind: "case", type, branches, otherwise: literalExpr(null, type) } };
}
