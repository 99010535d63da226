// The names of ../grpc.ts, so that a bundle builds. Only `spark()` loads this module.
export let Buffer: never, isIP: never, checkServerIdentity: never;
export let Client: never, credentials: never, Metadata: never, status: never;

throw new Error("Cannot connect to Spark: a browser has no gRPC. Use Deno or Node");
