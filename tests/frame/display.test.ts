import assert from "node:assert/strict";
import { column, fromColumns } from "../../mod.ts";

const N = null;

function html(value: unknown): string {
  return (value as Record<symbol, () => Record<string, string>>)[Symbol.for("Jupyter.display")]()[
    "text/html"
  ];
}

Deno.test("a frame prints as an aligned table with types", () => {
  const frame = fromColumns({
    name: ["日本語", "e\u0301👩‍👩‍👧", "null", N],
    x: [1 / 3, 123456789.126, -2, N],
    day: column([new Date(0), N, N, N], "date"),
    shape: [{ tag: "A", value: 1n }, { tag: "B", value: { s: "" } }, N, N],
  });
  assert.deepEqual(Deno.inspect(frame).split("\n"), [
    "DataFrame: 4 rows × 4 columns",
    "name                    x  day         shape",
    "string                f64  date        union<A: i64 | B: struct<s: string>>",
    "──────  ─────────────────  ──────────  ────────────────────────────────────",
    "日本語          0.3333333  1970-01-01  A(1)",
    'e\u0301👩‍👩‍👧     123456789.13       null        B {s: ""}',
    '"null"         -2          null        null',
    "null                 null  null        null",
  ]);
});

Deno.test("control characters are shown, not sent to the terminal", () => {
  const text = String(fromColumns({ "a\tb": ["x\n\x1b[31m", "\u202e\x9b", " ", ""] }));
  assert.deepEqual(text.split("\n").toSpliced(2, 2).slice(1), [
    "a\\tb",
    "x\\n\\u001b[31m",
    "\\u202e\\u009b",
    '" "',
    '""',
  ]);
});

Deno.test("long frames, wide frames and long values are cut short", () => {
  const long = String(column(Int32Array.from({ length: 1000 }, (_, i) => i))).split("\n");
  assert.equal(long[0], "Column: 1,000 values");
  assert.equal(long.slice(12).join("").replace(/ +/g, " "), " 8 9 … 995 996 997 998 999");

  const names = Array.from({ length: 500 }, (_, i) => `measurement_${i}`);
  const wide = String(fromColumns(Object.fromEntries(names.map((name) => [name, [1]]))));
  assert.deepEqual(wide.match(/measurement_\d+/g), names.slice(0, 40));
  assert.match(wide, /\n\n[^]*\n… and 460 more columns$/);

  const vast = fromColumns({
    s: ["😀".repeat(1e6)],
    list: column(new Uint8Array(1e6)).reshape(1e6),
  });
  assert.match(String(vast), /\n(😀){47}…[^]*\[(0, ){11}…\]/u);
});

Deno.test("toString shows as many rows and columns as it is asked to", () => {
  const frame = fromColumns({ x: new Int32Array(200_000), y: new Int32Array(200_000) });
  assert.equal(frame.toString({ rows: Infinity }).split("\n").length, 200_004);
  assert.match(
    frame.toString({ rows: 3, columns: 1 }),
    /─\n +0\n +0\n +…\n +0\n… and 1 more column$/,
  );
});

Deno.test("queries and expressions print without running", () => {
  let shown = "";
  const query = fromColumns({ x: [1] }).derive((c) => {
    shown = Deno.inspect(c.x.add(1));
    return { half: c.x.div(2) };
  });
  assert.equal(shown, "Expr x.add(1) (int)");
  assert.equal(
    Deno.inspect(query),
    "Query (await collect() for its rows)\n  x     i32\n  half  f64",
  );
});

Deno.test("a notebook gets an HTML table in which text stays text", () => {
  const table = html(fromColumns({ "<b>": ['<img src="x">&', N], s: [{ "<i>": 1 }, N] }));
  const tags = new Set(table.match(/(?<=<)\w+/g));
  assert.deepEqual([...tags], [
    "table",
    "caption",
    "thead",
    "tr",
    "th",
    "td",
    "small",
    "tbody",
    "i",
  ]);
  assert.match(
    table,
    />&lt;b&gt;<.*struct&lt;&lt;i&gt;: i32&gt;.*&lt;img src=&quot;x&quot;&gt;&amp;</,
  );
  assert.match(html(column([1])), /<caption>Column: 1 value</);
});
