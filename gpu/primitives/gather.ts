import { isUnion } from "../../columns/types.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import type { Job } from "../runtime/job.ts";
import {
  allocateVector,
  allocateVectors,
  NO_ROW,
  regrouped,
  type Vector,
  whole,
} from "../storage/vector.ts";
import {
  inheritedStatistics,
  rowsPerRow,
  type Stored,
  storedOf,
  vectorsOf,
} from "../storage/stored.ts";
import { packSelectors } from "./bitmaps.ts";

const CACHED_BYTES = 2 ** 24;

/** Which row of a source each of `count` new rows takes. */
export interface Picks {
  readonly count: number;
  readonly index: (pass: RowPass) => string;
  /** Whether some may be `NO_ROW`, which gives a missing value. */
  readonly gaps?: boolean;
  /** The numbers themselves, if they are stored. */
  readonly indices?: Vector;
}

export function picksOf(indices: Vector, count: number, gaps = false): Picks {
  return { count, index: (pass) => pass.read(indices), gaps, indices };
}

/** Rows `first`, `first + step`… */
export function everyNth(count: number, first: number, step = 1): Picks {
  return { count, index: (pass) => `${pass.param(first)} + ${pass.param(step)} * row` };
}

function gatherInto(job: Job, target: Vector, source: Vector, offset: number, picks: Picks): void {
  source.chunks.forEach((chunk, i) => {
    const pass = new RowPass(job, "gather", picks.count), index = pass.let(picks.index(pass));
    const at = pass.let(`${index} + ${pass.param(offset - (i === 0 ? 0 : i * source.chunkRows))}`);
    pass.skipIf(`(${index} == ${NO_ROW}) | (${at} >= ${pass.param(chunk.bytes / source.width)})`);
    pass.write(target, pass.let(pass.readAt(source, at, chunk)), i > 0);
    runPass(pass);
  });
}

/** The picked rows of a vector, with 0 for a gap. */
export function gatherVector(job: Job, source: Vector, picks: Picks): Vector {
  const target = allocateVector(job, picks.count, source.width);
  gatherInto(job, target, source, 0, picks);
  return target;
}

/** For each of `length` rows that `indices` lists, its position there. The others are arbitrary. */
export function positionsIn(job: Job, indices: Vector, count: number, length = count): Vector {
  const target = allocateVector(job, length), pass = new RowPass(job, "scatter", count);
  pass.skipIf(`${pass.read(indices)} == ${NO_ROW}`);
  pass.do(`${pass.array(whole(target), "write")}[${pass.read(indices)}] = row;`);
  runPass(pass);
  return target;
}

/** Selectors too many for the GPU's cache may still fit it as bits. */
function gathersFasterAsBits({ type, offset, length }: Stored, picks: Picks): boolean {
  return !isUnion(type) && offset === 0 && length >= CACHED_BYTES && picks.count >= length / 4 &&
    length < 2 ** 29;
}

function gatherBits(job: Job, target: Vector, { selectors, length }: Stored, picks: Picks): void {
  const mark = job.mark(), bits = regrouped(packSelectors(job, selectors!, length), 4);
  const pass = new RowPass(job, "gather bits", picks.count), index = pass.let(picks.index(pass));
  pass.skipIf(`${index} == ${NO_ROW}`);
  pass.write(target, `(${pass.readAt(bits, `${index} >> 5u`)} >> (${index} & 31u)) & 1u`);
  runPass(pass);
  job.freeSince(mark);
}

function elementPicks(job: Job, { count, index, gaps }: Picks, size: number): Picks {
  const lists = computeVector(job, "list the rows to gather", count, index);
  const repeated = gatherVector(job, lists, {
    count: count * size,
    index: (pass) => `row / ${pass.param(size)}`,
  });
  return {
    count: count * size,
    gaps,
    index: (pass) => {
      const list = pass.read(repeated), n = pass.param(size);
      return `select(${list} * ${n} + row % ${n}, ${NO_ROW}, ${list} == ${NO_ROW})`;
    },
  };
}

function gatherOwn(job: Job, column: Stored, picks: Picks, children: readonly Stored[]): Stored {
  const sources = vectorsOf(column), widths = sources.map(({ width }) => width);
  const marksGaps = picks.gaps && !column.selectors;
  const vectors = allocateVectors(job, picks.count, marksGaps ? [...widths, 1] : widths);
  sources.forEach((source, i) => {
    if (source === column.selectors && gathersFasterAsBits(column, picks)) {
      gatherBits(job, vectors[i], column, picks);
    } else {
      gatherInto(job, vectors[i], source, column.offset, picks);
    }
  });
  if (marksGaps) {
    const pass = new RowPass(job, "mark gaps as missing", picks.count);
    pass.write(vectors.at(-1)!, `u32(${pass.let(picks.index(pass))} != ${NO_ROW})`);
    runPass(pass);
  }
  return storedOf(column.type, picks.count, {
    ...column,
    payload: vectors.slice(0, column.payload.length),
    selectors: vectors[column.payload.length],
    children,
    statistics: inheritedStatistics(column),
  });
}

/** The picked rows of any column or view. */
export function gatherColumn(job: Job, column: Stored, picks: Picks): Stored {
  const size = rowsPerRow(column.type);
  const childPicks = size === 1 ? picks : elementPicks(job, picks, size);
  const children = column.children.map((child) => gatherColumn(job, child, childPicks));
  return gatherOwn(job, column, picks, children);
}

/** The same rows in new storage at offset 0; with `onlyViews`, only the parts that are not there. */
export function copyColumn(job: Job, column: Stored, onlyViews = false): Stored {
  const children = column.children.map((child) => copyColumn(job, child, onlyViews));
  if (onlyViews && column.offset === 0) {
    return children.length === 0 ? column : { ...column, children };
  }
  const copy = gatherOwn(job, column, everyNth(column.length, 0), children);
  return { ...copy, statistics: column.statistics };
}

/** A column that passes can read. */
export function aligned(job: Job, column: Stored): Stored {
  return copyColumn(job, column, true);
}
