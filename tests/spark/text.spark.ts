import type { ScalarType } from "../../columns/types.ts";
import { callExpr, type CallOptions, literalExpr } from "../../plan/expr.ts";
import type { Op } from "../../plan/operators.ts";
import { operand, testFailures, testValues, type Trial } from "./calls.ts";

const TEXT = operand("string"), INT = operand("int");
const POSITIONS = [-1, 0, 1, 2, 5, 2 ** 31, 2 ** 53 - 1];

function onTexts(op: Op, type: ScalarType, texts: string[], options?: CallOptions): Trial {
  return { call: callExpr(op, type, [TEXT], options), values: [texts] };
}

testValues("text functions", [
  ...["lower", "upper", "trim"].map((op) => ({ call: callExpr(op as Op, "string", [TEXT]) })),
  { call: callExpr("length", "i32", [TEXT]) },
  ...["startsWith", "endsWith", "contains"].map((op) => ({
    call: callExpr(op as Op, "bool", [TEXT, TEXT]),
  })),
  { call: callExpr("concat", "string", [TEXT, TEXT]) },
  { call: callExpr("substring", "string", [TEXT, INT]) },
  {
    call: callExpr("substring", "string", [TEXT, INT, INT]),
    values: [["", "a😀cd"], POSITIONS, POSITIONS],
  },
  {
    call: callExpr("replace", "string", [TEXT, TEXT, TEXT]),
    values: [["", "aaa", "a.😀"], ["", "aa", ".", "😀"], ["", "$1\\"]],
  },
  {
    call: callExpr("splitPart", "string", [TEXT, TEXT, INT]),
    values: [["", "a.b..", "aaa", "😀|x"], ["", ".", "aa", "|"], POSITIONS],
  },
  ...["bool", "i8", "u32", "int", "u64", "date", "timestamp"].map((type) => ({
    call: callExpr("format", "string", [operand(type as ScalarType)]),
  })),
]);

const SUBJECTS = [
  "",
  "ab",
  "b",
  "ab\n",
  "x\rab\u2028c",
  "a1 é_2",
  "A&&[b]-^",
  "a{,2}",
  "\u00a0\u0085",
]
  .concat("É😀é", "12-345", "\v\b\0");
const PATTERNS = [
  ...[/^ab$/, /^ab$/m, /a.$/s, /(a)?b/, /(a|x)(b*)/, /(\d+)-(?<rest>\d{2,})?/, /\s+/, /\bé|\B_/],
  ...[/[a&&[b\]^-]+/, /[^\W\d]+/, /[\w-&]+/, /a{,2}/, /é/i, /\p{Lu}/u, /(?<=😀)./u, /x*/u, /[^]/u],
  ...[
    /[\v\b\0]/,
    /\u00e9|\x41|\cJ|\u{1F600}/u,
    /\e|\h|\A/,
    /^(.)(.)?/,
    /\B/,
    // deno-lint-ignore no-invalid-regexp
    /(?i:a)b|k/,
    /[\u0080-\uffff]{2}|\ud83d[\ude00-\ude4f]/,
    /(?<!a)b(?=\n|$)/,
    new RegExp("(?:ab)+?|[]"),
  ],
];

testValues("regular expressions are JavaScript's", [
  ...PATTERNS.flatMap((pattern) => [
    onTexts("matches", "bool", SUBJECTS, { pattern }),
    onTexts("extract", "string", SUBJECTS, { pattern, index: 0 }),
    {
      call: callExpr("replace", "string", [TEXT, literalExpr("<$1$&0$$\\$21$<rest>$", "string")], {
        pattern,
      }),
      values: [SUBJECTS],
    },
  ]),
  onTexts("extract", "string", SUBJECTS, { pattern: /(a)?b/, index: 1 }),
  onTexts("extract", "string", SUBJECTS, { pattern: /(a|x)(b*)/, index: 2 }),
  onTexts("extract", "string", SUBJECTS, { pattern: /x|(?<name>b)/, index: 1 }),
  {
    call: callExpr("replace", "string", [TEXT, TEXT], { pattern: /b/ }),
    values: [SUBJECTS, ["", "\\", "5 $"]],
  },
]);

const NUMBERS = ["", "NA", " 12\t", "+7", "-0", "007", "1e+05", "3.0", "3.5", ".5", "5.", ".", "1e"]
  .concat(
    "0e999",
    "1e999",
    "1e-999",
    "12000e-3",
    "1200e-3",
    "1.000000000000000000000000000000000000001",
  )
  .concat("255", "256", "-1", "9007199254740993", "18446744073709551615", "18446744073709551616")
  .concat(
    "Inf",
    "-inf",
    "+Infinity",
    "NaN",
    "nan",
    "NAN",
    "1d",
    "0x10",
    "1,5",
    "TRUE",
    "false",
    "T",
  )
  .concat("16777217.0000000001", "3.5e38", "4.9e-324", "١");
const MOMENTS = [
  "2020-02-29",
  "2021-02-29",
  "2020-2-9",
  "1582-10-10",
  "-000001-12-31",
  "0000-01-01",
]
  .concat("+5881580-07-11", "+5881580-07-12", "+294247-01-10T04:00:54.775807Z", "+294247-01-11", "")
  .concat(
    "2020-01-01 12:30",
    "2020-01-01T24:00",
    "2020-01-01T00:00:60",
    "2020-01-01T01:02:03.5-0130",
  )
  .concat(
    "2020-01-01T01:02:03.1234560+05",
    "2020-01-01T01:02:03.1234567",
    "2020-01-01T01:02+24:00",
  );
const FORMATS: Record<string, string[]> = {
  "%d/%m/%Y": ["29/02/2020", "1/2/2020 ", "30/02/2020", "29.02.2020", "NA"],
  "%a, %e %B %y": ["Mon,  5 MARCH 68", "friday, 31 dec 69", "Mon, 5 Mar. 68"],
  "%Y-%j %I:%M %p": ["2020-366 12:05 AM", "2021-366 1:05 pm", "2021-0 1:05 pm", "1969-32 12:00 pm"],
  "%FT%T.%f%z": ["1970-01-01T00:10:00.123456789+01:30", "2020-01-01t23:59:59.5z"]
    .concat("2020-01-01T23:60:00.0-05", "2020-01-01T23:00:00.0-05"),
  "%Y%m%d": ["202011", "2020111", "20200101"],
  "%I%M%p": ["115pm", "1115pm", "15pm"],
  "%H%% (%b)": ["7% (jun)", "24% (jun)"],
};
const LENIENT = { invalid: "missing" } as const;

testValues("text is parsed as CSV reads it", [
  ...["bool", "u8", "i32", "int", "u64", "f32", "f64"]
    .map((type) => onTexts("parse", type as ScalarType, NUMBERS, LENIENT)),
  onTexts("parse", "i64", NUMBERS),
  onTexts("parse", "date", MOMENTS, LENIENT),
  onTexts("parse", "timestamp", MOMENTS),
  ...Object.entries(FORMATS).flatMap(([format, texts]) => [
    onTexts("parseDate", "date", texts, { format }),
    onTexts("parseTimestamp", "timestamp", texts, { format, ...LENIENT }),
  ]),
]);

testFailures("text that does not parse is quoted in the error", [
  onTexts("parse", "f64", [" 1,5 é"]),
  onTexts("parseDate", "date", ["x".repeat(200)], { format: "%F" }),
]);
