import { deepStrictEqual } from "node:assert/strict";
import { packBitmap } from "../../columns/bitmap.ts";
import type { ColumnData } from "../../columns/column_data.ts";
import { sliceColumn } from "../../columns/take.ts";
import { textColumn, toDictionary } from "../../columns/text/encodings.ts";
import { textsOf } from "../../columns/text/texts.ts";
import { frameOfTable } from "../../frame/internal.ts";
import { column, count, desc, fromColumns } from "../../mod.ts";
import { testEngines } from "../support/engines.ts";
import { Random, runs, SEED } from "../support/random.ts";

// Text in each of its encodings, against plain JavaScript.

type Text = string | null;
const PIECES = [
  ..."aabZ -\0ßİΣσς한\u0301\u00a0\ufeff\ufffd😀𐐀",
  "ŉ",
  "ΐ",
  "ab",
  "https://example.org/",
];
const HALVES = ["\ud83d", "\ude00"];
const ENCODINGS = ["plain", "dictionary", "selection"] as const;

/** The column starts within its storage, and its missing rows hold text. */
function encoded(values: readonly Text[], encoding: typeof ENCODINGS[number]): ColumnData {
  const all = ["x", null, "😀", ...values, "after"], filled = all.map((text) => text ?? "ab");
  const validity = packBitmap(Uint8Array.from(all, (text) => +(text !== null)));
  const plain = textColumn(textsOf(filled), null, validity);
  const backwards = Int32Array.from(all, (_, row) => all.length - 1 - row);
  const data = encoding === "selection"
    ? textColumn(textsOf(filled.toReversed()), backwards, validity)
    : encoding === "plain"
    ? plain
    : toDictionary(plain);
  return sliceColumn(data, 3, 3 + values.length);
}

function* samples(count: number) {
  for (let seed = SEED; seed < SEED + runs(count); seed++) {
    const random = new Random(seed), length = random.pick([150, 400]);
    const texts = (pieces: string[], most: number): Text[] =>
      Array.from(
        { length },
        () =>
          random.chance(0.1)
            ? null
            : Array.from({ length: random.between(0, most) }, () => random.pick(pieces)).join(""),
      );
    // `b` is searched for, and `h` has the halves that `a` may end or start with.
    const a = texts([...PIECES, ...HALVES], random.pick([2, 9])),
      b = texts(PIECES, 1),
      h = texts([...HALVES, "a"], 2);
    const columns = Object.entries({ a, b, h }).map(([name, values], i) =>
      [name, encoded(values, ENCODINGS[(seed + i * Math.floor(seed / 3)) % 3])] as const
    );
    const n = Array.from({ length }, () => random.between(-1, 4));
    const text = frameOfTable({ rowCount: length, columns: new Map(columns) });
    const frame = fromColumns({
      a: text.column("a"),
      b: text.column("b"),
      h: text.column("h"),
      n: column(n, "i32"),
      row: Int32Array.from(n.keys()),
    });
    // deno-lint-ignore no-explicit-any
    yield { label: `seed ${seed}`, frame: frame as any, a, b, h, n };
  }
}

const points = (text: string) => Array.from(text);
const key = (text: string) =>
  points(text).map((c) => c.codePointAt(0)!.toString(16).padStart(6, "0")).join("");
const order = (a: Text, b: Text, sign = 1) =>
  a === null || b === null
    ? +(a === null) - +(b === null)
    : sign * (+(key(a) > key(b)) - +(key(a) < key(b)));
const split = (text: string, by: string) => by === "" ? points(text) : text.split(by);

// deno-lint-ignore no-explicit-any
type Case = [build: (c: any) => unknown, reads: string, expect: (...values: any[]) => unknown];
const CASES: Case[] = [
  [(c) => c.a, "a", (a) => a],
  [(c) => c.a.upper(), "a", (a) => a.toUpperCase()],
  [(c) => c.a.lower(), "a", (a) => a.toLowerCase()],
  [(c) => c.a.trim(), "a", (a) => a.trim()],
  [(c) => c.a.upper().length(), "a", (a) => points(a.toUpperCase()).length],
  [(c) => c.a.contains("ab"), "a", (a) => a.includes("ab")],
  [(c) => c.a.contains(c.b), "ab", (a, b) => a.includes(b)],
  [(c) => c.a.startsWith(c.b), "ab", (a, b) => a.startsWith(b)],
  [(c) => c.a.endsWith(c.b), "ab", (a, b) => a.endsWith(b)],
  [(c) => c.a.concat(c.h), "ah", (a, h) => a + h],
  [(c) => c.h.concat(c.a).length(), "ah", (a, h) => points(h + a).length],
  [(c) => c.h.concat("\ude00").eq("😀"), "h", (h) => h + "\ude00" === "😀"],
  [(c) => c.a.substring(c.n), "an", (a, n) => points(a).slice(Math.max(0, n)).join("")],
  [
    (c) => c.a.substring(2, c.n),
    "an",
    (a, n) => points(a).slice(Math.max(0, Math.min(2, n)), Math.max(2, n)).join(""),
  ],
  [(c) => c.a.splitPart(c.b, c.n), "abn", (a, b, n) => split(a, b).at(n) ?? null],
  [(c) => c.a.splitPart("a", 1), "a", (a) => a.split("a")[1] ?? null],
  [
    (c) => c.a.replace(c.b, c.h),
    "abh",
    (a, b, h) => (b === "" ? ["", ...a, ""] : a.split(b)).join(h),
  ],
  [(c) => c.h.replace("a", ""), "h", (h) => h.replaceAll("a", "")],
  [(c) => c.a.matches(/^[a-z].?[^a]/u), "a", (a) => /^[a-z].?[^a]/u.test(a)],
  [(c) => c.a.extract(/a(.)/u), "a", (a) => /a(.)/u.exec(a)?.[1] ?? null],
  [(c) => c.a.eq(c.b), "ab", (a, b) => a === b],
  [(c) => c.a.ne("a"), "a", (a) => a !== "a"],
  [(c) => c.a.lt(c.h), "ah", (a, h) => order(a, h) < 0],
  [(c) => c.a.ge("\ufffd"), "a", (a) => order(a, "\ufffd") >= 0],
  [(c) => c.a.isIn(["", "ß", "\ud83d", "😀"]), "a", (a) => ["", "ß", "\ud83d", "😀"].includes(a)],
];

testEngines("text functions in every encoding", async (engine, name) => {
  for (const { label, frame, ...values } of samples(name === "cpu" ? 18 : 3)) {
    const result = await frame.derive((c: unknown) =>
      Object.fromEntries(CASES.map(([build], i) => [`r${i}`, build(c)]))
    )
      .collect({ engine });
    CASES.forEach(([build, reads, expect], i) => {
      const expected = values.a.map((_, row) => {
        const operands = Array.from(reads, (name) => values[name as "a"][row]);
        return operands.includes(null) ? null : expect(...operands);
      });
      deepStrictEqual(result.column(`r${i}`).toArray(), expected, `${label}: ${build}`);
    });
  }
});

testEngines("text keys in every encoding", async (engine, name) => {
  for (const { label, frame, a, h } of samples(name === "cpu" ? 18 : 3)) {
    // deno-lint-ignore no-explicit-any
    const check = async (query: any, names: string, expected: unknown[]) => {
      const result = await query.collect({ engine });
      deepStrictEqual(
        names.split(" ").map((name) => result.column(name).toArray()),
        expected,
        `${label}: ${names}`,
      );
    };
    const rows = [...a.keys()],
      distinct = [...new Set(a)].sort(order),
      present = distinct.filter((text) => text !== null);
    await check(frame.sort("a"), "row", [rows.toSorted((x, y) => order(a[x], a[y]))]);
    await check(frame.topK(20, desc("a")), "row", [
      rows.toSorted((x, y) => order(a[x], a[y], -1)).slice(0, 20),
    ]);
    await check(frame.distinct("a"), "a", [[...new Set(a)]]);
    await check(frame.groupBy("a").aggregate(() => ({ n: count() })), "a n", [
      distinct,
      distinct.map((text) => a.filter((other) => other === text).length),
    ]);
    await check(
      frame.aggregate((c: typeof frame) => ({
        least: c.a.min(),
        most: c.a.max(),
        n: c.a.countDistinct(),
      })),
      "least most n",
      [[present[0]], [present.at(-1)], [present.length]],
    );
    await check(frame.derive((c: typeof frame) => ({ rank: c.a.denseRank() })), "rank", [
      a.map((text) => text === null ? null : present.indexOf(text) + 1),
    ]);
    const pairs = rows.flatMap((x) =>
      rows.filter((y) => a[x] !== null && a[x] === h[y]).map((y) => [x, y])
    );
    await check(
      frame.select("a", "row").join(frame.select("h", "row"), { on: { a: "h" } }),
      "row row_right",
      [
        pairs.map(([x]) => x),
        pairs.map(([, y]) => y),
      ],
    );
  }
});

Deno.test("calls on entries and integers are right from batch to batch", async () => {
  const length = 40_000, words = ["a", "é", "", null];
  const a = Array.from({ length }, (_, row) => words[row % 4]);
  const b = Array.from({ length }, (_, row) => words[(row >> 13) % 4]);
  // The range grows at both ends, and then past what can be remembered.
  const n = a.map((_, row) =>
    row % 7 === 0 ? null : row > 35_000 ? row * 999 : (row % 3 - 1) * (row >> 6)
  );
  const result = await fromColumns({ a, b, n: column(n, "i32") }).derive((c) => ({
    both: c.a.concat(c.b).upper(),
    spelt: c.n.cast("string").concat(c.a),
    part: c.a.splitPart("", c.n),
  })).collect({ engine: "cpu" });
  deepStrictEqual(
    ["both", "spelt", "part"].map((name) => result.column(name as "both").toArray()),
    [
      a.map((x, row) => x === null || b[row] === null ? null : (x + b[row]).toUpperCase()),
      a.map((x, row) => x === null || n[row] === null ? null : `${n[row]}${x}`),
      a.map((x, row) => x === null || n[row] === null ? null : points(x).at(n[row]) ?? null),
    ],
  );
});
