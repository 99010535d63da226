// Seeded texts that are, or nearly are, values of each type.

import { bitsOf, floatOf, type RandomBits } from "./numbers_harness.ts";

export function pick<T>(random: RandomBits, choices: readonly T[]): T {
  return choices[random.below(choices.length)];
}

function digits(random: RandomBits, count: number): string {
  return Array.from({ length: count }, () => random.below(4) ? random.below(10) : 0).join("");
}

/** The exact decimal halfway between a float and the next, or a little to either side. */
export function nearTie(random: RandomBits, single: boolean): string {
  const [width, least, span] = single ? [23, -149, 254] : [52, -1074, 2046];
  const step = pick(random, [0, span - 1, random.below(span), (span >> 1) + random.below(70)]);
  const top = step > 0 || random.below(2) ? 1n << BigInt(width) : 0n;
  const odd = 2n * (top | BigInt.asUintN(width, random.pattern())) + 1n, power = least + step - 1;
  const whole = power < 0 ? odd * 5n ** BigInt(-power) : odd << BigInt(power);
  const places = pick(random, [0, 0, 1, 30]), nudge = places && pick(random, [-1, 1]);
  return `${whole * 10n ** BigInt(places) + BigInt(nudge)}e${Math.min(power, 0) - places}`;
}

export function numberText(random: RandomBits): string {
  const sign = pick(random, ["", "", "-", "+"]);
  switch (random.below(6)) {
    case 0:
      return String(floatOf(random.float()));
    case 1:
      return String(BigInt.asIntN(64, random.integer()));
    case 2:
      return `${sign}${
        (1n << pick(random, [7n, 8n, 16n, 31n, 32n, 53n, 63n, 64n])) + BigInt(random.below(5) - 2)
      }`;
    case 3:
      return sign + floatOf(bitsOf(random.between(0, 1000))).toFixed(random.below(18));
    default: {
      const fraction = random.below(3) ? `.${digits(random, random.below(24))}` : "";
      const power = pick(random, ["e", "E+", "e-", "e-0"]) +
        random.below(pick(random, [9, 40, 400]));
      return sign + digits(random, random.below(22)) + fraction + (random.below(2) ? power : "");
    }
  }
}

export function timeText(random: RandomBits): string {
  const two = (limit: number) => String(random.below(limit)).padStart(2, "0");
  const far = pick(random, ["+", "-"]) + digits(random, 6 + random.below(2));
  const year = pick(random, [far, digits(random, 4), "2024", "1900", "2000", "1969"]);
  const date = `${year}-${random.below(4) ? two(14) : "02"}-${random.below(4) ? two(33) : "29"}`;
  if (random.below(3) === 0) return date;
  const fraction = pick(random, ["", `.${digits(random, random.below(8))}`, ".1234560000"]);
  const zone = pick(random, ["+", "-"]) + two(25) + pick(random, ["", two(61), `:${two(61)}`]);
  return `${date}${pick(random, ["T", " "])}${two(25)}:${two(61)}` +
    (random.below(4) ? `:${two(61)}${fraction}` : "") + pick(random, ["", "Z", zone]);
}

export const EDGE_TEXTS: readonly string[] = [
  ...["", " ", ".", "-", "+", "e5", "1e", "1e+", ".5", "5.", "-.5e1", "1.2.3", "0", "-0", "-0.0e9"],
  ...["0e99999999999", "1e99999999999", "1e-99999999999", "00012", "1e+05", "3.0", "1200e-2"],
  ...["4.9e-324", "2.4703282292062327e-324", "2.4703282292062328e-324", "1e23", "1e27", "1e-27"],
  ...["1.7976931348623158e308", "1.7976931348623159e308", "3.4028235e38", "3.4028236e38", "7e-46"],
  ...["18446744073709551615", "18446744073709551616", "18446744073709551620", "1,5", "0x10"],
  ...[
    `0.${"0".repeat(900)}1e901`,
    `1${"0".repeat(900)}e-900`,
    `9007199254740993.${"0".repeat(900)}1`,
  ],
  ...[
    "Inf",
    "-Inf",
    "+inf",
    "INF",
    "Infinity",
    "-Infinity",
    "infinity",
    "NaN",
    "nan",
    "-NaN",
    "NA",
  ],
  ...["TRUE", "True", "true", "tRUE", "T", "FALSE", "False", "false", "FALSe", "true\0", "Inf\0"],
  ...[
    "\t1\r\n",
    "\u00a01\u3000",
    "\ufefftrue\u2028",
    "\u200b1",
    "1\u200a",
    "1\u0085",
    "1é",
    "\u1680",
  ],
  ...["+5881580-07-11", "+5881580-07-12", "-5877641-06-23", "-5877641-06-22", "-000000-02-29"],
  ...[
    "+294247-01-10T04:00:54.775807",
    "+294247-01-10T04:00:54.775808",
    "2024-01-01T",
    "20240-01-01",
  ],
  ...["-290308-12-21T19:59:05.224192", "-290308-12-21T19:59:05.224191", "2024-01-01 10:00+01:"],
];

/** `text`, or now and then `text` with one character changed, added or lost. */
export function damaged(random: RandomBits, text: string): string {
  if (random.below(5) > 0) return text;
  const at = random.below(text.length + 1), added = pick(random, ["", ..."09.,-+eE:TZ x/"]);
  return text.slice(0, at) + added + text.slice(at + random.below(2));
}
