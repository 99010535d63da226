/**
 * Cumulative and rolling sums, as differences of exact prefix sums. Those are made a limb at a time
 * with the plain 32-bit scan: where a limb's prefix sum wraps, a carry goes into the next limb.
 */

import type { WindowExpr } from "../../plan/expr.ts";
import { isNarrow } from "../aggregate/table.ts";
import { isAdded, type Scale, scaleOf, type Term, termOf } from "../aggregate/terms.ts";
import { exponentOf, meanValue, reference, sumValue, totalBounds } from "../aggregate/totals.ts";
import { loadValue } from "../expressions/load.ts";
import { storeValue } from "../expressions/store.ts";
import { wordsOf } from "../expressions/value.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import { boundsFor } from "../primitives/measure.ts";
import { prefixSums } from "../primitives/scan.ts";
import { allocateVector, blocksOfVectors, keepingVector, type Vector } from "../storage/vector.ts";
import { leaf, type Stored } from "../storage/stored.ts";
import { type Frame, sizesOf } from "./frames.ts";

/** The sums of what `pass` gives as `value` before each row, and before the end. */
function prefixOf(pass: RowPass, value: string): Vector {
  const sums = allocateVector(pass.job, pass.rows + 1);
  pass.write(sums, value);
  runPass(pass);
  prefixSums(pass.job, sums, pass.rows + 1);
  return sums;
}

/** The prefix sums before and after a row's frame. */
function ends(pass: RowPass, frame: Frame, sums: Vector): string[] {
  return frame.range(pass).map((row) => pass.let(pass.readAt(sums, row)));
}

/** For each row, how many rows of its frame pass `test`. */
function countInFrame(frame: Frame, test: (pass: RowPass) => string): Vector {
  const { job, count } = frame.partition;
  return keepingVector(job, () => {
    const marking = new RowPass(job, "mark rows to count", count);
    const sums = prefixOf(marking, `u32(${test(marking)})`);
    return computeVector(job, "count rows in each window", count, (pass) => {
      const [before, after] = ends(pass, frame, sums);
      return `${after} - ${before}`;
    });
  });
}

function countPresent(frame: Frame, column: Stored): Vector {
  return column.selectors
    ? countInFrame(frame, (pass) => loadValue(pass, column).present)
    : sizesOf(frame);
}

/** A row's value, or its square under a scale of two factors. */
function termAt(pass: RowPass, scale: Scale, column: Stored): Term & { present: string } {
  const value = loadValue(pass, column);
  const factors = scale.factors.map(() => ({ type: column.type, value }));
  return { ...termOf(pass, scale, factors), present: value.present };
}

function sumInFrame(frame: Frame, scale: Scale, column: Stored): Vector[] {
  const { job, count } = frame.partition, limbs: Vector[] = [], mark = job.mark();
  // Bit 0 is the prefix sum's carry, and bit 1 the difference's borrow.
  let carries: Vector | undefined;
  for (let limb = 0; limb < scale.limbs; limb++) {
    const adding = new RowPass(job, "take a limb of each value", count);
    const term = termAt(adding, scale, column), added = adding.let(isAdded(term, term.present));
    const index = adding.let(`${adding.param(limb)} - ${term.position}`);
    const digit = term.digits.map((word, i) =>
      `select(0u, ${word}, ${added} & (${index} == ${i}u))`
    );
    const negative = adding.let(`u32(${added} & ${term.negative})`);
    // A negative term is its complement plus one, which enters as the first carry.
    const carry = carries ? `(${adding.read(carries)} & 1u)` : negative;
    const word = adding.let(`((${digit.join(" | ")}) ^ (0u - ${negative})) + ${carry}`);
    const wrapped = adding.emit(`u32(${word} < ${carry})`, 1), sums = prefixOf(adding, word);

    const pass = new RowPass(job, "subtract prefix sums", count);
    const [before, after] = ends(pass, frame, sums);
    const borrow = carries ? `(${pass.read(carries)} >> 1u)` : "0u";
    const wraps = `${pass.readAt(sums, "row + 1u")} < ${pass.readAt(sums, "row")}`;
    const carried = `${pass.read(wrapped)} | u32(${wraps})`;
    const borrowed = `u32((${after} < ${before}) | (${after} - ${before} < ${borrow}))`;
    limbs.push(pass.emit(`${after} - ${before} - ${borrow}`));
    carries = pass.emit(`${carried} | (${borrowed} << 1u)`, 1);
    runPass(pass);
    job.freeSince(mark, blocksOfVectors([...limbs, carries]));
  }
  return limbs;
}

/** Defines `limb_at` over this row of `limbs`. */
function loadLimbs(pass: RowPass, limbs: readonly Vector[]): void {
  pass.declarations.push(
    `var<private> limbs: array<u32, ${limbs.length}>;`,
    "fn limb_at(i: u32) -> u32 { return limbs[i]; }",
  );
  limbs.forEach((limb, i) => pass.do(`limbs[${i}] = ${pass.read(limb)};`));
}

export async function runningSum(frame: Frame, expr: WindowExpr, column: Stored): Promise<Stored> {
  const { job, count } = frame.partition;
  const given = await boundsFor(
    job,
    { count, filters: [] },
    [leaf(column)],
    (b) => isNarrow(b, count),
  );
  const scale = scaleOf(given, frame.size), limbs = sumInFrame(frame, scale, column);
  const infinities = (scale.special ? [1, 2] : []).map((bit) =>
    countInFrame(frame, (pass) => {
      const { present, special } = termAt(pass, scale, column);
      return `${present} & ((${special} & ${bit}u) != 0u)`;
    })
  );
  const counts = expr.op === "cumSum" ? undefined : countPresent(frame, column);

  const pass = new RowPass(job, "round each window's sum", count);
  loadLimbs(pass, limbs);
  const bits = infinities.map((vector, i) => `select(0u, ${i + 1}u, ${pass.read(vector)} != 0u)`);
  const total = {
    scale,
    first: "0u",
    special: scale.special ? pass.let(bits.join(" | ")) : undefined,
  };
  const isMean = expr.op === "rollingMean";
  const value = isMean ? meanValue(pass, total, pass.read(counts!)) : sumValue(
    pass,
    expr,
    total,
    counts ? `(${pass.read(counts)} != 0u)` : loadValue(pass, column).present,
  );
  // A mean has lower bits than its sum, and a later sum would drop what the bounds leave out.
  const bounds = isMean ? undefined : totalBounds(scale, expr.type);
  const result = storeValue(pass, expr.type, value, { bounds });
  runPass(pass);
  return result;
}

/** From the exact sums of each frame's values and of their squares. */
export async function rollingDeviation(
  frame: Frame,
  _: WindowExpr,
  column: Stored,
): Promise<Stored> {
  const { job, count } = frame.partition;
  const [bounds] = await boundsFor(job, { count, filters: [] }, [leaf(column)], () => false);
  const scales = [[bounds], [bounds, bounds]].map((factors) => scaleOf(factors, frame.size, true));
  const [sums, squares] = scales.map((scale) => sumInFrame(frame, scale, column));
  const counts = countPresent(frame, column);
  const specials = scales[0].special && countInFrame(frame, (pass) => {
    const { present, special } = termAt(pass, scales[0], column);
    return `${present} & (${special} != 0u)`;
  });

  const pass = new RowPass(job, "find each window's deviation", count), n = pass.read(counts);
  loadLimbs(pass, [...sums, ...squares]);
  const x = { scale: scales[0], first: "0u" }, xx = { scale: scales[1], first: `${sums.length}u` };
  const finite = pass.let(
    `moment_sd_at(max(${n}, 2u), ${reference(pass, x)}, ${reference(pass, xx)}, ${
      exponentOf(pass, x)
    })`,
  );
  const bits = specials ? `select(${finite}, F64_NAN, ${pass.read(specials)} != 0u)` : finite;
  const value = { present: pass.let(`${n} > 1u`), words: wordsOf(pass, "f64", bits) };
  const result = storeValue(pass, "f64", value);
  runPass(pass);
  return result;
}
