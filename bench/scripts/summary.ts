import { readCsv } from "../../mod.ts";

const summary = await (await readCsv(Deno.args[0])).describe().collect();
console.log(summary);
// `finish` would add the start of Node's `process` to a time this short.
const counts = (["present", "distinct"] as const).flatMap((name) =>
  summary.column(name).toArray().map((count, i) => [`${name} ${i}`, count])
);
console.log(JSON.stringify({ checksum: Object.fromEntries(counts) }));
