/**
 * The worker that decodes large Parquet files. Lacuna starts it; it exports nothing.
 *
 * @module
 */

import { serve } from "../../platform/serve.ts";
import { buffersOf, decodeTask } from "./tasks.ts";

serve((task: Parameters<typeof decodeTask>[0], transfer) => {
  const reply = decodeTask(task);
  for (const buffer of buffersOf(reply)) transfer.push(buffer);
  return reply;
});
