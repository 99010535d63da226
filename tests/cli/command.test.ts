import assert from "node:assert/strict";
import { describe } from "../../cli/commands.ts";
import { fromColumns, readParquet, writeParquet } from "../../mod.ts";
import { finish, scratchFolder, scriptArguments, start, tablesIn } from "./process.ts";

const COMMAND = scriptArguments("cli/main.ts", ["--allow-read", "--allow-write", "--allow-net"]);
const BIRDS = 'name,mass,seen\nAdelie,3750,2024-02-29\nGentoo,NA,NA\n"NA",5000,2024-03-01\n';

/** A folder with `files`, in which the command can be run. */
function folderWith(files: Record<string, string | Uint8Array>) {
  const folder = scratchFolder(), cwd = folder.path;
  for (const [name, content] of Object.entries(files)) {
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    Deno.writeFileSync(`${cwd}/${name}`, bytes);
  }
  const begin = (line: string, options?: Deno.CommandOptions) =>
    start(Deno.execPath(), [...COMMAND, ...line.split(" ").filter(Boolean)], { cwd, ...options });
  const run = (line: string) => finish(begin(line));
  const output = async (line: string) => {
    const { code, out, err } = await run(line);
    assert.deepEqual({ code, err }, { code: 0, err: "" }, line);
    return out;
  };
  const names = () => Array.from(Deno.readDirSync(cwd), ({ name }) => name).sort();
  return { ...folder, begin, run, output, names };
}

/** Large enough to be streamed. */
const BIG_ROWS = 170_000;
const bigCsv = () =>
  "n,note\n" + Array.from({ length: BIG_ROWS }, (_, i) => `${i},${"x".repeat(100)}\n`).join("");

Deno.test("--version gives the package's version", async () => {
  const { version } = JSON.parse(
    await Deno.readTextFile(new URL("../../deno.json", import.meta.url)),
  );
  using folder = folderWith({});
  assert.equal(await folder.output("--version"), `lacuna ${version}\n`);
});

Deno.test("head prints every row asked for, and describe every column", async () => {
  const names = Array.from({ length: 50 }, (_, i) => `c${i}`);
  using folder = folderWith({
    "birds.csv": BIRDS,
    "long.csv": `n\n${[...Array(100).keys()].join("\n")}\n`,
    "wide.csv": `${names}\n${[...names.keys()]}\n`,
  });
  const rows = async (line: string) => tablesIn(await folder.output(line))[0];
  assert.deepEqual(await rows("head birds.csv -n 2"), [
    ["Adelie", "3750", "2024-02-29"],
    ["Gentoo", "null", "null"],
  ]);
  assert.equal((await rows("head long.csv")).length, 10);
  assert.deepEqual((await rows("head long.csv --rows 60")).map(Number), [...Array(60).keys()]);
  assert.deepEqual(await rows("describe birds.csv --columns mass"), [
    "mass i32 2 1 2 4375 883.8835 3750 4062.5 4375 4687.5 5000".split(" "),
  ]);
  assert.deepEqual((await rows("describe wide.csv")).map(([name]) => name), names);
});

Deno.test("describe gives the same a few columns at a time", async () => {
  using folder = scratchFolder();
  const path = `${folder.path}/a.parquet`;
  const frame = fromColumns({ a: [1, 2, null], b: ["x", "y", "x"], c: [0.5, null, 4] });
  await writeParquet(frame, path);
  const whole = (await frame.describe().collect()).toString().replace(/.*\n/, "");
  for (const bytesPerPass of [1, 3 * Deno.statSync(path).size, 2 ** 28]) {
    assert.equal(await describe(path, {}, bytesPerPass), whole);
  }
});

Deno.test("convert passes through every format and loses nothing", async () => {
  using folder = folderWith({ "a.csv": BIRDS });
  const chain = ["a.csv", "b.parquet", "c.feather", "d.csv.gz", "e.jsonl", "f.json"];
  for (let i = 1; i < chain.length; i++) await folder.output(`convert ${chain[i - 1]} ${chain[i]}`);
  assert.deepEqual(JSON.parse(Deno.readTextFileSync(`${folder.path}/f.json`)), [
    { name: "Adelie", mass: 3750, seen: "2024-02-29" },
    { name: "Gentoo", mass: null, seen: null },
    { name: "NA", mass: 5000, seen: "2024-03-01" },
  ]);
  assert.equal(await folder.output("convert f.json -"), await folder.output("convert a.csv -"));
});

Deno.test("- is standard input or output", async () => {
  using folder = folderWith({});
  const child = folder.begin("convert - - --from jsonl --spreadsheet", { stdin: "piped" });
  await new Response('{"a":1,"b":"=1+1"}\n').body!.pipeTo(child.stdin);
  const { code, out } = await finish(child);
  assert.equal(code, 0);
  assert.match(out, /^\W*a,b\r?\n1,"?'=1\+1"?\r?\n$/);
});

Deno.test("input may be a URL", async () => {
  using folder = folderWith({});
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    if (url.endsWith("/a.json?v=1")) return Response.json([{ x: 7 }]);
    return url.endsWith("/loop.csv") ? Response.redirect(url) : new Response(null, { status: 404 });
  });
  try {
    const site = `http://127.0.0.1:${server.addr.port}`;
    assert.equal(await folder.output(`convert ${site}/a.json?v=1 -`), "x\n7\n");
    for (const file of ["absent.csv", "loop.csv"]) {
      const { code, err } = await folder.run(`head ${site}/${file}`);
      assert.equal(code, 1);
      assert.match(err, new RegExp(`^lacuna: .*${file}: .*\\n$`));
    }
  } finally {
    await server.shutdown();
  }
});

Deno.test("each CSV option is a flag", async () => {
  using folder = folderWith({ "a.txt": "note\n01\t -99\t4,5\n02\tNA\t-99\n" });
  const flags = "--skip 1 --header id,code,size --delimiter tab --decimal , --trim false " +
    '--types id=i32 --missing {"size":["-99"],"code":[]} --columns size,code,id';
  assert.deepEqual(JSON.parse(await folder.output(`convert a.txt - --to json ${flags}`)), [
    { size: 4.5, code: " -99", id: 1 },
    { size: null, code: "NA", id: 2 },
  ]);
});

Deno.test("a spreadsheet's file gets a warning whose flags read it", async () => {
  using folder = folderWith({ "a.tsv": 'day\tsum\ttitle\n01/02/2024\t1,072.25\t"Blue" Monday\n' });
  assert.match((await folder.run("head a.tsv")).err, /See --quote in/);
  const { code, err } = await folder.run("head a.tsv --quote false");
  assert.equal(code, 0);
  assert.match(err, /"day" looks like dates.*See --spreadsheet, --dateFormat/s);
  await folder.output("convert a.tsv b.arrow --quote false --spreadsheet --date-format %d/%m/%Y");
  const expected = 'day\tsum\ttitle\n2024-02-01\t1072.25\t"""Blue"" Monday"\n';
  assert.equal(await folder.output("convert b.arrow - --to tsv"), expected);
  assert.equal(
    await folder.output("convert b.arrow - --delimiter |"),
    expected.replace(/\t/g, "|"),
  );
});

Deno.test("an error's advice can be followed", async () => {
  using folder = folderWith({
    "latin.csv": Uint8Array.from("city\nOrl\xe9ans\n", (letter) => letter.charCodeAt(0)),
    "rows.parquet": '[{"city": "Orléans"}]',
  });
  const cases = [["latin.csv", "--encoding", "windows-1252"], ["rows.parquet", "--from", "json"]];
  for (const [file, flag, value] of cases) {
    const { code, err } = await folder.run(`head ${file}`);
    assert.equal(code, 1);
    assert.ok(err.includes(flag) && err.includes(value), err);
    assert.match(await folder.output(`head ${file} ${flag} ${value}`), /Orléans/);
  }
});

Deno.test("a mistake gets a message and an exit code, and no stack trace", async () => {
  using folder = folderWith({ "a.csv": BIRDS, "ragged.csv": "a,b\n1,2\n3\n", "old.csv": "kept" });
  const cases: [string, number, RegExp][] = [
    ["", 2, /No command is given/],
    ["constructor a.csv", 2, /no command "constructor"/],
    ["head", 2, /Usage: lacuna head FILE/],
    ["head a.csv --colour", 2, /Unknown option '--colour'/],
    ["head a.csv -n many", 2, /--rows takes a whole number/],
    ["head a.csv --missing a --missing b", 2, /--missing is given twice/],
    ["head a.csv --types {mass", 2, /--types begins as JSON/],
    ["describe a.csv -n 3", 2, /--rows does not apply to describe/],
    ["head a.parquet --skip 1", 2, /--skip does not apply to parquet input/],
    ["convert a.csv a.xlsx", 2, /a.xlsx tells no format/],
    ["head absent.csv", 1, /absent.csv: there is no such file/],
    ["head a.csv/b.csv", 1, /a.csv\/b.csv/],
    ["head a.csv --columns mas", 1, /"mass"/],
    ["head a.csv --types mass=integer", 1, /integer/],
    ["convert a.csv absent/a.csv", 1, /folder does not exist/],
    ["convert ragged.csv old.csv", 1, /line 3/],
  ];
  for (const [line, expected, message] of cases) {
    const { code, out, err } = await folder.run(line);
    assert.deepEqual({ code, out }, { code: expected, out: "" }, line);
    assert.match(err, /^lacuna: .*\n(See .*\n)?$/);
    assert.match(err, message);
  }
  assert.equal(Deno.readTextFileSync(`${folder.path}/old.csv`), "kept");
  assert.match(await folder.output("convert --help"), /^Usage: lacuna COMMAND/);
});

Deno.test("a large file streams", async (t) => {
  using folder = folderWith({ "big.csv": bigCsv() });

  await t.step("with a progress bar on a terminal", async () => {
    const words = [Deno.execPath(), ...COMMAND, "convert", "big.csv", "big.parquet"];
    const line = words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
    // script(1) lends a terminal, and each system spells it its own way.
    const args = Deno.build.os === "linux"
      ? ["-qec", line, "/dev/null"]
      : ["-q", "/dev/null", ...words];
    const { code, out } = await finish(start("script", args, { cwd: folder.path }));
    assert.equal(code, 0, out);
    assert.match(out, /Reading [█░]+ \d+% [\d.]+ MB/);
    assert.ok(out.endsWith("\r\x1b[K"), "The bar is removed");
    const numbers = (await readParquet(`${folder.path}/big.parquet`)).column("n").toArray();
    assert.deepEqual(numbers, [...Array(BIG_ROWS).keys()]);
  });

  await t.step("of which head reads only the start, if that is enough", async () => {
    await Deno.writeTextFile(`${folder.path}/torn.csv`, `${bigCsv()}1,2,3\n`);
    const output = await folder.output("head torn.csv -n 2 --columns n");
    assert.deepEqual(tablesIn(output), [[["0"], ["1"]]]);
    assert.match(output, /The types fit the first \d+ rows/);
    assert.match((await folder.run("head torn.csv -n 20000")).err, /line 170002/);

    const quoted = `n,note\n1,"${"a\n".repeat(2 ** 20)}"\n${bigCsv().slice("n,note\n".length)}`;
    await Deno.writeTextFile(`${folder.path}/quoted.csv`, quoted);
    const rows = tablesIn(await folder.output("head quoted.csv -n 2 --columns n"));
    assert.deepEqual(rows, [[["1"], ["0"]]]);
  });

  await t.step("and stops quietly at a closed pipe", async () => {
    for (const line of ["convert big.csv -", "head big.csv -n 5000"]) {
      const child = folder.begin(line), reader = child.stdout.getReader();
      await reader.read();
      await reader.cancel();
      assert.equal(await new Response(child.stderr).text(), "");
      assert.equal((await child.status).code, 0);
    }
  });

  await t.step("and leaves no unfinished file when interrupted", async () => {
    const before = folder.names(), child = folder.begin("convert big.csv out.json.gz");
    let ended = false;
    const result = finish(child).finally(() => ended = true);
    while (!ended && folder.names().length === before.length) {
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
    child.kill("SIGINT");
    assert.deepEqual(await result, { code: 130, out: "", err: "" });
    assert.deepEqual(folder.names(), before);
  });
});

Deno.test("doctor reports the adapter, or how to get one", async () => {
  using folder = folderWith({});
  const { code, out } = await folder.run("doctor");
  assert.equal(code, 0);
  assert.match(out, /Adapter +\S.*\nProfile +native\n/);
  assert.match(out, /maxStorageBufferBindingSize +[\d,]+/);
  assert.match(out, /Readback +fast\nIts cost +\d+\.\d\d ms/);
  assert.match(out, /right answer/);

  // No system has both of these back ends.
  const env = { DENO_WEBGPU_BACKEND: Deno.build.os === "darwin" ? "dx12" : "metal" };
  const without = await finish(folder.begin("doctor", { env }));
  assert.equal(without.code, 1);
  assert.match(without.out, /queries run on the CPU/);
  assert.match(without.err, /^lacuna: Cannot .*adapter.*\n$/);
});
