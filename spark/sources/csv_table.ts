import { quote } from "../../columns/show_value.ts";
import {
  type DataType,
  formatType,
  isNumber,
  isUnion,
  type ScalarType,
  type UnionType,
} from "../../columns/types.ts";
import type { Field } from "../../plan/plan.ts";
import { Scope } from "../lower/expressions.ts";
import { build } from "../lower/nested.ts";
import { isOneOf, parseText } from "../lower/parse.ts";
import { constant } from "../lower/storage.ts";
import { apply, choose, fn, NULL, partOf, present, strict, type Term } from "../lower/terms.ts";
import { SPACES } from "../pattern/characters.ts";
import { type CsvColumn, type CsvLayout, recordError, recordsOf, unquote } from "./csv_records.ts";
import type { RemoteTable } from "./remote_table.ts";

interface TypedCsvColumn extends CsvColumn, Field {
  /** The decimal marks that it may use. */
  readonly decimal: "." | "," | "either";
}

/** What to `translate` so that the mark is a point, and a mark that it may not use is not one. */
const MARKS = { ",": [",.", ".,"], either: [",", "."] } as const;

/** `text` as a value of `type`, or missing if it is not one. */
function parseField(text: Term, type: DataType, column: TypedCsvColumn, scope: Scope): Term {
  if (isUnion(type)) return parseUnion(text, type, column, scope);
  if (type === "string") return text;
  const marks = column.decimal !== "." && MARKS[isNumber(type) ? column.decimal : "either"];
  const plain = fn("btrim", marks ? fn("translate", text, ...marks) : text, SPACES);
  return parseText(scope.share(plain, true), type as ScalarType, scope.share);
}

/** The first member that can hold `text`. Text itself is the last resort. */
function parseUnion(text: Term, type: UnionType, column: TypedCsvColumn, scope: Scope): Term {
  const members = [...Object.values(type.union).entries()]
    .sort(([, a], [, b]) => +(a === "string") - +(b === "string"));
  return apply(
    "when",
    members.flatMap(([tag, member]) => {
      const value = scope.share(parseField(text, member, column, scope), true);
      return [present(value), build(type, new Map([[0, constant(tag, "i8")], [tag + 1, value]]))];
    }),
  );
}

export function csvTable(layout: CsvLayout, columns: readonly TypedCsvColumn[]): RemoteTable {
  const byName = new Map(columns.map((column) => [column.name, column]));
  return {
    schema: columns.map(({ name, type, blank }) => blank ? { name, type, blank } : { name, type }),
    scan(wanted, context) {
      const { rows, text: record, fields } = recordsOf(layout, context);
      const broken = context.fail(
        (text) => recordError(layout, layout.label, text),
        fn("nvl", record, ""),
      );
      rows.keep(
        choose(isOneOf(record, layout.heading), false, choose(present(fields), true, broken)),
      );

      const scope = new Scope(rows);
      rows.set(wanted.map(({ name, type }) => {
        const column = byName.get(name)!;
        const { text, quoted } = unquote(partOf(fields, column.index), layout);
        const marker = isOneOf(text, column.missing);
        const holdsText = type === "string" ||
          isUnion(type) && Object.values(type.union).includes("string");
        const field = choose(holdsText ? fn("and", marker, fn("not", quoted)) : marker, NULL, text);
        if (type === "string") return [name, { term: rows.define(field), type }];

        const shared = scope.share(field, true);
        const problem = (value: string): Error =>
          new TypeError(
            `Cannot read column ${quote(name)} of ${layout.label}: ` +
              `${quote(value)} is not ${formatType(type)}`,
          );
        const failure = strict([shared], context.fail(problem, shared));
        const term = fn("coalesce", parseField(shared, type, column, scope), failure);
        return [name, { term: rows.define(term), type }];
      }));
      return rows;
    },
  };
}
