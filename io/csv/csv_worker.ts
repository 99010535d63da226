/**
 * The worker that parses large CSV files. Lacuna starts it; it exports nothing.
 *
 * @module
 */

import { BlockParser } from "./parse_block.ts";
import { move } from "./parsers.ts";
import type { Reply, Request } from "./pool.ts";
import { release } from "./release.ts";

const scope = globalThis as unknown as {
  readonly name: string;
  onmessage: (event: MessageEvent<Request>) => void;
  postMessage?(reply: Reply, transfer?: Transferable[]): void;
};
const parser = new BlockParser(Number(scope.name));
// V8 throws away compiled code when a buffer is first detached, so that happens before there is any.
release(new Uint8Array(1));

scope.onmessage = ({ data }): void => {
  try {
    if ("moves" in data) {
      data.moves.forEach(move);
      return scope.postMessage!({});
    }
    const { extent } = data.task, block = parser.parse(data.task);
    if ("bytes" in extent) release(extent.bytes);
    const buffers = block.columns.flatMap(({ values, texts }) => [values, texts?.entries])
      .flatMap((array) => array ? [array.buffer as ArrayBuffer] : []);
    scope.postMessage!({ block }, buffers);
  } catch (error) {
    scope.postMessage!({ error });
  }
};
// The first message says that the worker has loaded.
scope.postMessage?.({});
