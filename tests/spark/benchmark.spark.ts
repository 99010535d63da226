import { equal, ok } from "node:assert";
import { GROUPBY } from "../../bench/questions/groupby.ts";
import { ask, checkAnswer, partitionedTable } from "../../bench/spark_questions.ts";
import { type Query, spark } from "../../mod.ts";
import { Relay } from "./relay.ts";
import { serverUrl, testCluster } from "./server.ts";
import { sql } from "./sql.ts";

const ROWS = 100_000;

testCluster("the group-by questions of db-benchmark, on two executors", async (cluster, folder) => {
  const db = await partitionedTable(ROWS, 0.05, folder), x = await cluster.scanParquet(folder);
  for (const question of GROUPBY) await checkAnswer(db, question, await ask(question, x).collect());
  db.closeSync();

  // Each executor process has a working folder of its own.
  const folders = await sql(
    `select distinct reflect('java.lang.System', 'getProperty', 'user.dir') from range(0, 64, 1, 64)`,
  );
  equal(folders.length, 2);
});

testCluster("only the aggregated rows cross the wire", async (_, folder) => {
  (await partitionedTable(ROWS, 0, folder)).closeSync();
  await using relay = new Relay(serverUrl());
  await using cluster = await spark(relay.url);
  const x = await cluster.scanParquet(folder);
  const bytesFor = async (query: Query, rows: number) => {
    const before = relay.received;
    equal((await query.collect()).rowCount, rows);
    return relay.received - before;
  };
  const whole = await bytesFor(x.select("id1", "v1"), ROWS);
  const reduced = await bytesFor(ask(GROUPBY[0], x), 100);
  ok(whole > 10 * ROWS && reduced < 20_000, `${whole} bytes in all, ${reduced} reduced`);
});
