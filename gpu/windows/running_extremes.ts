import type { WindowExpr } from "../../plan/expr.ts";
import { loadValue } from "../expressions/load.ts";
import { storeValue } from "../expressions/store.ts";
import { allOf } from "../expressions/value.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import { keyCodes } from "../primitives/key_codes.ts";
import { boundsFor } from "../primitives/measure.ts";
import { packCodes } from "../primitives/sort.ts";
import { blocksOfVectors, type Vector } from "../storage/vector.ts";
import type { IntegerBounds } from "../storage/statistics.ts";
import { leaf, type Stored, storedOf } from "../storage/stored.ts";
import { type Frame, sizesOf } from "./frames.ts";

const FAN_IN = 8;

/**
 * Defines `best`, the least code of up to eight windows of `covered` rows. The first ends at row `last`,
 * and the others up to `reach` rows before it. They may overlap.
 */
function joinWindows(
  pass: RowPass,
  words: readonly Vector[],
  covered: number,
  last: string,
  reach: string,
): void {
  const at = (row: string): string =>
    `vec3u(${[0, 1, 2].map((i) => words[i] ? pass.readAt(words[i], row) : "0u").join(", ")})`;
  pass.do(`var best = ${at(last)};
  var back = 0u;
  for (var i = 1u; i < ${FAN_IN}u && back < ${reach}; i++) {
    back = min(back + ${pass.param(covered)}, ${reach});
    let other = ${at(`${last} - back`)};
    best = select(best, other, select(other.z < best.z, u64_lt(other.xy, best.xy), other.z == best.z));
  }`);
}

/** From the least codes of the `covered` rows up to each, those of up to eight times as many. */
function widened({ partition, size }: Frame, words: readonly Vector[], covered: number): Vector[] {
  const pass = new RowPass(partition.job, "widen windows of extremes", partition.count);
  const reach = pass.let(`min(${pass.param(size - covered)}, row - ${partition.start(pass)})`);
  joinWindows(pass, words, covered, "row", reach);
  const wider = words.map((_, i) => pass.emit(`best[${i}]`));
  runPass(pass);
  return wider;
}

/** `found`, but for each frame of at least `covered` rows, the least of the windows at its end. */
function narrowed(
  frame: Frame,
  words: readonly Vector[],
  covered: number,
  found: readonly Vector[],
): Vector[] {
  const { job, count } = frame.partition, pass = new RowPass(job, "cover each window", count);
  const [first, end] = frame.range(pass), least = pass.param(covered);
  const isLong = pass.let(`${end} - ${first} >= ${least}`);
  const reach = pass.let(`select(0u, ${end} - ${first} - ${least}, ${isLong})`);
  joinWindows(pass, words, covered, pass.let(`${end} - 1u`), reach);
  const better = found.map((word, i) =>
    pass.emit(`select(${pass.read(word)}, best[${i}], ${isLong})`)
  );
  runPass(pass);
  return better;
}

async function longestOf(frame: Frame): Promise<number> {
  const { job, count } = frame.partition;
  if (frame.size < count || frame.trails) return frame.size;
  const column = leaf(storedOf("u32", count, { payload: [sizesOf(frame)] }));
  const [bounds] = await boundsFor(job, { count, filters: [] }, [column], () => false);
  return Math.min(count, Number((bounds as IntegerBounds).max));
}

/** Cumulative and rolling extremes, as least codes. Eleven rounds of passes cover any frame. */
export async function runningExtreme(
  frame: Frame,
  expr: WindowExpr,
  column: Stored,
): Promise<Stored> {
  const { job, count } = frame.partition, longest = await longestOf(frame);
  const keys = [{ expr: leaf(column), descending: expr.op.endsWith("Max") }];
  const [code] = await keyCodes(job, { count, filters: [] }, keys), mark = job.mark();
  let { words } = packCodes(job, { count, filters: [] }, keys, [code]), found = words;
  for (let covered = 1; covered < Math.max(longest, frame.trails ? 1 : 2); covered *= FAN_IN) {
    if (frame.trails) {
      found = words = widened(frame, words, covered);
    } else {
      found = narrowed(frame, words, covered, found);
      if (covered * FAN_IN < longest) words = widened(frame, words, covered);
    }
    job.freeSince(mark, blocksOfVectors([...words, ...found]));
  }

  const pass = new RowPass(job, "decode extremes", count);
  const best = code.decode(pass, found.map((word) => pass.read(word)));
  const present = expr.op.startsWith("cum")
    ? loadValue(pass, column).present
    : allOf(best.present, frame.trails ? "true" : `(${frame.range(pass).join(" < ")})`);
  const result = storeValue(pass, column.type, { ...best, present }, {
    dictionary: column.dictionary,
  });
  runPass(pass);
  return result;
}
