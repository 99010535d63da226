import { deepStrictEqual, match, ok } from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { concatTables } from "../../columns/concat.ts";
import type { Division } from "../../io/csv/parsers.ts";
import { readTable } from "../../io/csv/read.ts";
import { scanFiles } from "../../io/csv/scan.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { bytesOf, scalarsOf } from "./csv_support.ts";
import { scratch } from "./files_support.ts";

const WHOLE: Division = { blockBytes: 2 ** 24, workers: 0 };
const QUIET = { onWarning() {} };
const PIECES = [
  "x",
  "é",
  "😀",
  " ",
  '"',
  '""',
  "\n",
  "\r\n",
  ",",
  ";",
  "\t",
  "1,2\n",
  "NA",
  "abcd",
];

// Each type, a value that forces it, and the type whose fields it can also hold.
const KINDS = {
  bool: { make: (random: Random) => random.chance(0.5), below: undefined },
  i32: { make: (random: Random) => random.between(-999, 999), below: undefined },
  int: { make: (random: Random) => 2 ** 40 + random.word(), below: "i32" },
  f64: { make: (random: Random) => random.between(0, 99) + 0.5, below: "int" },
  string: {
    make: (random: Random) => random.sample(PIECES, random.between(0, 4)).join("") + "z",
    below: "f64",
  },
} as const;

/** A column whose first rows suggest narrower types than its last row forces. */
function randomColumn(random: Random, name: string, rows: number) {
  const type = random.pick(Object.keys(KINDS)) as keyof typeof KINDS, ladder = [type];
  while (KINDS[ladder[0]].below && random.chance(0.6)) ladder.unshift(KINDS[ladder[0]].below!);
  const blankRows = random.chance(0.3) ? random.between(0, rows - 1) : 0;
  const cells = Array.from({ length: rows }, (_, row) => {
    if (row < rows - 1 && (row < blankRows || random.chance(0.15))) {
      const marker = random.pick(["", "NA"]), quoted = random.chance(0.05);
      const value = quoted && type === "string" ? marker : null;
      return { field: quoted ? `"${marker}"` : marker, value };
    }
    const kind = row === rows - 1 ? type : ladder[Math.floor(row / rows * ladder.length)];
    const value = KINDS[kind].make(random), text = String(value);
    const quoted = /^[ "]|[,;\t\r\n]/.test(text) || random.chance(0.2);
    const field = quoted ? `"${text.replaceAll('"', '""')}"` : text;
    const padded = random.chance(0.1) ? ` ${field} ` : field;
    return { field: padded, value: type === "string" ? text : value };
  });
  return { fields: cells.map((it) => it.field), name, type, values: cells.map((it) => it.value) };
}

function randomFile(random: Random, rows: number) {
  const columns = ["a", "b", "c", "d"].slice(random.between(0, 3))
    .map((name) => randomColumn(random, name, rows));
  const delimiter = random.pick([",", ";", "\t", "|"]), newline = random.pick(["\n", "\r\n"]);
  const lines = [columns.map(({ name }) => name).join(delimiter)];
  for (let row = 0; row < rows; row++) {
    if (columns.length > 1 && random.chance(0.05)) lines.push("");
    lines.push(columns.map(({ fields }) => fields[row]).join(delimiter));
  }
  return {
    bytes: bytesOf(lines.join(newline) + random.pick(["", newline])),
    expected: columns.map(({ name, type, values }) => ({ name, type, values })),
  };
}

async function scanned(path: string, division: Division) {
  const source = await scanFiles([path], QUIET, division);
  const columns = source.schema.map(({ name }) => name);
  return concatTables(await Array.fromAsync(source.batches({ columns, filters: [] })));
}

Deno.test("random files read to their values at any block size", async () => {
  for (let seed = SEED; seed < SEED + runs(400); seed++) {
    const random = new Random(seed),
      { bytes, expected } = randomFile(random, random.between(1, 40));
    for (
      const division of [WHOLE, {
        blockBytes: random.between(1, 200),
        workers: 0,
        simd: seed % 2 === 0,
      }]
    ) {
      deepStrictEqual(scalarsOf(await readTable(bytes, QUIET, division)), expected, `seed ${seed}`);
    }
  }
});

Deno.test("workers read and scan random files to their values", async () => {
  using files = scratch();
  for (let seed = SEED; seed < SEED + runs(400) / 40; seed++) {
    const random = new Random(seed), { bytes, expected } = randomFile(random, 1500);
    const division = { blockBytes: random.between(50, 2000), workers: seed % 5 + 1 };
    const path = files.path(seed % 3 ? "plain.csv" : "packed.csv.gz");
    Deno.writeFileSync(path, seed % 3 ? bytes : gzipSync(bytes));
    deepStrictEqual(scalarsOf(await readTable(path, QUIET, division)), expected, `seed ${seed}`);
    if (seed % 2) {
      deepStrictEqual(scalarsOf(await scanned(path, division)), expected, `seed ${seed}`);
    }
  }
});

Deno.test("a damaged file gives the same rows or the same clear error at any block size", async () => {
  let refused = 0;
  for (let seed = SEED; seed < SEED + runs(800); seed++) {
    const random = new Random(seed), whole = randomFile(random, random.between(1, 20)).bytes;
    const bytes = whole.subarray(
      0,
      random.chance(0.3) ? random.between(0, whole.length) : undefined,
    );
    for (let i = random.between(0, 3); i > 0; i--) {
      bytes[random.between(0, bytes.length)] = random.pick([...bytesOf('"",;\n\r 0-.\0'), 0xff]);
    }
    const outcome = (division: Division) =>
      readTable(bytes, QUIET, division).then(scalarsOf, (error: Error) => error.message);
    const expected = await outcome(WHOLE);
    const division = { blockBytes: random.between(1, 60), workers: 0, simd: seed % 2 === 0 };
    deepStrictEqual(await outcome(division), expected, `seed ${seed}`);
    if (typeof expected !== "string") continue;
    match(expected, /^Cannot read the given bytes: .*(line \d+|no header)/, `seed ${seed}`);
    refused++;
  }
  ok(refused > runs(800) / 10 && refused < runs(800));
});
