import { loadCSV, op } from "arquero";
import { finish } from "./finish.ts";

const sums = (await loadCSV(Deno.args[0], {})).groupby("id1").rollup({ v1: op.sum("v1") });
finish({ id1: [...sums.array("id1")], v1: [...sums.array("v1")] });
