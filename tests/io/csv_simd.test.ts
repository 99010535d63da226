import { deepStrictEqual, ok } from "node:assert/strict";
import { Cells, Markers } from "../../io/csv/cells.ts";
import { readTable } from "../../io/csv/read.ts";
import { Kernels } from "../../io/csv/simd/mod.ts";
import { seal, splitRecords } from "../../io/csv/split.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { bytesOf, scalarsOf } from "./csv_support.ts";

const digits = (random: Random, most: number) =>
  Array.from({ length: random.between(1, most) }, (_, i) => random.between(i ? 0 : 1, 9)).join("");
const sign = (random: Random) => random.chance(0.3) ? "-" : "";

const MAKERS = [
  (random: Random) => sign(random) + digits(random, 2),
  (random: Random) => sign(random) + digits(random, 9),
  (random: Random) => sign(random) + digits(random, 17),
  (random: Random) => `${sign(random)}${digits(random, 3)}.${digits(random, 8)}`,
  (random: Random) =>
    `${sign(random)}${random.pick(["0", digits(random, 12)])}.0${digits(random, 16)}`,
  (random: Random) => "é".repeat(random.between(0, 14)) + random.pick(["a", "b", "\0", ""]),
  (random: Random) =>
    `"${random.pick(["a", "a,;b", "a\nb", 'a""', '""', '"",""a', "NA", "", "a\r"])}"`,
];
// deno-fmt-ignore
const ODD = [
  "", "NA", "-", "0", "-0", "-0.0", "00", "01", "-01.5", "1.", ".5", "1..2", "1e5", "+1", " 1", "1 ", "1:", "/1",
  '"1"', ' "a"', '"a" ', '5"', "2147483647", "2147483648", "-2147483648", "-2147483649", "9007199254740991",
  "9007199254740993", "9007199254740.993", "-99", "\r", "1\r",
];
const BROKEN = ['"a"b', '"a"\rb', '"', "\n", ",", ";"];

Deno.test("the kernels give the values and errors of the JavaScript parser", async () => {
  let refused = 0;
  for (let seed = SEED; seed < SEED + runs(500); seed++) {
    const random = new Random(seed), between = random.pick([",", ";", "\t"]);
    const makers = Array.from({ length: random.between(1, 4) }, () => random.pick(MAKERS));
    const odd = random.sample(ODD, 2), newline = random.pick(["\n", "\r\n", "\r", "\r\r\n"]);
    const commas = between === ";" && random.chance(0.5), broken = random.chance(0.15);
    const lines = Array.from(
      { length: seed % 100 ? random.between(1, 60) : 5000 },
      () =>
        makers.map((make) => {
          if (random.chance(0.03)) return random.pick(broken ? BROKEN : odd);
          return commas ? make(random).replace(".", ",") : make(random);
        }).join(between),
    );
    const text = [makers.map((_, i) => `c${i}`).join(between), ...lines].join(newline);
    const options = {
      delimiter: between,
      quote: random.chance(0.9),
      trim: random.chance(0.9),
      missing: random.chance(0.9) ? undefined : ["", "-99", "1"],
      types: random.chance(0.7)
        ? {}
        : { c0: random.pick(["i8", "u32", "int", "u64", "f32", "f64"]) },
      onWarning() {},
    };
    const blockBytes = random.pick([300, 2 ** 22]);
    const outcome = (simd: boolean) =>
      readTable(bytesOf(text), options, { blockBytes, workers: 0, simd })
        .then(scalarsOf, (error: Error) => error.message);
    const expected = await outcome(false);
    deepStrictEqual(await outcome(true), expected, `seed ${seed}`);
    if (typeof expected === "string") refused++;
  }
  ok(refused > 0 && refused < runs(500) / 2);
});

Deno.test("the kernels take the usual records and values themselves", () => {
  const kernels = new Kernels(),
    text = bytesOf('-12,0.25,"a,b"\r\n1234567890,7,"a,b"\nNA,1e5,"c"""\n"""",2\n');
  const dialect = { delimiter: 0x2c, newline: 0x0a, trim: true, quote: true, skipEmpty: false };
  kernels.bytes.set(text);
  const data = seal(kernels.bytes, text.length, true, 0x0a);
  const escaped: number[] = [], { length } = text;
  deepStrictEqual(kernels.split(0, length, length, dialect, 3, 0, escaped), [3, length - 7]);
  deepStrictEqual(escaped, [42, 46]);
  const records = splitRecords(data, 0, text.length, dialect, 3, kernels.bounds, kernels);
  const cells = (index: number) => new Cells(data, records, index, 4, new Markers([]), dialect);
  const words = new Int32Array(3), floats = new Float64Array(3), cache = kernels.takeCache()!;
  deepStrictEqual([...kernels.integers(cells(0), 0, 3, words, false, [-99n, 2n ** 31n])], [2]);
  deepStrictEqual([...kernels.floats(cells(1), 0, 3, floats, 0x2e)], [2]);
  deepStrictEqual([words[0], words[1], floats[0], floats[1]], [-12, 1234567890, 0.25, 7]);
  deepStrictEqual([...kernels.codes(cells(2), 0, 1, words, cache)], [0]);
  ok(kernels.remember(0, 5));
  deepStrictEqual([[...kernels.codes(cells(2), 0, 3, words, cache)], words[1]], [[2], 5]);
});
