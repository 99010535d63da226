/**
 * A row of variable lists holds a span: the first of its elements, and their number. A missing row
 * has none. Spans may repeat and come in any order, so steps that move rows move spans alone.
 */

import { CapacityError } from "../../plan/engine.ts";
import { MAX_ROWS } from "../../plan/size.ts";
import type { ListType } from "../../columns/types.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import { prefixSums } from "../primitives/scan.ts";
import { asWords, type Job } from "../runtime/job.ts";
import {
  allocateVector,
  keepingVector,
  NO_ROW,
  regionsOf,
  type Vector,
} from "../storage/vector.ts";
import { type Stored, storedOf } from "../storage/stored.ts";

/** Spans that follow one another and cover all their elements, each with its number of rows. */
const packed = new WeakMap<Vector, number>();
/** Items this close together search the same few rows for their owners. */
const STRIDE = 256;

export function isPacked({ payload: [spans], offset, length }: Stored): boolean {
  return offset === 0 && packed.get(spans) === length;
}

/** The elements of lists of either kind. */
export function elementsOf(lists: Stored): Stored {
  return lists.elements ?? lists.children[0];
}

/** This row's span, for lists of either kind. */
export function spanOf(pass: RowPass, lists: Stored): { start: string; size: string } {
  const { size } = lists.type as ListType, { selectors, payload } = lists;
  if (size === undefined) {
    return { start: `${pass.read(payload[0])}.x`, size: `${pass.read(payload[0])}.y` };
  }
  const each = pass.param(size);
  const own = selectors ? pass.let(`select(0u, ${each}, ${pass.read(selectors)} != 0u)`) : each;
  return { start: pass.let(`row * ${each}`), size: own };
}

/** Lists of all `elements` in order, given `count + 1` offsets from 0. */
export function listsOfOffsets(
  job: Job,
  count: number,
  offsets: Vector,
  elements: Stored,
  selectors?: Vector,
): Stored {
  const spans = computeVector(job, "make the spans of lists", count, (pass) => {
    const start = pass.let(pass.readAt(offsets, "row"));
    return `vec2u(${start}, ${pass.readAt(offsets, "row + 1u")} - ${start})`;
  }, 8);
  packed.set(spans, count);
  return storedOf({ list: elements.type }, count, { payload: [spans], selectors, elements });
}

/** `count` runs of items, end to end. */
export interface Runs {
  readonly count: number;
  /** Where each starts, and then the total. */
  readonly offsets: Vector;
  readonly total: number;
}

/** Runs of the sizes that `sizeOf` gives. With `most`, a total that is too large is `Infinity`. */
export async function runsOf(
  job: Job,
  count: number,
  sizeOf: (pass: RowPass) => string,
  most = Infinity,
): Promise<Runs> {
  const offsets = allocateVector(job, count + 1), sizes = new RowPass(job, "measure lists", count);
  sizes.write(offsets, sizeOf(sizes));
  runPass(sizes);
  prefixSums(job, offsets, count + 1);
  // No one size can take a sum past the top bit and back to 0.
  const flag = job.zeroed(4), pass = new RowPass(job, "check the size of lists", count + 1);
  const over = `${pass.read(offsets)} > ${MAX_ROWS}u`;
  pass.do(`if (${over}) { atomicStore(&${pass.array(flag, "atomic")}[0], 1u); }`);
  runPass(pass);
  const read = await job.read([[flag], regionsOf(offsets, count, count + 1)]);
  const [[tooMany], [total]] = read.map(asWords);
  if (tooMany === 0) return { count, offsets, total };
  if (most < Infinity) return { count, offsets, total: Infinity };
  throw new CapacityError(
    `Cannot hold over ${MAX_ROWS.toLocaleString("en-US")} elements of lists in one step on the GPU`,
  );
}

/** The last run from `first` to `last` that starts at or before `item`. */
function searchRuns(
  pass: RowPass,
  { offsets }: Runs,
  item: string,
  first: string,
  last: string,
): string {
  const at = pass.name("at");
  pass.do(`var ${at} = ${first};`);
  pass.do(`for (var left = ${last} - ${at} + 1u; left > 1u; left -= left >> 1u) {
    let middle = ${at} + (left >> 1u);
    ${at} = select(${at}, middle, ${pass.readAt(offsets, "middle")} <= ${item});
  }`);
  return at;
}

/** The run of each item. Threads take items, so one long run holds up none of them. */
export function ownersOf(job: Job, runs: Runs): Vector {
  const { count, total } = runs;
  return keepingVector(job, () => {
    const marks = computeVector(
      job,
      "find the lists of some elements",
      Math.ceil(total / STRIDE) + 1,
      (pass) => {
        return searchRuns(pass, runs, `row * ${STRIDE}u`, "0u", pass.param(Math.max(count - 1, 0)));
      },
    );
    return computeVector(job, "find the list of each element", total, (pass) => {
      const [first, last] = [0, 1].map((i) => pass.readAt(marks, `row / ${STRIDE}u + ${i}u`));
      return searchRuns(pass, runs, "row", first, last);
    });
  });
}

/** For each item of `runs`, the element at its place in its row's list, or `NO_ROW` past the end. */
export function elementsAt(job: Job, lists: Stored, runs: Runs, owners: Vector): Vector {
  const spans = lists.payload[0] ??
    computeVector(job, "make the spans of lists", lists.length, (pass) => {
      const { start, size } = spanOf(pass, lists);
      return `vec2u(${start}, ${size})`;
    }, 8);
  return computeVector(job, "list the elements to gather", runs.total, (pass) => {
    const owner = pass.read(owners), span = pass.let(pass.readAt(spans, owner));
    const place = pass.let(`row - ${pass.readAt(runs.offsets, owner)}`);
    return `select(${NO_ROW}, ${span}.x + ${place}, ${place} < ${span}.y)`;
  });
}
