// Bundles the page and serves it on this machine. `scripts/page` builds the package and runs this.
//
// Usage: node serve.js [PORT]

import { build } from "esbuild";
import { createServer } from "node:http";
import { basename, extname } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };
const HEADERS = {
  // These two allow shared memory, and so more than one core.
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
  // The browser itself then refuses to send anything anywhere.
  "Content-Security-Policy": "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; " +
    "style-src 'self'; img-src data:; form-action 'none'",
};

const { outputFiles } = await build({
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  entryPoints: {
    index: "./index.html",
    style: "./style.css",
    main: "./main.ts",
    worker: "./worker.ts",
    cpu_worker: "@lacuna/lacuna/cpu-worker",
    csv_worker: "@lacuna/lacuna/csv-worker",
    parquet_worker: "@lacuna/lacuna/parquet-worker",
  },
  loader: { ".html": "copy" },
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  outdir: "out",
  write: false,
});
const files = new Map(outputFiles.map(({ path, contents }) => [`/${basename(path)}`, contents]));

const port = Number(process.argv[2] ?? 8000);
const server = createServer(({ url }, response) => {
  const path = url === "/" ? "/index.html" : url;
  if (!files.has(path)) return response.writeHead(404).end();
  response.writeHead(200, { ...HEADERS, "Content-Type": TYPES[extname(path)] });
  response.end(files.get(path));
});
server.on("error", ({ message }) => {
  console.error(`Cannot serve the page: ${message}. Give another port, as in scripts/page 8001`);
  process.exitCode = 1;
});
server.listen(port, "127.0.0.1", () => console.log(`http://localhost:${server.address().port}/`));
