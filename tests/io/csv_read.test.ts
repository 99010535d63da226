import { deepStrictEqual, rejects } from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { z } from "zod";
import { type CsvOptions, readCsv } from "../../mod.ts";
import { bytesOf, read } from "./csv_support.ts";
import { contents, scratch } from "./files_support.ts";

const day = (text: string) => new Date(text);

const COLUMNS: [fields: string[], type: string, values?: unknown[]][] = [
  [
    ["TRUE", "true", "True", "FALSE", "false", "False"],
    "bool",
    [..."111000"].map((d) => d === "1"),
  ],
  [["T", "F"], "string"],
  [["TRUE", "tRUE"], "string"],
  [["TRUE", "1"], "string"],
  [["2147483647", "-2147483648", "+5", "0"], "i32", [2147483647, -2147483648, 5, 0]],
  [["1", "2147483648"], "int", [1, 2147483648]],
  [["-9007199254740991", "-1"], "int", [-9007199254740991, -1]],
  [["-1", "9007199254740993"], "i64", [-1n, 9007199254740993n]],
  [["-9223372036854775808"], "i64", [-(2n ** 63n)]],
  [["9223372036854775809", "1"], "string"],
  [["9007199254740993", "9223372036854775808"], "string"],
  [["9007199254740993", "09007199254740993"], "string"],
  [["100000000000000000000", "1"], "f64", [1e20, 1]],
  [["9007199254740993", "0.5"], "string"],
  [["0.5", "9007199254740993"], "string"],
  [["9007199254740992", "0.5"], "f64", [2 ** 53, 0.5]],
  [["1e+05", "Inf", "-Inf", "NaN", "inf"], "f64", [1e5, Infinity, -Infinity, NaN, Infinity]],
  [["-0", ".5", "3.", "5e-324"], "f64", [-0, 0.5, 3, 5e-324]],
  [["1", "1e999"], "string"],
  [["10001", "02134"], "string"],
  [["1.5", "-01"], "string"],
  [["1.5", "1e"], "string"],
  [["1", "-"], "string"],
  [["0x10"], "string"],
  [["03/04/2020"], "string"],
  [['"1"', '"2"', '""', '"NA"'], "i32", [1, 2, null, null]],
  [['"NA"', "NA", '""', "", "x"], "string", ["NA", null, "", null, "x"]],
  [['"NA"', "NA", '""', ""], "bool", [null, null, null, null]],
  [['"1,234"', "5"], "string", ["1,234", "5"]],
  [[" 1 ", ' "2" ', " NA"], "i32", [1, 2, null]],
  [['" a "', ' "b,c" ', '5" disk', '"say ""hi"""'], "string", [
    " a ",
    "b,c",
    '5" disk',
    'say "hi"',
  ]],
  [['"a\nb"', '"c\r\nd"', "\ufeffe", "é😀"], "string", ["a\nb", "c\r\nd", "\ufeffe", "é😀"]],
  [["2020-02-29", "0001-01-01"], "date", [day("2020-02-29"), day("0001-01-01")]],
  [["2020-02-29", "2021-02-29"], "string"],
  [
    ["2020-01-02", "2020-01-02 03:04", "2020-01-02T03:04:05.678+01:30", "9999-12-31 23:59:59Z"],
    "timestamp",
    ["2020-01-02", "2020-01-02T03:04Z", "2020-01-02T01:34:05.678Z", "9999-12-31T23:59:59Z"].map(
      day,
    ),
  ],
  [["2020-01-02 03:04:05", "2020-01-02 24:00:00"], "string"],
];

for (const [fields, type, values = fields] of COLUMNS) {
  Deno.test(`${JSON.stringify(fields)} is ${type}`, async () => {
    for (const text of [`x,k\n${fields.join(",0\n")},0`, `k,x\r\n0,${fields.join("\r\n0,")}\r\n`]) {
      deepStrictEqual((await read(text)).x, [type, values]);
    }
  });
}

const CLEAN = { a: ["string", ["x", "y"]], b: ["f64", [4.25, null]], c: ["i32", [1, 2]] };

const FORMS: [title: string, text: string, options?: CsvOptions][] = [
  ["write.csv2", '"a";"b";"c"\n"x";4,25;1\n"y";NA;2\n'],
  ["semicolons with points", "a;b;c\nx;4.25;1\ny;;2\n"],
  ["tabs", "a\tb\tc\nx\t4.25\t1\ny\t\t2\n"],
  ["bars", "a|b|c\nx|4.25|1\ny||2"],
  ["a byte-order mark", '\ufeff"a",b,c\r\nx,4.25,1\r\ny,,2\r\n'],
  ["carriage returns alone", "a,b,c\rx,4.25,1\ry,,2\r"],
  ["doubled carriage returns", 'a,b,c\r\r\nx,4.25,"1"\r\r\ny,,2\r\r\n'],
  ["blank lines", "\n\na,b,c\n\nx,4.25,1\n  \n\r\ny,,2\n\n"],
  ["spaces", " a , b , c \n x , 4.25 , 1 \n y ,  , 2 \n"],
  ["a title", 'Survey\n"Made: May, 2020"\n\na,b,c\nx,4.25,1\ny,,2\n'],
  ["a title with a stray quote", '"Best" of 2020\na,b,c\nx,4.25,1\ny,,2\n'],
  ["a padded title", "Survey;;\n;;\na;b;c\nx;4,25;1\ny;;2\n"],
  ["a title with a comma", "Survey, 2020\na;b;c\nx;4,25;1\ny;;2\n"],
  ["a stated delimiter", "sep=:\na:b:c\nx:4.25:1\ny::2\n"],
  ["skip", 'one,two\n"three\na,b,c\nx,4.25,1\ny,,2\n', { skip: 2 }],
  ["delimiter", '"a" "b" "c"\n"x" 4.25 1\n"y" NA 2\n', { delimiter: " " }],
  ["decimal with tabs", "a\tb\tc\nx\t4,25\t1\ny\t\t2\n", { decimal: "," }],
  ["decimal with commas", 'a,b,c\nx,"4,25",1\ny,,2\n', { decimal: "," }],
  ["names for a header", "x,4.25,1\ny,,2\n", { header: ["a", "b", "c"] }],
  ["missing", "a,b,c\nx,4.25,1\ny,-99,2\n", { missing: ["-99"] }],
  ["missing by column", "a,b,c\nx,4.25,1\ny,1,2\n", { missing: { b: ["1"] } }],
  ["columns", "c,z,a,b\n1,?,x,4.25\n2,?,y,\n", { columns: ["a", "b", "c"] }],
];

for (const [title, text, options] of FORMS) {
  Deno.test(`a file with ${title} reads as a clean one does`, async () => {
    deepStrictEqual(Object.entries(await read(text, options)), Object.entries(CLEAN));
  });
}

Deno.test("headers are named", async () => {
  const names = async (text: string, options?: CsvOptions) =>
    (await readCsv(bytesOf(text), options)).columnNames;
  deepStrictEqual(await names('"",v,v,,v_2\n1,2,3,4,5'), [
    "rownames",
    "v",
    "v_3",
    "column4",
    "v_2",
  ]);
  deepStrictEqual(await names('"a","b"\n"r",1,2\n'), ["rownames", "a", "b"]);
  deepStrictEqual(await names('"x"\n"1",5\n"2",6\n'), ["rownames", "x"]);
  deepStrictEqual(await names(",x\n0,a\n"), ["rownames", "x"]);
  deepStrictEqual(await names(",x,\n0,a,1\n1,b,2\n"), ["rownames", "x", "column3"]);
  deepStrictEqual(await names("1,2\n", { header: false }), ["column1", "column2"]);
  deepStrictEqual(await names("a,,\n1,2,3\n4,5,6", { skip: 0 }), ["a", "column2", "column3"]);
  deepStrictEqual(await names('"a\n""b""", c\n', { trim: false }), ['a\n"b"', " c"]);
  deepStrictEqual(await names("a;b,c\nx;y,z\n"), ["a;b", "c"]);
  const [row] = (await readCsv(bytesOf("__proto__,constructor\n1,2\n"))).toRows();
  deepStrictEqual(Object.entries(row), [["__proto__", 1], ["constructor", 2]]);
});

Deno.test("row names are integers or text", async () => {
  deepStrictEqual((await read(",x\n1,1\n2,2\n")).rownames, ["i32", [1, 2]]);
  deepStrictEqual((await read(",x\n1,1\n1.10,2\n")).rownames, ["string", ["1", "1.10"]]);
});

Deno.test("a file of one column keeps its blank lines and its punctuation", async () => {
  deepStrictEqual(await read("x\n1\n\n2\n\n"), { x: ["i32", [1, null, 2, null]] });
  deepStrictEqual(await read("x\r\n\r\n1", { missing: [] }), { x: ["i32", [null, 1]] });
  deepStrictEqual(await read("x\na;b\nc;d\n"), { x: ["string", ["a;b", "c;d"]] });
  deepStrictEqual(await read('"x"\n4,25\nNA\n3\n'), { x: ["f64", [4.25, null, 3]] });
  deepStrictEqual(await read("x\n4,25\n1,5\n", { decimal: "," }), { x: ["f64", [4.25, 1.5]] });
  deepStrictEqual(await read("x"), { x: ["bool", []] });
});

Deno.test("decimal marks are not mixed", async () => {
  deepStrictEqual((await read("a;b\n4,25;1\n1.5;2\n")).a, ["string", ["4,25", "1.5"]]);
  deepStrictEqual((await read("a;b\n1.234;4,5\n", { decimal: "," })).a, ["string", ["1.234"]]);
  deepStrictEqual((await read("a;b\n1.234;4,5\n", { decimal: "." })).b, ["string", ["4,5"]]);
  deepStrictEqual((await read("a\tb\n1,234\t1\n")).a, ["string", ["1,234"]]);
});

Deno.test("missing replaces the list, and trim keeps spaces", async () => {
  deepStrictEqual((await read("c,k\nNA,1\n,2\n", { missing: [""] })).c, ["string", ["NA", null]]);
  deepStrictEqual((await read("c\n1\n99\n", { missing: ["99"] })).c, ["i32", [1, null]]);
  deepStrictEqual((await read("c,k\n,1\n", { missing: [] })).c, ["string", [""]]);
  deepStrictEqual((await read("c,k\n 1 ,1\n", { trim: false })).c, ["string", [" 1 "]]);
});

Deno.test("types are taken as given", async () => {
  const types = { a: "string", b: "i8", c: "u64", d: "f32", e: "timestamp", f: "u32" } as const;
  const text = "a,b,c,d,e,f\n1.0,-128,18446744073709551615,0.1,2020-01-02,4294967295\n" +
    'NA,"",007,NA,,1e+05\n';
  deepStrictEqual(await read(text, { types }), {
    a: ["string", ["1.0", null]],
    b: ["i8", [-128, null]],
    c: ["u64", [2n ** 64n - 1n, 7n]],
    d: ["f32", [Math.fround(0.1), null]],
    e: ["timestamp", [day("2020-01-02"), null]],
    f: ["u32", [4294967295, 100000]],
  });
});

Deno.test("numbers mixed with codes read as a union", async () => {
  const types = { x: { union: { code: "string", value: "f64" } } } as const;
  const expected = [
    { tag: "value", value: 12.5 },
    { tag: "code", value: "refused" },
    null,
    { tag: "code", value: "<0.1" },
    { tag: "value", value: 12.5 },
  ];
  const frame = await readCsv(bytesOf('x\n12.5\nrefused\nNA\n<0.1\n"12.5"\n'), { types });
  const values: ({ tag: "code"; value: string } | { tag: "value"; value: number } | null)[] = frame
    .column("x").toArray();
  deepStrictEqual(values, expected);
  deepStrictEqual((await read("x;k\n12,5;1\n", { types })).x, [types.x, [expected[0]]]);
  deepStrictEqual((await read("x\n", { types })).x, [types.x, []]);
  const x = { union: { n: "f64", on: "date" } } as const;
  deepStrictEqual((await read('x\n""\n1\n', { types: { x } })).x, [x, [null, {
    tag: "n",
    value: 1,
  }]]);
});

Deno.test("a schema chooses the columns and gives their static types", async () => {
  const schema = z.object({ zip: z.string(), n: z.int().nullable(), on: z.date() });
  const bytes = bytesOf("n,other,zip,on\n1,?,10001,2020-01-02\n,?,2,2020-01-03\n");
  const frame = await readCsv(bytes, { schema, types: { on: "date" } });
  deepStrictEqual(frame.types, { zip: "string", n: "int", on: "date" });
  const row: { zip: string; n: number | null; on: Date } = frame.toRows()[1];
  deepStrictEqual(row, { zip: "2", n: null, on: day("2020-01-03") });
  const chosen = await readCsv(bytes, { schema, columns: ["n"] });
  // @ts-expect-error: it was not read
  deepStrictEqual(chosen.toRows()[0].zip, undefined);
  const asserted = await readCsv<{ n: number | null }>(bytes);
  // @ts-expect-error: it may be missing
  const n: number = asserted.toRows()[0].n;
  deepStrictEqual(n, 1);
});

Deno.test("other encodings are decoded as given", async () => {
  const latin = Uint8Array.from("é,k\ncaf\xe9\x80,1\n", (it) => it.charCodeAt(0));
  deepStrictEqual((await read(latin, { encoding: "latin1" })).é, ["string", ["café€"]]);
  const wide = Uint16Array.from("\ufeffa\tb\r\nĊ\t1\r\n", (it) => it.charCodeAt(0));
  deepStrictEqual(await read(new Uint8Array(wide.buffer), { encoding: "utf-16le" }), {
    a: ["string", ["Ċ"]],
    b: ["i32", [1]],
  });
  // The second byte of this character is a bar.
  const japanese = Uint8Array.from("a|b\n\x83\x7c|1\n", (it) => it.charCodeAt(0));
  deepStrictEqual((await read(japanese, { encoding: "shift_jis" })).a, ["string", ["ポ"]]);
});

Deno.test("paths, URLs, streams and gzip are read alike", async () => {
  using files = scratch();
  const bytes = bytesOf("a,b,c\nx,4.25,1\ny,,2\n");
  Deno.writeFileSync(files.path("a b.csv"), bytes);
  Deno.writeFileSync(files.path("a.csv.gz"), gzipSync(bytes));
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) => new Response(request.url.endsWith(".gz") ? gzipSync(bytes) : bytes),
  );
  const sources = [
    files.path("a b.csv"),
    new URL(`file://${files.path("a b.csv")}`),
    files.path("a.csv.gz"),
    `http://127.0.0.1:${server.addr.port}/a.csv`,
    `http://127.0.0.1:${server.addr.port}/a.csv.gz`,
    ReadableStream.from(Array.from(bytes, (byte) => Uint8Array.of(byte))),
  ];
  for (const source of sources) deepStrictEqual(contents(await readCsv(source)), CLEAN);
  deepStrictEqual(bytes, bytesOf("a,b,c\nx,4.25,1\ny,,2\n"));

  Deno.writeFileSync(files.path("cut.csv.gz"), gzipSync(bytes).subarray(0, -6));
  await rejects(readCsv(files.path("cut.csv.gz")), /cut\.csv\.gz as gzip/);
  await rejects(readCsv(files.path("none.csv")), /none\.csv: there is no such file/);
  await rejects(readCsv(files.folder), /it is a folder/);
});
