import { JOBS_PER_THREAD, mayLoad, Pool, workerUrl } from "../../platform/pool.ts";
import type { Block, BlockTask } from "./parse_block.ts";
import type { Move, Parsers } from "./parsers.ts";

export type Request = { readonly task: BlockTask } | { readonly moves: readonly Move[] };

const WORKER_URL = workerUrl("csv_worker", import.meta.url);

/** Up to `count` workers. `local` does the work if they cannot be loaded. */
export function startPool(count: number, local: Parsers): Parsers {
  if (!mayLoad(WORKER_URL)) return local;
  const pool = new Pool<Request, Block | void>({
    url: WORKER_URL,
    format: "CSV",
    local: (request) => "task" in request ? local.parse(request.task) : local.move(request.moves),
  }, count);
  let begun = false;
  return {
    shared: true,
    ahead: count * (JOBS_PER_THREAD + 1),
    parse(task): Promise<Block> {
      const first = !begun, { extent } = task;
      begun = true;
      // This thread would only wait for the first worker to load.
      if (first) return local.parse(task);
      return pool.run({ task }, "bytes" in extent ? [extent.bytes.buffer] : []) as Promise<Block>;
    },
    async move(moves): Promise<void> {
      await pool.run({ moves }, moves.map(({ values }) => values.buffer), true);
    },
    [Symbol.dispose]: () => pool[Symbol.dispose](),
  };
}
