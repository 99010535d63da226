import { deepStrictEqual, rejects, throws } from "node:assert/strict";
import { listFiles } from "../../io/dataset/files.ts";
import { Partitions } from "../../io/dataset/partitions.ts";
import { scratch } from "./files_support.ts";

const KIND = { name: ".x", holds: (path: string) => path.endsWith(".x") };

function tree(...names: string[]) {
  const files = scratch();
  for (const name of names) {
    Deno.mkdirSync(files.path(name).replace(/\/[^/]*$/, ""), { recursive: true });
    Deno.writeTextFileSync(files.path(name), "");
  }
  const list = async (...given: string[]) =>
    (await listFiles(given.map(files.path), KIND))
      .map(({ path }) => String(path).slice(files.folder.length + 1));
  return { ...files, list };
}

Deno.test("a folder stands for every data file under it, and a link back is not followed", async () => {
  using files = tree(
    "b.x",
    "2023/c.x",
    "_k=1/d.x",
    "_temporary/e.x",
    ".f.x",
    "notes.md",
    "a/[1].x",
  );
  Deno.symlinkSync(files.folder, files.path("a/loop"));
  deepStrictEqual(await files.list(""), ["2023/c.x", "_k=1/d.x", "a/[1].x", "b.x"]);
  deepStrictEqual(await files.list("b.x", "a/[1].x"), ["b.x", "a/[1].x"]);
  Deno.mkdirSync(files.path("empty"));
  await rejects(files.list("empty"), /empty: the folder holds no \.x file/);
});

Deno.test("a glob stands for what it matches, each file once", async () => {
  using files = tree("a1.x", "a2.y", "b1.x", "y=1/c.x", "y=2/m=1/d.x", "_old/e.x", "_SUCCESS");
  deepStrictEqual(await files.list("*.x"), ["a1.x", "b1.x"]);
  deepStrictEqual(await files.list("a?.{x,y}"), ["a1.x", "a2.y"]);
  deepStrictEqual(await files.list("[!a]1.x", "[a-b][2].y"), ["b1.x", "a2.y"]);
  deepStrictEqual(await files.list("{y=1/c,{a,b}1,z}.x"), ["a1.x", "b1.x", "y=1/c.x"]);
  deepStrictEqual(await files.list("*/m=1/d*", "*/*/d.x"), ["y=2/m=1/d.x", "y=2/m=1/d.x"]);
  deepStrictEqual(await files.list("y=*"), ["y=1/c.x", "y=2/m=1/d.x"]);
  deepStrictEqual(await files.list("_o*/*.x"), ["_old/e.x"]);
  for (const glob of ["**/*.x", "**", "*"]) {
    deepStrictEqual(await files.list(glob), ["a1.x", "b1.x", "y=1/c.x", "y=2/m=1/d.x"]);
  }
  await rejects(files.list("z*"), /z\*: no file matches it/);
});

Deno.test("partitions take the first type that keeps their values apart", () => {
  const read = (texts: string[], types = new Map()) => {
    const found = new Partitions(texts.map((text) => ({ path: "f", folders: [text] })), types);
    return [found.fields[0].type, ...texts.map((_, file) => found.valueOf("k", file))];
  };
  deepStrictEqual(read(["k=01", "k=12", "other"]), ["i32", 1, 12, null]);
  deepStrictEqual(read(["k=01", "k=1"]), ["string", "01", "1"]);
  deepStrictEqual(read(["k=01234"]), ["string", "01234"]);
  deepStrictEqual(read(["k=1.10"]), ["string", "1.10"]);
  deepStrictEqual(read(["k=1.5", "k=2.0"]), ["f64", 1.5, 2]);
  deepStrictEqual(read(["k=true", "k=__HIVE_DEFAULT_PARTITION__"]), ["bool", true, null]);
  deepStrictEqual(read(["k=1970-01-02"]), ["date", 1]);
  deepStrictEqual(read(["k=1970-01-01 00%3A00%3A01"]), ["timestamp", 1_000_000n]);
  deepStrictEqual(read(["k=a%2Fb", "k=5%", "k=x=y", "k="]), ["string", "a/b", "5%", "x=y", ""]);
  deepStrictEqual(read(["k=7"], new Map([["k", "string"]])), ["string", "7"]);
  throws(() => read(["k=a"], new Map([["k", "i32"]])), /"k" the value "a", which is not i32/);
});
