import { deepStrictEqual, equal } from "node:assert/strict";
import { Gpu } from "../../frame/gpu.ts";
import { openGpu } from "../../gpu/mod.ts";
import { type DataFrame, fromColumns } from "../../mod.ts";
import { testGpus } from "../support/engines.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("portable");

const texts = (length: number) =>
  Array.from({ length }, (_, i) => {
    return i % 9 === 0 ? null : Array.from({ length: i % 6 }, (_, j) => `${i * j % 1009}é`).join();
  });

async function check(values: (string | null)[], engine: "cpu" | Gpu): Promise<void> {
  const data: DataFrame = fromColumns({ i: values.map((_, i) => i), text: values });
  const lists = data.derive((c) => ({ parts: c.text.split(","), digits: c.text.extractAll(/\d/) }));
  const joined = lists.derive((c) => ({
    text: c.parts.joinText(" -- "),
    digits: c.digits.get(-2),
  }));
  deepStrictEqual(
    (await joined.collect({ engine })).toRows(),
    values.map((text, i) => ({
      i,
      text: text?.replaceAll(",", " -- ") ?? null,
      parts: text?.split(",") ?? null,
      digits: text?.match(/\d/g)?.at(-2) ?? null,
    })),
  );
  const grouped = lists.explode("parts").groupBy("parts").aggregate((c) => ({ rows: c.i.list() }));
  const pairs = values.flatMap((text, i) =>
    (text?.split(",") ?? [null]).map((part) => ({ part, i }))
  );
  deepStrictEqual(
    new Map((await grouped.collect({ engine })).toRows().map(({ parts, rows }) => [parts, rows])),
    new Map(
      Array.from(
        Map.groupBy(pairs, ({ part }) => part),
        ([part, own]) => [
          part,
          own.map(({ i }) => i),
        ],
      ),
    ),
  );
}

Deno.test("lists cross the CPU's batches and parts", () => check(texts(150_000), "cpu"));

testGpus("lists cross the chunks of a device with tiny bindings", async (_, profile) => {
  const capabilities = { bindingBytes: 2 ** 16, bufferBytes: 2 ** 17, bindings: 8 };
  using engine = new Gpu(await openGpu({ profile, capabilities }));
  // The first fits in one piece and several chunks. The second must be cut into batches.
  await check(texts(4200), engine);
  await check(texts(12_000), engine);
  equal(engine.bytesInUse, 0);
});
