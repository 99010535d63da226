import * as aq from "arquero";
import { checksumOf } from "../checksum.ts";
import { type ColumnSpec, type Generated, labelsOf } from "../data/generate.ts";
import { generateTables } from "../data/generate_tables.ts";
import { repeat, timed } from "../timing.ts";
import type { Open } from "./mod.ts";

export const open: Open = async (workload, settings) => {
  const tables = await generateTables(
    workload.tables!,
    columnOf,
    (columns) => aq.table(Object.fromEntries(columns)),
  );
  return async (question) => {
    let value!: aq.ColumnTable;
    const run = async (): Promise<number> =>
      (await timed(() => value = question.arquero!(aq, tables))).ms;
    const outcome = await repeat([run], settings);
    const checksum = checksumOf(
      value.columnNames().map((name) => {
        const values = value.array(name) as unknown[];
        return { name, values, float: values.some((x) => typeof x === "number" && x % 1 !== 0) };
      }),
    );
    return { ...outcome, checksum, engine: "Arquero" };
  };
};

/** A typed array where it can hold the values. Equal text is one string, shared. */
function columnOf(spec: ColumnSpec, { values }: Generated): ArrayLike<unknown> {
  if (spec.type !== "text" && !spec.missing) return values;
  const labels = spec.type === "text" ? labelsOf(spec) : undefined;
  return Array.from(values, (value) => value < 0 ? null : labels?.[value] ?? value);
}
