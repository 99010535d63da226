import { readCsv } from "../../mod.ts";

const summary = await (await readCsv(Deno.args[0])).describe().collect();
console.log(summary);
const [present, unique] = (["present", "distinct"] as const).map((name) =>
  summary.column(name).toArray()
);
// `finish` would add the start of Node's `process` to a time this short.
console.log(JSON.stringify({ columns: { present, unique } }));
