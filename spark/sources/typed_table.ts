import { checkType } from "../../columns/check_type.ts";
import { quote } from "../../columns/show_value.ts";
import type { DataType } from "../../columns/types.ts";
import type { Message, SparkField } from "../connect/protocol.ts";
import { rename } from "../lower/relations.ts";
import { OrderedRelation } from "../lower/rows.ts";
import { attribute } from "../lower/terms.ts";
import { conversionOf } from "./conversion.ts";
import type { RemoteTable } from "./remote_table.ts";

/** The columns to read, each with the type that was asked for, given the names that there are. */
export type Choice = (names: readonly string[]) => ReadonlyMap<string, DataType | undefined>;

/** A relation whose columns Spark knows the types of, such as Parquet files or a table. */
export function typedTable(
  label: string,
  relation: Message,
  fields: readonly SparkField[],
  choice: Choice,
): RemoteTable {
  const names = fields.map(({ name }) => name), places = new Map(names.map((name, i) => [name, i]));
  const problem = (name: string, reason: string): string =>
    `Cannot read column ${quote(name)} of ${label}: ${reason}. ` +
    "The `types` option reads it as another type, and the `columns` option reads around it";
  const conversions = new Map(Array.from(choice(names), ([name, wanted]) => {
    try {
      const conversion = conversionOf(fields[places.get(name)!].dataType, wanted);
      checkType(conversion.type);
      return [name, conversion];
    } catch (error) {
      throw new TypeError(problem(name, (error as Error).message));
    }
  }));

  return {
    schema: Array.from(conversions, ([name, { type }]) => ({ name, type })),
    scan(wanted, context) {
      const fresh = names.map(() => context.freshName());
      const rows = new OrderedRelation(context, rename(relation, fresh), new Map(), null);
      rows.set(wanted.map(({ name, type }) => {
        const term = conversions.get(name)!.convert(
          attribute(fresh[places.get(name)!]),
          (reason) => context.fail(() => new RangeError(problem(name, reason))),
        );
        return [name, { term: rows.define(term), type }];
      }));
      return rows;
    },
  };
}
