import type { WindowExpr } from "../../plan/expr.ts";
import { extended, loadValue } from "../expressions/load.ts";
import { allOf, bitsOf } from "../expressions/value.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import type { Vector } from "../storage/vector.ts";
import type { Stored } from "../storage/stored.ts";
import type { Partition } from "./partition.ts";

/** The rows `[first, end)` of its partition that each row's result covers. */
export interface Frame {
  readonly partition: Partition;
  /** No frame has more rows. */
  readonly size: number;
  /** Whether each frame is the `size` rows up to its own, as far as the group has them. */
  readonly trails: boolean;
  range(pass: RowPass): [first: string, end: string];
}

/** Up to `size` rows that end `ahead` rows after each. */
export function frameOfRows(partition: Partition, expr: WindowExpr): Frame {
  const { count } = partition, { size = count, ahead = 0 } = expr;
  const ends = ahead > 0 ? partition.ends() : undefined;
  return {
    partition,
    size: Math.min(size, count),
    trails: !ends,
    range(pass) {
      const back = `min(${pass.param(size - ahead)}, row + 1u - ${partition.start(pass)})`;
      const on = ends ? ` + min(${pass.param(ahead)}, ${ends(pass)} - row - 1u)` : "";
      return [pass.let(`row + 1u - ${back}`), pass.let(`row + 1u${on}`)];
    },
  };
}

/** The number of rows in each row's frame. */
export function sizesOf({ partition: { job, count }, range }: Frame): Vector {
  return computeVector(
    job,
    "measure each window",
    count,
    (pass) => range(pass).reverse().join(" - "),
  );
}

/** An `i64` or `f64` as a `u64` of the same order. */
function keyOf({ type }: Stored, words: readonly string[]): string {
  return type === "f64"
    ? `f64_key(${bitsOf({ words })})`
    : `(${bitsOf({ words })} ^ vec2u(0u, 1u << 31u))`;
}

/**
 * How many steps, up to `most`, pass `test`, which none passes after one has failed. The stride doubles
 * and then halves, so a short window reads only its neighbours.
 */
function stepsWhile(pass: RowPass, most: string, test: (steps: string) => string): string {
  const steps = pass.name("steps");
  pass.do(`var ${steps} = 0u;
  {
    var grows = true;
    for (var stride = 1u; stride > 0u; stride = select(stride >> 1u, stride << 1u, grows)) {
      let tried = ${steps} + stride;
      if (stride <= ${most} - ${steps} && ${
    test("tried")
  }) { ${steps} = tried; } else { grows = false; }
    }
  }`);
  return steps;
}

/** The rows whose `by`, which ascends, is above a row's `after` and at most its own `by`. */
export function frameOfSpan(partition: Partition, by: Stored, after: Stored): Frame {
  const { job, count } = partition;
  const pass = new RowPass(job, "search for each window's ends", count);
  const keyAt = (row: string): string => keyOf(by, extended(by, pass.readAt(by.payload[0], row)));
  const isPresent = (row: string): string =>
    by.selectors ? `(${pass.readAt(by.selectors, row)} != 0u)` : "true";
  const given = loadValue(pass, after), limit = pass.let(keyOf(after, given.words));
  const own = pass.let(keyAt("row")), start = pass.let(partition.start(pass));
  const holdsOwn = pass.let(allOf(given.present, isPresent("row"), `u64_lt(${limit}, ${own})`));
  const back = stepsWhile(
    pass,
    pass.let(`select(0u, row - ${start}, ${holdsOwn})`),
    (steps) => `u64_lt(${limit}, ${keyAt(`row - ${steps}`)})`,
  );
  const on = stepsWhile(
    pass,
    pass.let(`select(0u, ${pass.param(count - 1)} - row, ${holdsOwn})`),
    (steps) => {
      const other = `(row + ${steps})`;
      return `all(${keyAt(other)} == ${own}) && ${isPresent(other)} && ${
        partition.holds(pass, other)
      }`;
    },
  );
  const firsts = pass.emit(`row + u32(!${holdsOwn}) - ${back}`),
    ends = pass.emit(`row + 1u + ${on}`);
  runPass(pass);
  return {
    partition,
    size: count,
    trails: false,
    range: (pass) => [pass.read(firsts), pass.read(ends)],
  };
}
