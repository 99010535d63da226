// Drives the example page in Chromium on WebGPU, by keyboard. deno_answers.js runs first.
//
// Usage: node page.js SERVE_JS DENO

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { after, test } from "node:test";
import { launch } from "./chromium.js";

const [serve, deno] = process.argv.slice(2);
const server = spawn(process.execPath, [serve, "0"], { stdio: ["ignore", "pipe", "inherit"] });
process.on("exit", () => server.kill());
const address = String(await once(server.stdout, "data")).trim();
const browser = await launch({ webgpu: true });
after(() => (server.kill(), browser.close()));

const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
const requests = [], page = await context.newPage();
context.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
page.setDefaultTimeout(120_000);
await page.goto(address);

const press = (name) => page.getByRole("button", { name, exact: true }).press("Enter");
const sees = (id, hasText) => page.locator(id, { hasText }).waitFor();

async function open(path) {
  await page.setInputFiles("#file", path);
  await sees("#name", path);
  await sees("#ran:visible", "Ran on");
  await sees("#status", "Ready");
}

/** Fills fields from the focused one on. A list forgets typed letters in a pause, so it gets arrows. */
async function type(...words) {
  for (const word of words) {
    const labels = await page.locator("select:focus option").allTextContents();
    if (labels.length === 0) await page.keyboard.type(word);
    else {
      assert.ok(labels.includes(word), `${word} is not among ${labels}`);
      await page.keyboard.press("Home");
      for (let i = labels.indexOf(word); i > 0; i--) await page.keyboard.press("ArrowDown");
    }
    await page.keyboard.press("Tab");
  }
}

async function saved(button, path) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(button)]);
  await download.saveAs(path);
}

test("the sample opens with a chart", async () => {
  await press("Open a sample");
  await sees("#chart", "mean_km by zone");
  await sees("#columns", /tip f64, [\d.]+% missing/);
});

test("a query on the GPU saves what its code gives on Deno", async () => {
  await open("trips.csv");
  await sees("#columns", "fare f64, 9.09% missing");
  await press("Add a filter");
  await type("fare", "is above", "12.5");
  await press("Add a group");
  await type("zone");
  await press("Add an aggregate");
  await type("sd", "fare");
  await page.locator("#engine").press("G");
  await press("Run");
  await sees("#ran", /Ran on the GPU.* ms/);
  assert.ok(await page.getByRole("cell", { name: "<b>east</b>" }).isVisible());
  await saved("Save as Parquet", "saved.parquet");
  await saved("Save as CSV", "saved.csv");
  assert.doesNotMatch(readFileSync("saved.csv", "utf8"), /^"?=/m);

  await press("Copy as code");
  await sees("#status", "Copied");
  const code = await page.evaluate(() => navigator.clipboard.readText());
  assert.match(code, /c\.fare\.gt\(12\.5\).*groupBy\("zone"\).*c\.fare\.sd\(\)/s);
  const check = `import { readParquet } from "@lacuna/lacuna";
    import { deepEqual } from "node:assert/strict";
    deepEqual((await readParquet("saved.parquet")).toRows(), result.toRows());`;
  writeFileSync("copied.js", code + check);
  execFileSync(deno, ["run", "--quiet", "--allow-read", "copied.js"]);
});

test("Parquet and Excel open, and a bad file gets the library's message", async () => {
  await open("trips.parquet");
  await sees("#name", "20,000 rows");
  await open("birds.xlsx");
  await sees("#columns", "mass i32, 50% missing");
  writeFileSync("bad.parquet", "a,b\n1,2\n");
  await page.setInputFiles("#file", "bad.parquet");
  await sees("#error", "Cannot read bad.parquet as Parquet");
});

test("a large Parquet file is scanned, and its rows are counted", async () => {
  await open("large.parquet");
  await sees("#summary", "2,200,000 rows, the first 100 shown");
  await sees("#code", "scanParquet");
});

test("a long read shows progress, and Escape cancels it", async () => {
  await page.evaluate(() => {
    const rows = new Blob(["north,1.5\n".repeat(1e6)]), dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["zone,fare\n", ...Array(20).fill(rows)], "long.csv"));
    document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
  });
  await page.locator("#progress[value]").waitFor();
  await page.keyboard.press("Escape");
  await sees("#status", "Cancelled");
});

test("the page asked only for its own files", () => {
  assert.ok(requests.length > 0);
  assert.deepEqual(requests.filter((line) => !line.startsWith(`GET ${address}`)), []);
});
