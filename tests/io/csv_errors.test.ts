import { deepStrictEqual, rejects } from "node:assert/strict";
import { z } from "zod";
import { MAX_COLUMNS, MAX_RECORD_BYTES } from "../../io/csv/limits.ts";
import { readCsv } from "../../mod.ts";
import { bytesOf, read } from "./csv_support.ts";
import { scratch } from "./files_support.ts";

const latin = (text: string) => Uint8Array.from(text, (it) => it.charCodeAt(0));
const positive = z.object({ b: z.number().positive() });
const ordered = z.object({ a: z.number(), b: z.number() }).refine(({ a, b }) => a < b, "a < b");

const FAULTS: [text: string | Uint8Array, message: RegExp, options?: object][] = [
  ['a,b,c\n"1\n",2,3\n\n4,5\n', /line 5, "4,5", has 2 fields instead of 3: none for column "c"/],
  ["a,b\n1,2\n3,4,5\n", /line 3, "3,4,5", has 3 fields instead of 2: "5" comes after .* "b"/],
  ["a,b\n1,2,3\n4,5\n", /line 2, "1,2,3", has 3 fields/],
  ["a;b\n4,25;1\n3,5\n", /line 3, "3,5", has 1 field/],
  ["a\n1\n2,3\n4\n", /line 3, "2,3", has 2 fields/],
  ["name\nAnn\nBob\nx,y,z\n", /line 4.* skip/],
  ['a,b\n1,2\n3,"x\n4,y\n', /line 3, column "b", has an unclosed quote in "\\"x"/],
  ['a,b\n"5" disk,2\n', /line 2, column "a", .*text after its closing quote/],
  ['a,"b\n1,2\n', /line 1, column 2, has an unclosed quote/],
  ["Title\na,b\n1,2\n", /line 1, "Title", could be the header or a title. Give skip/],
  ["Title;\na;b\n1;2\n", /could be the header or a title/],
  ["Title\na;b\n1;2\n", /could be the header or a title/],
  ["Sales, 2020\na,b,c\n1,2,3\n", /could be the header or a title/],
  ["a,,\n1,2,3\n4,5,6\n", /could be the header or a title/],
  ["Sales, 2020\na,b,c,d\n1,2,3,4\n", /line 2.* skip/],
  ["x\n1,234\n2,345\n", /"1,234" could be one number .* decimal/],
  ["a,b\n1,2,\n3,4,\n", /rows end in a delimiter.* skip: 1 and header as an array of 3/],
  ["a;b\n1;4,5\n1.234;2\n", /line 3, column "a", has "1.234", .* decimal/],
  ["", /no header and no rows/],
  ["\ufeff\n \n", /no header and no rows/],
  [latin("a,b\nx,1\ncaf\xe9,2\n"), /line 3 is not valid UTF-8.* encoding/],
  [latin("a,b\r\nx,1\r\n2,caf\xc3"), /line 3 is not valid UTF-8/],
  [latin("\xff\xfea\0,\0b\0\n\0"), /line 1 is not valid UTF-8.* encoding/],
  [latin("a\0,\0b\0\n\0"), /zero byte.* encoding/],
  [latin("a\0\n\0b\0\n\0\0\xdc"), /line 3 is not valid UTF-16LE/, { encoding: "utf-16le" }],
  ["a,b\n1,2\n3,x\n", /line 3, column "b", has "x", which is not i32/, { types: { b: "i32" } }],
  ["a,b\n1,x\ny,2\n", /line 2, column "b"/, { types: { a: "f64", b: "f64" } }],
  ["a\n1\n128\n", /line 3, column "a", has "128", which is not i8/, { types: { a: "i8" } }],
  ["a\n-1\n", /"-1", which is not u64/, { types: { a: "u64" } }],
  ["a\n1e39\n", /"1e39", which is not f32/, { types: { a: "f32" } }],
  ["a\n1\nx\n", /line 3, .*"x", which is no member/, { types: { a: { union: { n: "f64" } } } }],
  ["a\n1\n", /a scalar or a union of scalars/, { types: { a: { list: "f64", size: 1 } } }],
  ['a,b\n\n"x\ny",-2\n', /line 4, column "b", has "-2", which the schema/, { schema: positive }],
  ["a,b\n1,2\n1,NA\n", /line 3, column "b", has "NA", .*nullable/, { schema: positive }],
  ["a,b\n1,2\n4,3\n", /line 3 is "4,3", which the schema refuses: a < b/, { schema: ordered }],
  ["a\n1\n", /no column "b"/, { schema: positive }],
  ["mass\n1\n", /no column "Mass". Did you mean "mass"/, { columns: ["Mass"] }],
  ["mass\n1\n", /no column "mas"/, { types: { mas: "i32" } }],
  ["mass\n1\n", /no column "mas"/, { missing: { mas: [] } }],
  ["a\n1\n", /no option "delimeter". Did you mean "delimiter"/, { delimeter: ";" }],
  ["a\n1\n", /one ASCII character/, { delimiter: "::" }],
  ["a\n1\n", /missing as an array/, { missing: "NA" }],
  ["a\n1\n", /columns names "a" twice/, { columns: ["a", "a"] }],
  ["a\n1\n", /skip must be a whole number/, { skip: -1 }],
  ["a\n1\n", /no header and no rows/, { skip: 2 ** 50 }],
  ["a\n1\n", /knows no encoding "ebcdic"/, { encoding: "ebcdic" }],
];

for (const [text, message, options] of FAULTS) {
  Deno.test(`${JSON.stringify(String(text))} is refused with ${message}`, () =>
    rejects(read(text, options), message));
}

Deno.test("a fault far into a file names the file and the line", async () => {
  using files = scratch();
  const path = files.path("long.csv"), rows = '"a\nb",1\n'.repeat(200_000);
  Deno.writeTextFileSync(path, `a,b\n${rows}x,-1\n${rows}`);
  await rejects(readCsv(path, { schema: positive }), /long\.csv: line 400002, column "b"/);
  Deno.writeTextFileSync(path, `a,b\n${rows}x\n${rows}`);
  await rejects(readCsv(path), /long\.csv: line 400002, "x", has 1 field/);
});

Deno.test("a file may have as many columns as the limit, and no more", async () => {
  const line = (count: number) => `${"1,".repeat(count - 1)}1\n`;
  const frame = await readCsv(bytesOf(line(MAX_COLUMNS).repeat(2)));
  deepStrictEqual(frame.column(`1_${MAX_COLUMNS}`).toArray(), [1]);
  await rejects(read(line(MAX_COLUMNS + 1)), /line 1 has more than 100000 columns/);
});

Deno.test("a record may be as long as the limit, and no longer", async () => {
  const file = (length: number) => {
    const bytes = new Uint8Array(length + 17).fill(0x78);
    bytes.set(bytesOf('a\nb\nc\nd\ne\n"'));
    bytes.set(bytesOf('"\nlast\n\n'), length + 9);
    return bytes;
  };
  const values = (await readCsv(file(MAX_RECORD_BYTES))).column("a").toArray();
  deepStrictEqual(values.slice(4).map((it) => it?.length), [MAX_RECORD_BYTES - 2, 4, undefined]);
  await rejects(readCsv(file(MAX_RECORD_BYTES + 1)), /line 6 is longer than 64 MiB/);
});
