import { deepStrictEqual, rejects } from "node:assert";
import { type Cluster, count, readCsv } from "../../mod.ts";
import { assertAgrees, testCluster } from "./server.ts";

type Options = Parameters<Cluster["scanCsv"]>[1];

const COLUMNS: Record<string, string[]> = {
  '""': ["1", "2", "3", "4"],
  text: ['"NA"', "NA", '""', ' "a,""b""" '],
  loose: ["5'10\"", " padded ", "", "é😀"],
  bool: ["TRUE", '"NA"', "false", ""],
  i32: ['"7"', "-2147483648", "+3", "NA"],
  int: ["1", "2147483648", "-0", ""],
  i64: ["9007199254740993", "9007199254740992", "1", ""],
  f64: ["2", "-Inf", "NaN", "1e+05"],
  exact: ["9007199254740992", "0.5", "", ""],
  inexact: ["9007199254740993", "0.5", "", ""],
  huge: ["123456789012345678901234567890", "1", "", ""],
  zip: ["02134", "10001", "", ""],
  date: ["2020-02-29", "1500-01-01", "", "NA"],
  "no date": ["2021-02-29", "2020-01-01", "", ""],
  timestamp: ["2020-01-01", "2020-01-01 10:00:00.5+01:00", "", ""],
  blank: ["", "NA", '"NA"', ""],
  __proto__2: ['"1,234"', "1", "2", "3"],
};
const EVERY_TYPE = [
  Object.keys(COLUMNS),
  ...[0, 1, 2, 3].map((row) => Object.values(COLUMNS).map((values) => values[row])),
]
  .map((fields) => fields.join()).join("\n");

const Mixed = { union: { code: "string", value: "f64" } } as const;
const FILES: Record<string, [string | Uint8Array, Options?]> = {
  "every type": [EVERY_TYPE],
  "from Excel": ['\ufeffTitle;;\r\n\r\nk;v;v\r\n1;4,25;"x\r\ny"\r\n\r\n2;1;"p;q"\r\n'],
  "tabs, with a row of missing values": ["k\tv\n1\t2\n\t\n"],
  "one column": ["k\n1\n\n2\n"],
  "a short header": ['"a"|"b"\n"r1"|1|2\n"r2"|3|4\n'],
  "no rows": ["k,v\n"],
  options: [
    new Uint8Array([..."junk\n1,-99, caf\xe9,<0.1\n2,3,NA,12.5\n"].map((c) => c.charCodeAt(0))),
    {
      skip: 1,
      header: ["k", "v", "w", "u"],
      missing: { v: ["-99"], w: [] },
      types: { k: "u8", u: Mixed },
      trim: false,
      encoding: "latin1",
    },
  ],
};

testCluster("CSV files read as they do locally", async (cluster, folder) => {
  for (const [label, [content, options]] of Object.entries(FILES)) {
    const path = `${folder}/${label}.csv`;
    await (typeof content === "string"
      ? Deno.writeTextFile(path, content)
      : Deno.writeFile(path, content));
    const local = await readCsv(path, options), [key] = local.columnNames;
    await assertAgrees(
      (await cluster.scanCsv(path, options)).sort(key),
      local.sort(key),
      cluster,
      label,
    );
  }
});

testCluster("a folder of CSV files is one table, typed by all of them", async (cluster, folder) => {
  await Deno.writeTextFile(`${folder}/a.csv`, `x,y\n${"1,a\n".repeat(30_000)}`);
  await Deno.writeTextFile(`${folder}/empty.csv`, "");
  const packed = new Blob(["x,y\n2.5,b"]).stream().pipeThrough(new CompressionStream("gzip"));
  await Deno.writeFile(`${folder}/b.csv.gz`, packed);
  const all = await cluster.scanCsv(folder, { columns: ["x"] });
  const total = await all.aggregate((c) => ({ n: count(), x: c.x.sum() })).collect();
  deepStrictEqual(total.toRows(), [{ n: 30_001, x: 30_002.5 }]);

  await Deno.writeTextFile(`${folder}/c.csv`, "y,x\nc,3\n");
  await rejects(cluster.scanCsv(folder), /\.csv(\.gz)?: it lacks the header/);
  await rejects(cluster.scanCsv(folder, { header: false, columns: ["x"] }), /no column "x"/);
});

testCluster("a bad CSV file is an error, and no row is dropped", async (cluster, folder) => {
  const rows = "a,b\n" + "1,2\n".repeat(300), path = `${folder}/bad.csv`;
  const read = async (bytes: string, options?: Options) => {
    await Deno.writeFile(path, Uint8Array.from(bytes, (char) => char.charCodeAt(0)));
    return await (await cluster.scanCsv(path, options)).collect();
  };
  await rejects(read(`${rows}1,2,3\n`), /bad\.csv: the record "1,2,3" is not 2 fields/);
  await rejects(read(`${rows}1,"2\n3,4\n`), /bad\.csv: the record "1,\\"2" is not 2 fields/);
  await rejects(read(`${rows}a,b\n`), /bad\.csv: it repeats the header "a,b"/);
  await rejects(read(`${rows}1,caf\xe9\n`), /bad\.csv: it is not UTF-8.*`encoding`/);
  await rejects(read(`${rows}1,x\n`, { types: { b: "i32" } }), /column "b" .*: "x" is not i32/);
  await rejects(read("a;b\n1.234;2,5\n"), /column "a" .*`decimal`/);
  await rejects(read(""), /bad\.csv: it has no header/);
});
