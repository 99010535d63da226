import type { WindowExpr } from "../../plan/expr.ts";
import { loadValue } from "../expressions/load.ts";
import { storeValue } from "../expressions/store.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import { keyCodes } from "../primitives/key_codes.ts";
import { packCodes } from "../primitives/sort.ts";
import { blocksOfPlanes } from "../storage/plane.ts";
import { leaf, type Stored } from "../storage/stored.ts";
import type { Partition } from "./partition.ts";

const FAN_IN = 8;

/**
 * Cumulative and rolling extremes, as least codes. Each pass joins eight windows of the last, which
 * may overlap, so eleven passes cover any frame.
 */
export async function runningExtreme(
  partition: Partition,
  expr: WindowExpr,
  column: Stored,
): Promise<Stored> {
  const { job, count } = partition, size = Math.min(expr.size ?? count, count);
  const keys = [{ expr: leaf(column), descending: expr.op.endsWith("Max") }];
  const [code] = await keyCodes(job, { count, filters: [] }, keys), mark = job.mark();
  let { words } = packCodes(job, count, keys, [code]);
  for (let covered = 1; covered < size; covered *= FAN_IN) {
    const pass = new RowPass(job, "widen windows of extremes", count);
    const at = (row: string): string =>
      `vec3u(${[0, 1, 2].map((i) => words[i] ? pass.readAt(words[i], row) : "0u").join(", ")})`;
    const reach = pass.let(`min(${pass.param(size - covered)}, row - ${partition.start(pass)})`);
    pass.do(`var best = ${at("row")};
  var back = 0u;
  for (var i = 1u; i < ${FAN_IN}u && back < ${reach}; i++) {
    back = min(back + ${pass.param(covered)}, ${reach});
    let other = ${at("row - back")};
    best = select(best, other, select(other.z < best.z, u64_lt(other.xy, best.xy), other.z == best.z));
  }`);
    words = words.map((_, i) => pass.emit(`best[${i}]`));
    runPass(pass);
    job.freeSince(mark, blocksOfPlanes(words));
  }

  const pass = new RowPass(job, "decode extremes", count);
  const best = code.decode(pass, words.map((word) => pass.read(word)));
  const present = expr.size === undefined ? loadValue(pass, column).present : best.present;
  const result = storeValue(pass, column.type, { ...best, present }, {
    dictionary: column.dictionary,
  });
  runPass(pass);
  return result;
}
