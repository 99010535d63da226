import { host } from "../../platform/host.ts";
import { JOBS_PER_THREAD, Pool } from "../../platform/pool.ts";
import { type Block, type BlockTask, sizeOf } from "./parse_block.ts";
import type { Division, Move, Parsers } from "./parsers.ts";

export type Request = { readonly tasks: readonly BlockTask[] } | {
  readonly moves: readonly Move[];
};

const WORKER_URL = host.workerUrl("csv_worker", import.meta.url);
/** So many workers keep this thread busy with their results. Beside fewer, it parses too. */
const MOST_HELPED = 4;

/** Up to `workers` workers. `local` does the work if they cannot be loaded. */
export function startPool({ workers, blockBytes }: Division, local: Parsers): Parsers {
  if (!host.mayLoad(WORKER_URL)) return local;
  const pool = new Pool<Request, Block[] | void>({
    url: WORKER_URL,
    name: "CSV",
    local: (request) =>
      "tasks" in request ? Promise.all(request.tasks.map(local.parse)) : local.move(request.moves),
  }, workers);
  const helps = workers < MOST_HELPED;
  let begun = false, helping: Promise<unknown> = Promise.resolve();
  // A message costs as much as parsing a small file, so such files travel together.
  let waiting: BlockTask[] = [], bytes = 0, timer: ReturnType<typeof setTimeout> | undefined;
  let result = Promise.withResolvers<Block[] | void>();
  const send = (): void => {
    const buffers = waiting.flatMap(({ extent }) => "bytes" in extent ? [extent.bytes.buffer] : []);
    const blocks = pool.run({ tasks: waiting }, buffers);
    // The caller hears of a failure through `result`.
    if (helps) helping = helping.then(() => pool.helpUntil(blocks)).catch(() => {});
    result.resolve(blocks);
    clearTimeout(timer);
    [waiting, bytes, timer, result] = [[], 0, undefined, Promise.withResolvers()];
  };
  return {
    shared: !helps,
    ahead: workers * (JOBS_PER_THREAD + 1) + (helps ? JOBS_PER_THREAD : 0),
    parse(task): Promise<Block> {
      const first = !begun;
      begun = true;
      // This thread would only wait for the first worker to load.
      if (first) return local.parse(task);
      const index = waiting.push(task) - 1, block = result.promise.then((all) => all![index]);
      if ((bytes += sizeOf(task.extent)) >= blockBytes / 2) send();
      else timer ??= setTimeout(send);
      return block;
    },
    async move(moves): Promise<void> {
      if (helps) await local.move(moves);
      else await pool.run({ moves }, moves.map(({ values }) => values.buffer), true);
    },
    [Symbol.dispose](): void {
      clearTimeout(timer);
      pool[Symbol.dispose]();
    },
  };
}
