// Bundles answers.js as docs/install.md says, and runs it in Chromium. deno_answers.js runs first.

import * as esbuild from "esbuild";
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import * as vite from "vite";
import { launch } from "./chromium.js";

const TYPES = { ".js": "text/javascript", ".html": "text/html" };
const ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};
const expected = JSON.parse(readFileSync("answers.json", "utf8"));
const html = '<!doctype html><script type="module" src="./app.js"></script>';

writeFileSync("app.js", 'import * as job from "./answers.js"; globalThis.job = job;');
writeFileSync("index.html", html);
const workers = ["cpu", "csv", "parquet"].map((name) => `@lacuna/lacuna/${name}-worker`);
await esbuild.build({
  entryPoints: [
    { in: "app.js", out: "app" },
    ...workers.map((name) => ({ in: name, out: name.split("/")[2].replace("-", "_") })),
  ],
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  outdir: "esbuild",
});
writeFileSync("esbuild/index.html", html);
await vite.build({
  base: "./",
  logLevel: "error",
  build: { outDir: "vite", reportCompressedSize: false },
});

async function serve(headers) {
  const server = createServer(({ url }, response) => {
    const path = `.${url}`, type = TYPES[extname(path)] ?? "application/octet-stream";
    if (!existsSync(path)) return response.writeHead(404).end();
    response.writeHead(200, { ...headers, "Content-Type": type }).end(readFileSync(path));
  }).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}

const [plain, isolated] = [await serve({}), await serve(ISOLATION)];
const [withGpu, withoutGpu] = [await launch({ webgpu: true }), await launch({ webgpu: false })];
after(() => Promise.all([withGpu.close(), withoutGpu.close()]));

function answersOn(page, base, engine) {
  return page.evaluate((args) => job.answers(...args), [base, engine]);
}

for (const bundler of ["esbuild", "vite"]) {
  test(`${bundler}: small at first, and right with no WebGPU and no isolation`, async (t) => {
    const page = await withoutGpu.newPage();
    let size = 0;
    page.on("request", (request) => {
      const path = `.${new URL(request.url()).pathname}`;
      if (path.endsWith(".js")) size += gzipSync(readFileSync(path)).length;
    });
    await page.goto(`${plain}${bundler}/index.html`);
    t.diagnostic(`${size} bytes gzipped before the first query`);
    assert.ok(size > 10_000 && size < 300_000);
    page.removeAllListeners("request");
    assert.deepEqual(await answersOn(page, plain, "auto"), expected.small);
    await assert.rejects(answersOn(page, plain, "gpu"), /Cannot open a GPU/);
  });

  test(`${bundler}: right on WebGPU, and with workers`, async () => {
    const page = await withGpu.newPage(), started = [], warnings = [];
    page.on("worker", (worker) => started.push(worker.url()));
    page.on("console", (line) => line.text().includes("Lacuna") && warnings.push(line.text()));
    await page.goto(`${isolated}${bundler}/index.html`);
    assert.deepEqual(await answersOn(page, isolated, "gpu"), expected.small);
    assert.deepEqual(await page.evaluate(() => job.largeAnswer("/trips.csv")), expected.large);
    assert.match(started.join(), /csv_worker/);
    assert.deepEqual(warnings, []);
  });
}
