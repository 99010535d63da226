import { deepStrictEqual, match, rejects } from "node:assert/strict";
import { z } from "zod";
import { concatTables } from "../../columns/concat.ts";
import { readTable } from "../../io/csv/read.ts";
import { scanFiles } from "../../io/csv/scan.ts";
import { openCsv } from "../../frame/spark_csv.ts";
import { type CsvOptions, readCsv, scanCsv } from "../../mod.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { DATASETS, FOLDER, NOT_UTF8 } from "../support/rdatasets.ts";
import { bytesOf, read, scalarsOf, warnings } from "./csv_support.ts";
import { contents, scratch } from "./files_support.ts";

const SHEET = { spreadsheet: true };
const at = (...texts: (string | null)[]) => texts.map((text) => text && new Date(text));
const fileOf = (cells: string[], between = ",") =>
  `x${between}k\n${cells.map((cell) => `"${cell}"${between}a\n`).join("")}`;
const DAYS = at("2024-03-14", "2024-01-02");

const SPELLINGS: [cells: string[], type: string, values: unknown[]][] = [
  [["14/03/2024", "02/01/2024"], "date", DAYS],
  [["3/14/2024", "1/2/2024"], "date", DAYS],
  [["3/14/24", "1/2/24"], "date", DAYS],
  [["14.03.2024", "2. 1. 2024"], "date", DAYS],
  [["14-03-2024", "2024-01-02"], "date", DAYS],
  [["2024/03/14", "2024年1月2日"], "date", DAYS],
  [["14 Mar 2024", "2-Jan-24"], "date", DAYS],
  [["Thursday, March 14, 2024", "2nd January 2024"], "date", DAYS],
  [["14MAR2024", "Jan. 2 2024"], "date", DAYS],
  [["01/01/2024", "02/02/2024"], "date", at("2024-01-01", "2024-02-02")],
  [["3/14/2024 1:05 PM", "1/2/2024 12:00:30 AM", "1/3/2024"], "timestamp", [
    ...at("2024-03-14T13:05Z", "2024-01-02T00:00:30Z", "2024-01-03"),
  ]],
  [["Thu, 14 Mar 2024 13:05:00 +0100"], "timestamp", at("2024-03-14T12:05Z")],
  [["1,072.25", "-70.5", "1,234,567"], "f64", [1072.25, -70.5, 1234567]],
  [["1,200", "3", "12,34,567"], "i32", [1200, 3, 1234567]],
  [["1.200", "1.072,25", "3"], "f64", [1200, 1072.25, 3]],
  [["1\u00a0072,25", "1\u202f200", "0,1"], "f64", [1072.25, 1200, 0.1]],
  [["1'072.25", "9’007’199"], "f64", [1072.25, 9007199]],
  [["9,007,199,254,740,993"], "i64", [9007199254740993n]],
  [["(70.5)", "70.5-", "−70.5", "１０．５"], "f64", [-70.5, -70.5, -70.5, 10.5]],
  [["$1,072.25", "-$5", "($3)", "0"], "f64", [1072.25, -5, -3, 0]],
  [["12.3%", "7 %"], "f64", [0.123, 0.07]],
];

for (const [cells, type, values] of SPELLINGS) {
  Deno.test(`${JSON.stringify(cells)} is ${type} in a spreadsheet or by types`, async () => {
    for (const between of ",;\t") {
      const text = fileOf(cells, between);
      deepStrictEqual((await read(text, SHEET)).x, [type, values]);
      deepStrictEqual((await read(text, { types: { x: type as "f64" } })).x, [type, values]);
      deepStrictEqual(await warnings(text, SHEET), []);
      deepStrictEqual((await read(text)).x, ["string", cells]);
      const given = await warnings(text);
      deepStrictEqual(given.length, 1);
      match(given[0], /"x" looks like .* line \d has .* spreadsheet: true/);
    }
  });
}

Deno.test("a spreadsheet's words for no value are missing among values, and text elsewhere", async () => {
  const text = "n,d,t,b\n1,n/a,-,TRUE\nn/a,2024-03-14,x,#N/A\n-,#REF!,n/a,\n#DIV/0!,,y,FALSE\n";
  deepStrictEqual(await read(text, SHEET), {
    n: ["i32", [1, null, null, null]],
    d: ["date", at(null, "2024-03-14", null, null)],
    t: ["string", ["-", "x", "n/a", "y"]],
    b: ["bool", [true, null, null, false]],
  });
  await rejects(read(text, { types: { n: "i32" } }), /line 3.*"n\/a".* missing.* spreadsheet/);
});

Deno.test("identifiers, mixed units and mixed orders stay text in a spreadsheet", async () => {
  const columns = [
    ["02134", "10001"],
    ["9007199254740993", "0.5"],
    ["1.2.10", "1.3.11"],
    ["$5", "€5"],
    ["5%", "7"],
    ["14/03/2024", "03/14/2024"],
    ["1,5", "2.25"],
    ["1,23,4", "5"],
    ["+49 170 123 456"],
    ["31/02/2024", "14/03/2024"],
    ["2024-03-14 13:05:00.123456789"],
  ];
  for (const cells of columns) deepStrictEqual((await read(fileOf(cells), SHEET)).x[1], cells);
});

Deno.test("empty rows and empty unnamed columns go from a spreadsheet", async () => {
  const text = ',,,,,\n,a,,b,c,\n,1,,x,,\n,,,,,\n"","",,\n,2,,y,,\n ,,,,,,,\r\n,,,,,';
  const expected = { a: ["i32", [1, 2]], b: ["string", ["x", "y"]], c: ["bool", [null, null]] };
  deepStrictEqual(await read(text, SHEET), expected);
  deepStrictEqual(await read("a,b,c\n1,x,,\n2,y,,\n", SHEET), expected);
  deepStrictEqual(await read("a\n1\n\n2\n", SHEET), { a: expected.a });
  deepStrictEqual(Object.keys(await read("a,\n1,x\n", SHEET)), ["a", "column2"]);
  using files = scratch();
  Deno.writeTextFileSync(files.path("a.csv"), text);
  deepStrictEqual(contents(await (await scanCsv(files.path("a.csv"), SHEET)).collect()), expected);
});

Deno.test("a column with two readings throws, and the option that it names reads it", async () => {
  const dates = fileOf(["02/01/2024", "03/04/2024"]);
  for (const options of [SHEET, { types: { x: "date" } }] as CsvOptions[]) {
    await rejects(read(dates, options), /line 2, column "x".* "%d\/%m\/%Y" or .* "%m\/%d\/%Y"/);
    const settled = await read(dates, { ...options, dateFormat: "%m/%d/%Y" });
    deepStrictEqual(settled.x, ["date", at("2024-02-01", "2024-03-04")]);
  }
  await rejects(read(fileOf(["24/03/14"]), SHEET), /dateFormat: "%y\/%m\/%d"/);
  for (const [cell, between] of [["1,234", ","], ["1,234", ";"], ["1.234", ";"]]) {
    const text = fileOf([cell, "5"], between), mark = cell[1] as ",";
    await rejects(read(text, SHEET), /line 2, column "x".* decimal/);
    deepStrictEqual((await read(text, { ...SHEET, decimal: mark })).x, ["f64", [1.234, 5]]);
    const other = mark === "," ? "." : ",";
    deepStrictEqual((await read(text, { ...SHEET, decimal: other })).x, ["i32", [1234, 5]]);
  }
  await rejects(read("a;b\n1.000;4,5\n", { types: { a: "i32" } }), /"1.000".* decimal/);
  await rejects(read("a\n1.234\n", { types: { a: "i32" } }), /"1.234", which is not i32/);
});

Deno.test("the other columns of a file settle its decimal mark", async () => {
  deepStrictEqual((await read('a,b\n"1,200",0.25\n', SHEET)).a, ["i32", [1200]]);
  deepStrictEqual((await read("a;b\n1.200;0,25\n", SHEET)).a, ["i32", [1200]]);
  deepStrictEqual((await read("a,b\n1.234,x\n", SHEET)).a, ["f64", [1.234]]);
  await rejects(read('a,b\n1.234,"1,2"\n', SHEET), /decimal/);
});

Deno.test("dateFormat reads its own columns, and gives its order to timestamps", async () => {
  const text = "a,b,c,d\n02/01/2024,02/01/2024 13:05,2024-03-14,03/14/2024\n";
  const dateFormat = "%d/%m/%Y", [a, c] = [["date", at("2024-01-02")], ["date", at("2024-03-14")]];
  const b = ["timestamp", at("2024-01-02T13:05Z")], d = ["string", ["03/14/2024"]];
  deepStrictEqual(await read(text, { ...SHEET, dateFormat }), { a, b, c, d });
  deepStrictEqual((await read(text, { dateFormat })).a, a);
  deepStrictEqual((await read("a\n2024-02-01\n", { dateFormat: "%Y-%d-%m" })).a, a);
  deepStrictEqual((await read("a\n20240102\n", { types: { a: "date" } })).a, a);
  await rejects(read(text, { types: { d: "date" }, dateFormat }), /"03\/14\/2024", which is not/);
  await rejects(read("a\n45365\n", { types: { a: "date" } }), /"45365".* serial number/);
  await rejects(read(text, { dateFormat: "DD/MM/YYYY" }), /dateFormat "DD\/MM\/YYYY" has no year/);
});

Deno.test("a schema takes the same spellings, and a timestamp drops what is past microseconds", async () => {
  const schema = z.object({ n: z.number(), on: z.date() });
  deepStrictEqual(await read('n,on\n"1,072.25",14 Mar 2024\n', { schema }), {
    n: ["f64", [1072.25]],
    on: ["timestamp", at("2024-03-14")],
  });
  const text = "t\n1970-01-01 00:00:01.1234567\n1970-01-01T00:00:02.123456789Z\n";
  const table = await readTable(bytesOf(text), { types: { t: "timestamp" } });
  deepStrictEqual(scalarsOf(table)[0].values, [1123456n, 2123456n]);
  match((await warnings(text))[0], /microseconds, give types: \{ "t": "timestamp" \}/);
});

Deno.test("a style that shows late in a file is that of all its rows, at any block size", async () => {
  using files = scratch();
  for (let seed = SEED; seed < SEED + runs(24); seed++) {
    const random = new Random(seed), rows = random.between(2, 150), path = files.path("a.csv");
    const days = Array.from({ length: rows }, () => random.between(1, 12));
    const sums = days.map((_, row) => row < rows / 2 ? row : random.between(1, 999) * 1000 + 7);
    days[rows - 1] = 25;
    const lines = days.map((day, row) => {
      const date = row < rows / 3 ? `1970-01-${String(day).padStart(2, "0")}` : `1/${day}/1970`;
      return `${date},"${sums[row].toLocaleString("en-US")}",0.5\n`;
    });
    Deno.writeTextFileSync(path, `d,s,f\n${lines.join("")}`);
    const options = seed % 2 ? SHEET : { types: { d: "date", s: "i32" } };
    const division = { blockBytes: random.between(20, 300), workers: seed % 12 < 2 ? 2 : 0 };
    const source = await scanFiles([path], options, division);
    const batches = await Array.fromAsync(source.batches({ columns: ["d", "s"], filters: [] }));
    for (const table of [await readTable(path, options, division), concatTables(batches)]) {
      const [d, s] = scalarsOf(table);
      deepStrictEqual([d.values, s.values], [days.map((day) => day - 1), sums], `seed ${seed}`);
    }
  }
  const path = files.path("late.csv"), types = { a: "f64" };
  Deno.writeTextFileSync(path, `a;b\n${"1.200;x\n".repeat(50)}1.200,5;x\n`);
  const division = { blockBytes: 40, workers: 0 };
  deepStrictEqual(scalarsOf(await readTable(path, { types }, division))[0].values[0], 1200);
  const source = await scanFiles([path], { types }, division);
  await rejects(Array.fromAsync(source.batches({ columns: ["a"], filters: [] })), /decimal: ","/);
});

const WARNINGS: [text: string, message: RegExp, options?: CsvOptions][] = [
  ["a,b\n1,x\nn/a,y\n", /"a" looks like numbers .* line 3 has "n\/a".* spreadsheet: true/],
  ["a,b\n1,5\n2,6\nTotal,11\n", /"a" .* line 4 has "Total". If that is a total row/, SHEET],
  ["a,b\nx,5\ny,6\nTotal,11\n", /Line 4, "Total", looks like a total row/],
  ["a;b\nx;5\ny;6\nSumme;11\n", /Line 4, "Summe", looks like a total row/, { encoding: "latin1" }],
  ["orderDate\n45365\nNA\n45293\n", /"orderDate" .* numbers: line 2 has "45365".* serial number/],
  ["id,joined\n1,45365\n2,45293\n", /"joined" .* numbers: line 2 has "45365".* serial number/],
  ["a\n14/03/2024\n45293\n", /"a" .* text: line 3 has "45293".* give types: \{ "a": "date"/, SHEET],
  ["a,b\nkg,m\n1,2\n3,4\n", /"a" .* line 2 has "kg".* units.*\n.*"b" .* "m"/, SHEET],
  ["a\n1\n2\nabout 3\n", /line 4 has "about 3".* missing: \{ "a": \["", "NA", "about 3"\] \}/],
  ["a\n01/02/2024\n", /spreadsheet: true, with dateFormat: "%d\/%m\/%Y" or/],
  ["phone\n+4917012345\n+4420794600\n", /line 2 has "\+4917012345".* types: \{ "phone": "string"/],
  ["phone\n5\n+4420794600\n", /line 3 .* types/, SHEET],
  ["name,price\nAnn,1,5\nBo,2,25\n", /rownames, but line 2 has "1,5".* decimal comma/],
  ["a;b\n1.200;x\n", /"a" was read as fractions.* decimal/],
  ["a;b\n1,200;0.5\n", /"a" was read as fractions.* decimal/],
  [`a,b\n${",1\n".repeat(200)}${"5,1\n".repeat(1e5)}?,1\n`, /line 100202 has "\?"/],
  ["a\n1\n2\n\u202e\u009b\n", /has "\\u202e\\u009b"/],
];

for (const [text, message, options] of WARNINGS) {
  Deno.test(`one warning says ${message}, in a read and in a scan`, async () => {
    const given = await warnings(text, options);
    deepStrictEqual(given.length, 1);
    match(given[0], message);
    using files = scratch();
    const path = files.path("a.csv"), scanned: string[] = [];
    Deno.writeTextFileSync(path, text);
    await (await scanCsv(path, { ...options, onWarning: (it) => scanned.push(it) })).collect();
    deepStrictEqual(scanned, [given[0].replace("the given bytes", path)]);
  });
}

Deno.test("a clean file gets no warning, nor does a column whose type is given", async () => {
  const clean = [
    "zip,k\n02134,1\n10001,2\n",
    "size\n1\n2\nsmall\nlarge\nhuge\n",
    "v\n1.2.3\n1.2.10\n",
    '"a","b"\n"r",1,5\n',
    "a,b\nr,x,5\n",
    "change\n+5\n-3\n",
    "a;b\n1,234;0,5\n",
    "sex,n\nmale,1\nTotal,2\nmale,3\nTotal,4\n",
  ];
  for (const text of clean) deepStrictEqual(await warnings(text), [], text);
  deepStrictEqual(await warnings("a\n1\nn/a\n", { types: { a: "string" } }), []);
  const given: string[] = [];
  for (const file of Object.keys(DATASETS)) {
    const encoding = file === NOT_UTF8 ? "windows-1252" : "utf-8";
    await readCsv(`${FOLDER}/${file}`, { encoding, onWarning: (it) => given.push(it) });
  }
  deepStrictEqual(given, []);
});

Deno.test("a spreadsheet's serial numbers are the dates that a type asks for", async () => {
  const dates = async (text: string, type: "date" | "timestamp", options: object = SHEET) =>
    (await readCsv(bytesOf(text), { types: { a: type }, ...options })).column("a").toArray();
  deepStrictEqual(await dates("a\n45365\n45293\n", "date"), DAYS);
  deepStrictEqual(await dates("a\n14/03/2024\n45293\n", "date"), DAYS);
  deepStrictEqual(await dates("a;b\n45365,75;x\n", "timestamp"), at("2024-03-14T18:00Z"));
  await rejects(dates("a\n45365\n", "date", {}), /serial number for a day, give spreadsheet: true/);
  await rejects(dates("a\n45365.5\n", "date"), /ask for a timestamp/);
  await rejects(dates("a\n45365\n7\n", "date"), /line 3, column "a", has "7"/);
  await rejects(dates("a\n45365\n01/02/2024\n", "date"), /more than one date/);
  deepStrictEqual(await warnings("date,candidates,orders_created\n19797,45365,45365\n"), []);
});

Deno.test("Spark's CSV source refuses by name the options that it lacks", async () => {
  for (const options of [SHEET, { quote: false }, { dateFormat: "%F" }, { onWarning() {} }]) {
    const message = new RegExp(`Spark has no .${Object.keys(options)[0]}`);
    await rejects(openCsv(undefined as never, "a.csv", ["a.csv"], options), message);
  }
});
