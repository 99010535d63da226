import { host } from "./host.ts";

/** What a worker posts for each request. */
export type Answer<Reply> = { readonly reply: Reply } | { readonly error: unknown };

/** This worker's number in its pool, from 1. */
export function workerNumber(): number {
  return Number(host.workerScope().name);
}

/** Makes this module a worker of a `Pool`. `answer` adds the buffers to move to `transfer`. */
export function serve<Request, Reply>(
  answer: (request: Request, transfer: ArrayBufferLike[]) => Reply,
): void {
  const scope = host.workerScope();
  // V8 throws away compiled code when a buffer is first detached, so that happens before there is any.
  new ArrayBuffer(1).transfer(0);
  scope.onmessage = ({ data }): void => {
    try {
      const transfer: ArrayBufferLike[] = [], reply = answer(data, transfer);
      scope.postMessage!({ reply }, transfer as ArrayBuffer[]);
    } catch (error) {
      scope.postMessage!({ error }, []);
    }
  };
  // The first message says that the worker has loaded.
  scope.postMessage?.({ reply: undefined }, []);
}
