// Writes the files that the browser reads into the current folder, and Deno's answers beside them.
// That folder is beside the clone that `scripts/package-test` makes.

import { fromColumns, fromRows, writeCsv, writeParquet } from "@lacuna/lacuna";
import { workbook } from "../lacuna/tests/io/workbooks.ts";
import { answers, largeAnswer } from "./answers.js";

const trips = fromRows(Array.from({ length: 20_000 }, (_, i) => ({
  zone: ["north", "süd", "<b>east</b>", "=1+1"][i * i % 7 % 4],
  fare: i % 11 === 0 ? null : i * 7919 % 10_007 / 100,
  day: `2024-0${1 + i % 3}-1${i % 10}`,
  note: `n${i * 31 % 19_997}é`,
}))).derive((c) => ({ day: c.day.cast("date") }));
await writeCsv(trips, "trips.csv");
await writeCsv(trips, "trips.csv.gz");
await writeParquet(trips, "trips.parquet", { compression: "gzip" });
const x = new Float64Array(2_200_000).map((_, i) => Math.sqrt(i));
await writeParquet(fromColumns({ x }), "large.parquet", { compression: "none" });
await Deno.writeFile("birds.xlsx", workbook({ a: [["bird", "mass"], ["a", 1], ["b", null]] }));

const base = `file://${Deno.cwd()}/`;
const small = await answers(base, "cpu"), large = await largeAnswer(`${base}trips.csv`);
await Deno.writeTextFile("answers.json", JSON.stringify({ small, large }));
