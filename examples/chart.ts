// The mean daily high of each month in two cities, drawn with Observable Plot.
//
//   deno run --allow-read examples/chart.ts > weather.svg
//
// The data is NOAA's.

import * as Plot from "@observablehq/plot";
import sample from "@observablehq/sample-datasets/weather.csv" with { type: "text" };
import { readCsv } from "lacuna";
import { DOMParser } from "linkedom";

const weather = await readCsv(new TextEncoder().encode(sample));

const months = await weather
  .derive((c) => ({ month: c.date.truncate("month") }))
  .groupBy("location", "month")
  .aggregate((c) => ({ high: c.temp_max.mean() }))
  .collect();

// A DataFrame iterates over its rows, so Plot takes it as it is.
const line = { x: "month", y: "high", z: "location" };
const chart = Plot.plot({
  // Deno has no DOM of its own.
  document: new DOMParser().parseFromString("<html></html>", "text/html"),
  marginRight: 70,
  y: { label: "Mean daily high (°C)", grid: true },
  marks: [
    Plot.line(months, { ...line, stroke: "location" }),
    Plot.text(months, Plot.selectLast({ ...line, text: "location", textAnchor: "start", dx: 4 })),
  ],
});

chart.setAttribute("xmlns", "http://www.w3.org/2000/svg");
console.log(chart.outerHTML);
