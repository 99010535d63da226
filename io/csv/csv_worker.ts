/**
 * The worker that parses large CSV files. Lacuna starts it; it exports nothing.
 *
 * @module
 */

import { serve } from "../../platform/serve.ts";
import { type Block, BlockParser } from "./parse_block.ts";
import { move } from "./parsers.ts";
import type { Request } from "./pool.ts";
import { release } from "./memory.ts";
import { Kernels } from "./simd/mod.ts";

serve<Request, Block[] | void>("CSV", (worker) => {
  const parser = new BlockParser(worker, new Kernels());
  return (request, transfer) => {
    if ("moves" in request) return request.moves.forEach(move);
    return request.tasks.map((task) => {
      const { extent } = task, block = parser.parse(task);
      if ("bytes" in extent) release(extent.bytes);
      for (const { values, text } of block.columns) {
        if (values) transfer.push(values.buffer);
        if (text) transfer.push(text.texts.bytes.buffer, text.texts.offsets.buffer);
      }
      return block;
    });
  };
});
