import { scanCsv } from "../../mod.ts";
import { finish } from "./finish.ts";

const x = await scanCsv(Deno.args);
const sums = await x.groupBy("id1").aggregate((c) => ({ v1: c.v1.sum() })).collect();
finish({ id1: sums.column("id1").toArray(), v1: sums.column("v1").toArray() });
