// A user's script, which tests run with chosen permissions and certificates.
import { fromColumns, spark } from "../../mod.ts";

await using engine = await spark(Deno.env.get("SPARK_REMOTE")!);
const sorted = await fromColumns({ x: [2, 1] }).sort("x").collect({ engine });
console.log(sorted.column("x").toArray());
