// deno-lint-ignore-file no-explicit-any
import assert from "node:assert/strict";
import { z } from "zod";
import { readCsv, readExcel } from "../../mod.ts";
import { finish, scratchFolder, scriptArguments, start } from "../cli/process.ts";
import { partsOf, shown, workbook, zip } from "./workbooks.ts";

const N = null, SHEET = "xl/worksheets/sheet1.xml";
const read = async (rows: any[][], options?: object) =>
  (await readExcel(workbook({ a: rows }), options)).toRows();

Deno.test("cells keep their types, and formulas give their saved values", async () => {
  const columns: Record<string, [type: string, cells: any[], values: unknown[]]> = {
    n: ["i32", [1, { xml: "><f>A2+1</f><v>2</v>" }, { xml: ' t="e"><v>#DIV/0!</v>' }], [1, 2, N]],
    x: ["f64", [0.1 + 0.2, shown("money", 3), 1.2345678901234567e19], [
      0.1 + 0.2,
      3,
      1.2345678901234567e19,
    ]],
    ok: ["bool", [true, N, false], [true, N, false]],
    code: ["string", ["1.10", "1E5", "NA"], ["1.10", "1E5", N]],
    note: ["string", [
      'a, "b"_x000D_\n<é&😀>',
      {
        xml:
          ' t="inlineStr"><is><r><t>東</t></r><r><t><![CDATA[<京>]]></t></r><rPh><t>x</t></rPh></is>',
      },
      { xml: ' t="str"><f>"="&amp;1</f><v>=1</v>' },
    ], ['a, "b"\r\n<é&😀>', "東<京>", "=1"]],
    day: [
      "date",
      [45351, 1, 61].map((day) => shown("date", day)),
      ["2024-02-29", "1900-01-01", "1900-03-01"].map((day) => new Date(day)),
    ],
    at: ["timestamp", [shown("stamp", 45351.545138888891), shown("stamp", 45352), N], [
      new Date("2024-02-29T13:05Z"),
      new Date("2024-03-01"),
      N,
    ]],
    clock: ["time", [shown("time", 0.54513888888888884), shown("time", 0), N], [
      "13:05:00",
      "00:00:00",
      N,
    ]],
    took: ["duration", [shown("hours", 1.5), N, N], [129_600_000, N, N]],
  };
  const rows = [0, 1, 2].map((row) => Object.values(columns).map(([, cells]) => cells[row]));
  const frame = await readExcel(workbook({ a: [Object.keys(columns), ...rows] }));
  for (const [name, [type, , values]] of Object.entries(columns)) {
    assert.deepEqual([frame.types[name], frame.column(name).toArray()], [type, values], name);
  }
  const old = await readExcel(workbook({ a: [["d"], [shown("date", 1)]] }, 'date1904="1"'));
  assert.deepEqual(old.toRows(), [{ d: new Date("1904-01-02") }]);
});

Deno.test("titles, margins and gaps make no difference", async () => {
  for (
    const table of [[["a", "b"], [1, "x"], [2, "y"]], [["a", "b", "c"], [1, "x", 5], [2, "y", N]]]
  ) {
    const clean = await read(table), indented = table.map((row) => [N, ...row]);
    assert.equal(clean.length, 2);
    assert.deepEqual(await read([["Sales,\n2024"], [], ...table]), clean);
    assert.deepEqual(await read([[], ["Sales"], [N, "by shop"], ...indented, [N, N]]), clean);
    assert.deepEqual(await read(indented.toSpliced(2, 0, [])), clean);
    assert.deepEqual(await read([["Printed\non", 5], ...table], { skip: 1 }), clean);
  }
  assert.deepEqual(await read([[N, "v"], ["r", "s"], ["t", "u"]]), [{ rownames: "r", v: "s" }, {
    rownames: "t",
    v: "u",
  }]);
  assert.deepEqual(await read([[], ["v"], [1], [], [2]]), [{ v: 1 }, { v: N }, { v: 2 }]);
  assert.deepEqual(await read([["Title"], ["v", "v", 2024], [1, 2, 3]]), [{
    v: 1,
    v_2: 2,
    2024: 3,
  }]);
});

Deno.test("the options are those of readCsv", async () => {
  const rows = [["id", "n", "day"], ["7", "n/a", "14/03/2024"], ["8", 1.234, "15/03/2024"]];
  const schema = z.object({ id: z.int32() });
  const ids: number[] = (await readExcel(workbook({ rows }), { schema })).column("id").toArray();
  assert.deepEqual(ids, [7, 8]);
  assert.deepEqual(await read(rows, { columns: ["n"], missing: ["n/a"] }), [{ n: N }, {
    n: 1.234,
  }]);
  assert.deepEqual((await read(rows, { spreadsheet: true }))[1], {
    id: 8,
    n: 1.234,
    day: new Date("2024-03-15"),
  });
  assert.deepEqual(await read([[1, 2]], { header: ["p", "q"] }), [{ p: 1, q: 2 }]);
  await assert.rejects(
    read([["T"], [], ...rows], { types: { n: "f64" } }),
    /sheet "a" of the given bytes.*line 4/,
  );
  await assert.rejects(read(rows, { delimiter: ";" }), /Cannot read Excel.*"delimiter"/);
  await assert.rejects(read(rows, { skip: -1 }), /Cannot read Excel: skip/);
  const warnings: string[] = [], onWarning = (text: string) => warnings.push(text);
  assert.deepEqual(await read([["a", "b"], [1, { xml: "><f>A2</f><v/>" }]], { onWarning }), [{
    a: 1,
    b: N,
  }]);
  assert.match(warnings.join(), /"B2" has no saved value/);
});

Deno.test("sheets go by name or number, and a large one is read in pieces", async () => {
  const many = Array.from({ length: 9000 }, (_, i) => [i, `é${i * 7919}`]);
  const book = workbook({ "P&L": [["v"], [1]], big: [["i", "s"], ...many] });
  assert.deepEqual((await readExcel(book, { sheet: "P&L" })).toRows(), [{ v: 1 }]);
  assert.deepEqual((await readExcel(book, { sheet: 2 })).toRows().map(Object.values), many);
  await assert.rejects(
    readExcel(book, { sheet: "x" }),
    /no sheet "x". Its sheets are "P&L", "big"/,
  );
  await assert.rejects(readExcel(book, { sheet: 0 }), /numbered from 1/);
});

Deno.test("a file that cannot be read says why", async () => {
  const parts = partsOf({ a: [["v"], [1]] }), good = zip(parts);
  const sheet = (xml: string) => zip({ ...parts, [SHEET]: xml });
  const refused: [Uint8Array, RegExp][] = [
    [new TextEncoder().encode("a,b\n1,2\n"), /something else, which begins "a,b/],
    [Uint8Array.of(0xd0, 0xcf, 0x11, 0xe0), /\.xls workbook, or has a password/],
    [good.subarray(0, -30), /cut short/],
    [zip({ "a.txt": "" }), /no \.xlsx workbook in it/],
    [zip(parts, { [SHEET]: 3e9 }), /3,000,000,000 bytes, and the limit is 2 GiB/],
    [zip(parts, { [SHEET]: 10 }), /larger than it says/],
    [sheet("<worksheet><row><c><v>1</v>"), /ends inside an element/],
    [sheet('<row><c t="s"><v>9</v></c></row>'), /row 1 refers to no text/],
    [sheet('<row r="99999999"/>'), /out of place/],
    [workbook({ a: [] }), /no header and no rows/],
  ];
  for (const [bytes, message] of refused) await assert.rejects(readExcel(bytes), message);
  await assert.rejects(readCsv(good), /an Excel workbook \(\.xlsx\); use readExcel/);
});

Deno.test("the command reads a sheet", async () => {
  using folder = scratchFolder();
  const path = `${folder.path}/book.xlsx`;
  await Deno.writeFile(
    path,
    workbook({ a: [["v"], [1]], 2024: [["d", "n"], [shown("date", 45351), 2]] }),
  );
  const words = [
    ...scriptArguments("cli/main.ts", ["--allow-all"]),
    "convert",
    path,
    "-",
    "--sheet",
    "2024",
  ];
  const { out, err } = await finish(start(Deno.execPath(), words));
  assert.equal(out, "d,n\n2024-02-29,2\n", err);
});

Deno.test("a report's title, notes, totals and bare serial numbers", async () => {
  const day = new Date("2024-03-14"), header = ["shop", "date", "sold", "note"];
  const report = [["Sales"], ["Made by", "Ann"], ["On", shown("date", 45366)], [], header];
  const rows = [...report, ["a", 45365, 2, "two\nlines"], ["b", 45365, 3, "y"], ["Total", N, 5]];
  const warned: string[] = [], onWarning = (message: string) => warned.push(message);
  assert.deepEqual((await read(rows, { onWarning })).map(({ sold }) => sold), [2, 3, 5]);
  assert.match(
    warned.join(),
    /"date" .* line 6 has "45365".*\n.*Line 8, "Total", looks like a total/,
  );
  assert.deepEqual(await read(rows, { range: "B5:C7", types: { date: "date" } }), [
    { date: day, sold: 2 },
    { date: day, sold: 3 },
  ]);
  assert.equal((await read(rows, { range: "$c$5:C" })).length, 3);
  await assert.rejects(read(rows, { range: "C5:A9" }), /range from its top left cell/);
  await assert.rejects(read(rows, { range: "A5:D", skip: 1 }), /leave out skip/);

  const old = workbook({ a: [["at"], [43903]] }, 'date1904="1"');
  assert.deepEqual((await readExcel(old, { types: { at: "date" } })).toRows(), [{ at: day }]);
  // As pandas saves an index of dates.
  const indexed = await read([[N, "x"], [shown("date", 45365), 1]]);
  assert.deepEqual(indexed, [{ rownames: day, x: 1 }]);
});

Deno.test("LibreOffice has days before 1900, and no 29 February in that year", async () => {
  const parts = partsOf({
    a: [["day"], ...[-18_260, 1, 60, 61].map((day) => [shown("date", day)])],
  });
  const book = parts["xl/workbook.xml"].replace("<workbook>", '$&<fileVersion appName="Calc"/>');
  assert.deepEqual(
    (await readExcel(zip({ ...parts, "xl/workbook.xml": book }))).column("day").toArray(),
    ["1850-01-01", "1899-12-31", "1900-02-28", "1900-03-01"].map((day) => new Date(day)),
  );
});
