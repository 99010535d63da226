import { host } from "./host.ts";

/** What a worker is sent. The orders of one `Pool` have its `session`. */
export type Order = { readonly close: number } | {
  readonly name: string;
  /** The module to import if nothing serves `name` yet. */
  readonly url: string;
  /** Absent if the order is only to import. */
  readonly job?: { readonly session: number; readonly worker: number; readonly request: unknown };
};

/** What a worker posts, in turn, for each order but `close`. */
export type Answer =
  | { readonly reply: unknown }
  | { readonly error: unknown }
  | { readonly unloadable: string };

/** Answers the requests of one `Pool`, and adds the buffers to move to `transfer`. */
export type Server<Request, Reply> = (request: Request, transfer: ArrayBufferLike[]) => Reply;

type Services = Map<string, (worker: number) => Server<never, unknown>>;

/** Each bundled worker has a copy of this module, and one thread may import several of them. */
const SERVICES = Symbol.for("lacuna.services");

/**
 * Lets this thread work for pools whose `Work` has `name`. `open` is called once for each pool, with
 * this worker's number from 1, so what it sets up lasts as long as that pool.
 */
export function serve<Request, Reply>(
  name: string,
  open: (worker: number) => Server<Request, Reply | Promise<Reply>>,
): void {
  ((globalThis as { [SERVICES]?: Services })[SERVICES] ??= listen()).set(name, open);
}

function listen(): Services {
  const services: Services = new Map(), servers = new Map<number, Server<never, unknown>>();
  const scope = host.workerScope();
  // V8 throws away compiled code when a buffer is first detached, so that happens before there is any.
  new ArrayBuffer(1).transfer(0);
  const obey = async (order: Order): Promise<void> => {
    if ("close" in order) return void servers.delete(order.close);
    const { name, url, job } = order, transfer: ArrayBuffer[] = [];
    try {
      if (!services.has(name)) await import(/* @vite-ignore */ url);
    } catch (error) {
      return scope.postMessage!({ unloadable: (error as Error).message }, []);
    }
    try {
      if (job && !servers.has(job.session)) {
        servers.set(job.session, services.get(name)!(job.worker));
      }
      const reply = job && await servers.get(job.session)!(job.request as never, transfer);
      scope.postMessage!({ reply }, transfer);
    } catch (error) {
      scope.postMessage!({ error }, []);
    }
  };
  let latest = Promise.resolve();
  scope.onmessage = ({ data }): void => void (latest = latest.then(() => obey(data)));
  return services;
}
