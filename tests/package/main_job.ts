// The main job, as a project that has installed the package runs it. `scripts/package-test` copies
// this file there, and gives it a file that is large enough for workers.

import { count, readCsv, readParquet, writeParquet } from "@lacuna/lacuna";
import assert from "node:assert/strict";
import { z } from "zod";

// The reader does without workers that fail to load, so their replies are counted.
let parsedByWorkers = 0;
globalThis.Worker = class extends Worker {
  constructor(url: string | URL, options?: WorkerOptions) {
    super(url, options);
    this.addEventListener(
      "message",
      ({ data }) => parsedByWorkers += data.reply?.[0]?.rows ? 1 : 0,
    );
  }
};

const schema = z.object({
  species: z.string(),
  sex: z.string().nullable(),
  bill_length_mm: z.number().nullable(),
  bill_depth_mm: z.number().nullable(),
  body_mass_g: z.int32().nullable(),
});
const penguins = await readCsv(Deno.args[0], { schema });
assert.ok(parsedByWorkers > 0, "No worker parsed a block");

const heavy = penguins
  .filter((c) => c.body_mass_g.gt(3500).and(c.sex.isPresent()))
  .derive((c) => ({ ratio: c.bill_length_mm.div(c.bill_depth_mm) }))
  .groupBy("species", "sex")
  .aggregate((c) => ({ n: count(), ratio: c.ratio.mean() }));

const repeats = Number(Deno.args[1]);
const expected = [
  { species: "Adelie", sex: "male", n: 2 * repeats, ratio: 2.25 },
  { species: "Gentoo", sex: "female", n: repeats, ratio: 3 },
];
for (const engine of ["cpu", "gpu"] as const) {
  const rows: { species: string; n: number; ratio: number | null }[] =
    (await heavy.collect({ engine })).toRows();
  assert.deepEqual(rows, expected);
}

// Parquet needs the packages that load on first use.
const { readable, writable } = new TransformStream<Uint8Array>();
const [copy] = await Promise.all([readParquet(readable), writeParquet(heavy, writable)]);
assert.deepEqual(copy.toRows(), expected);
console.log(copy);

// @ts-expect-error The package's types know the columns.
assert.throws(() => penguins.filter((c) => c.body_mass.gt(0)), /body_mass_g/);
// @ts-expect-error They know that text is no number.
assert.throws(() => penguins.derive((c) => ({ root: c.species.sqrt() })));
