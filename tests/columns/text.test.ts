import { deepStrictEqual, equal } from "node:assert/strict";
import fc from "fast-check";
import { compareText } from "../../columns/text/compare.ts";
import type { TextData } from "../../columns/column_data.ts";
import { columnOfValues } from "../../columns/from_values.ts";
import { Recoder, stringReader, textColumn, toPlain } from "../../columns/text/encodings.ts";
import { Interner } from "../../columns/text/interner.ts";
import { rankTexts, sortTexts } from "../../columns/text/sort.ts";
import { textAt, textCount, textsOf } from "../../columns/text/texts.ts";
import { isUtf8 } from "../../columns/text/utf8.ts";
import { seeded } from "../support/arbitrary_columns.ts";
import { Random, SEED } from "../support/random.ts";

const unit = fc.constantFrom("a", "\0", "\ufeff", "\ufffd", "é", "😀", "\ud83d", "\ude00", "한");
const text = fc.tuple(
  fc.constantFrom("", "", "prefix/", "x".repeat(300)),
  fc.string({ unit, maxLength: 4 }),
)
  .map((parts) => parts.join(""));
const texts = fc.array(text, { maxLength: 600, size: "max" });
const key = (s: string) =>
  Array.from(s, (c) => c.codePointAt(0)!.toString(16).padStart(6, "0")).join("");

Deno.test("any string survives as bytes, and is interned by them", () => {
  fc.assert(
    fc.property(texts, (all) => {
      const stored = textsOf(all), distinct = [...new Set(all)], interner = new Interner();
      deepStrictEqual(all.map((_, i) => textAt(stored, i)), all);
      deepStrictEqual(
        all.map((s) => interner.codeOfString(s)),
        all.map((s) => distinct.indexOf(s)),
      );
      deepStrictEqual(distinct.map((_, i) => textAt(interner.snapshot(), i)), distinct);
      for (const s of distinct.slice(0, 20)) equal(isUtf8(textsOf([s])), s.isWellFormed());
    }),
    seeded(30),
  );
});

Deno.test("text sorts stably by code point", () => {
  fc.assert(
    fc.property(texts, (all) => {
      const keys = all.map(key), sorted = [...new Set(keys)].sort();
      const ranks = keys.map((k) => sorted.indexOf(k));
      deepStrictEqual([...new Set(all)].sort(compareText).map(key), sorted);
      deepStrictEqual([...rankTexts(textsOf(all))], ranks);
      deepStrictEqual(
        [...sortTexts(textsOf(all)).order],
        [...all.keys()].sort((a, b) => ranks[a] - ranks[b]),
      );
    }),
    seeded(30),
  );
});

Deno.test("a stray byte is found wherever it lies in a long text", () => {
  const start = new TextEncoder().encode("é".padEnd(2 ** 16, "a")), strict = { fatal: true };
  const piece = fc.oneof(
    fc.nat(20).map((length) => Array(length).fill(0x61)),
    fc.constantFrom([0xc3, 0xa9], [0xe2, 0x82, 0xac], [0xf0, 0x9f, 0x98, 0x80]),
    fc.constantFrom([0xc3], [0xa9], [0xe2, 0x82], []),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      const end = Uint8Array.from(pieces.flat()), bytes = new Uint8Array(start.length + end.length);
      bytes.set(start);
      bytes.set(end, start.length);
      let valid = true;
      try {
        new TextDecoder("utf-8", strict).decode(end);
      } catch {
        valid = false;
      }
      equal(isUtf8({ bytes, offsets: Int32Array.of(0, bytes.length) }), valid);
    }),
    seeded(2000),
  );
});

Deno.test("a character split between two entries is not UTF-8", () => {
  const bytes = new TextEncoder().encode("aé".repeat(50_000));
  equal(isUtf8({ bytes, offsets: Int32Array.of(0, 3, bytes.length) }), true);
  equal(isUtf8({ bytes, offsets: Int32Array.of(0, 2, bytes.length) }), false);
});

Deno.test("a recoder follows a growing dictionary, and plain text beside it", () => {
  const random = new Random(SEED), growing = new Interner(), recoder = new Recoder();
  const seen = new Set<string>();
  for (let batch = 0; batch < 12; batch++) {
    const values = Array.from(
      { length: 900 },
      () => random.chance(0.1) ? null : `é${random.between(0, 40 + 150 * batch)}`,
    );
    const plain = toPlain(columnOfValues(values, "string") as TextData);
    const codes = Int32Array.from(
      values,
      (text) => text === null ? -1 : growing.codeOfString(text),
    );
    const coded = textColumn(growing.snapshot(), codes, plain.validity);
    const result = recoder.recode(batch % 4 === 3 ? plain : coded), read = stringReader(result);
    deepStrictEqual(values.map((text, row) => text && read(row)), values);
    for (const text of values) if (text !== null) seen.add(text);
    deepStrictEqual(textCount(result.texts), seen.size);
  }
});
