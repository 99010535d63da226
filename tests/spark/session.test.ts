// A scripted Spark Connect server on loopback, for the failures that a real one will not show.

import { deepStrictEqual, equal, ok, rejects } from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Server, ServerCredentials, status } from "@grpc/grpc-js";
import { tableFromArrays, tableToIPC } from "apache-arrow";
import protobuf from "protobufjs";
import { decodeTable } from "../../spark/arrow/decode.ts";
import { parseAddress } from "../../spark/connect/address.ts";
import { DEFINITIONS } from "../../spark/connect/definitions.ts";
import { Session } from "../../spark/connect/session.ts";
import { testShared } from "../support/engines.ts";

// deno-lint-ignore no-explicit-any
type Handler = (call: any, answer: (error: object | null, response?: object) => void) => void;

const { root } = protobuf.parse(DEFINITIONS);
const VERSION = { version: { text: "4.1.2" } };
const data = tableToIPC(tableFromArrays({ x: Int32Array.of(1, 2) }));

async function serve(script: Record<string, Handler>) {
  const server = new Server(), calls: string[] = [], users = new Set<string>();
  const handlers: Record<string, Handler> = {
    AnalyzePlan: (_, answer) => answer(null, VERSION),
    Config: (_, answer) => answer(null, {}),
    Interrupt: (_, answer) => answer(null, { interrupted: ["job"] }),
    ReleaseSession: (_, answer) => answer(null, {}),
    ...script,
  };
  for (const [name, handler] of Object.entries(handlers)) {
    const logged: Handler = (call, answer) => {
      calls.push(name);
      users.add(call.request.user.userId);
      handler(call, answer);
    };
    server.register(
      `/spark.connect.SparkConnectService/${name}`,
      logged as never,
      (response: object) =>
        Buffer.from(root.lookupType(`${name}Response`).encode(response).finish()),
      (bytes) => root.lookupType(`${name}Request`).decode(bytes),
      name === "ExecutePlan" ? "serverStream" : "unary",
    );
  }
  const port = await new Promise((bound) =>
    server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (_, port) => bound(port))
  );
  return {
    calls,
    users,
    open: (rest = "", patience?: number) =>
      Session.open(parseAddress(`sc://127.0.0.1:${port}/${rest}`), patience),
    [Symbol.dispose]: () => server.forceShutdown(),
  };
}

testShared("the user is the system's by default, and may be any text", async () => {
  using server = await serve({});
  Deno.env.set("SPARK_USER", "zoë");
  await (await server.open().finally(() => Deno.env.delete("SPARK_USER"))).close();
  await (await server.open(";user_id=%E6%9D%8E")).close();
  deepStrictEqual([...server.users], ["zoë", "李"]);
});

testShared("a session whose set-up fails is released", async () => {
  const failures: Record<string, Handler>[] = [
    { Config: (_, answer) => answer({ code: status.INTERNAL, details: "no" }) },
    { AnalyzePlan: (_, answer) => answer(null, { version: { text: "3.5.0" } }) },
  ];
  for (const script of failures) {
    using server = await serve(script);
    await rejects(server.open(), /Cannot connect to Spark/);
    equal(server.calls.at(-1), "ReleaseSession");
  }
});

testShared("a query outlives a failed heartbeat, but not three in a row", async () => {
  let answers: boolean[] = [true], finish = () => {};
  using server = await serve({
    AnalyzePlan(_, answer) {
      if (answers.length === 0) finish();
      answer(answers.shift() === false ? { code: status.UNAVAILABLE } : null, VERSION);
    },
    ExecutePlan: (call) => finish = () => call.end(),
  });
  const session = await server.open("", 900);
  answers = [false, true, false];
  deepStrictEqual(await session.execute({}), []);
  answers = [false, false, false, false];
  await rejects(session.execute({}), /the connection failed/);
  ok(server.calls.includes("Interrupt"));
  await session.close();
});

testShared("grpc_max_message_size limits both ways, and a failure interrupts", async () => {
  using server = await serve({
    ExecutePlan: (call) => call.write({ batch: { data: new Uint8Array(3000) } }),
  });
  const session = await server.open(";grpc_max_message_size=2000");
  await rejects(session.execute({ local: { data: new Uint8Array(3000) } }), /Cannot send/);
  await rejects(session.execute({}), /larger than grpc_max_message_size/);
  equal(server.calls.at(-1), "Interrupt");
  await session.close();
});

testShared("a batch must hold its stated rows, from its stated offset", async () => {
  let batches: object[];
  using server = await serve({
    ExecutePlan(call) {
      for (const batch of batches) call.write({ batch: { data, ...batch } });
      call.end();
    },
  });
  const session = await server.open();
  const read = async (...given: object[]) => {
    batches = given;
    return decodeTable(await session.execute({}), [{ name: "x", type: "i32" }]).rowCount;
  };
  equal(await read({ rowCount: 2 }, { rowCount: 2, startOffset: 2 }), 4);
  await rejects(read({ rowCount: 3 }), /should hold 3 rows from row 0, and holds 2/);
  await rejects(read({ rowCount: 2 }, { rowCount: 2, startOffset: 0 }), /holds 2 from row 2/);
  await session.close();
});
