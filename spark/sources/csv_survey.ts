import { scalarAt } from "../../columns/scalars.ts";
import type { Table } from "../../columns/column_data.ts";
import { quote } from "../../columns/show_value.ts";
import type { Schema } from "../../plan/plan.ts";
import type { Message } from "../connect/protocol.ts";
import { isFinite } from "../lower/casts.ts";
import { Context } from "../lower/context.ts";
import { DATE, groupOf, isOneOf } from "../lower/parse.ts";
import { aggregate, project } from "../lower/relations.ts";
import { fit } from "../lower/storage.ts";
import {
  alias,
  ALL_COLUMNS,
  any,
  apply,
  attribute,
  cast,
  choose,
  DECIMAL,
  DOUBLE,
  double,
  fn,
  INTEGER,
  LONG,
  NULL,
  partOf,
  PINNED,
  present,
  type Term,
} from "../lower/terms.ts";
import { type CsvColumn, type CsvLayout, recordError, recordsOf, unquote } from "./csv_records.ts";

// One pass that checks the files and brings home a few values of each column, one of each form.
// Which type they make is left to the rules of the local reader.

export interface Survey {
  readonly layout: CsvLayout;
  /** For each column asked about, present values that stand for all of its values. */
  readonly examples: readonly (readonly string[])[];
}

const HEADER = "H", VALUES = "V", OPEN_QUOTE = "Q", BROKEN = "B", HUGE = "huge";
const FRACTION = String.raw`[+-]?(?!0\d)(?=[.,]?\d)\d*+[.,]?+\d*+(?:[eE][+-]?\d++)?`;
const HOUR = String.raw`(?:[01]\d|2[0-3])`, SIXTY = String.raw`[0-5]\d`;
const TIME =
  `[T ]${HOUR}:${SIXTY}(?::${SIXTY}(?:[.,]\\d{1,6}0*)?)?(?:Z|[+-]${HOUR}(?::?${SIXTY})?)?`;
const RESULT: Schema = [
  { name: "place", type: "i32" },
  { name: "form", type: "string" },
  { name: "example", type: "string" },
  { name: "count", type: "int" },
];

function wholeForm(text: Term): Term {
  const wide = cast(text, DECIMAL), long = cast(text, LONG), nearest = cast(long, DOUBLE);
  const exact = fn("and", fn("<", nearest, double(2 ** 63)), fn("==", cast(nearest, LONG), long));
  return apply("when", [
    ...[present(fit(long, "i32")), "i32"],
    ...[present(fit(long, "int")), "int"],
    ...[present(fit(wide, "i64")), choose(exact, "exact", "i64")],
    HUGE,
  ]);
}

/** A label that two values share only if the local reader learns the same from both. */
function formOf(text: Term): Term {
  const matches = (pattern: string): Term => fn("rlike", text, `\\A(?:${pattern})\\z`);
  const flags = (name: string, ...tests: Term[]): Term =>
    fn("concat_ws", " ", name, fn("contains", text, ","), fn("contains", text, "."), ...tests);
  const [year, month, day] = [1, 2, 3].map((group) => groupOf(text, DATE, group));
  const dayExists = present(fn("make_date", fn("pmod", cast(year, INTEGER), 400), month, day));
  const finite = isFinite(cast(fn("replace", text, ",", "."), DOUBLE));
  return apply("when", [
    ...[matches(String.raw`[+-]?(?:0|[1-9]\d*+)`), wholeForm(text)],
    ...[matches(FRACTION), flags("float", finite, matches(String.raw`[+-]?[1-9]\d{0,2}\.\d{3}`))],
    ...[matches(DATE), flags("date", dayExists)],
    ...[matches(DATE + TIME), flags("timestamp", dayExists)],
    // The few words that may be values, and their near misses, each stand for themselves.
    ...[matches("(?i)true|false|nan|[+-]?inf(?:inity)?"), text],
    "text",
  ]);
}

function surveyQuery(layout: CsvLayout, columns: readonly CsvColumn[]): Message {
  const context = new Context(), { rows, text, file, fields } = recordsOf(layout, context);
  const status = rows.define(apply("when", [
    ...[isOneOf(text, layout.heading), HEADER],
    ...[present(fields), VALUES],
    ...[fn("==", fn("%", fn("regexp_count", text, '"'), 2), 1), OPEN_QUOTE],
    BROKEN,
  ]));
  // Place 0 tells of the record, and each other place of a column.
  const [place, field] = [attribute(context.freshName()), attribute(context.freshName())];
  const parts = choose(
    fn("==", status, VALUES),
    apply("array", ["", ...columns.map(({ index }) => partOf(fields, index))]),
    fn("array", fn("nvl", text, "")),
  );
  const exploded = alias(fn("posexplode", parts), place.name!, field.name!);
  rows.wrap((relation) => project(relation, [ALL_COLUMNS, exploded]));

  const ofRecord = fn("==", place, 0);
  const value = rows.define(choose(PINNED, choose(ofRecord, field, unquote(field, layout).text)));
  const lists = Map.groupBy(columns.keys(), (i) => columns[i].missing);
  const missing = any(
    Array.from(lists, ([markers, positions]) =>
      fn(
        "and",
        apply("in", [place, ...positions.map((i) => i + 1)]),
        isOneOf(value, markers),
      )),
  );
  const form = fn("when", ofRecord, fn("concat", status, file), missing, NULL, formOf(value));
  const keys = [place, rows.define(form)];
  return aggregate(rows.relation, keys, [fn("first", value), fn("count", 1)]);
}

/** Throws unless each file is whole records of the layout, after its header. */
export async function surveyCsv(
  layout: CsvLayout,
  columns: readonly CsvColumn[],
  run: (query: Message, schema: Schema) => Promise<Table>,
): Promise<Survey> {
  const result = await run(surveyQuery(layout, columns), RESULT);
  const examples = columns.map((): string[] => []);
  const headers = new Map<string, number>(), faults: [file: string, record: string][] = [];
  for (let row = 0; row < result.rowCount; row++) {
    const [place, form, example, count] = [...result.columns.values()]
      .map((column) => scalarAt(column, row)) as [number, string | null, string, number];
    if (form === null) continue;
    // Spark cannot tell which numbers beyond 64 bits an f64 would keep, so they stay text.
    if (place > 0) examples[place - 1].push(form === HUGE ? `#${example}` : example);
    if (place > 0) continue;
    const [status] = form, file = form.slice(1);
    if (status === OPEN_QUOTE && !layout.multiline) {
      return await surveyCsv({ ...layout, multiline: true }, columns, run);
    }
    headers.set(file, status === HEADER ? count : headers.get(file) ?? 0);
    if (status === OPEN_QUOTE || status === BROKEN) faults.push([file, example]);
  }
  if (faults.length > 0) throw recordError(layout, ...faults[0]);
  const heading = layout.heading.filter((line) => line !== "" || layout.width === 1);
  for (const [file, count] of headers) {
    if (count === heading.length) continue;
    throw new SyntaxError(
      `Cannot read ${file}: it ${count < heading.length ? "lacks" : "repeats"} the header ` +
        `${quote(heading.join("\n").slice(0, 99))}. On Spark, every file must have the ` +
        "same header, once",
    );
  }
  return { layout, examples };
}
