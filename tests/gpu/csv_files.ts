// Seeded CSV files in every dialect and type that the device reads.

import type { CsvOptions } from "../../mod.ts";
import type { RandomBits } from "./numbers_harness.ts";
import { damaged, EDGE_TEXTS, numberText, pick, timeText } from "./spellings.ts";

const PIECES = [
  "x",
  "é",
  "😀",
  "\u0800",
  " ",
  '"',
  '""',
  "\n",
  "\r\n",
  ",",
  ";",
  "\t",
  "NA",
  "1,2\n",
];
const SHORT_EDGES = EDGE_TEXTS.filter((text) => text.length < 40);

type Make = (random: RandomBits) => string;

const small: Make = (random) => String(random.below(200) - 99);
const fraction: Make = (random) => random.between(-999, 999).toFixed(random.below(5));
const day: Make = (random) =>
  `20${10 + random.below(80)}-0${1 + random.below(9)}-${10 + random.below(19)}`;
const word: Make = (random) =>
  Array.from({ length: random.below(5) }, () => pick(random, PIECES)).join("");

/** A column's usual values, its rare ones, and types that it may be given. */
const COLUMNS: readonly (readonly [Make, Make, readonly string[]])[] = [
  [small, small, ["i8", "i16", "i32", "i64", "f32", "u8", "string"]],
  [small, (random) => String(BigInt.asIntN(64, random.integer())), ["int", "i64", "f64"]],
  [small, (random) => String(BigInt(1 + random.below(9)) << BigInt(random.below(90))), ["u64"]],
  [small, (random) => `+${10n ** BigInt(5 + random.below(12))}`, ["u32", "u16"]],
  [fraction, numberText, ["f64", "f32"]],
  [fraction, (random) => pick(random, SHORT_EDGES), ["f64"]],
  [fraction, (random) => fraction(random).replace(".", ","), ["f64"]],
  [(random) => fraction(random).replace(".", ","), small, ["f64", "f32"]],
  [(random) => pick(random, ["TRUE", "false", "True"]), (random) => damaged(random, "FALSE"), [
    "bool",
  ]],
  [day, timeText, ["date", "timestamp"]],
  [(random) => `${day(random)} 10:2${random.below(9)}:07${pick(random, ["", ".25", ",5Z"])}`, day, [
    "timestamp",
  ]],
  [word, word, ["string"]],
  [(random) => pick(random, ["north", "south", 'a "b"', '5" pipe']), word, ["string"]],
  [() => "NA", (random) => pick(random, ["", "NA", "7"]), ["i32", "string", "date"]],
];

export function randomCsv(random: RandomBits, rows: number): { text: string; options: CsvOptions } {
  const chance = (inverse: number) => random.below(inverse) === 0;
  const delimiter = pick(random, [",", ",", ";", "\t", "|"]), trim = !chance(6);
  const newline = pick(random, ["\n", "\n", "\r\n", "\r"]);
  const columns = Array.from({ length: 1 + random.below(4) }, () => pick(random, COLUMNS));
  const names = columns.map((_, i) => i === 0 && chance(8) ? "rownames" : `c${i}`);
  const field = ([usual, rare]: typeof columns[0]) => {
    const text = chance(8)
      ? pick(random, ["", "NA", "-99"])
      : (chance(rows) ? rare : usual)(random);
    const needed = text.includes(delimiter) || /^ *"|[\r\n]/.test(text);
    const written = needed || chance(6) ? `"${text.replaceAll('"', '""')}"` : text;
    return chance(20) && (trim || !needed) ? ` ${written}  ` : written;
  };
  const lines = [names.join(delimiter)];
  for (let row = 0; row < rows; row++) {
    if (chance(15)) lines.push(pick(random, ["", "", "  "]));
    lines.push(columns.map(field).join(delimiter));
  }
  const typed = names.flatMap((name, i) => chance(4) ? [[name, pick(random, columns[i][2])]] : []);
  const options: CsvOptions = {
    delimiter,
    trim,
    skip: 0,
    types: Object.fromEntries(typed),
    missing: pick(random, [undefined, undefined, ["-99", "NA", ""], { [names[0]]: ["é", "-99"] }]),
    decimal: pick(random, [undefined, undefined, undefined, ".", ","] as const),
    columns: chance(5) ? [pick(random, names)] : undefined,
  };
  return { text: lines.join(newline) + pick(random, ["", newline, newline + newline]), options };
}

/** The bytes, perhaps cut short and with a few changed. */
export function damagedBytes(random: RandomBits, whole: Uint8Array): Uint8Array {
  const bytes = whole.slice(0, random.below(4) === 0 ? random.below(whole.length) : undefined);
  const replacements = [
    ...new TextEncoder().encode('"",;\n\r 0-.\0'),
    0xff,
    0x80,
    0xc0,
    0xed,
    0xf4,
  ];
  for (let i = random.below(3); i > 0; i--) {
    bytes[random.below(bytes.length + 1)] = pick(random, replacements);
  }
  return bytes;
}
