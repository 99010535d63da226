import { ANY, type Form, form, SCALAR, WHOLE } from "./forms.ts";
import type { Kind } from "./frames.ts";

/** No table has more rows than two to this. */
const ROW_BITS = 21;
const counted = (): number => ROW_BITS;
const summed = (bits: number): number => bits + ROW_BITS;

/** Keys and aggregates give 0 for -0. */
export function positiveZero(kind: Kind, sql: string): string {
  if (kind === "union") {
    const real = `union_extract(${sql}, 'Real')`;
    return `if(${real} = 0, union_value(Real := 0::double), ${sql})`;
  }
  return kind === "float" ? `(${sql} + 0)` : sql;
}

/** Sums and means, of a group or, with `over`, of a window. `js` gives the call of an operator. */
function sums(js: (op: string) => string, over = ""): Form[] {
  const count = `nullif(count($0) ${over}, 0)`, sum = `sum($0::hugeint) ${over}`;
  const exact = `if(${count} > 0, unfixed(sum(fixed($0)) ${over}, sum(special($0)) ${over}), null)`;
  return [
    ...WHOLE.flatMap((k) => [
      form(k, [k], js("sum"), sum, summed),
      form("float", [k], js("mean"), `rounded(${sum}) / ${count}`),
    ]),
    form("int", ["bool"], js("sum"), sum, counted),
    form("float", ["float"], js("sum"), exact),
    form("float", ["float"], js("mean"), `${exact} / ${count}`),
  ];
}

function extremes(js: (op: string) => string, over = ""): Form[] {
  return SCALAR.flatMap((k) =>
    ["min", "max"].map((op) => form(k, [k], js(op), positiveZero(k, `${op}($0) ${over}`)))
  );
}

/** DuckDB throws on values that are not finite, where Lacuna gives NaN. */
function moment(js: string, name: string, args: Kind[]): Form {
  const values = args.map((_, i) => `$${i}::double`), total = values.join(" + ");
  const sql = `case when count(${total}) < 2 then null when not bool_and(isfinite(${total}))
    then 'nan'::double else ${name}(${values}) filter (isfinite(${total})) end`;
  return { ...form("float", args, js, sql), approximate: true };
}

export const AGGREGATE_FORMS: readonly Form[] = [
  form("int", [], "count()", "count(*)", counted),
  ...sums((op) => `$0.${op}()`),
  ...extremes((op) => `$0.${op}()`),
  ...ANY.flatMap((k) => [
    form("int", [k], "$0.count()", "count($0)", counted),
    ...["first", "last"].flatMap((op) => [
      form(k, [k], `$0.${op}()`, positiveZero(k, `${op}($0 order by o) filter ($0 is not null)`)),
      form(k, [k], `$0.${op}({ skipMissing: false })`, positiveZero(k, `${op}($0 order by o)`)),
    ]),
  ]),
  ...SCALAR.map((k) => form("int", [k], "$0.countDistinct()", "count(distinct $0)", counted)),
  form("int", ["int"], "$0.max({ skipMissing: false })", "if(count($0) = count(*), max($0), null)"),
  form("bool", ["bool"], "$0.any()", "bool_or($0)"),
  form("bool", ["bool"], "$0.all()", "bool_and($0)"),
  form("int", ["int"], "$0.bitOrAll()", "bit_or($0)", (bits) => bits + 1),
  form("int", ["int"], "$0.bitAndAll()", "bit_and($0)", (bits) => bits + 1),
  ...(["int", "float"] as const).flatMap((k) => [
    form("float", [k], "$0.median()", "type7(list($0::double) filter ($0 is not null), 0.5)"),
    form("float", [k], "$0.quantile(0.9)", "type7(list($0::double) filter ($0 is not null), 0.9)"),
    moment("$0.variance()", "var_samp", [k]),
    moment("$0.sd()", "stddev_samp", [k]),
    moment("corr($0, $1)", "corr", [k, "float"]),
    moment("cov($0, $1)", "covar_samp", [k, "float"]),
  ]),
];

// `$P` is the clause that partitions the rows.
const frame = (rows: string): string => `over ($P order by o rows between ${rows})`;
const SO_FAR = frame("unbounded preceding and current row");
const cumulative = (op: string): string => `$0.cum${op[0].toUpperCase()}${op.slice(1)}()`;

export const WINDOW_FORMS: readonly Form[] = [
  form("int", [], "rowNumber()", "row_number() over ($P order by o) - 1", counted),
  ...ANY.flatMap((k) => [
    form(k, [k], "$0.lag()", "lag($0) over ($P order by o)"),
    form(k, [k], "$0.lead(3)", "lead($0, 3) over ($P order by o)"),
    form(k, [k], "$0.fillForward()", `last_value($0 ignore nulls) ${SO_FAR}`),
    form(
      k,
      [k],
      "$0.fillBackward()",
      `first_value($0 ignore nulls) ${frame("current row and unbounded following")}`,
    ),
  ]),
  ...[
    ...SCALAR.flatMap((k) => {
      const key = positiveZero(k, "$0");
      return [
        form("int", [k], "$0.rank()", `rank() over ($P order by ${key})`, counted),
        form(
          "int",
          [k],
          "$0.rank({ descending: true })",
          `rank() over ($P order by ${key} desc)`,
          counted,
        ),
        form("int", [k], "$0.denseRank()", `dense_rank() over ($P order by ${key})`, counted),
      ];
    }),
    ...sums(cumulative, SO_FAR).filter(({ js }) => !js.includes("Mean")),
    ...extremes(cumulative, SO_FAR),
  ].map((each) => ({ ...each, sql: `if($0 is null, null, ${each.sql})` })),
  ...[3, 300].flatMap((size) => {
    const js = (op: string): string => `$0.rolling(${size}).${op}()`;
    const over = frame(`${size - 1} preceding and current row`);
    return [...sums(js, over), ...extremes(js, over)];
  }),
];
