import { deepStrictEqual, rejects } from "node:assert/strict";
import type { ScalarType } from "../../columns/types.ts";
import { column, fromColumns, when } from "../../mod.ts";
import { assertColumns, type Nearness, show } from "../support/compare.ts";
import type { TestEngine } from "../support/engines.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { edgesOf, THROWS, type Value } from "./edges.ts";

export interface Operator {
  readonly name: string;
  readonly type: ScalarType;
  build(a: Value, b: Value): Value;
  /** The right value for present operands, or with `seesMissing` for any. */
  reference(a: Value, b: Value): Value;
  readonly seesMissing?: boolean;
  readonly near?: Nearness;
}

export function operator(
  name: string,
  type: ScalarType,
  reference: Operator["reference"],
  rest: Partial<Operator> = {},
): Operator {
  return { name, type, reference, build: (a, b) => b ? a[name](b) : a[name](), ...rest };
}

/**
 * Runs `operators` on every combination of the edge values of `types`, in one query. A row that
 * would throw is on a branch not taken; then some of those are let through, one at a time.
 */
export async function checkOperators(
  engine: TestEngine,
  types: readonly ScalarType[],
  operators: readonly Operator[],
): Promise<void> {
  const rows = types.reduce<Value[][]>(
    (heads, type) => heads.flatMap((head) => edgesOf(type).map((value) => [...head, value])),
    [[]],
  );
  const right = operators.map(({ reference, seesMissing }) =>
    rows.map((row) => !seesMissing && row.includes(null) ? null : reference(row[0], row[1]))
  );
  const throwing = operators.map((_, i) =>
    [...rows.keys()].filter((row) => right[i][row] === THROWS)
  );
  const guarded = [...operators.keys()].filter((i) => throwing[i].length > 0);
  const operands = Object.fromEntries(
    types.map((type, i) => ["ab"[i], column(rows.map((row) => row[i]) as never[], type)]),
  );

  const query = (open = -1, openRow = -1) => {
    const guards = guarded.map((i) => [
      `safe${i}`,
      right[i].map((value, row) => value !== THROWS || i === open && row === openRow),
    ]);
    return fromColumns({ ...operands, ...Object.fromEntries(guards) }).derive((c: Value) => {
      const [a, b] = types.map((_, i) => c["ab"[i]]);
      return Object.fromEntries(operators.map(({ name, build }, i) => {
        const value = build(a, b);
        return [name, guarded.includes(i) ? when(c[`safe${i}`], value).otherwise(null) : value];
      }));
    }).select(...operators.map(({ name }) => name));
  };

  const result = await query().collect({ engine });
  deepStrictEqual(
    { ...result.types },
    Object.fromEntries(operators.map(({ name, type }) => [name, type])),
  );
  const expected = operators.map(({ name, near }, i) => (
    { name, near, values: right[i].map((value) => value === THROWS ? null : value) }
  ));
  assertColumns(result, expected, `On ${types}`, (row) => `the operands are ${show(rows[row])}`);

  const random = new Random(SEED);
  for (const i of guarded) {
    for (const row of random.sample(throwing[i], runs(2))) {
      await rejects(
        query(i, row).collect({ engine }),
        { name: "RangeError", message: /^Cannot compute a\./ },
        `${operators[i].name} of ${types} ${show(rows[row])} must throw`,
      );
    }
  }
}
