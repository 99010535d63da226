// Builds dist/, which is the npm package. npm runs this when it packs the checkout or installs it
// from git. It is JavaScript because the Node that runs npm may be too old to read TypeScript.

import { build } from "esbuild";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import ts from "typescript";

// From git, npm runs this twice. It sets this variable for the first run, whose files it never uses.
if (process.env._PACOTE_NO_PREPARE_) process.exit();

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const FOLDERS = ["cli", "columns", "cpu", "frame", "gpu", "io", "plan", "platform", "run", "spark"];
const OWN_IMPORT = /(?<=\b(?:from |import\(\s*|import )")\.[^"]+\.ts(?=")/g;
const { imports, exports, bin } = JSON.parse(readFileSync("package.json", "utf8"));
// Safari cannot parse `using`.
const OPTIONS = { format: "esm", target: "esnext", supported: { using: false }, tsconfigRaw: {} };

function write(path, text) {
  mkdirSync(posix.dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** A module for each of the source's. What `imports` names in platform/ is left to conditions. */
async function buildModules() {
  const sources = FOLDERS.flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`)
  );
  const { outputFiles } = await build({
    ...OPTIONS,
    entryPoints: ["mod.ts", ...sources.filter((path) => path.endsWith(".ts"))],
    outdir: "dist",
    write: false,
  });
  for (const file of outputFiles) {
    const path = file.path.slice(process.cwd().length + 1).replaceAll("\\", "/");
    const text = file.text.replace(OWN_IMPORT, (given) => {
      const name = posix.join(path, "..", given).replace(/^dist\/platform\/(\w+)\.ts$/, "#$1");
      return name in imports ? name : given.replace(/ts$/, "js");
    });
    write(path, path === bin.lacuna ? `#!/usr/bin/env node\n${text}` : text);
  }
  chmodSync(bin.lacuna, 0o755);
}

/** Declarations for mod.ts and what they refer to. `deno check` has checked the types. */
function buildTypes() {
  const program = ts.createProgram(["mod.ts"], {
    declaration: true,
    emitDeclarationOnly: true,
    noCheck: true,
    strict: true,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.NodeNext,
    types: [],
  });
  const wanted = new Set(["mod.ts"]);
  for (const path of wanted) {
    // No public type needs the names of WebGPU and Temporal, which a user's compiler may lack.
    const header = /^(gpu|platform)\//.test(path) ? "// @ts-nocheck\n" : "";
    const save = (_, text) =>
      write(
        `dist/${path.replace(/ts$/, "d.ts")}`,
        header + text.replace(OWN_IMPORT, (given) => {
          wanted.add(posix.join(path, "..", given));
          return given.replace(/ts$/, "js");
        }),
      );
    if (program.emit(program.getSourceFile(path), save).emitSkipped) {
      throw new Error(`Cannot declare the types of ${path}`);
    }
  }
}

/** Files that import nothing, so that no bundler needs a setting for workers or for WebAssembly. */
async function buildForBrowsers() {
  const options = { ...OPTIONS, bundle: true, minify: true, platform: "browser" };
  await build({
    ...options,
    entryPoints: Object.values(exports).filter((path) => /_worker\.js$/.test(path)),
    entryNames: "[name]",
    outdir: "dist/platform/browser",
  });
  const contents = `import wasm from "parquet-wasm/esm/parquet_wasm_bg.wasm";
    import { initSync } from "parquet-wasm/esm";
    export * from "parquet-wasm/esm";
    initSync({ module: wasm });`;
  await build({
    ...options,
    stdin: { contents, resolveDir: "." },
    loader: { ".wasm": "binary" },
    // Its other way to load would have bundlers look for the file.
    define: { "import.meta.url": "undefined" },
    outfile: imports["#parquet_wasm"].browser,
  });
}

rmSync("dist", { recursive: true, force: true });
await buildModules();
buildTypes();
await buildForBrowsers();
