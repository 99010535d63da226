// The leading teams of the Rio 2016 Olympics: groups, ranks, joins and a pivot.
//
//   deno run --allow-read examples/olympians.ts
//
// The data is the IOC's, collected by Matt Riggott. Each member of a winning team has a medal.

import sample from "@observablehq/sample-datasets/olympians.csv" with { type: "text" };
import { count, readCsv } from "lacuna";
import { z } from "zod";

// With a schema, a wrong name or type below is a compile error.
const schema = z.object({
  nationality: z.string(),
  sex: z.enum(["female", "male"]),
  sport: z.string(),
  height: z.number().nullable(),
  gold: z.int32(),
  silver: z.int32(),
  bronze: z.int32(),
});

const athletes = (await readCsv(new TextEncoder().encode(sample), { schema }))
  .derive((c) => ({ medals: c.gold.add(c.silver).add(c.bronze) }));

// The mean skips athletes whose height is missing.
const teams = athletes
  .groupBy("nationality")
  .aggregate((c) => ({ athletes: count(), height: c.height.mean().round(2), all: c.medals.sum() }))
  .derive((c) => ({ place: c.all.rank({ descending: true }) }));

const bestSports = athletes
  .groupBy("nationality", "sport")
  .aggregate((c) => ({ medals: c.medals.sum() }))
  .groupBy("nationality")
  .filter((c) => c.medals.rank({ descending: true }).eq(1))
  .distinct("nationality")
  .select("nationality", "sport");

const bySex = await athletes
  .groupBy("nationality", "sex")
  .aggregate((c) => ({ medals: c.medals.sum() }))
  .pivotWider({ namesFrom: "sex", valuesFrom: "medals", fill: 0 });

const leaders = await teams
  .filter((c) => c.place.le(10))
  .join(bySex, { on: "nationality", relationship: "one-to-one" })
  .join(bestSports, { on: "nationality", relationship: "one-to-one" })
  .sort("place")
  .select("place", "nationality", "athletes", "height", "female", "male", "sport")
  .collect();

console.log(leaders);
