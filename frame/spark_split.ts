import type { SparkEngine } from "../spark/mod.ts";

/** The engine behind each object that `spark()` gave. */
export const CLUSTERS = new WeakMap<object, SparkEngine>();
