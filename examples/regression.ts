// Over all penguins, longer bills are shallower. Within each species they are deeper. This fits a
// line to each, prints the slopes to standard error, and draws the lines over the birds.
//
//   deno run --allow-read examples/regression.ts > bills.svg
//
// The data is Palmer Station's, collected by Kristen Gorman.

import * as Plot from "@observablehq/plot";
import sample from "@observablehq/sample-datasets/penguins.csv" with { type: "text" };
import { readCsv } from "lacuna";
import { DOMParser } from "linkedom";

const penguins = await readCsv(new TextEncoder().encode(sample), { missing: ["", "NaN"] });
const bills = penguins
  .rename({ culmen_length_mm: "length", culmen_depth_mm: "depth" })
  .dropMissing("length", "depth");
const groups = bills.concat(bills.derive(() => ({ species: "All" }))).groupBy("species");

const terms = await groups.linearModel({ y: "depth", x: ["length"] });
console.error(await terms.filter((c) => c.term.eq("length")).collect());

// Each line runs from its group's shortest bill to its longest.
const fits = await terms.select("species", "term", "estimate")
  .pivotWider({ namesFrom: "term", valuesFrom: "estimate" });
const ends = await groups.aggregate((c) => ({ from: c.length.min(), to: c.length.max() }))
  .pivotLonger(["from", "to"], { valuesTo: "length" })
  .join(fits.rename({ length: "slope" }), { on: "species" })
  .derive((c) => ({ depth: c["(Intercept)"].add(c.slope.mul(c.length)) }))
  .collect();

const place = { x: "length", y: "depth", stroke: "species" };
const chart = Plot.plot({
  // Deno has no DOM of its own.
  document: new DOMParser().parseFromString("<html></html>", "text/html"),
  marginRight: 70,
  x: { label: "Bill length (mm)" },
  y: { label: "Bill depth (mm)", grid: true },
  marks: [
    Plot.dot(await bills.collect(), { ...place, opacity: 0.4 }),
    Plot.line(ends, place),
    Plot.text(
      ends,
      Plot.selectLast({
        x: "length",
        y: "depth",
        z: "species",
        text: "species",
        textAnchor: "start",
        dx: 4,
      }),
    ),
  ],
});

chart.setAttribute("xmlns", "http://www.w3.org/2000/svg");
console.log(chart.outerHTML);
