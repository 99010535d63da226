import { bytesOf } from "../../columns/column_data.ts";
import { CapacityError } from "../../plan/engine.ts";
import type { Job } from "../runtime/job.ts";
import { type Region, roundUp } from "../runtime/memory.ts";
import type { Binding } from "../runtime/recorder.ts";
import {
  powerOfTwoBelow,
  regionsOf,
  ROW_ALIGNMENT,
  type Vector,
  type Width,
} from "../storage/vector.ts";
import { renderReducingShader } from "../wgsl/reducing_shader.ts";
import { paramName, renderRowShader, ROW_THREADS } from "../wgsl/row_shader.ts";
import { renderWideShader } from "../wgsl/wide_shader.ts";
import { type Output, packingOf, RowPass } from "./row_pass.ts";

export interface PassOptions {
  /** The rows to run; by default, all. */
  readonly from?: number;
  readonly to?: number;
}

const WIDE_ROWS = 2 ** 22, SOFTWARE_WIDE_ROWS = 2 ** 16, WIDE_LINES = 100;
/** Enough to fill a large GPU several times over; more only add merging. */
const MOST_REDUCING_GROUPS = 528;
/** Turns of a reducing thread's loop. A software adapter cuts long loops short, without a word. */
const SOFTWARE_TURNS = 16;
/** Few rows are spread over many workgroups, since each turn waits for memory. */
const LEAST_TURNS = 2;
/** A body this long is worth one short pass. Floats made of integers cost more. */
const LINES_OF_WORK = 64;
const BUNDLE_BYTES = 64 * 2 ** 20;

/** Workgroup memory limits how many reducing workgroups run at once, so each is made large. */
export function reducingThreads({ capabilities }: Job): number {
  return capabilities.software ? 256 : Math.min(1024, capabilities.workgroupThreads);
}

function isLong({ job, rows }: RowPass): boolean {
  return rows >= (job.capabilities.software ? SOFTWARE_WIDE_ROWS : WIDE_ROWS);
}

/** Whether a pass waits for memory long enough to repay the compiling of wide loads. */
function isWide(pass: RowPass): boolean {
  return isLong(pass) && pass.body.length <= WIDE_LINES;
}

function groupsFor(pass: RowPass, rows: number): number {
  const { job, test } = pass;
  if (!test) return Math.ceil(rows / ROW_THREADS / (isWide(pass) ? 4 : 1));
  const turns = rows / 4 / reducingThreads(job);
  if (job.capabilities.software) return Math.min(Math.ceil(turns / SOFTWARE_TURNS), 65_535);
  return Math.min(Math.ceil(turns / LEAST_TURNS), MOST_REDUCING_GROUPS);
}

/** A vector that holds, for each of `rows` rows, the expression that `describe` gives. */
export function computeVector(
  job: Job,
  label: string,
  rows: number,
  describe: (pass: RowPass) => string,
  width: Width = 4,
): Vector {
  const pass = new RowPass(job, label, rows);
  const vector = pass.emit(describe(pass), width);
  runPass(pass);
  return vector;
}

/**
 * Runs a pass chunk by chunk. One with more outputs than bindings runs once for each batch of them,
 * so its body must have no other effect.
 */
export function runPass(pass: RowPass, options: PassOptions = {}): void {
  const { job, inputs, outputs } = pass, { from = 0, to = pass.rows } = options;
  if (from >= to) return;
  const mark = job.mark();
  if (pass.tables.size > 0) bindTables(pass);
  const free = job.capabilities.bindings - pass.arrays.length;
  if (free < Math.min(inputs.size, 1) + Math.min(outputs.length, 1)) {
    throw new CapacityError(
      `Cannot run "${pass.label}": it needs more than the ${job.capabilities.bindings} storage ` +
        `buffers that this GPU allows in a pass`,
    );
  }
  const batch = Math.max(free - inputs.size, free >> 1, 1);
  let done = 0;
  do {
    const some = outputs.slice(done, done += batch);
    runBatch(pass, some, free - some.length, { from, to });
  } while (done < outputs.length);
  job.freeSince(mark);
}

function bindTables(pass: RowPass): void {
  const { job } = pass;
  if (4 * pass.tableWords > job.capabilities.bindingBytes) {
    throw new CapacityError(
      "Cannot run the step on the GPU: its table of distinct text does not fit in one binding",
    );
  }
  const region = job.allocate(4 * pass.tableWords);
  let offset = 0;
  for (const table of pass.tables.keys()) {
    job.runtime.recorder.write({ ...region, offset }, bytesOf(table));
    offset += table.byteLength;
  }
  pass.declarations.push(`fn tables(at: u32) -> u32 { return ${pass.array(region)}[at]; }`);
}

/** The inputs to copy into one buffer when there are only `free` bindings: the narrowest. */
function bundledInputs(vectors: readonly Vector[], free: number): Vector[] {
  if (vectors.length <= free) return [];
  return vectors.toSorted((a, b) => b.width - a.width).slice(free - 1);
}

function runBatch(
  pass: RowPass,
  outputs: readonly Output[],
  free: number,
  { from, to }: Required<PassOptions>,
): void {
  const { job, label, arrays, declarations, body, epilogue, test, skipped } = pass;
  const { bindingBytes, f64, submitWork } = job.capabilities;
  const vectors = [...pass.inputs.keys()], params = [...pass.params];
  const rowWork = Math.ceil((body.length + 1) / (f64 ? LINES_OF_WORK : LINES_OF_WORK / 4));
  let step = Math.max(powerOfTwoBelow(submitWork / rowWork), ROW_ALIGNMENT);
  for (const vector of vectors) step = Math.min(step, vector.chunkRows);
  for (const { vector } of outputs) step = Math.min(step, vector.chunkRows);

  const bundled = new Map<Vector, number>();
  const overflow = bundledInputs(vectors, free);
  let bundle: Region | undefined;
  if (overflow.length > 0) {
    const rowBytes = overflow.reduce((sum, { width }) => sum + width, 0);
    const fitting = powerOfTwoBelow(Math.min(BUNDLE_BYTES, bindingBytes) / rowBytes);
    step = Math.min(step, Math.max(fitting, ROW_ALIGNMENT));
    const rows = Math.min(step, roundUp(to, ROW_ALIGNMENT));
    bundle = job.allocate(rows * rowBytes);
    let words = 0;
    for (const vector of overflow) {
      bundled.set(vector, params.push(words) - 1);
      words += rows * vector.width / 4;
    }
  }

  const packing = (width: Width): string => paramName(params.push(packingOf(width)) - 1);
  const byFours = test !== undefined || isWide(pass);
  const inputs = vectors.map((vector) => ({
    width: vector.width,
    packing: byFours || vector.width === 8 ? undefined : packing(vector.width),
    bundledAt: bundled.has(vector) ? paramName(bundled.get(vector)!) : undefined,
  }));
  const stores = outputs.map((output) => {
    return !byFours && output.width < 4 ? { ...output, packing: packing(output.width) } : output;
  });
  const shared = { params: params.length, arrays, inputs, declarations, body, epilogue };
  const code = test
    ? renderReducingShader({ ...shared, test, threads: reducingThreads(job), long: isLong(pass) })
    : (byFours ? renderWideShader : renderRowShader)({ ...shared, outputs: stores, skipped });

  for (let base = from - from % step; base < to; base += step) {
    const first = Math.max(base, from), end = Math.min(base + step, to);
    const regionOf = (vector: Vector): Region => regionsOf(vector, base, roundUp(end, 4))[0];
    const bindings: Binding[] = arrays.map(({ region, access }) => {
      return { region, writes: access !== "read" };
    });
    for (const { vector } of outputs) bindings.push({ region: regionOf(vector), writes: true });
    for (const vector of vectors) {
      const at = bundled.get(vector);
      if (at === undefined) bindings.push({ region: regionOf(vector), writes: false });
      else job.runtime.recorder.copy(regionOf(vector), bundle!.block.buffer, 4 * params[at]);
    }
    if (bundle) bindings.push({ region: bundle, writes: false });

    const start = first - base & ~3, stop = roundUp(end - base, 4);
    const groups = groupsFor(pass, stop - start);
    params.splice(1, 5, base, first, end - first, start, stop);
    const work = (end - first) * rowWork, { constants } = pass;
    job.dispatch({ label, code, params: [...params], bindings, groups, work, constants });
  }
}
