import { deepStrictEqual, ok } from "node:assert/strict";
import { posix } from "node:path";

/** From the top down. A module imports only from its own folder and from lower rows. */
const LAYERS = [
  ["cli", "examples", "bench", "tests", "scripts"],
  ["mod.ts"],
  ["frame"],
  ["run"],
  ["gpu", "cpu", "spark"],
  ["io"],
  ["plan"],
  ["columns"],
  ["platform"],
];
const ROOT = new URL("../", import.meta.url);
// Statements that begin a line, and import() calls outside comments.
const STATIC = /^(?:import|export)\s+(type\s+)?(?:[\w\s,*${}]+\sfrom\s+)?"([^"]+)"/gm;
const DYNAMIC = /(?<!typeof )\bimport\(\s*"([^"]+)"/g;

function filesUnder(path: string): string[] {
  if (Deno.statSync(new URL(path, ROOT)).isFile) return path.endsWith(".ts") ? [path] : [];
  return [...Deno.readDirSync(new URL(path, ROOT))].flatMap(({ name }) =>
    filesUnder(`${path}/${name}`)
  );
}

/** What `source` imports, as paths from the root or as package names. */
function importsOf(path: string, source = Deno.readTextFileSync(new URL(path, ROOT))) {
  const code = source.replace(/^\s*(\/\/|\/?\*).*$/gm, "");
  const found = [
    ...code.matchAll(STATIC).map(([, type, name]) => ({ name, eager: !type, value: !type })),
    ...code.matchAll(DYNAMIC).map(([, name]) => ({ name, eager: false, value: true })),
  ];
  return found.map(({ name, ...kind }) => {
    const own = name === "lacuna" || name.startsWith(".");
    const target = name === "lacuna"
      ? "mod.ts"
      : own
      ? posix.join(posix.dirname(path), name)
      : name;
    return { target, own, ...kind };
  });
}

function breaches(path: string, source?: string): string[] {
  const folderOf = (file: string) => file.split("/")[0];
  const rowOf = (file: string) => LAYERS.findIndex((row) => row.includes(folderOf(file)));
  return importsOf(path, source)
    .filter(({ target, own }) =>
      own && target.endsWith(".ts") && folderOf(target) !== folderOf(path)
    )
    // Tests mirror every folder.
    .filter(({ target }) => rowOf(target) <= rowOf(path) && folderOf(path) !== "tests")
    .map(({ target }) => `${path} imports ${target}`);
}

Deno.test("imports point down the layers", () => {
  const files = LAYERS.flat().flatMap(filesUnder);
  ok(files.length > 100);
  deepStrictEqual(files.flatMap((path) => breaches(path)), []);
});

Deno.test("an import that points up or sideways is noticed", () => {
  const source =
    'import type {\n  A,\n} from "../gpu/a.ts";\nexport * from "../plan/b.ts";\nawait import("lacuna");';
  deepStrictEqual(breaches("io/x.ts", source), [
    "io/x.ts imports gpu/a.ts",
    "io/x.ts imports mod.ts",
  ]);
});

/** Lines that name what only some runtimes have. */
function runtimeWords(path: string, source = Deno.readTextFileSync(new URL(path, ROOT))) {
  const words =
    /\bDeno\.\w|["']node:|\bprocess\.\w|\bnavigator\.|new Worker\b|ReadableStream\.from|\.(toHex|toBase64)\(\)|Uint8Array\.from(Base64|Hex)|(?<!: )\bTemporal\./;
  return source.split("\n").filter((line) => !/^\s*(\/\/|\/?\*)/.test(line) && words.test(line))
    .map((line) => `${path}: ${line.trim()}`);
}

Deno.test("only platform/ knows the runtime", () => {
  const files = ["cli", ...LAYERS.slice(1, -1).flat()].flatMap(filesUnder);
  deepStrictEqual(files.flatMap((path) => runtimeWords(path)), []);
  const source =
    'import "node:fs";\n// Deno.open\nDeno.open(path);\nnavigator.hardwareConcurrency;';
  deepStrictEqual(runtimeWords("io/x.ts", source).length, 3);
});

/** Circles among the imports of values, those by `import()` included. */
function circlesIn(files: readonly string[], sources: Record<string, string> = {}): string[] {
  const done = new Set<string>(), circles: string[] = [];
  const visit = (path: string, trail: readonly string[]): void => {
    if (trail.includes(path)) circles.push([...trail.slice(trail.indexOf(path)), path].join(" > "));
    else if (!done.has(path)) {
      for (const { target, own, value } of importsOf(path, sources[path])) {
        if (own && value && target.endsWith(".ts")) visit(target, [...trail, path]);
      }
      done.add(path);
    }
  };
  for (const path of files) visit(path, []);
  return circles;
}

Deno.test("no values are imported in a circle", () => {
  deepStrictEqual(circlesIn(LAYERS.slice(1).flat().flatMap(filesUnder)), []);
  const sources = {
    "a.ts": 'import { b } from "./b.ts";',
    "b.ts": 'import type { A } from "./a.ts";\nexport { c } from "./c.ts";',
    "c.ts": 'const { a } = await import("./a.ts");',
  };
  deepStrictEqual(circlesIn(["a.ts"], sources), ["a.ts > b.ts > c.ts > a.ts"]);
});

Deno.test("importing mod.ts loads no package, and nothing that runs a query", () => {
  const loaded = new Set(["mod.ts"]), heavy: string[] = [];
  for (const path of loaded) {
    for (const { target, own, eager } of importsOf(path)) {
      if (!eager) continue;
      if (!own || /^(run|gpu|cpu|spark)\//.test(target)) heavy.push(`${path} imports ${target}`);
      else loaded.add(target);
    }
  }
  ok(loaded.has("columns/types.ts"));
  deepStrictEqual(heavy, []);
});
