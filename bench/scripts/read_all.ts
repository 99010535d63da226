import { readCsv } from "../../mod.ts";
import { finish } from "./finish.ts";

const x = await readCsv(Deno.args[0]);
const sums = await x.groupBy("id1").aggregate((c) => ({ v1: c.v1.sum() })).collect();
finish({ id1: sums.column("id1").toArray(), v1: sums.column("v1").toArray() });
