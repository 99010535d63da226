/**
 * The worker that decodes large Parquet files. Lacuna starts it; it exports nothing.
 *
 * @module
 */

import { serve } from "../../platform/serve.ts";
import { buffersOf, runTask, type Task } from "./tasks.ts";

serve("Parquet", () => (task: Task, transfer) => {
  const reply = runTask(task);
  for (const buffer of buffersOf(reply)) transfer.push(buffer);
  return reply;
});
