// Runs files of the checkout's own suite on Node, against the installed package.
//
// Usage: node node_suite.js CHECKOUT TEST_FILE...

import { build } from "esbuild";
import { relative, resolve } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

const [checkout, ...files] = process.argv.slice(2);
const installed = new URL(".", import.meta.resolve("@lacuna/lacuna"));

const library = {
  name: "library",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^(\.|lacuna$)/ }, ({ path, resolveDir }) => {
      const name = path === "lacuna" ? "mod.ts" : relative(checkout, resolve(resolveDir, path));
      if (name.startsWith("tests/")) return undefined;
      return { path: new URL(name.replace(/ts$/, "js"), installed).href, external: true };
    }),
};
await build({
  stdin: { contents: files.map((file) => `import "./${file}";`).join(""), resolveDir: checkout },
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
  plugins: [library],
  outfile: "suite.js",
});

globalThis.Deno = {
  env: { get: (name) => process.env[name] },
  test: (first, fn) => fn ? test(first, fn) : test(first.name, first.fn),
};
await import(pathToFileURL("suite.js"));
