import { deepStrictEqual, equal, match } from "node:assert/strict";
import { count, fromColumns, gpu, type Query } from "../../mod.ts";
import { type TestEngine, testEngines, testGpus } from "../support/engines.ts";
import { streamOf } from "./support.ts";

const frame = fromColumns({
  k: Int32Array.from({ length: 100 }, (_, row) => row % 20),
  t: Array.from({ length: 100 }, (_, row) => `t${row % 5}`),
});
/** Batches of 30 rows, from a source that seems far too large to keep. */
const large = () => streamOf(frame, [30], undefined, 1e10);

/** The lines of the physical plan, without times. */
async function printed(query: Query, engine: TestEngine, analyze = false): Promise<string[]> {
  const lines = (await query.explain({ engine, analyze })).split("\n");
  const rest = lines.slice(lines.findIndex((line) => line.startsWith("Runs on")) + 1);
  const end = rest.findIndex((line) => !/^ {2}(pipeline| )/.test(line));
  return rest.slice(0, end < 0 ? undefined : end)
    .map((line) => line.slice(2).replace(/\d+\.\d\d ms/, "time"));
}

/** `lines`, of which those that start with `+` are for a GPU alone. */
function on(engine: TestEngine, ...lines: string[]): string[] {
  return lines.filter((line) => engine !== "cpu" || line[0] !== "+")
    .map((line) => line.replace(/^\+/, " "));
}

testEngines("a physical plan has encodings and transfers as steps", async (engine) => {
  deepStrictEqual(
    await printed(frame.filter((c) => c.k.gt(3)).sort("t"), engine),
    on(
      engine,
      "pipeline 1: scan k, t (100 rows)",
      "  read t as a dictionary of 5",
      "+ upload",
      "  filter k.gt(3)",
      "+ encode t as codes in its order",
      "  sort by t",
      "+ download",
    ),
  );
});

testGpus("a physical plan says how resident columns are stored", async (engine) => {
  using held = await frame.toGpu({ engine });
  deepStrictEqual(await printed(held.distinct("t"), engine), [
    "pipeline 1: scan k, t (100 rows on the GPU)",
    "  read k as 1 byte, t as codes of 1 byte into 5 entries",
    "  encode t as codes that are equal where it is",
    "  distinct t",
    "  download",
  ]);
});

testEngines("a physical plan decodes, partitions and merges, and reads no row", async (engine) => {
  const [left, right] = [large(), large()];
  const sizes = right.query.groupBy("k").aggregate(() => ({ n: count() }));
  deepStrictEqual(
    await printed(left.query.select("k").join(sizes, { on: "k" }), engine),
    on(
      engine,
      "pipeline 1: scan k (test stream)",
      "  decode in batches on the host",
      "+ upload",
      "  partition by k, if the partial results outgrow a batch",
      "  aggregate n = count() per k, unordered",
      "  merge the partial results",
      "pipeline 2: pipeline 1",
      '  project n, "right.k" = k',
      "pipeline 3: scan k (test stream)",
      "  decode in batches on the host",
      "+ upload",
      "  partition by k, if the right side outgrows a batch",
      '  join inner on k = "right.k", right unique: looks up pipeline 2',
      "  restore the order of partitioned rows",
      "  project k, n",
      "+ download",
    ),
  );
  equal(left.log.read + right.log.read, 0);
  const small = streamOf(frame, [30]).query.sort("k");
  match(await small.explain({ engine }), /keep every batch, as they should all fit\n +sort by k/);
});

testEngines("analyze adds each step's rows and time, over all batches", async (engine) => {
  deepStrictEqual(
    await printed(large().query.select("k").filter((c) => c.k.gt(3)).distinct("k"), engine, true),
    on(
      engine,
      "pipeline 1: scan k (test stream) [100 rows in 4 batches]",
      "  decode in batches on the host [time]",
      "+ upload [time]",
      "  filter k.gt(3) [80 rows in 4 batches, time]",
      "  partition by k, if the partial results outgrow a batch [not needed]",
      "  distinct k [16 rows, time]",
      "  merge the partial results",
      "+ download [time]",
    ),
  );
});

testGpus("analyze says how much a step set aside", async (_, profile) => {
  using engine = await gpu({ profile, memoryLimit: 200_000 });
  const k = Int32Array.from({ length: 12_000 }, (_, row) => row * 7 % 200);
  const text = await fromColumns({ k }).sort("k").explain({ engine, analyze: true });
  match(text, /partition by k, .* \[144,000 bytes to host memory, 0 to files, [\d.]+ ms\]/);
  match(text, /sort by k \[12,000 rows in \d+ batches/);
  equal(engine.bytesInUse, 0);
});
