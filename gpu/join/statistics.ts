import { isFloat, isScalar } from "../../columns/types.ts";
import type { ColumnStatistics } from "../../plan/engine.ts";
import { BoundsFinder } from "../expressions/bounds.ts";
import { loadValue } from "../expressions/load.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import { aligned } from "../primitives/gather.ts";
import { measureColumns } from "../primitives/measure.ts";
import { asWords, type Job } from "../runtime/job.ts";
import type { Region } from "../runtime/memory.ts";
import type { IntegerBounds } from "../storage/statistics.ts";
import { leaf, type Stored } from "../storage/stored.ts";

/** A column is checked for repeats in a bitmap of its range, if that takes no more bits a row. */
const MOST_BITS = 64;

function isWhole({ type }: Stored): boolean {
  return isScalar(type) && !isFloat(type) && type !== "string";
}

/** A word that is set if a value repeats. */
function findRepeats(job: Job, column: Stored, { min, max }: IntegerBounds): Region {
  const repeats = job.zeroed(4), mark = job.mark();
  const pass = new RowPass(job, "look for repeats", column.length);
  const bits = pass.array(job.zeroed(4 + Number(max - min) / 8), "atomic");
  const flag = `&${pass.array(repeats, "atomic")}[0]`;
  const [low] = loadValue(pass, aligned(job, column)).words;
  const at = pass.let(`${low} - ${pass.wideParam(min)[0]}`), bit = `(1u << (${at} & 31u))`;
  pass.skipIf(`atomicLoad(${flag}) != 0u`);
  pass.do(
    `if ((atomicOr(&${bits}[${at} >> 5u], ${bit}) & ${bit}) != 0u) { atomicStore(${flag}, 1u); }`,
  );
  runPass(pass);
  job.freeSince(mark);
  return repeats;
}

/** What the planner asks about resident columns. Those marked in `keys` are checked for repeats. */
export async function statisticsOf(
  job: Job,
  columns: readonly Stored[],
  keys: readonly boolean[],
): Promise<ColumnStatistics[]> {
  const unmeasured = columns.filter((one) => isWhole(one) && !one.statistics.get("")?.measured);
  for (const [length, alike] of Map.groupBy(unmeasured, ({ length }) => length)) {
    await measureColumns(job, length, alike.map((column) => leaf(aligned(job, column))));
  }
  const checks = new Map<number, Region>(), finder = new BoundsFinder();
  const found = columns.map((column, i): ColumnStatistics => {
    const { length, type } = column, unique = keys[i] ? false : undefined;
    if (!isScalar(type) || isFloat(type)) return { distinct: length, unique };
    const bounds = finder.ofInteger(leaf(column)), range = Number(bounds.max - bounds.min) + 1;
    const distinct = Math.min(length, range);
    if (!isWhole(column)) return { distinct, unique };
    const most = Math.min(
      MOST_BITS * length + 1024,
      2 ** 32,
      8 * job.capabilities.bindingBytes - 256,
    );
    if (keys[i] && !column.selectors && range >= length && range <= most) {
      checks.set(i, findRepeats(job, column, bounds));
    }
    return { distinct, min: Number(bounds.min), max: Number(bounds.max), unique };
  });
  if (checks.size === 0) return found;
  const flags = await job.read(Array.from(checks.values(), (region) => [region]));
  [...checks.keys()].forEach((i, at) => found[i] = { ...found[i], unique: !asWords(flags[at])[0] });
  return found;
}
