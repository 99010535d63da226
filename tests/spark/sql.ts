import { Buffer } from "node:buffer";
import { Client, credentials, Metadata } from "@grpc/grpc-js";
import { tableFromIPC } from "apache-arrow";
import protobuf from "protobufjs";
import { parseAddress } from "../../spark/connect/address.ts";
import { decodeResponse } from "../../spark/connect/protocol.ts";
import { serverUrl } from "./server.ts";

const REQUEST = protobuf.parse(`
  syntax = "proto3";
  message Request { string sessionId = 1; Plan plan = 3; }
  message Plan { Relation root = 1; }
  message Relation { Sql sql = 10; }
  message Sql { string query = 1; }
`).root.lookupType("Request");

/** Runs SQL as another user of the cluster would, which Lacuna itself cannot do. */
export async function sql(query: string): Promise<unknown[][]> {
  const { endpoint, token } = parseAddress(serverUrl());
  const client = new Client(endpoint, credentials.createInsecure()), metadata = new Metadata();
  metadata.set("authorization", `Bearer ${token}`);
  try {
    const call = client.makeServerStreamRequest(
      "/spark.connect.SparkConnectService/ExecutePlan",
      (request) => Buffer.from(REQUEST.encode(request).finish()),
      (bytes) => decodeResponse("ExecutePlan", bytes),
      { sessionId: crypto.randomUUID(), plan: { root: { sql: { query } } } },
      metadata,
    );
    return (await Array.fromAsync(call)).flatMap(({ batch }) =>
      batch ? tableFromIPC(new Uint8Array(batch.data)).toArray().map((row) => row.toArray()) : []
    );
  } finally {
    client.close();
  }
}
