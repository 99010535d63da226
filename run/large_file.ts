import type { ColumnData, Table } from "../columns/column_data.ts";
import type { GpuEngine } from "../gpu/mod.ts";
import { KeptFile } from "../io/kept_file.ts";
import type { BatchSource, Encoded } from "../plan/engine.ts";
import { toStorage, withTypes } from "../plan/storage.ts";
import { scanNode } from "../plan/verbs/nodes.ts";
import { namesOf } from "../plan/verbs/schema.ts";
import { release, scanOf } from "./batches.ts";
import { collectOn, holdOn, type QueryOptions } from "./query.ts";

/**
 * All of a file as a host table, whose columns stay on the device until they are looked at. Should
 * the device be lost first, `reread` decodes them on the host.
 */
export async function decodeWhole<E extends Encoded>(
  engine: GpuEngine,
  path: string | URL,
  stream: BatchSource,
  reread: (encoded: E, file: KeptFile, name: string) => ColumnData,
  options: QueryOptions = {},
): Promise<Table> {
  const { schema } = stream, plan = toStorage(scanNode({ kind: "stream", stream }, schema));
  using owner = new DisposableStack();
  const file = owner.use(new KeptFile(path)), held = await holdOn(engine, plan, options);
  try {
    // Reading may have shown that the file is not of a kind that `reread` takes.
    const encoded = await stream.encoded!({ columns: namesOf(schema), filters: [] });
    if (encoded.format === undefined) {
      return withTypes(await collectOn(engine, scanOf(held, plan.schema)), schema);
    }
    const table = await engine.defer(held, schema, {
      column: (name) => reread(encoded as E, file, name),
      close: () => file[Symbol.dispose](),
    });
    owner.move();
    return table;
  } finally {
    release(held);
  }
}
