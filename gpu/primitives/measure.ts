import { isFloat, isScalar } from "../../columns/types.ts";
import { type Expr, operandsOf } from "../../plan/expr.ts";
import { BoundsFinder, statisticsPath } from "../expressions/bounds.ts";
import { Evaluator } from "../expressions/evaluator.ts";
import { isGathered } from "../expressions/gathered.ts";
import { bitsOf, widened } from "../expressions/value.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import { readExact } from "../runtime/guards.ts";
import type { Job } from "../runtime/job.ts";
import type { Bounds, FloatBounds, IntegerBounds } from "../storage/statistics.ts";
import { boundsOfType } from "../storage/statistics.ts";
import { blocksOf, leaf } from "../storage/stored.ts";

/** Rows before and after filters, as far as a measurement needs them. */
export interface Filtered {
  readonly count: number;
  readonly filters: readonly Expr[];
}

const BATCH = 8;
/** Keeps exponents positive, so that 0 can mean that no value was seen. */
const BIAS = 2048;

// Each gives five words, of which a pass keeps the greatest.
const MEASURES = /* wgsl */ `
fn measure_integer(a: vec2u) -> array<u32, 5> {
  return array(a.y, ~a.y, a.x, ~a.x, 1u);
}

fn measure_float(a: vec2u) -> array<u32, 5> {
  let parts = f64_parts(a);
  let zeros = select(countTrailingZeros(a.x), 32u + countTrailingZeros(parts.mantissa.y), a.x == 0u);
  let exponent = u32(parts.exponent + ${BIAS});
  let high = exponent + 64u - u64_leading_zeros(parts.mantissa);
  let counts = f64_is_finite(a) & !f64_is_zero(a);
  let sizes = select(vec4u(), vec4u(high, ~high, ~(exponent + zeros), u32(parts.negative)), counts);
  return array(sizes.x, sizes.y, sizes.z, sizes.w, u32(!f64_is_finite(a)));
}`;

/**
 * Moves a type's least value near 0, and 0 to the middle of a low word. Extremes are kept word by
 * word, which is exact when the high words are equal, and otherwise still safe.
 */
function shiftOf({ type }: Expr): bigint {
  return type === "u64" ? 0n : 2n ** 63n + (type === "u32" ? 0n : 2n ** 31n);
}

function integerBounds(expr: Expr, [high, notHigh, low, notLow, seen]: Uint32Array): IntegerBounds {
  const own = boundsOfType(expr.type) as IntegerBounds, shift = shiftOf(expr);
  if (!seen) return { min: 0n, max: 0n, measured: true };
  const min = (BigInt(~notHigh >>> 0) << 32n) + BigInt(~notLow >>> 0) - shift;
  const max = (BigInt(high) << 32n) + BigInt(low) - shift;
  // The shift wraps the very greatest values round to the least.
  if (~notHigh === 0 && shift > 0n) return { ...own, measured: true };
  return { min: min > own.min ? min : own.min, max: max < own.max ? max : own.max, measured: true };
}

function floatBounds([high, notHigh, notLow, negative, special]: Uint32Array): FloatBounds {
  const flags = { negative: negative !== 0, special: special !== 0, measured: true };
  if (high === 0) return { low: 0, least: 0, high: 0, ...flags };
  return { low: ~notLow - BIAS, least: ~notHigh - BIAS - 1, high: high - BIAS, ...flags };
}

/** Finds the bounds of scalar expressions, with one readback. Each set of them takes a pass, which a
 * kept program repeats, unless it is needed only `once`. */
async function measure(
  job: Job,
  sets: readonly (readonly [Filtered, Expr[]])[],
  once = false,
): Promise<Bounds[]> {
  const exprs = sets.flatMap(([, some]) => some), results = job.zeroed(20 * exprs.length);
  let first = 0;
  for (const [rows, some] of sets) {
    const words = 5 * some.length;
    const pass = new RowPass(job, "measure ranges", rows.count);
    const evaluator = new Evaluator(pass, rows.filters);
    pass.reduces();
    some.forEach((expr, i) => {
      const value = evaluator.use(expr), bits = bitsOf(value);
      const found = pass.let(
        isFloat(expr.type)
          ? `measure_float(${expr.type === "f32" ? `f64_from_f32(${bits})` : bits})`
          : `measure_integer(u64_add(${bitsOf({ words: widened(expr.type, value) })}, ` +
            `${bitsOf({ words: pass.wideParam(shiftOf(expr)) })}))`,
      );
      for (let j = 0; j < 5; j++) {
        const most = `most${5 * i + j}`;
        pass.declarations.push(`var<private> ${most}: u32;`);
        pass.do(`${most} = max(${most}, select(0u, ${found}[${j}], ${value.present}));`);
        pass.epilogue.push(`atomicMax(&merged[${5 * i + j}], ${most});`);
      }
    });
    pass.declarations.push(MEASURES, `var<workgroup> merged: array<atomic<u32>, ${words}>;`);
    const total = `${pass.array(results, "atomic")}[${pass.param(5 * first)} + lane]`;
    pass.epilogue.push(
      "workgroupBarrier();",
      `if (lane < ${words}u) { atomicMax(&${total}, atomicLoad(&merged[lane])); }`,
    );
    runPass(pass);
    first += some.length;
  }
  const words = await (once ? job.readWords(results) : readExact(job, results));
  return exprs.map((expr, i) => {
    const own = words.subarray(5 * i, 5 * i + 5);
    return isFloat(expr.type) ? floatBounds(own) : integerBounds(expr, own);
  });
}

function isMeasurable({ type }: Expr): boolean {
  return isScalar(type) && type !== "string" && type !== "bool";
}

/**
 * Measures the columns that `exprs` read, if that has not been done, and keeps the result. Each has a
 * pass of its own, whose shader serves every column like it.
 */
export async function measureColumns(
  job: Job,
  count: number,
  exprs: readonly Expr[],
): Promise<void> {
  const rowsOf = new Map<Expr, number>(), nodes = new Set(exprs);
  for (const node of nodes) {
    if (isGathered(node)) rowsOf.set(leaf(node.source), node.source.length);
    else {
      rowsOf.set(node, count);
      for (const operand of operandsOf(node)) nodes.add(operand);
    }
  }
  const unknown = [...rowsOf.keys()].filter((node) => {
    const kept = isMeasurable(node) ? statisticsPath(node) : undefined;
    return kept && !kept.column.stored.statistics.get(kept.path)?.measured;
  });
  if (unknown.length === 0) return;
  const bounds = await measure(
    job,
    unknown.map((node) => [{ count: rowsOf.get(node)!, filters: [] }, [node]]),
    !blocksOf(unknown.map((node) => statisticsPath(node)!.column.stored)).every((block) =>
      job.recording?.blocks.includes(block)
    ),
  );
  unknown.forEach((node, i) => {
    const { column, path } = statisticsPath(node)!;
    column.stored.statistics.set(path, bounds[i]);
  });
}

/**
 * Bounds for scalar expressions, found as cheaply as satisfies `enough`: from what is known, after
 * measuring their columns, or by measuring the expressions themselves.
 */
export async function boundsFor(
  job: Job,
  rows: Filtered,
  exprs: readonly Expr[],
  enough: (bounds: Bounds, index: number) => boolean,
): Promise<Bounds[]> {
  let bounds: Bounds[] = [];
  const undecided = (): Expr[] => {
    const finder = new BoundsFinder();
    bounds = exprs.map((expr) => finder.of(expr));
    return exprs.filter((expr, i) =>
      isMeasurable(expr) && !bounds[i].measured && !enough(bounds[i], i)
    );
  };
  let open = undecided();
  if (open.length === 0) return bounds;
  await measureColumns(job, rows.count, open);
  open = undecided();
  if (open.length === 0) return bounds;
  const sets = Map.groupBy(open, (_, i) => Math.floor(i / BATCH)).values();
  const measured = await measure(job, Array.from(sets, (some) => [rows, some]));
  return exprs.map((expr, i) => measured[open.indexOf(expr)] ?? bounds[i]);
}
