import { host } from "../../platform/host.ts";
import { Pool } from "../../platform/pool.ts";
import { WORKER_URL } from "../threads/crew.ts";

/** How a pool names the work of `share.ts`. */
export const SCAN: { readonly url: URL; readonly name: string; readonly verb: string } = {
  url: WORKER_URL,
  name: "the scan",
  verb: "run",
};

/** Has workers load their code while this thread loads its own. They wait idle until they are wanted. */
export function startEarly(count: number): void {
  if (count < 1 || !host.mayLoad(SCAN.url)) return;
  using pool = new Pool<undefined, void>({ ...SCAN, local(): void {} }, count);
  for (const reply of pool.runOnEach(Array.from({ length: count }))) reply.catch(() => {});
}
