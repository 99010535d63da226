import pl from "nodejs-polars";
import { finish } from "./finish.ts";

const sums = pl.scanCSV(Deno.args[0]).groupBy("id1", false).agg(pl.col("v1").sum());
finish(sums.collectSync({ engine: "streaming" }).toObject());
