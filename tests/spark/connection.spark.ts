import { deepStrictEqual, equal, match, ok, rejects } from "node:assert";
import { type Cluster, fromColumns, spark } from "../../mod.ts";
import { planOf } from "../../frame/internal.ts";
import { parseAddress } from "../../spark/connect/address.ts";
import { SparkEngine } from "../../spark/mod.ts";
import { Relay } from "./relay.ts";
import { serverUrl, testCluster } from "./server.ts";

const TOKEN = parseAddress(serverUrl()).token!;
const wide = fromColumns({ x: new Float64Array(500_000).map(Math.random) });

/** Hours of work, in a task for each core of the cluster. */
function endless() {
  const length = 400_000;
  const side = fromColumns({ k: new Int8Array(length), x: new Float32Array(length).fill(1) });
  return side.join(side, { on: "k" }).aggregate((c) => ({ s: c.x.add(c.x_right).sin().sum() }));
}

/** It would wait behind a job that still held the cores. The timeout only ends such a wait. */
async function assertIdle(engine: Cluster): Promise<void> {
  const total = await fromColumns({ x: [1, 2] }).aggregate((c) => ({ x: c.x.sum() }))
    .collect({ engine, signal: AbortSignal.timeout(120_000) });
  deepStrictEqual(total.toRows(), [{ x: 3 }]);
}

testCluster("a signal interrupts the job on the server", async (engine) => {
  const controller = new AbortController(), reason = new Error("enough");
  const onProgress = () => controller.abort(reason);
  await rejects(endless().collect({ engine, signal: controller.signal, onProgress }), reason);
  await assertIdle(engine);
});

testCluster("so does closing the cluster, or an onProgress that throws", async (engine) => {
  const closing = await spark(serverUrl()), closed = Promise.withResolvers<void>();
  const close = () => closed.resolve(closing.close());
  await rejects(endless().collect({ engine: closing, onProgress: close }), /it was closed/);
  await closed.promise;
  await rejects(wide.head(1).collect({ engine: closing }), /it was closed/);
  const fail = () => JSON.parse("{");
  await rejects(endless().collect({ engine, onProgress: fail }), SyntaxError);
  await assertIdle(engine);
});

Deno.test("a stream that is cut is an error, and the session outlives it", async () => {
  await using relay = new Relay(serverUrl());
  await using engine = await spark(relay.url);
  relay.fault = { kind: "cut", after: relay.received + 2_000_000 };
  await rejects(
    wide.collect({ engine }),
    /^Error: Cannot run the query on Spark at .*connection failed/,
  );
  relay.fault = undefined;
  await assertIdle(engine);
});

Deno.test("a server that falls silent is an error", async () => {
  await using relay = new Relay(serverUrl());
  const engine = await SparkEngine.open(relay.url, 3_000);
  relay.fault = { kind: "stall", after: relay.received + 100_000 };
  await rejects(engine.collect(planOf(wide)), /the server does not answer/);
  await engine.close();
});

testCluster("a job that fails is an error with Spark's reason", async (cluster, folder) => {
  await rejects(cluster.scanParquet(`${folder}/absent`), /PATH_NOT_FOUND.*absent/);
  await rejects(cluster.table("absent"), /TABLE_OR_VIEW_NOT_FOUND/);
  await Deno.writeTextFile(`${folder}/bad.parquet`, "not Parquet at all");
  await rejects(cluster.scanParquet(folder), (error: Error) => {
    match(error.message, /^Cannot run the query on Spark at .*bad\.parquet/s);
    return !error.message.includes("\tat ");
  });
});

Deno.test("a wrong token is refused, and no token is printed", async () => {
  const wrong = serverUrl().replace(TOKEN, "wr0ng-t0ken"), none = serverUrl().split(";")[0];
  for (const url of [wrong, none]) {
    await rejects(spark(url), (error: Error) => {
      match(error.message, /the token is missing or was refused/);
      return !Deno.inspect(error).includes("wr0ng");
    });
  }
  await using cluster = await spark(serverUrl());
  const plan = await wide.explain({ engine: cluster });
  const shown = [Deno.inspect(cluster, { showHidden: true }), JSON.stringify(cluster), plan].join();
  ok(shown.includes("Cluster (127.0.0.1:") && !shown.includes(TOKEN));
});

for (
  const [name, host, other] of [["DNS:localhost", "localhost", "127.0.0.1"], [
    "IP:127.0.0.1",
    "127.0.0.1",
    "localhost",
  ]]
) {
  testCluster(`TLS to ${host} needs a trusted certificate for that host`, async (_, folder) => {
    const made = await new Deno.Command("openssl", {
      args: ("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert " +
        `-subj /CN=test -addext subjectAltName=${name} -addext basicConstraints=CA:FALSE`)
        .split(" "),
      cwd: folder,
    }).output();
    ok(made.success, new TextDecoder().decode(made.stderr));
    const [cert, key] = ["cert", "key"].map((name) => Deno.readTextFileSync(`${folder}/${name}`));
    await using relay = new Relay(serverUrl(), { cert, key });

    const run = async (host: string, trusted = "") => {
      const script = new URL("client.ts", import.meta.url).href;
      const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
        args: [
          "run",
          "--allow-net",
          "--allow-env",
          `--allow-read=${folder},${import.meta.dirname}/../..`,
          script,
        ],
        env: {
          SPARK_REMOTE: `${relay.url.replace("127.0.0.1", host)};use_ssl=true`,
          GRPC_DEFAULT_SSL_ROOTS_FILE_PATH: trusted,
          NO_COLOR: "1",
        },
      }).output();
      const output = new TextDecoder().decode(success ? stdout : stderr);
      ok(!output.includes(TOKEN));
      return output;
    };
    equal(await run(host, `${folder}/cert`), "[ 1, 2 ]\n");
    match(await run(host), /Cannot connect to Spark at .*certificate/is);
    match(await run(other, `${folder}/cert`), /Cannot connect to Spark at .*cert/is);
  });
}
