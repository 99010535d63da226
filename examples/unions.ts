// Tagged unions: shapes that stay on the GPU, and a CSV column that mixes numbers with codes.
//
//   deno run --allow-read examples/unions.ts

import { count, fromRows, readCsv } from "lacuna";
import { z } from "zod";

const Shape = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("circle"), radius: z.number() }),
  z.object({ kind: z.literal("rectangle"), width: z.int32(), height: z.int32() }),
]);

const plots = fromRows([
  { owner: "Ada", shape: { kind: "circle", radius: 4 } },
  { owner: "Ada", shape: { kind: "rectangle", width: 5, height: 5 } },
  { owner: "Ben", shape: null },
  { owner: "Ben", shape: { kind: "rectangle", width: 2, height: 3 } },
], z.object({ owner: z.string(), shape: Shape.nullable() }));

// On the GPU a row is a payload and a selector byte, and missing is one more value of that byte.
using onGpu = await plots.toGpu();

// Leaving out a member is a compile error. The match becomes one switch in the pass that sums.
const areas = await onGpu
  .derive((c) => ({
    area: c.shape.match({
      circle: (s) => s.field("radius").pow(2).mul(Math.PI),
      rectangle: (s) => s.field("width").mul(s.field("height")),
    }),
  }))
  .groupBy("owner")
  .aggregate((c) => ({ plots: count(), measured: c.area.count(), area: c.area.sum() }))
  .collect();
console.log(areas);

// Values come back as they went in, with their TypeScript type.
const [{ shape }] = await onGpu.filter((c) => c.shape.is("circle")).collect();
if (shape?.kind === "circle") console.log(`The circle's radius is ${shape.radius}`);

// As f64 this column could not be read, and as text it could not be averaged.
const csv = "site,lead\nA,12.5\nA,<0.1\nA,7.5\nB,refused\nB,NA\nB,3\n";
const samples = await readCsv(new TextEncoder().encode(csv), {
  types: { lead: { union: { value: "f64", code: "string" } } },
});

const sites = await samples
  .groupBy("site")
  .aggregate((c) => ({
    mean: c.lead.as("value").mean(),
    coded: c.lead.is("code").sum(),
    missing: c.lead.isMissing().sum(),
  }))
  .collect();
console.log(sites);
