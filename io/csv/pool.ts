import { JOBS_PER_THREAD, mayLoad, Pool, workerUrl } from "../../platform/pool.ts";
import type { Block, BlockTask } from "./parse_block.ts";
import type { Move, Parsers } from "./parsers.ts";

export type Request = { readonly task: BlockTask } | { readonly moves: readonly Move[] };

const WORKER_URL = workerUrl("csv_worker", import.meta.url);
/** So many workers keep this thread busy with their results. Beside fewer, it parses too. */
const MOST_HELPED = 4;

/** Up to `count` workers. `local` does the work if they cannot be loaded. */
export function startPool(count: number, local: Parsers): Parsers {
  if (!mayLoad(WORKER_URL)) return local;
  const pool = new Pool<Request, Block | void>({
    url: WORKER_URL,
    format: "CSV",
    local: (request) => "task" in request ? local.parse(request.task) : local.move(request.moves),
  }, count);
  const helps = count < MOST_HELPED;
  let begun = false, helping: Promise<unknown> = Promise.resolve();
  return {
    shared: !helps,
    ahead: count * (JOBS_PER_THREAD + 1) + (helps ? JOBS_PER_THREAD : 0),
    parse(task): Promise<Block> {
      const first = !begun, { extent } = task;
      begun = true;
      // This thread would only wait for the first worker to load.
      if (first) return local.parse(task);
      const block = pool.run({ task }, "bytes" in extent ? [extent.bytes.buffer] : []);
      // The caller hears of a failure through `block`.
      if (helps) helping = helping.then(() => pool.helpUntil(block)).catch(() => {});
      return block as Promise<Block>;
    },
    async move(moves): Promise<void> {
      if (helps) await local.move(moves);
      else await pool.run({ moves }, moves.map(({ values }) => values.buffer), true);
    },
    [Symbol.dispose]: () => pool[Symbol.dispose](),
  };
}
