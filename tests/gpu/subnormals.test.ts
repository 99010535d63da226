// .ci/run also runs this file on a driver that takes subnormal numbers for zero.

import assert from "node:assert/strict";
import { fromColumns } from "../../mod.ts";
import { testGpus } from "../support/engines.ts";

testGpus("subnormal operands and results are kept", async (engine) => {
  const x = [5e-324, -1e-310, 2 ** -1022, 1e-300];
  const found = await fromColumns({ x })
    .derive((c) => ({ sum: c.x.add(5e-324), product: c.x.mul(1e-9), ratio: c.x.div(3) }))
    .collect({ engine });
  const expected = x.map((x) => ({ x, sum: x + 5e-324, product: x * 1e-9, ratio: x / 3 }));
  assert.deepEqual(found.toRows(), expected);
});
