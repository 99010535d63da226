import { type Kind, UNION } from "./frames.ts";

/** An operator as Lacuna and DuckDB write it. `$0` is its first operand. */
export interface Form {
  readonly kind: Kind;
  readonly args: readonly Kind[];
  readonly js: string;
  readonly sql: string;
  /** The result's bits, from the operands'; by default their greatest. */
  readonly bits?: (...operands: number[]) => number;
  readonly approximate?: boolean;
}

export const WHOLE: readonly Kind[] = ["int", "i64", "u64"];
export const SCALAR: readonly Kind[] = [...WHOLE, "bool", "float", "text", "date", "timestamp"];
export const ANY: readonly Kind[] = [...SCALAR, "union", "struct", "list"];
const TIME: readonly Kind[] = ["date", "timestamp"];

export function form(
  kind: Kind,
  args: readonly Kind[],
  js: string,
  sql: string,
  bits?: Form["bits"],
): Form {
  return { kind, args, js, sql, bits };
}

const COMPARISONS = Object.entries({ eq: "=", ne: "<>", lt: "<", le: "<=", gt: ">", ge: ">=" });
const carry = (a: number, b: number): number => Math.max(a, b) + 1;

const LOGIC: Form[] = [
  ...SCALAR.flatMap((k) => [
    ...COMPARISONS.map(([op, sign]) => form("bool", [k, k], `$0.${op}($1)`, `$0 ${sign} $1`)),
    form("bool", [k, k, k], "$0.between($1, $2)", "$0 >= $1 and $0 <= $2"),
    form("bool", [k, k, k], "$0.isIn([$1, $2])", "$0 = $1 or $0 = $2"),
    form(k, [k, k], "least($0, $1)", "case when $0 <= $1 then $0 when $0 > $1 then $1 end"),
    form(k, [k, k], "greatest($0, $1)", "case when $0 >= $1 then $0 when $0 < $1 then $1 end"),
  ]),
  ...ANY.flatMap((k) => [
    form("bool", [k], "$0.isMissing()", "$0 is null"),
    form("bool", [k], "$0.isPresent()", "$0 is not null"),
  ]),
  ...ANY.filter((k) => k !== "list").flatMap((k) => [
    form(k, [k, k], "$0.fillMissing($1)", "coalesce($0, $1)"),
    form(k, ["bool", k, k], "when($0, $1).otherwise($2)", "if($0, $1, $2)"),
    form(k, ["bool", k], "when($0, $1).otherwise(null)", "if($0, $1, null)"),
  ]),
  form("bool", ["int", "float"], "$0.lt($1.add(0))", "$0::double < $1"),
  form("bool", ["i64", "u64"], "$0.le($1)", "$0 <= $1"),
  form("bool", ["date", "timestamp"], "$0.lt($1)", "$0::timestamp < $1"),
  form("bool", ["int"], "$0.isIn([0, 1, 5, 1000])", "$0 in (0, 1, 5, 1000)"),
  form("bool", ["text"], '$0.isIn(["a", "", "😀"])', "$0 in ('a', '', '😀')"),
  form("bool", ["bool", "bool"], "$0.and($1)", "$0 and $1"),
  form("bool", ["bool", "bool"], "$0.or($1)", "$0 or $1"),
  form("bool", ["bool"], "$0.not()", "not $0"),
];

const NUMBERS: Form[] = [
  ...(["int", "i64"] as const).flatMap((k) => [
    form(k, [k, k], "$0.add($1)", "$0 + $1", carry),
    form(k, [k, k], "$0.sub($1)", "$0 - $1", carry),
    form(k, [k, k], "$0.mul($1)", "$0 * $1", (a, b) => a + b),
    form(k, [k], "$0.neg()", "-$0"),
    form(k, [k], "$0.abs()", "abs($0)"),
  ]),
  ...WHOLE.flatMap((k) => [
    form(k, [k, k], "$0.mod($1)", "floor_mod($0, $1)", (_, b) => b),
    form(k, [k, k], "$0.intDiv($1)", "($0 - floor_mod($0, $1)) // nullif($1, 0)", (a) => a),
    form("float", [k], '$0.cast("f64")', "rounded($0)"),
    form("text", [k], '$0.cast("string")', "$0::varchar"),
  ]),
  ...Object.entries({ bitAnd: "$0 & $1", bitOr: "$0 | $1", bitXor: "xor($0, $1)" })
    .map(([op, sql]) => form("int", ["int", "int"], `$0.cast("int").${op}($1)`, sql, carry)),
  form("int", ["int"], "$0.shiftRight(3)", "($0 - floor_mod($0, 8)) // 8"),
  form("int", ["bool"], '$0.cast("u8")', "$0::int", () => 1),
  form("i64", ["int"], '$0.cast("i64")', "$0"),
  form("u64", ["int"], '$0.cast("u64", { invalid: "missing" })', "if($0 >= 0, $0, null)"),
  form(
    "int",
    ["float"],
    '$0.cast("i16", { invalid: "missing" })',
    "if(trunc($0) between -32768 and 32767, try_cast(trunc($0) as int), null)",
    () => 15,
  ),
  ...Object.entries({ add: "+", sub: "-", mul: "*", div: "/" }).flatMap(([op, sign]) => [
    form("float", ["float", "float"], `$0.${op}($1)`, `$0 ${sign} $1`),
    form("float", ["int", "float"], `$0.${op}($1)`, `$0::double ${sign} $1`),
  ]),
  form("float", ["int", "int"], "$0.div($1)", "$0::double / $1::double"),
  form("float", ["float"], "$0.neg()", "-$0"),
  form("float", ["float"], "$0.abs().sqrt()", "sqrt(abs($0))"),
  ...["abs", "floor", "ceil", "round"].map((op) =>
    form("float", ["float"], `$0.${op}()`, `${op}($0)`)
  ),
  form("bool", ["float"], "$0.isNaN()", "isnan($0)"),
  { ...form("float", ["float"], "$0.exp()", "exp($0)"), approximate: true },
  { ...form("float", ["float"], "$0.pow(3)", "pow($0, 3)"), approximate: true },
  { ...form("float", ["float"], "$0.abs().add(1).log()", "ln(abs($0) + 1)"), approximate: true },
  ...["sin", "cos"].map((op) => (
    { ...form("float", ["int"], `$0.${op}()`, `${op}($0::double)`), approximate: true }
  )),
];

const TEXT: Form[] = [
  ...["lower", "upper", "trim"].map((op) => form("text", ["text"], `$0.${op}()`, `${op}($0)`)),
  form("int", ["text"], "$0.length()", "length($0)", () => 12),
  ...Object.entries({ startsWith: "starts_with", endsWith: "ends_with", contains: "contains" })
    .map(([op, sql]) => form("bool", ["text", "text"], `$0.${op}($1)`, `${sql}($0, $1)`)),
  form("text", ["text", "text"], "$0.concat($1)", "$0 || $1"),
  form("text", ["text"], "$0.substring(1, 3)", "substring($0, 2, 2)"),
  form("bool", ["text"], "$0.matches(/^a|[0-4]$/)", "regexp_matches($0, '^a|[0-4]$')"),
  form("text", ["text", "text"], '$0.replace("b", $1)', "replace($0, 'b', $1)"),
  form("text", ["text"], '$0.replace(/[0-9]+/, "#")', "regexp_replace($0, '[0-9]+', '#', 'g')"),
  form("text", ["text"], '$0.splitPart("-", 1)', "string_split($0, '-')[2]"),
  form(
    "int",
    ["text"],
    '$0.extract(/([1-9][0-9]?)/).cast("i32")',
    "nullif(regexp_extract($0, '[1-9][0-9]?'), '')::int",
    () => 7,
  ),
];

const DATES: Form[] = [
  ...TIME.flatMap((k) => [
    ...["year", "month", "day"].map((op) => form("int", [k], `$0.${op}()`, `${op}($0)`, () => 12)),
    form("int", [k], "$0.weekday()", "isodow($0)", () => 3),
    ...["year", "quarter", "month", "week"].map((unit) =>
      form(k, [k], `$0.truncate("${unit}")`, `date_trunc('${unit}', $0)`)
    ),
    form(k, [k, "int"], "$0.addDays($1.mod(99))", "$0 + to_days(floor_mod($1, 99)::int)"),
    form("int", [k, k], '$0.diff($1, "day")', "$0::date - $1::date", () => 17),
    form("int", [k, k], '$0.diff($1, "month")', "date_diff('month', $1, $0)", () => 12),
  ]),
  ...["hour", "minute", "second"]
    .map((op) => form("int", ["timestamp"], `$0.${op}()`, `${op}($0)`, () => 6)),
  form("timestamp", ["timestamp"], '$0.truncate("hour")', "date_trunc('hour', $0)"),
  form("date", ["timestamp"], '$0.cast("date")', "$0"),
  form("text", ["date"], '$0.cast("string")', "$0::varchar"),
  form(
    "date",
    ["int"],
    "makeDate(2024, 2, $0.mod(32))",
    "try(make_date(2024, 2, floor_mod($0, 32)::int))",
  ),
];

const TAGGED = `tagged(${JSON.stringify(UNION)}`;

const NESTED: Form[] = [
  form("text", ["union"], "$0.tag()", "union_tag($0)"),
  form("bool", ["union"], '$0.is("Word")', "union_tag($0) = 'Word'"),
  form("float", ["union"], '$0.as("Real")', "union_extract($0, 'Real')"),
  form("text", ["union"], '$0.as("Word")', "union_extract($0, 'Word')"),
  form("struct", ["union"], '$0.as("Point")', "union_extract($0, 'Point')"),
  form(
    "int",
    ["union", "int"],
    '$0.match({ Whole: (w) => w, Point: (p) => p.field("n"), _: () => $1 })',
    `case union_tag($0) when 'Whole' then union_extract($0, 'Whole')
      when 'Point' then union_extract($0, 'Point').n else if($0 is null, null, $1) end`,
    (_, other) => Math.max(7, other),
  ),
  form("int", ["struct"], '$0.field("n")', "$0.n", () => 7),
  form("text", ["struct"], '$0.field("s")', "$0.s"),
  form("int", ["list"], "$0.get(0)", "$0[1]", () => 4),
  form(
    "union",
    ["float"],
    `${TAGGED}, "Real", $0)`,
    "if($0 is null, null, union_value(Real := $0))",
  ),
  form(
    "union",
    ["text"],
    `${TAGGED}, "Word", $0)`,
    "if($0 is null, null, union_value(Word := $0))",
  ),
  form(
    "struct",
    ["int", "text"],
    'struct({ n: $0.mod(9).cast("i32"), s: $1 })',
    "{ n: floor_mod($0, 9), s: $1 }",
  ),
];

/** The operators that work on one row. */
export const ROW_FORMS: readonly Form[] = [...LOGIC, ...NUMBERS, ...TEXT, ...DATES, ...NESTED];
