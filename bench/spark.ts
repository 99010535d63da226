// What Spark costs, beside engines that read the same files here. scripts/spark-bench runs it.
import { deepStrictEqual } from "node:assert";
import { availableParallelism, cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { fromColumns, scanParquet, spark } from "../mod.ts";
import { GROUPBY } from "./questions/groupby.ts";
import { ask, checkAnswer, partitionedTable } from "./spark_questions.ts";
import { median, timed } from "./timing.ts";

const { values } = parseArgs({ options: { rows: { type: "string", default: "1000000" } } });
const ROWS = Number(values.rows), MOVED = 1_000_000;

/** The median of `runs` runs after a first, whose result is checked. */
async function warm<T>(
  runs: number,
  work: () => Promise<T>,
  check?: (result: T) => unknown,
): Promise<number> {
  const first = await work(), times: number[] = [];
  await check?.(first);
  while (times.length < runs) times.push((await timed(work)).ms);
  return median(times);
}

function printRow(...cells: (string | number)[]): void {
  const shown = cells.map((cell) =>
    typeof cell === "number" ? Math.round(cell).toLocaleString("en-US") : cell
  );
  console.log(`| ${shown.join(" | ")} |`);
}

console.log(
  `${availableParallelism()} cores, ${cpus()[0].model}; load ${
    loadavg()[0].toFixed(1)
  } at the start`,
);
const connecting = await timed(() => spark(Deno.env.get("SPARK_REMOTE")!));
await using engine = connecting.value;
const numbers = new Float64Array(MOVED).map((_, i) => i), moved = fromColumns({ x: numbers });
const sumOf = async (rows: number): Promise<void> => {
  const total = await fromColumns({ x: numbers.subarray(0, rows) })
    .aggregate((c) => ({ x: c.x.sum() })).collect({ engine });
  deepStrictEqual(total.toRows(), [{ x: rows * (rows - 1) / 2 }]);
};

console.log("\n| Overhead | ms |\n| --- | --: |");
printRow("Load the engine and connect, to a new server", connecting.ms);
printRow("A first query: the sum of 10 local rows", (await timed(() => sumOf(10))).ms);
printRow("The same query, warm", await warm(15, () => sumOf(10)));
printRow("Send a million `f64` and sum them", await warm(3, () => sumOf(MOVED)));
printRow(
  "Send a million `f64` and get them back",
  await warm(
    3,
    () => moved.collect({ engine }),
    (back) => deepStrictEqual(back.column("x").toArray(), Array.from(numbers)),
  ),
);

const folder = await Deno.makeTempDir();
try {
  const db = await partitionedTable(ROWS, 0.05, folder);
  const parts = Array.from(Deno.readDirSync(folder), ({ name }) => `${folder}/${name}`);
  const remote = await engine.scanParquet(folder), local = await scanParquet(parts);
  console.log(`\n| ${ROWS.toLocaleString("en-US")} rows, ms | Spark | CPU engine | DuckDB |`);
  console.log("| --- | --: | --: | --: |");
  for (const question of GROUPBY) {
    const check = checkAnswer.bind(null, db, question);
    const sql = `create or replace table answer as ${[question.sql(0)].flat()[0]}`;
    printRow(
      question.title,
      await warm(3, () => ask(question, remote).collect(), check),
      await warm(3, () => ask(question, local).collect({ engine: "cpu" }), check),
      await warm(3, () => db.run(sql)),
    );
  }
} finally {
  await Deno.remove(folder, { recursive: true });
}
