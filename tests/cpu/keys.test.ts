import { deepStrictEqual } from "node:assert/strict";
import type { Scalar } from "../../columns/column_data.ts";
import { storageOf } from "../../columns/logical.ts";
import type { ScalarType } from "../../columns/types.ts";
import { groupRows } from "../../cpu/keys/groups.ts";
import { groupLoosely } from "../../cpu/keys/loose_groups.ts";
import { sortedRows } from "../../cpu/keys/sort.ts";
import { missingRows } from "../../cpu/rows.ts";
import { topK } from "../../cpu/steps/order.ts";
import { Team } from "../../cpu/threads/team.ts";
import type { TopKNode } from "../../plan/plan.ts";
import { SCALAR_TYPES } from "../support/arbitrary_columns.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { order } from "../support/reference.ts";
import { awkwardColumn, edgesOf, scalarsOf, tableOf } from "./support.ts";

function* samples(count: number) {
  for (let seed = SEED; seed < SEED + runs(count); seed++) {
    const random = new Random(seed), length = random.pick([0, 1, 2, 25, 120, 400]);
    const keys = Array.from({ length: random.pick([1, 1, 2, 3, 6]) }, () => {
      const type = storageOf(
        random.pick([...SCALAR_TYPES, "i32", "string"] as const),
      ) as ScalarType;
      const pool = type === "i32" && random.chance(0.7)
        ? [random.pick([-1, 0, 2]), 3, 5]
        : random.sample(edgesOf(type), random.pick([1, 2, 5, 30]));
      const missing = random.pick([0, 0, 0.2, 1]);
      const values = Array.from(
        { length },
        () => random.chance(missing) ? null : random.pick(pool),
      );
      return { values, data: awkwardColumn(values, type), descending: random.chance(0.5) };
    });
    yield { label: `seed ${seed}`, random, keys, rows: Array.from({ length }, (_, row) => row) };
  }
}

type Key = { values: (Scalar | null)[]; descending: boolean };

function compare(keys: readonly Key[], a: number, b: number): number {
  for (const { values: { [a]: x, [b]: y }, descending } of keys) {
    const sign = x === null || y === null
      ? +(x === null) - +(y === null)
      : descending
      ? order(y, x)
      : order(x, y);
    if (sign !== 0) return sign;
  }
  return 0;
}

Deno.test("rows sort stably by any keys, with missing last", () => {
  for (const { label, keys, rows } of samples(300)) {
    const found = sortedRows(
      keys.map((key) => key.data),
      rows.length,
      keys.map((key) => key.descending),
    );
    deepStrictEqual([...found], rows.toSorted((a, b) => compare(keys, a, b)), label);
  }
});

Deno.test("rows fall in one group exactly when their keys are equal", () => {
  for (const { label, keys, rows } of samples(300)) {
    const first: number[] = [];
    rows.toSorted((a, b) => compare(keys, a, b)).forEach((row, i, sorted) => {
      first[row] = i > 0 && compare(keys, row, sorted[i - 1]) === 0 ? first[sorted[i - 1]] : row;
    });
    const columns = keys.map((key) => key.data), firsts = [...new Set(first)];
    for (const group of [groupRows, groupLoosely]) {
      const { ids, firstRows } = group(columns, rows.length);
      deepStrictEqual(Array.from(ids, (id) => firstRows[id]), first, label);
      deepStrictEqual(new Set(firstRows.filter((row) => row >= 0)), new Set(firsts), label);
    }
    deepStrictEqual([...groupRows(columns, rows.length).firstRows], firsts, label);
    const missing = rows.filter((row) => keys[0].values[row] === null);
    deepStrictEqual([...missingRows(columns[0].validity, rows.length)], missing, label);
  }
});

Deno.test("topK gives the start of each group's sort", async () => {
  for (const { label, random, keys, rows } of samples(200)) {
    const split = random.between(0, 1), count = random.pick([0, 1, 2, 7, 1000]);
    const groups = keys.slice(0, split).map((key) => ({ ...key, descending: false }));
    const by = keys.map(({ descending }, i) => ({ name: `c${i}`, descending })).slice(split);
    const expected = rows.toSorted((a, b) => compare([...groups, ...keys.slice(split)], a, b))
      .filter((row, i, sorted) => i < count || compare(groups, row, sorted[i - count]) !== 0);
    const table = tableOf([...keys.map((key) => key.data), awkwardColumn(rows, "i32")]);
    const node = { keys: split ? ["c0"] : [], by, count } as unknown as TopKNode;
    deepStrictEqual(
      scalarsOf(
        (await topK(new Team({ threads: 1, morselRows: 16 }), node, table, table.columns.keys()))
          .columns.get(`c${keys.length}`)!,
      ),
      expected,
      label,
    );
  }
});

Deno.test("the hash table grows, and keeps keys apart whose hashes collide", () => {
  // Among this many 64-bit keys, some pairs share a 32-bit hash.
  const count = 400_000, random = new Random(SEED), words = new Int32Array(4 * count);
  for (let i = 0; i < count; i++) {
    words[2 * i] = words[2 * (count + i)] = Math.imul(i, 0x9e3779b1);
    words[2 * i + 1] = words[2 * (count + i) + 1] = random.word();
  }
  const values = new BigInt64Array(words.buffer), { length } = values;
  const { ids } = groupRows(
    [{ kind: "fixed", type: "i64", length, validity: null, values }],
    length,
  );
  deepStrictEqual(ids, Int32Array.from({ length }, (_, row) => row % count));
});
