import { fromColumns } from "../../mod.ts";
import { assertDerives } from "../frame/support.ts";
import { testEngines } from "../support/engines.ts";

const TEXTS = ["", "a", "a.b..", ".", "aaa", "aaaaa", "😀.é.x😀", null];

testEngines("splitPart counts from the end when its index is negative", async (engine) => {
  const rows = TEXTS.flatMap((text) =>
    ["", ".", "aa", "😀"].flatMap((by) =>
      [-(2 ** 40), -6, -4, -3, -2, -1, 0, 1, 4].map((index) => ({ text, by, index }))
    )
  );
  const part = (text: string | null, by: string, index: number) =>
    text === null ? null : (by === "" ? [...text] : text.split(by)).at(index) ?? null;
  const frame = fromColumns({
    text: rows.map((row) => row.text),
    by: rows.map((row) => row.by),
    index: rows.map((row) => row.index),
  });
  await assertDerives(frame, engine, (c) => ({
    any: [c.text.splitPart(c.by, c.index), rows.map((row) => part(row.text, row.by, row.index))],
    last: [c.text.splitPart(".", -1), rows.map((row) => part(row.text, ".", -1))],
  }));
});
