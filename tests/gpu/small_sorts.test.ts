import { deepStrictEqual } from "node:assert/strict";
import { count, desc, type Frame, fromColumns } from "../../mod.ts";
import { testGpus } from "../support/engines.ts";
import { Random, SEED } from "../support/random.ts";

const random = new Random(SEED);
const PIECES = ["", "\0", "a", "b", "é", "🙂", "name 0"];

function frameOf(length: number): Frame {
  const values = <T>(value: () => T) =>
    Array.from({ length }, () => random.fraction() < 0.05 ? null : value());
  return fromColumns({
    row: Int32Array.from({ length }, (_, row) => row),
    x: values(() => random.between(-3, 3) / 2),
    y: values(() => random.between(0, 40) * 2 ** 40),
    text: values(() => [0, 1, 2, 3].map(() => random.pick(PIECES)).join("")),
  });
}

testGpus("sorts in tiles, and keys of short text, agree with the CPU", async (engine) => {
  for (const length of [700, 1025, 2048, 9000]) {
    const frame = frameOf(length).filter((c) => c.row.mod(7).ne(3));
    // A function's result is plain text, in no order.
    const named = frame.derive((c) => ({ text: c.text.trim() }));
    const queries = [
      frame.sort("x", desc("y")),
      ...[1, 2, 64, 100, 256, 257, 600, 1030].map((count) => frame.topK(count, "x", desc("y"))),
      named.sort(desc("text"), "x"),
      named.topK(9, "text"),
      named.groupBy("text").aggregate(() => ({ n: count() })),
    ];
    for (const [i, query] of queries.entries()) {
      const [found, expected] = [
        await query.collect({ engine }),
        await query.collect({ engine: "cpu" }),
      ];
      deepStrictEqual(found.toRows(), expected.toRows(), `query ${i} of ${length} rows`);
    }
  }
});
