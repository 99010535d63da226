import { deepStrictEqual, equal, rejects } from "node:assert/strict";
import { Buffer } from "node:buffer";
import fc from "fast-check";
import pl from "nodejs-polars";
import { column, fromColumns, readJson, writeJson } from "../../mod.ts";
import { seeded } from "../support/arbitrary_columns.ts";
import { contents, duck, scratch, written } from "./files_support.ts";

const read = (text: string, options = {}) => readJson(new TextEncoder().encode(text), options);
const columnOf = async (values: string[], type?: unknown) => {
  const text = `[${values.map((value) => `{"x":${value}}`)}]`;
  return contents(await read(text, type ? { types: { x: type } } : {})).x;
};

Deno.test("an array, lines and their usual variants give one result", async () => {
  const rows = ['{"b":1,"2020":"é"}', '{"2020":"\\u00e9","__proto__":true}', "{}"];
  const pretty = rows.map((row) => row.replace(/[{:,]/g, "$&\r\n\t "));
  for (
    const text of [
      `[${rows}]`,
      rows.join("\n"),
      `\ufeff${rows.join("\r\n\r\n")}\r\n`,
      ` [\n${pretty}\n]\n`,
      pretty.join("\n"),
    ]
  ) {
    const frame = await read(text);
    deepStrictEqual(frame.columnNames, ["b", "2020", "__proto__"]);
    deepStrictEqual(frame.columnNames.map((name) => frame.column(name).toArray()), [
      [1, null, null],
      ["é", "é", null],
      [null, true, null],
    ]);
    equal((await frame.distinct("2020").collect()).rowCount, 2);
  }
});

Deno.test("types follow from every value, and lose nothing", async () => {
  const cases: [string[], unknown, unknown[]][] = [
    [["null"], "bool", [null]],
    [["1", "-2147483648"], "i32", [1, -(2 ** 31)]],
    [["1", "9007199254740991"], "int", [1, 2 ** 53 - 1]],
    [["-1", "9007199254740993"], "i64", [-1n, 2n ** 53n + 1n]],
    [["1", "18446744073709551615"], "u64", [1n, 2n ** 64n - 1n]],
    [["1", "2.0", "1E+2", "-0.0"], "f64", [1, 2, 100, -0]],
    [["0.5", "100000000000000000000"], "f64", [0.5, 1e20]],
    [["NaN", "-Infinity", "null"], "f64", [NaN, -Infinity, null]],
    [["1", '"NaN"', '"Infinity"'], "f64", [1, NaN, Infinity]],
    [['"NaN"', '"007"', '""'], "string", ["NaN", "007", ""]],
    [['{"tag":"a","value":[1]}'], { struct: { tag: "string", value: { list: "i32", size: 1 } } }, [{
      tag: "a",
      value: [1],
    }]],
    [['"2024-02-29"'], "date", [new Date("2024-02-29")]],
    [['"1970-01-01"', '"1970-01-01 01:00:00.5+01:00"'], "timestamp", [new Date(0), new Date(500)]],
    [['"2024-02-29"', '"2023-02-29"'], "string", ["2024-02-29", "2023-02-29"]],
    [['"1970-01-01T00:00:00.000000001Z"'], "string", ["1970-01-01T00:00:00.000000001Z"]],
    [["[1,2]", "null", "[null,0.5]"], { list: "f64", size: 2 }, [[1, 2], null, [null, 0.5]]],
    [['{"a":1}', '{"b":"x"}'], { struct: { a: "i32", b: "string" } }, [{ a: 1, b: null }, {
      a: null,
      b: "x",
    }]],
    [['{"tag":"p","value":{"a":1}}', '{"tag":"q","value":{"b":true}}'], {
      union: { p: { struct: { a: "i32" } }, q: { struct: { b: "bool" } } },
    }, [{ tag: "p", value: { a: 1 } }, { tag: "q", value: { b: true } }]],
  ];
  for (const [values, type, expected] of cases) {
    deepStrictEqual(await columnOf(values), [type, expected]);
  }
});

Deno.test("numbers round as JavaScript rounds them", async () => {
  const number = fc.stringMatching(/^-?(0|[1-9]\d{0,18})\.\d{1,25}(e-?\d\d?)?$/);
  await fc.assert(
    fc.asyncProperty(fc.array(number, { minLength: 50 }), async (texts) => {
      deepStrictEqual(await columnOf(texts), ["f64", texts.map(Number)]);
    }),
    seeded(30),
  );
});

Deno.test("what no type holds is refused with its row and the way out", async () => {
  await rejects(
    columnOf(["1", "null", '"n/a"']),
    /"x".*row 3 has "n\/a", unlike 1 in row 1.*"string"/,
  );
  await rejects(columnOf(["0.5", "9007199254740993"]), /row 2 has 9007199254740993.*"f64" rounds/);
  await rejects(columnOf(["-1", "18446744073709551615"]), /row 2 has 18446744073709551615/);
  await rejects(columnOf(["1e999"]), /row 1 has 1e999/);
  await rejects(columnOf(["[]", "[1]", '[1,"a"]']), /row 3 has "a", unlike 1 in row 2.*`columns`/);
  await rejects(columnOf(['{"a":1}', '{"a":true}']), /row 2 has true in a/);
  await rejects(columnOf(["1", "1.5"], "i32"), /row 2 has 1.5, which does not fit in i32/);
  await rejects(columnOf(["-1"], "u64"), /does not fit in u64/);
  await rejects(columnOf(["1"], "date"), /does not fit in date/);
  await rejects(
    columnOf(['{"tag":"b","value":1}'], { union: { a: "i8" } }),
    /not one of the tags "a"/,
  );
  deepStrictEqual(await columnOf(["1.50", '"n/a"', '[1, "\\n"]', "null"], "string"), ["string", [
    "1.50",
    "n/a",
    '[1, "\\n"]',
    null,
  ]]);
  deepStrictEqual(await columnOf(['"9007199254740993"', "1"], "i64"), ["i64", [
    2n ** 53n + 1n,
    1n,
  ]]);
  deepStrictEqual((await read('[{"l":[1],"x":1},{"l":{},"x":2}]', { columns: ["x"] })).toRows(), [{
    x: 1,
  }, { x: 2 }]);
});

Deno.test("bad JSON is refused with its line", async () => {
  const cases: [string, RegExp][] = [
    ["", /it is empty/],
    ["a,b\n1,2", /something else, which begins "a,b/],
    ['[{"a":1},\n{"a":2}', /line 2.*cut short/],
    ['{"a":1}\n{"a":"b', /line 2.*closing quote.*cut short/],
    ['[{"a":1},\n]', /line 2, expected an object for each row/],
    ["[1, 2]", /an object for each row/],
    ['[{"a":1}]\n[{"a":2}]', /line 2, expected nothing after/],
    ['{"a":1,"a":2}', /key "a" twice/],
    ["{'a':1}", /double quotes/],
    ['{"a":01}', /leading 0/],
    ['{"a":"\\q"}', /bad escape/],
    ['{"data":[{"a":1}],"page":1}', /one object.*lines: true/],
    ['{"a":{"0":1},"b":{"0":2}}', /orient="records"/],
    [`{"a":${"[".repeat(100_000)}`, /nest more than/],
    [`[{"a":${"[".repeat(40)}1${"]".repeat(40)}}]`, /nests too deep/],
    [Array.from({ length: 20_000 }, (_, i) => `{"k${i}":1}`).join("\n"), /too many different keys/],
  ];
  for (const [text, message] of cases) await rejects(read(text), message);
  await rejects(readJson(Buffer.from('[{"a":"é"}]', "latin1")), /line 1, text is not UTF-8/);
  await rejects(readJson(Buffer.from('\ufeff[{"a":1}]', "utf16le")), /UTF-8/);
  deepStrictEqual((await read('{"a":[1,2]}', { lines: true })).toRows(), [{ a: [1, 2] }]);
});

Deno.test("writeJson keeps each kind of number apart", async () => {
  const frame = fromColumns({
    x: column([1, NaN, -0, null], "f64"),
    n: [2n ** 63n - 1n, 0n, -1n, null],
  });
  const bytes = await written((target) => writeJson(frame, target));
  equal(
    new TextDecoder().decode(bytes),
    '[\n{"x":1.0,"n":9223372036854775807},\n{"x":"NaN","n":0},\n{"x":-0.0,"n":-1},\n{"x":null,"n":null}\n]\n',
  );
  deepStrictEqual(contents(await readJson(bytes)), contents(frame));
});

Deno.test("JSON goes to and from DuckDB and Polars", async () => {
  using files = scratch();
  const frame = fromColumns({
    n: [2n ** 53n + 1n, null],
    x: [0.1, 2],
    s: ['a"\n😀', null],
    d: column([new Date("2024-02-29"), null], "date"),
    t: [new Date(1e12 + 1), null],
    p: [{ a: [0.5, 1] }, null],
  });
  for (const [name, format] of [["x.json", "json"], ["x.jsonl", "lines"]] as const) {
    const ours = files.path(name), theirs = files.path(`duck.${name}`);
    await writeJson(frame, ours);
    deepStrictEqual(await duck(`from '${ours}'`), frame.toRows());
    await duck(`copy (from '${ours}') to '${theirs}' (format json, array ${format === "json"})`);
    deepStrictEqual(contents(await readJson(theirs)), contents(frame));
    const polars = pl.readJSON(Buffer.from(await Deno.readFile(ours)), { format }).writeJSON({
      format,
    });
    deepStrictEqual(contents(await readJson(polars)), contents(frame));
  }
});
