import { deepStrictEqual, rejects } from "node:assert/strict";
import { gunzipSync, gzipSync } from "node:zlib";
import { fromColumns, readCsv, writeArrow, writeCsv, writeParquet } from "../../mod.ts";
import { read } from "./csv_support.ts";
import { contents, scratch } from "./files_support.ts";

const latin = (text: string) => Uint8Array.from(text, (it) => it.charCodeAt(0));

Deno.test("skip never ends inside quotes", async () => {
  const text = 'id,Q\nWho,"Pick:\nred, ""green"""\nR1,34\n', header = ["id", "Q"];
  await rejects(read(text, { skip: 2, header }), /skip: 2 ends inside a quoted field.* give 3/);
  const row = { id: ["string", ["R1"]], Q: ["i32", [34]] };
  deepStrictEqual(await read(text, { skip: 3, header }), row);
  deepStrictEqual(await read('5" disks\n"open\n"id","Q"\nR1,34\n', { skip: 2 }), row);
  await rejects(read('a;"b\r\nc"', { skip: 1, header }), /give 2/);
});

Deno.test("of two delimiters that split evenly, the one that leaves natural text wins", async () => {
  const cases: [string, Record<string, unknown>][] = [
    ["unit,geo\t2019\t2020\nPC,AT\t1.5\t2.5\n", { "unit,geo": "PC,AT", 2019: 1.5, 2020: 2.5 }],
    ["Name;Amount, EUR\nAnn;70,5\n", { Name: "Ann", "Amount, EUR": 70.5 }],
    ["Last, first|n\nLee, Ann|3\n", { "Last, first": "Lee, Ann", n: 3 }],
    ["a; b,n\nx; y,3\n", { "a; b": "x; y", n: 3 }],
  ];
  for (const [text, row] of cases) deepStrictEqual((await readCsv(latin(text))).toRows(), [row]);
  deepStrictEqual((await read("Ann;70,5\n", { header: false })).column2, ["f64", [70.5]]);
  await rejects(read("Name;Amount,EUR\nAnn;70,5\n"), /as evenly at "," as at ";". Give delimiter/);
  await rejects(read("a\tb\n1\t2\t3\t4\n5\t6\t7\n"), /line 2.* 4 fields/);
});

Deno.test("commas in a file of one column are never taken for row names unasked", async () => {
  for (const rows of ["1,5\n2,25\n3,75", "7\n1,5", "1,5\nn/a", "1.072,25", "1,072.25", "1,5 €"]) {
    await rejects(read(`price\n${rows}\n`), /line \d.* number.* decimal/);
  }
  deepStrictEqual(await read("price\n1,5\n2,25\n", { decimal: "," }), {
    price: ["f64", [1.5, 2.25]],
  });
  deepStrictEqual(await read("price\n1,072.25\n", { decimal: ".", spreadsheet: true }), {
    price: ["f64", [1072.25]],
  });
  deepStrictEqual((await read("price\n1,5\n", { delimiter: "," })).rownames, ["i32", [1]]);
});

Deno.test("stray quotes get an error that names quote: false, which reads them", async () => {
  for (const between of "\t,;|") {
    for (const title of ['"Blue" Monday', '"Blue Monday']) {
      const text = `id${between}title\n1${between}${title}\n`;
      await rejects(read(text), /line 2, column "title".* quote: false/);
      deepStrictEqual((await read(text, { quote: false })).title, ["string", [title]]);
    }
    await rejects(read(`"id" no${between}b\n1${between}2\n`), /line 1.* quote: false/);
  }
  deepStrictEqual(await read('"a"\tb\n"NA"\t""\n', { quote: false }), {
    '"a"': ["string", ['"NA"']],
    b: ["string", ['""']],
  });
});

Deno.test("a file of another format is named as such, whatever the encoding", async () => {
  using files = scratch();
  const frame = fromColumns({ x: [1, 2] }), rds = latin("X\n\0\0\0\x03\0\x04\x03\x01");
  await writeParquet(frame, files.path("a.parquet"));
  await writeArrow(frame, files.path("a.arrow"));
  await writeArrow(frame, files.path("a.arrows"));
  const cases: [string | Uint8Array, RegExp][] = [
    [files.path("a.parquet"), /Parquet; use readParquet/],
    [files.path("a.arrow"), /Arrow; use readArrow/],
    [files.path("a.arrows"), /Arrow; use readArrow/],
    [latin("PK\x03\x04\x14\0[Content_Types].xml"), /\.xlsx/],
    [latin("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), /\.xls\)/],
    [rds, /\.rds/],
    [gzipSync(rds), /\.rds/],
    [gzipSync("RDX3\nX\n\0\0\0\x03"), /\.RData/],
    [gzipSync("a,b\n1,2\n"), /gzip/],
    [latin("<stata_dta><header><release>118"), /\.dta/],
    [latin("\x72\x02\x01\0\x02\0"), /\.dta/],
    [latin("$FL2@(#) IBM SPSS"), /\.sav/],
    [latin('[\n {"a": 1}]'), /JSON; use readJson/],
    [latin("<!DOCTYPE html>\n<html>"), /HTML/],
    [latin("```csv\na,b\n1,2\n```\n"), /Markdown; remove the lines/],
  ];
  for (const [source, message] of cases) {
    for (const encoding of ["utf-8", "windows-1252", "utf-16le"]) {
      await rejects(readCsv(source, { encoding }), message);
    }
  }
  for (const name of ["PAR1", "ARROW1", "PK", "X", "ORC", "[m]", "{a}"]) {
    deepStrictEqual(await read(`${name}\n1\n`), { [name]: ["i32", [1]] });
  }
});

Deno.test("bytes that are not UTF-8 name their column, and controls are escaped", async () => {
  await rejects(read(latin("a,b\nx,y\nx,caf\xe9\n")), /line 3 is not valid UTF-8, in column "b"/);
  await rejects(read(latin("a\n\xed\xa0\x80\n")), /line 2 is not valid UTF-8, in column "a"/);
  deepStrictEqual(await read(latin("a,b\nx,\xe9\n"), { columns: ["a"] }), { a: ["string", ["x"]] });
  await rejects(read("a\n\u009b\u202e\n", { types: { a: "i32" } }), /"\\u009b\\u202e"/);
  await rejects(read("a,b\n1,2\n\u202e\n"), /"\\u202e", has 1 field/);
});

Deno.test("writeCsv takes a delimiter, which a .tsv name implies", async () => {
  using files = scratch();
  const frame = fromColumns({ "a b": ["x\ty", "z:"], n: [1.5, -2] });
  await writeCsv(frame, files.path("a.TSV.gz"));
  const text = gunzipSync(Deno.readFileSync(files.path("a.TSV.gz"))).toString();
  deepStrictEqual(text, 'a b\tn\n"x\ty"\t1.5\nz:\t-2\n');
  for (const delimiter of ",; :.-") {
    await writeCsv(frame, files.path("b.tsv"), { delimiter });
    deepStrictEqual(contents(await readCsv(files.path("b.tsv"), { delimiter })), contents(frame));
  }
  await rejects(writeCsv(frame, files.path("c.csv"), { delimiter: "\n" }), /one ASCII character/);
  Deno.writeTextFileSync(files.path("d.tsv"), "name\nAnn\nLee, Bo\n");
  deepStrictEqual((await readCsv(files.path("d.tsv"))).column("name").toArray(), [
    "Ann",
    "Lee, Bo",
  ]);
});
