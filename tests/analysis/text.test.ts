import { fromColumns, fromRows } from "../../mod.ts";
import { assertDerives } from "../frame/support.ts";
import { testEngines } from "../support/engines.ts";
import { Random } from "../support/random.ts";

const TEXTS = ["", "a", "a.b..", ".", "aaa", "aaaaa", "😀.é.x😀", null];

testEngines("splitPart counts from the end when its index is negative", async (engine) => {
  const rows = TEXTS.flatMap((text) =>
    ["", ".", "aa", "😀"].flatMap((by) =>
      [-(2 ** 40), -6, -4, -3, -2, -1, 0, 1, 4].map((index) => ({ text, by, index }))
    )
  );
  const part = (text: string | null, by: string, index: number) =>
    text === null ? null : (by === "" ? [...text] : text.split(by)).at(index) ?? null;
  const frame = fromColumns({
    text: rows.map((row) => row.text),
    by: rows.map((row) => row.by),
    index: rows.map((row) => row.index),
  });
  await assertDerives(frame, engine, (c) => ({
    any: [c.text.splitPart(c.by, c.index), rows.map((row) => part(row.text, row.by, row.index))],
    last: [c.text.splitPart(".", -1), rows.map((row) => part(row.text, ".", -1))],
  }));
});

testEngines("slice and padding count code points as JavaScript counts units", async (engine) => {
  const positions = [-9, -2, -1, 0, 1, 3, 9];
  const rows = TEXTS.flatMap((text) =>
    positions.flatMap((start) => positions.map((end) => ({ text, start, end })))
  );
  const each = (expect: (points: string[], start: number, end: number) => string[]) =>
    rows.map(({ text, start, end }) =>
      text === null ? null : expect([...text], start, end).join("")
    );
  const padding = (points: string[], width: number) =>
    [..."é😀é😀é😀"].slice(0, Math.max(0, width - points.length));
  await assertDerives(fromRows(rows), engine, (c) => ({
    both: [c.text.slice(c.start, c.end), each((x, start, end) => x.slice(start, end))],
    tail: [c.text.slice(-2), each((x) => x.slice(-2))],
    inner: [c.text.slice(1, -1), each((x) => x.slice(1, -1))],
    crossed: [c.text.slice(3, 1), each(() => [])],
    left: [c.text.padStart(5, "é😀"), each((x) => [...padding(x, 5), ...x])],
    right: [c.text.padEnd(4, "é😀"), each((x) => [...x, ...padding(x, 4)])],
    spaces: [c.text.padStart(2), each((x) => [..."  ".slice(x.length), ...x])],
  }));
});

testEngines("toFixed writes what JavaScript writes", async (engine, name) => {
  const random = new Random(5);
  const x = [
    ...[0, -0, 0.5, 1.5, 2.5, -2.5, 1.005, 0.125, 1.45, 8.345, 0.995, 9.995, 99.9999, -0.001, 1e-7],
    ...[1 - 2 ** -53, 5e-324, 2 ** 53 - 1, 2 ** 53, 1e20 + 2 ** 14, 1e21 - 2 ** 17, 1e21, -1.5e300],
    ...[NaN, Infinity, -Infinity, 2 ** -21, 2 ** -17],
    ...Array.from({ length: 600 }, (_, i) => (random.fraction() - 0.5) * 10 ** (i % 30 - 8)),
    ...Array.from({ length: 300 }, (_, i) => (2 * i + 1) / 200),
  ];
  const frame = fromColumns({ x: [...x, null], n: [...x.map((_, i) => i - 5), null] });
  await assertDerives(frame, engine, (c) => ({
    ...Object.fromEntries(
      (name === "cpu" ? [0, 1, 2, 7, 15, 16, 20] : [name === "native" ? 20 : 2]).map((digits) => [
        digits,
        [c.x.toFixed(digits), [...x.map((value) => value.toFixed(digits)), null]] as const,
      ]),
    ),
    whole: [c.n.toFixed(1), [...x.map((_, i) => (i - 5).toFixed(1)), null]],
  }));
});
